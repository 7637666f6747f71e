import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startConsole } from '../console/server';
import { startAgents } from './agents';
import { Cluster } from './cluster';
import { type CapiVersions, ClusterApiServer, isClusterApi, parseVersions } from './cluster-api/serving';
import { type Commands, serveCommands } from './control';
import { ControlPlane, startEtcd } from './control-plane/control-plane';
import { LOOPBACK } from './control-plane/ports';
import { foreignDefinitions, installDefinitions } from './crds';
import { createManagement } from './fixture/management';
import { DEFAULT_SIZE, type Size } from './fixture/size';
import { createSamples, createTenant, TENANTS, TENANTS_NAMESPACE } from './fixture/tenants';
import { grantRoles } from './fixture/users';
import { Guests } from './guests';
import { refusal } from './http';
import { Capk } from './hypershift/capk';
import { startCloudController } from './hypershift/cloud-controller';
import { startHostedClusters } from './hypershift/hosted-clusters';
import { MachineController } from './hypershift/machines';
import { NodePoolController } from './hypershift/node-pools';
import { TenantDoor } from './hypershift/tenant-door';
import { Kubelets } from './kubelet/kubelets';
import { PodRuntime } from './kubelet/pods';
import { startVolumes } from './kubelet/volumes';
import { startKubeVirt } from './kubevirt';
import { startHotplug } from './kubevirt/hotplug';
import { Hypervisor } from './kubevirt/hypervisor';
import { startAutoRepair } from './neighbours/auto-repair';
import { startAutoscaler } from './neighbours/autoscaler';
import { startUpgradeDrainer } from './neighbours/machine-config';
import { startMedik8s } from './neighbours/medik8s';
import { OutageWitness, viewOf, writeOutages } from './outages';
import { renderChart } from './product/chart';
import { CONTROLLER_USER, type Installation, Product } from './product/product';
import { LAB_VALUES } from './product/values';
import { parseLag, WatchLag } from './product/watch-lag';
import { Reset } from './reset/reset';
import { BIN_DIR, CLI, LAB_FILE, type LabFile, type Site } from './site';
import { until } from './wait';
import { startWitness } from './witness';
import type { Tenant, World } from './world';

export interface LabOptions {
  /** Of the development console; undefined leaves it out. */
  port: number | undefined;
  size: Size;
  installation: Installation;
  crdDir: string | undefined;
  capiVersions: CapiVersions;
  watchLagMs: number;
  seed: string;
  progress(message: string): void;
}

async function startManagement(site: Site, etcd: string, options: LabOptions): Promise<[Cluster, ClusterApiServer]> {
  const { crdDir, installation, capiVersions } = options;
  const foreign = foreignDefinitions(crdDir);
  const [plane, chart] = await Promise.all([
    ControlPlane.start(site, 'management', etcd, CONTROLLER_USER),
    renderChart(site, [LAB_VALUES, ...installation.values]),
  ]);
  const cluster = new Cluster(site, plane);
  const clusterApi = new ClusterApiServer(cluster, foreign.filter(isClusterApi), { versions: capiVersions });
  await installDefinitions(cluster, [
    ...(await clusterApi.start()),
    ...foreign.filter((definition) => !isClusterApi(definition)),
    ...chart.filter(({ kind }) => kind === 'CustomResourceDefinition'),
  ]);
  plane.startControllers();
  return [cluster, clusterApi];
}

async function startTenant(
  site: Site,
  etcd: string,
  name: string,
  platform: Tenant['platform'],
  size: Size,
): Promise<Tenant> {
  const cluster = new Cluster(site, await ControlPlane.start(site, name, etcd));
  cluster.plane.startControllers();
  const kubelets = new Kubelets(cluster);
  const tenant = {
    name,
    namespace: `${TENANTS_NAMESPACE}-${name}`,
    infraID: `${name}-x7k2p`,
    platform,
    workers: (platform === 'KubeVirt' ? size : DEFAULT_SIZE).workers,
    cluster,
    kubelets,
    attacher: await startVolumes(kubelets),
  };
  new PodRuntime(kubelets);
  startUpgradeDrainer(cluster);
  await createSamples(tenant);
  return tenant;
}

/** Cluster API, HyperShift and the other controllers that act on hosts and guests. */
function startNeighbours(world: World): NodePoolController {
  const { management } = world;
  const pools = new NodePoolController(world);
  new MachineController(world);
  for (const tenant of world.tenants.filter(({ platform }) => platform === 'KubeVirt')) {
    new Capk(world, tenant);
    startCloudController(management, tenant);
    startHotplug(world, tenant);
  }
  startHostedClusters(management);
  startAutoRepair(world, pools);
  startAutoscaler(world, pools);
  startMedik8s(world);
  startUpgradeDrainer(management);
  return pools;
}

function describeController({ running, leader }: Product): LabFile['controller'] {
  const replicas = running.map(({ pod, child, metricsPort, webhookPort }) => ({
    pod: pod.metadata.name,
    host: pod.spec.nodeName ?? '',
    pid: child?.pid ?? 0,
    metrics: `http://${LOOPBACK}:${metricsPort}/metrics`,
    webhook: `https://${LOOPBACK}:${webhookPort}`,
    log: child?.logFile ?? '',
  }));
  const speaker = replicas.find(({ pod }) => pod === leader?.pod.metadata.name) ?? replicas[0];
  return { pids: replicas.map(({ pid }) => pid), metrics: speaker?.metrics ?? null, replicas };
}

