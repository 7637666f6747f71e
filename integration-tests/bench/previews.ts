import { setTimeout } from 'node:timers/promises';
import pMap from 'p-map';
import { conditionOf, type KubeObject, type Resource } from '../../src/api/object';
import { LEADER_LEASE } from '../../src/api/ours/installation';
import { GuestMaintenances, HostMaintenances } from '../../src/api/ours/maintenance';
import { HostRollouts } from '../../src/api/ours/rollouts';
import { KUBECONFIG_SECRET } from '../../src/api/upstream/hypershift';
import { Leases, Secrets } from '../../src/api/upstream/kubernetes';
import type { Request } from '../../src/core/requests/plan';
import { base64, kubeconfigFor } from '../lab/control-plane/kubeconfig';
import { until } from '../lab/wait';
import { type Bench, type Replica, seconds, soon } from './bench';
import { askDuring, gateOf } from './gates';
import { addIdleTenants } from './idle-tenants';
import { behind, cpuSecondsOf, freshLeader, megabytesOf } from './leader';
import { comparison, figure, percentile, type Result } from './results';
import { controlPlanesOf, padWith } from './stand-ins/control-planes';
import { LargeTenant } from './stand-ins/large-tenant';
import { HOSTNAME, times } from './stand-ins/objects';

const BUSY_SECONDS = 30;
const MAX_OPEN_PREVIEWS = 200;

/** Each has a guest on every entry of `hosts`. */
async function addLargeTenants(bench: Bench, names: string[], pods: number, hosts: string[]): Promise<LargeTenant[]> {
  await addIdleTenants(
    bench.management,
    names.map((name) => ({ name, hosts })),
  );
  return pMap(names, async (name) => {
    const tenant = new LargeTenant(name, pods, hosts.length);
    const kubeconfig = base64(kubeconfigFor(await tenant.serve(), { token: name }));
    const metadata = { namespace: `clusters-${name}`, name: KUBECONFIG_SECRET };
    await bench.management.create(Secrets, { metadata, data: { kubeconfig } });
    return tenant;
  });
}

/** Resolves when each has its verdict, to what deletes them again. */
async function openPreviews(
  bench: Bench,
  resource: Resource<Request>,
  specs: object[],
  namespace?: string,
): Promise<() => Promise<unknown>> {
  const { management } = bench;
  const previews = await bench.watch('management', resource);
  const create = (spec: object): Promise<KubeObject> =>
    management.create(resource, { metadata: { namespace, generateName: 'preview-' }, spec: { ...spec, dryRun: true } });
  const created = await pMap(specs, create, { concurrency: 4 });
  const hasVerdict = ({ metadata }: KubeObject): boolean => {
    const preview = previews.get(metadata);
    const blocker = preview?.status?.blockers?.[0];
    if (blocker) throw new Error(`A preview is blocked, and so has not done all its work: ${blocker.message}`);
    return conditionOf(preview, 'Blocked')?.status === 'False';
  };
  await until('the previews', () => created.every(hasVerdict), { intervalMs: 20, timeoutMs: 600_000 });
  return () =>
    pMap(created, ({ metadata: { name } }) => management.delete(resource, { namespace, name }), { concurrency: 4 });
}

const ofHosts = (count: number, hosts: string[]): object[] =>
  times(count, (index) => ({ nodeName: hosts[index % hosts.length] }));

async function cpuSecondsFor(leader: Replica, work: () => Promise<unknown>): Promise<number> {
  const before = await cpuSecondsOf(leader);
  await work();
  return (await cpuSecondsOf(leader)) - before;
}

export async function besideGuestPreviews(bench: Bench): Promise<Result[]> {
  const namespace = 'clusters-tenant-a';
  const restartBehind = (count: number) => async (): Promise<number> => {
    const specs = times(count, (index) => ({ virtualMachineName: `worker-a${(index % 3) + 1}`, action: 'Restart' }));
    // One preview in every run, so that each finds the tenant connected.
    const close = await openPreviews(bench, GuestMaintenances, specs, namespace);
    const metadata = { namespace, name: 'real' };
    const requests = await bench.watch('management', GuestMaintenances, { fieldSelector: 'metadata.name=real' });
    requests.onChange(({ status }) => {
      if (status?.blockers?.some(({ reason }) => reason === 'TenantUnreachable')) wasUnreachable++;
    });
    return seconds(async () => {
      await bench.management.create(GuestMaintenances, { metadata, spec: specs[0] });
      await soon('the restart', () => requests.get(metadata)?.status?.phase === 'Succeeded');
    }).finally(close);
  };
  let wasUnreachable = 0;
  const { one, fifty, hundred } = await bench.alternate({
    one: restartBehind(1),
    fifty: restartBehind(50),
    hundred: restartBehind(100),
  });
  return [
    comparison('Restart behind 50 guest previews', fifty, 'behind one', one, 1.2),
    comparison('Restart behind 100 guest previews', hundred, 'behind one', one, 1.2),
    figure('The same, false reports of TenantUnreachable', wasUnreachable, 'reports', 0),
  ];
}

