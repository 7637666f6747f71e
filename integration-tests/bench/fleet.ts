import { setTimeout } from 'node:timers/promises';
import { HostedClusters } from '../../src/api/upstream/hypershift';
import { NodePoolReports } from '../../src/api/ours/pools';
import { INERT_LABEL } from '../lab/faults';
import { command } from '../lab/launch';
import { until } from '../lab/wait';
import type { Bench } from './bench';
import { addIdleTenants, type IdleTenant } from './idle-tenants';
import { behind, cpuSecondsOf, freshLeader, megabytesOf } from './leader';
import { maintainHost } from './requests';
import { comparison, figure, type Result } from './results';
import { CONTROL_PLANE_PODS, controlPlanesOf, padWith } from './stand-ins/control-planes';
import { times } from './stand-ins/objects';

const IDLE_SECONDS = 30;
const VMS_PER_TENANT = 6;
const TENANTS_PER_HOST = 4;

const TENANTS = times(400, (index) => ({
  name: `idle-${index}`,
  hosts: times(VMS_PER_TENANT, () => `idle-host-${Math.floor(index / TENANTS_PER_HOST)}`),
}));

const sum = (counts: number[]): number => counts.reduce((total, count) => total + count, 0);

interface Footprint {
  megabytes: number;
  /** With a control plane's pods for each tenant. */
  padded: ReturnType<typeof megabytesOf>;
  startCpuSeconds: number;
  idleCpuSeconds: number;
  writes: Record<string, number>;
  connections: number;
  maintenanceSeconds: number[];
}

/** By resource, everyone's writes to the management cluster but Leases, so an upper bound on the controller's. */
async function countWrites(bench: Bench): Promise<Footprint['writes']> {
  const metrics = await bench.kubectl('management', 'get', '--raw', '/metrics');
  const series =
    /^apiserver_request_total\{.*?[{,]resource="(?!leases")(\w*)".*verb="(?:POST|PUT|PATCH|APPLY|DELETE)".* (\S+)$/gm;
  const writes: Footprint['writes'] = {};
  for (const [, resource = '', count] of metrics.matchAll(series))
    writes[resource] = (writes[resource] ?? 0) + Number(count);
  return writes;
}

const increases = (before: Footprint['writes'], after: Footprint['writes']): Footprint['writes'] =>
  Object.fromEntries(
    Object.entries(after)
      .map(([resource, count]) => [resource, count - (before[resource] ?? 0)] as const)
      .filter(([, count]) => count > 0),
  );

async function measure(bench: Bench, tenants: number): Promise<Footprint> {
  await until(
    'a report for each tenant',
    async () => (await bench.management.list(NodePoolReports)).length >= tenants,
    { intervalMs: 2000 },
  );
  const maintenanceSeconds = await bench.repeat(() => maintainHost(bench, 'host-1'));
  await bench.reset();
  const idle = await bench.management.list(HostedClusters, { labelSelector: INERT_LABEL });
  if (idle.length !== tenants) throw new Error(`Only ${idle.length} of ${tenants} idle tenants are left to measure.`);

  const leader = await freshLeader(bench);
  await setTimeout(5000);
  const [writesBefore, startCpuSeconds] = [await countWrites(bench), await cpuSecondsOf(leader)];
  await setTimeout(IDLE_SECONDS * 1000);
  return {
    idleCpuSeconds: (await cpuSecondsOf(leader)) - startCpuSeconds,
    startCpuSeconds,
    megabytes: megabytesOf(leader).now,
    writes: increases(writesBefore, await countWrites(bench)),
    connections: sum(Object.values(await command(bench.dir, 'connections'))),
    maintenanceSeconds,
    padded: await withControlPlanes(bench, TENANTS.slice(0, tenants)),
  };
}

async function withControlPlanes(bench: Bench, tenants: IdleTenant[]): Promise<Footprint['padded']> {
  const hosts = [...new Set(tenants.flatMap((tenant) => tenant.hosts))];
  const names = tenants.map(({ name }) => name);
  const proxy = await padWith(controlPlanesOf(names, hosts), bench.kubeconfig('management'));
  return behind(proxy, bench, (leader) => setTimeout(IDLE_SECONDS * 1000).then(() => megabytesOf(leader)));
}

const idleResults = (tenants: number, { megabytes, writes, connections }: Footprint, limit: number): Result[] => {
  const name = `Idle with ${tenants} tenants and ${tenants * VMS_PER_TENANT} VMs`;
  return [
    figure(`${name}, the leader's memory`, megabytes, 'MB', limit),
    figure(
      [`${name}, in ${IDLE_SECONDS} s`, ...Object.keys(writes)].join(', to '),
      sum(Object.values(writes)),
      'writes',
      0,
    ),
    figure(`${name}, to guests`, connections, 'connections', 0),
  ];
};

/** Leaves the lab full of tenants, so it has to come last. */
export async function fleet(bench: Bench): Promise<Result[]> {
  await bench.reset();
  await addIdleTenants(bench.management, TENANTS.slice(0, 40));
  const small = await measure(bench, 40);
  await addIdleTenants(bench.management, TENANTS.slice(40));
  const large = await measure(bench, 400);

  const other = '40 tenants';
  return [
    ...idleResults(40, small, 150),
    ...idleResults(400, large, 300),
    figure(`Idle with ${40 * CONTROL_PLANE_PODS} control-plane pods`, small.padded.now, 'MB', 130),
    figure(`Idle with ${400 * CONTROL_PLANE_PODS} control-plane pods`, large.padded.now, 'MB', 200),
    figure('The same, at its peak', large.padded.peak, 'MB', 300),
    comparison('CPU to start, with 400 tenants', [large.startCpuSeconds], other, [small.startCpuSeconds], 10),
    comparison(
      `CPU in ${IDLE_SECONDS} idle seconds, with 400 tenants`,
      [large.idleCpuSeconds],
      other,
      [small.idleCpuSeconds],
      10,
    ),
    comparison(
      "One host's maintenance, with 400 tenants",
      large.maintenanceSeconds,
      other,
      small.maintenanceSeconds,
      1.2,
    ),
  ];
}
