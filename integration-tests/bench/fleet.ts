import { setTimeout } from 'node:timers/promises';
import { HostedClusters } from '../../src/api/upstream/hypershift';
import { NodePoolReports } from '../../src/api/ours/pools';
import { INERT_LABEL } from '../lab/faults';
import { command, readLabFile } from '../lab/launch';
import { until } from '../lab/wait';
import type { Bench } from './bench';
import { addIdleTenants, VMS_PER_TENANT } from './idle-tenants';
import { maintainHost } from './requests';
import { comparison, figure, type Result } from './results';

const IDLE_SECONDS = 30;

interface Footprint {
  megabytes: number;
  startCpuSeconds: number;
  idleCpuSeconds: number;
  writes: number;
  connections: number;
  maintenanceSeconds: number[];
}

function sumOf(metrics: string, series: RegExp): number {
  const lines = metrics.split('\n').filter((line) => series.test(line));
  return lines.reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
}

async function read(url: string, name: string): Promise<number> {
  return sumOf(await (await fetch(url)).text(), new RegExp(`^${name} `));
}

/** Everyone's writes to the management cluster but Leases, so an upper bound on the controller's. */
async function countWrites(bench: Bench): Promise<number> {
  const metrics = await bench.kubectl('management', 'get', '--raw', '/metrics');
  return sumOf(metrics, /^apiserver_request_total\{(?!.*resource="leases").*verb="(POST|PUT|PATCH|APPLY|DELETE)"/);
}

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

  // Fresh processes, so that start-up is measured and nothing is left over from creating the fleet.
  const old = readLabFile(bench.dir).controller.pids;
  for (const pid of old) process.kill(pid, 'SIGTERM');
  await until(
    'new replicas',
    () => readLabFile(bench.dir).controller.pids.filter((pid) => !old.includes(pid)).length === old.length,
  );
  const metrics = await until(
    'a new leader',
    async () => {
      const leader = await bench.leader();
      return (await read(leader.metrics, 'guestdrain_leader').catch(() => 0)) === 1 && leader.metrics;
    },
    { intervalMs: 1000 },
  );
  await setTimeout(5000);

  const cpu = (): Promise<number> => read(metrics, 'process_cpu_seconds_total');
  const [writesBefore, startCpuSeconds] = [await countWrites(bench), await cpu()];
  await setTimeout(IDLE_SECONDS * 1000);
  return {
    idleCpuSeconds: (await cpu()) - startCpuSeconds,
    startCpuSeconds,
    megabytes: (await read(metrics, 'process_resident_memory_bytes')) / 1e6,
    writes: (await countWrites(bench)) - writesBefore,
    connections: Object.values(await command(bench.dir, 'connections')).reduce((sum, count) => sum + count, 0),
    maintenanceSeconds,
  };
}

const idleResults = (tenants: number, { megabytes, writes, connections }: Footprint, limit: number): Result[] => {
  const name = `Idle with ${tenants} tenants and ${tenants * VMS_PER_TENANT} VMs`;
  return [
    figure(`${name}, the leader's memory`, megabytes, 'MB', limit),
    figure(`${name}, in ${IDLE_SECONDS} s`, writes, 'writes', 0),
    figure(`${name}, to guests`, connections, 'connections', 0),
  ];
};

/** Leaves the lab full of tenants, so it has to come last. */
export async function fleet(bench: Bench): Promise<Result[]> {
  await bench.reset();
  await addIdleTenants(bench.management, 0, 40);
  const small = await measure(bench, 40);
  await addIdleTenants(bench.management, 40, 400);
  const large = await measure(bench, 400);

  const other = '40 tenants';
  return [
    ...idleResults(40, small, 150),
    ...idleResults(400, large, 300),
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