export async function busyTenant(bench: Bench): Promise<Result[]> {
  await bench.reset();
  const hosts = times(100, (index) => `busy-host-${index % 12}`);
  const [tenant] = await addLargeTenants(bench, ['busy'], 20_000, hosts);
  const leader = await freshLeader(bench);
  const lease = await bench.watch('management', Leases, { namespace: 'guest-drain' });
  const termOf = (): string | undefined =>
    lease.get({ namespace: 'guest-drain', name: LEADER_LEASE })?.spec?.acquireTime;
  const term = termOf();
  const churn = setInterval(() => tenant?.change(), 200);
  const gate = await gateOf(bench, leader);

  async function observe(count: number): Promise<Result[]> {
    let delays: number[] = [];
    const cpuSeconds = await cpuSecondsFor(leader, async () => {
      delays = await askDuring(setTimeout(BUSY_SECONDS * 1000), gate.ask, 20);
    });
    const name = `${count} host previews of a changing tenant with 20,000 pods`;
    return [
      figure(`${name}, the leader's CPU`, (100 * cpuSeconds) / BUSY_SECONDS, '%', 30),
      figure(`${name}, another tenant's gate at the caller, p99`, percentile(delays, 0.99), 'ms', 50),
      figure(`${name}, Leases lost`, Number(termOf() !== term), 'Leases', 0),
    ];
  }

  const closeFirst = await openPreviews(bench, HostMaintenances, ofHosts(50, hosts));
  const withFifty = await observe(50);
  const closeRest = await openPreviews(bench, HostMaintenances, ofHosts(MAX_OPEN_PREVIEWS - 50, hosts));
  const atTheLimit = await observe(MAX_OPEN_PREVIEWS);
  const oneMore = { metadata: { name: 'one-more' }, spec: { nodeName: 'host-1', dryRun: true } };
  const refusal = await seconds(() =>
    bench.management.create(HostMaintenances, oneMore).then(
      () => Promise.reject(new Error('A preview beyond the limit was accepted.')),
      (error: Error) => (error.message.includes('the limit') ? undefined : Promise.reject(error)),
    ),
  );
  clearInterval(churn);
  gate.close();
  await Promise.all([closeFirst(), closeRest()]);
  return [...withFifty, ...atTheLimit, figure('Refusal of one more preview', refusal * 1000, 'ms')];
}

export async function fullerHost(bench: Bench): Promise<Result[]> {
  await bench.reset();
  const costWith = async (vms: number): Promise<number[]> => {
    const hosts = [...times(vms, () => `host-of-${vms}`), ...times(2, (index) => `host-${index}-beside-${vms}`)];
    await addLargeTenants(bench, [`of-${vms}`], vms * 10, hosts);
    const leader = await freshLeader(bench);
    const spec = ofHosts(1, hosts);
    // It keeps the tenant connected, so that planning is measured and not listing.
    const vm = { virtualMachineName: `of-${vms}-${vms}` };
    const disconnect = await openPreviews(bench, GuestMaintenances, [vm], `clusters-of-${vms}`);
    const previewOnce = async (): Promise<unknown> => (await openPreviews(bench, HostMaintenances, spec))();
    const costs: number[] = [];
    for (let run = 0; run < 8; run++) costs.push(1000 * (await cpuSecondsFor(leader, previewOnce)));
    await disconnect();
    return costs.slice(3);
  };
  const few = await costWith(20);
  return [comparison("CPU for a host's preview with 200 VMs", await costWith(200), '20 VMs', few, 12, 'ms')];
}

const SHARED_HOSTS = times(20, (index) => `shared-host-${index}`);
const LARGE_TENANTS = times(40, (index) => `large-${index}`);

/** What one preview costs a fresh leader, once the first `tenants` of the large tenants have been added. */
async function costOfPreview(
  bench: Bench,
  tenants: number,
  resource: Resource<Request>,
  spec: object,
): Promise<{ cpuSeconds: number; megabytes: number }> {
  const controlPlanes = controlPlanesOf(LARGE_TENANTS.slice(0, tenants), SHARED_HOSTS);
  return behind(await padWith(controlPlanes, bench.kubeconfig('management')), bench, async (leader) => {
    const cpuSeconds = await cpuSecondsFor(leader, async () => {
      const close = await openPreviews(bench, resource, [spec]);
      await setTimeout(5000).then(close);
    });
    return { cpuSeconds, megabytes: megabytesOf(leader).peak };
  });
}

async function overTwentyTenants(bench: Bench, resource: Resource<Request>, spec: object): Promise<[Result, Result]> {
  await bench.reset();
  await addLargeTenants(bench, LARGE_TENANTS.slice(0, 20), 5000, SHARED_HOSTS);
  const { cpuSeconds, megabytes } = await costOfPreview(bench, 20, resource, spec);
  const name = `A ${resource.kind}'s preview over 20 tenants of 5,000 pods`;
  return [figure(`${name}, peak memory`, megabytes, 'MB', 350), figure(`${name}, CPU`, cpuSeconds, 's', 15)];
}

export async function manyTenants(bench: Bench): Promise<Result[]> {
  const spec = { nodeName: SHARED_HOSTS[0] };
  const [memory, cpu] = await overTwentyTenants(bench, HostMaintenances, spec);
  await addLargeTenants(bench, LARGE_TENANTS.slice(20), 5000, SHARED_HOSTS);
  const { megabytes } = await costOfPreview(bench, 40, HostMaintenances, spec);
  const name = 'The same over 40 tenants, peak memory';
  return [memory, cpu, comparison(name, [megabytes], '20 tenants', [memory.value], 1.2, 'MB')];
}

export const rolloutPreview = (bench: Bench): Promise<Result[]> =>
  overTwentyTenants(bench, HostRollouts, {
    hostSelector: { matchExpressions: [{ key: HOSTNAME, operator: 'In', values: SHARED_HOSTS }] },
  });
