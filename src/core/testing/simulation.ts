import type { EvictionStrategy, RunStrategy } from '../../api/upstream/kubevirt';
import { NODE_POOL_KEY } from '../../api/upstream/hypershift';
import type { GuestMaintenance, MaintenancePolicy } from '../../api/ours/maintenance';
import { isDeleting, keyOf, type KubeObject } from '../../api/object';
import type { Store } from '../../kube/store';
import { isOpen } from '../objects/nodes';
import { isActive, oldestFirst } from '../requests/records';
import { budget, emptyManagement, emptyTenant, meta, node, ownedBy, patched, pod, T0 } from './objects';

export const NAMESPACE = 'clusters-shop';
export const WORKERS = ['w1', 'w2', 'w3'];
const HOSTS = ['host-1', 'host-2', 'host-3'];

export interface SimulationOptions {
  network?: string;
  evictionStrategy?: EvictionStrategy;
  runStrategy?: RunStrategy;
  policy?: MaintenancePolicy['spec'];
  /** Puts the three db pods under a disruption budget. */
  minAvailable?: number;
}

export const update = <T extends KubeObject>(store: Store<T>, object: T, patch: object) =>
  store.set(patched(store.get(object.metadata)!, patch));

/**
 * Three hosts and a tenant of three workers, in memory, with no controller of ours. The lab is the faithful simulation;
 * this one trades that for speed.
 */
export class Simulation {
  readonly management = emptyManagement();
  readonly tenant = emptyTenant();
  now = T0;
  migrationsFail = false;
  /** Each VM that went down or moved, with the workloads that were on it and the record at that moment. */
  readonly ledger: { vm: string; event: 'stopped' | 'migrated'; disrupted: string[]; by: GuestMaintenance }[] = [];

  constructor(protected readonly options: SimulationOptions = {}) {
    const { management } = this;
    const { network = 'Calico', runStrategy = 'Always', policy = {} } = options;
    management.networks.set({ metadata: meta('cluster'), status: { networkType: 'OVNKubernetes' } });
    management.tenants.set({
      metadata: meta('clusters/shop'),
      spec: { infraID: 'shop-1', platform: { type: 'KubeVirt' }, networking: { networkType: network } },
    });
    management.policies.set({ metadata: meta('clusters/shop'), spec: policy });
    for (const host of HOSTS) management.nodes.set(node(host));

    WORKERS.forEach((name, index) => {
      management.machines.set({
        metadata: meta(`${NAMESPACE}/machine-${name}`),
        spec: {
          clusterName: 'shop-1',
          providerID: `kubevirt://${name}`,
          infrastructureRef: { kind: 'KubevirtMachine' },
        },
        status: { nodeRef: { name } },
      });
      management.vms.set({ metadata: meta(`${NAMESPACE}/${name}`), spec: { runStrategy } });
      this.boot(name, HOSTS[index]!);
      this.register(name);
      for (const app of ['web', 'db']) this.tenant.pods.set(pod(`shop/${app}-${name}`, name, { labels: { app } }));
    });
    this.countBudget();
  }

  /** Puts the workers in the NodePool `pool`. */
  addPool(spec: object = {}, status = { replicas: 3 }) {
    const { nodePools, machines } = this.management;
    const metadata = meta('clusters/pool');
    nodePools.set({ metadata, spec: { clusterName: 'shop', platform: { type: 'KubeVirt' }, ...spec }, status });
    for (const machine of machines.list())
      update(machines, machine, { metadata: { annotations: { [NODE_POOL_KEY]: 'clusters/pool' } } });
  }

  /** The names of the pods that have been evicted and are still stopping. */
  evicted = () => this.tenant.pods.list().flatMap((one) => (isDeleting(one) ? one.metadata.name : []));

  vm = (name: string) => this.management.vms.get({ namespace: NAMESPACE, name })!;
  vmi = (name: string) => this.management.vmis.get({ namespace: NAMESPACE, name })!;
  guest = (name: string) => this.tenant.nodes.get({ name })!;
  launcher = (name: string) => this.management.pods.get({ namespace: NAMESPACE, name: `virt-launcher-${name}` })!;
  maintenance = (name: string) => this.management.guestMaintenances.get({ namespace: NAMESPACE, name })!;
  active = () => this.management.unfinishedMaintenances().filter(isActive).sort(oldestFirst);

  protected get deletion() {
    return { metadata: { deletionTimestamp: new Date(this.now).toISOString() } };
  }

  protected evict({ metadata }: KubeObject) {
    const live = this.tenant.pods.get(metadata);
    if (live?.metadata.uid !== metadata.uid || isDeleting(live)) return;
    const isGuarded = this.options.minAvailable !== undefined && live.metadata.labels?.app === 'db';
    if (isGuarded && this.healthyDatabases() <= this.options.minAvailable!) return;
    update(this.tenant.pods, live, this.deletion);
    this.countBudget();
  }