/** Resolves when the lab is ready and has written lab.json. */
export async function startLab(site: Site, options: LabOptions): Promise<LabFile> {
  const { size, installation, capiVersions, progress } = options;
  progress('Starting the management cluster and three tenants');
  const etcd = await startEtcd(site);
  const [[management, clusterApi], ...tenants] = await Promise.all([
    startManagement(site, etcd, options),
    ...Object.entries(TENANTS).map(([name, { platform }]) => startTenant(site, etcd, name, platform, size)),
  ]);

  progress('Starting hosts, KubeVirt and Cluster API');
  const hypervisor = new Hypervisor();
  const hosts = new Kubelets(management);
  const runtime = new PodRuntime(hosts);
  const steps: (() => Promise<void>)[] = [];
  const guests = new Guests(management, hypervisor);
  const world: World = {
    size,
    management,
    hosts,
    tenants,
    hypervisor,
    guests,
    hasPlainGuests: false,
    onReset: (step) => steps.push(step),
  };
  const doors = tenants.map((tenant) => new TenantDoor(management, tenant));
  startWitness(world);
  const [instances] = await Promise.all([startKubeVirt(world, runtime), startVolumes(hosts), createManagement(world)]);
  const pools = startNeighbours(world);
  await Promise.all(doors.map((door) => door.open().then(() => createTenant(management, door))));
  await Promise.all([startAgents(world), grantRoles(management)]);
  const users = management.plane.writeUsers();

  progress('Installing the chart and booting the guests');
  let publish = (): void => undefined;
  const watchLag = new WatchLag(site.stateDir, options.seed, options.watchLagMs);
  const product = new Product(world, runtime, watchLag, () => publish());
  await product.install(installation);
  const reset = new Reset({ world, doors, instances, pools, product, steps });
  await reset.settleAndRecord();
  const outages = new OutageWitness((all) => writeOutages(site, all));
  for (const tenant of tenants) outages.watch(viewOf(tenant));

  function clusterNamed(name: string): Cluster {
    const cluster = [management, ...tenants.map(({ cluster }) => cluster)].find((cluster) => cluster.name === name);
    if (!cluster) throw refusal(400, `there is no cluster named ${name}`);
    return cluster;
  }
  const originForProduct = (cluster: Cluster): string =>
    doors.find(({ tenant }) => tenant.cluster === cluster)?.origin ?? cluster.connection.server;

  async function install({ values = {}, active = true, release }: Parameters<Commands['install']>[0]): Promise<void> {
    await product.install({ values: [...installation.values, values], active, release });
    await until(
      () => product.pending().join(', '),
      () => product.pending().length === 0,
    );
  }

  const control = await serveCommands({
    async reset({ plain = false, unprotected = false, watchLag: limit }) {
      const limitMs = limit ? parseLag(limit) : options.watchLagMs;
      // The next scenario starts with a product that has heard of the reset.
      watchLag.reset(0);
      world.hasPlainGuests = plain;
      await clusterApi.serve({ versions: capiVersions });
      publish();
      product.refresh();
      // A product that has been at work must first tidy up after itself.
      if (!unprotected || product.isActive) await product.install(installation);
      await reset.run();
      if (unprotected && product.isActive) await install({ active: false });
      outages.forget();
      watchLag.reset(limitMs);
    },
    install,
    async 'serve-cluster-api'({ versions = capiVersions, ...faults }) {
      await clusterApi.serve({ ...faults, versions: parseVersions(String(versions)) });
      publish();
    },
    async 'lag-watches'({ delay, cluster, plural }) {
      const origin = cluster && originForProduct(clusterNamed(cluster));
      watchLag.setRule({ origin, plural, delayMs: delay === undefined ? undefined : parseLag(delay) });
    },
    'restart-api-server': ({ cluster = management.name }) => clusterNamed(cluster).plane.restartApiServer(),
    connections: async () =>
      Object.fromEntries(doors.map(({ tenant, connections }) => [tenant.name, connections.size])),
  });
  const { port } = options;
  const distDir = join(site.root, 'dist');
  const ui = port === undefined ? undefined : await startConsole({ port, distDir, connection: management.connection });

  const describe = (): LabFile => ({
    kubectl: site.binaries.kubectl,
    cli: join(site.dir, BIN_DIR, CLI),
    url: ui?.url ?? null,
    management: management.plane.kubeconfigPath,
    users,
    guests: Object.fromEntries(tenants.map(({ name, cluster }) => [name, cluster.plane.kubeconfigPath])),
    controller: describeController(product),
    clusterApi: clusterApi.serving,
    helm: site.binaries.helm,
    control,
    pid: process.pid,
  });
  publish = () => {
    if (site.signal.aborted) return;
    const draft = join(site.stateDir, LAB_FILE);
    writeFileSync(draft, `${JSON.stringify(describe(), undefined, 2)}\n`);
    renameSync(draft, join(site.dir, LAB_FILE));
  };
  publish();
  return describe();
}
