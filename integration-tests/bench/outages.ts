import { hasCondition } from '../../src/api/object';
import { SPARE_LABEL } from '../../src/api/ours/labels';
import { MaintenancePolicies, type MaintenancePolicy } from '../../src/api/ours/maintenance';
import { NodePools } from '../../src/api/upstream/hypershift';
import { Jobs, Pods } from '../../src/api/upstream/kubernetes';
import { fullTenant } from '../lab/fixture/full-tenant';
import { DEFAULT_SIZE } from '../lab/fixture/size';
import { type Built, deployment } from '../lab/fixture/workloads';
import { readOutages } from '../lab/launch';
import { until } from '../lab/wait';
import { type Bench, soon } from './bench';
import { patchByHand } from './by-hand';
import { figure, percentile, type Result } from './results';
import { rollOut } from './site';

const TENANT = 'tenant-a';

type DrainPolicy = MaintenancePolicy['spec']['drain'];

interface Sample {
  outageSeconds: number;
  /** Undefined if there is no Job. */
  isJobComplete?: boolean;
}

async function measure(bench: Bench, workloads: Built[], patchHosts: () => Promise<unknown>): Promise<Sample> {
  const [pods, jobs] = [await bench.watch(TENANT, Pods, { namespace: 'default' }), await bench.watch(TENANT, Jobs)];
  for (const built of workloads) await bench.client(TENANT).create(...built);
  await soon(
    'the workloads',
    () => pods.list().filter((pod) => hasCondition(pod, 'Ready')).length === workloads.length,
  );

  await patchHosts();
  const outages = (): (number | null)[] =>
    readOutages(bench.dir).flatMap((one) => (one.tenant === TENANT ? [one.seconds] : []));
  const hasSpare = async (): Promise<boolean> =>
    (await bench.management.list(NodePools, { labelSelector: SPARE_LABEL })).length > 0;
  await until('everything to be back', async () => !(await hasSpare()) && !outages().includes(null), {
    intervalMs: 500,
  });
  return {
    outageSeconds: outages().reduce<number>((sum, seconds) => sum + (seconds ?? 0), 0),
    isJobComplete: jobs.size > 0 ? hasCondition(jobs.list()[0], 'Complete') : undefined,
  };
}

async function underPolicy(bench: Bench, drain: DrainPolicy): Promise<void> {
  await bench.management.create(MaintenancePolicies, {
    metadata: { namespace: 'clusters', name: TENANT },
    spec: { drain },
  });
  await rollOut(bench);
}

async function compare(bench: Bench, subject: string, workloads: Built[], drain: DrainPolicy): Promise<Result[]> {
  const samples = await bench.alternate({
    'under the policy for it': () => measure(bench, workloads, () => underPolicy(bench, drain)),
    'under the default policy': () => measure(bench, workloads, () => underPolicy(bench, {})),
    'under kubectl drain': () => measure(bench, workloads, () => patchByHand(bench, DEFAULT_SIZE.hosts)),
  });
  return Object.entries(samples).map(([way, runs], index) => {
    const each = runs.map(({ outageSeconds }) => outageSeconds);
    const completed = runs.filter(({ isJobComplete }) => isJobComplete).length;
    const job = runs[0]?.isJobComplete === undefined ? '' : ` (the Job completed in ${completed} of ${runs.length})`;
    const name = `Outage of ${subject} over 3 hosts, ${way}${job}`;
    return figure(name, percentile(each, 0.5), 's', index === 0 ? 0 : undefined, each);
  });
}

export const loneReplica = (bench: Bench): Promise<Result[]> =>
  compare(bench, 'a lone replica', [deployment({ name: 'cart', node: 'worker-a1' })], { surge: 'WhenSafe' });

export const noRoom = (bench: Bench): Promise<Result[]> =>
  compare(bench, 'a full tenant', fullTenant({ 'complete-after': '20s' }), {
    surge: 'WhenSafe',
    whenPodsDoNotFit: 'AddGuest',
  });