  healthyDatabases = () =>
    this.tenant.podsIn('shop').filter((one) => one.metadata.labels?.app === 'db' && !isDeleting(one)).length;

  private countBudget() {
    const { minAvailable } = this.options;
    if (minAvailable === undefined) return;
    const currentHealthy = this.healthyDatabases();
    const counted = budget('shop/db', { allowed: Math.max(0, currentHealthy - minAvailable), desired: minAvailable });
    this.tenant.budgets.set(
      patched(counted, { spec: { selector: { matchLabels: { app: 'db' } } }, status: { currentHealthy } }),
    );
  }

  protected witness(vm: string, event: 'stopped' | 'migrated', by: GuestMaintenance) {
    this.ledger.push({ vm, event, by, disrupted: this.tenant.podsOn(vm).map(({ metadata }) => keyOf(metadata)) });
  }

  /** One second passes, and each thing that was under way takes its next step. */
  tick() {
    const { management, tenant } = this;
    this.now += 1000;
    for (const gone of tenant.pods.list().filter(isDeleting)) {
      tenant.pods.delete(gone);
      const home = tenant.nodes.list().find(({ metadata, spec }) => !spec?.unschedulable && this.isUp(metadata.name));
      // Other namespaces' pods belong to the tests, which replace them or not as they need.
      if (home && gone.metadata.namespace === 'shop')
        tenant.pods.set(pod(keyOf(gone.metadata), home.metadata.name, { labels: gone.metadata.labels }));
    }
    for (const name of WORKERS) this.advance(name);
    this.countBudget();
    for (const migration of management.migrations.list().filter(({ status }) => !status)) {
      const name = migration.spec.vmiName;
      const by = this.active().find(
        ({ status }) => status?.phase === 'Moving' && status.migrations?.at(-1)?.name === migration.metadata.name,
      );
      if (!by && this.isUp(name)) continue;
      const target = this.openHosts().find((host) => host !== this.vmi(name)?.status?.nodeName);
      const succeeds = by && target && !this.migrationsFail && this.isUp(name);
      update(management.migrations, migration, { status: { phase: succeeds ? 'Succeeded' : 'Failed' } });
      if (!succeeds) continue;
      this.witness(name, 'migrated', by);
      update(management.vmis, this.vmi(name), { status: { nodeName: target } });
      update(management.pods, this.launcher(name), { spec: { nodeName: target } });
    }
  }

  private isUp = (name: string) =>
    this.vmi(name) &&
    !isDeleting(this.vmi(name)) &&
    this.guest(name)?.status?.nodeInfo?.bootID === this.vmi(name).metadata.uid;

  private openHosts = () =>
    HOSTS.filter((name) => isOpen(this.management.nodes.get({ name }) ?? node(name, { ready: 'False' })));

  private advance(name: string) {
    const { management, tenant } = this;
    const [vm, vmi] = [this.vm(name), this.vmi(name)];
    if (isDeleting(vmi)) {
      management.vmis.delete(vmi);
      management.pods.delete(this.launcher(name));
      for (const dead of tenant.podsOn(name)) tenant.pods.delete(dead);
    } else if (vmi) {
      if (!this.isUp(name)) this.register(name);
    } else {
      const starts =
        vm.spec.runStrategy === 'Always' || vm.status?.stateChangeRequests?.some(({ action }) => action === 'Start');
      const [host] = this.openHosts();
      if (starts && host) this.boot(name, host);
      else if (this.guest(name)) tenant.nodes.delete(this.guest(name));
      if (!starts || host) update(management.vms, vm, { status: { stateChangeRequests: null } });
    }
  }

  private boot(name: string, host: string) {
    const metadata = meta(`${NAMESPACE}/${name}`, { creationTimestamp: new Date(this.now).toISOString() });
    this.management.vmis.set({
      metadata,
      spec: { evictionStrategy: this.options.evictionStrategy ?? 'External' },
      status: { phase: 'Running', nodeName: host, conditions: [{ type: 'LiveMigratable', status: 'True' }] },
    });
    const ownerReferences = ownedBy('VirtualMachineInstance', name, metadata.uid);
    this.management.pods.set(pod(`${NAMESPACE}/virt-launcher-${name}`, host, { ownerReferences, memory: '8Gi' }));
  }

  private register(name: string) {
    const known = this.guest(name) ?? node(name, { providerID: `kubevirt://${name}` });
    const conditions = [{ type: 'Ready', status: 'True', lastHeartbeatTime: new Date(this.now).toISOString() }];
    this.tenant.nodes.set(
      patched(known, { status: { conditions, nodeInfo: { bootID: this.vmi(name).metadata.uid } } }),
    );
  }
}
