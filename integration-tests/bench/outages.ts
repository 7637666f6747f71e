import { hasCondition } from '../../src/api/object';
import { SPARE_LABEL } from '../../src/api/ours/labels';
import { MaintenancePolicies, type MaintenancePolicy } from '../../src/api/ours/maintenance';
import { NodePools } from '../../src/api/upstream/hypershift';
import { Jobs, Pods } from '../../src/api/upstream/kubernetes';
import { VirtualMachineInstances } from '../../src/api/upstream/kubevirt';
import { fullTenant } from '../lab/fixture/full-tenant';
import { readOutages } from '../lab/launch';
import { until } from '../lab/wait';
import { type Bench, soon } from './bench';
import { prepareMoveByHand, switchOffGates } from './by-hand';
import { figure, percentile, type Result } from './results';
import { rollOut } from './site';

const TENANT = 'tenant-a';

interface Sample {
  outageSeconds: number;
  isJobComplete: boolean;
}

async function measure(bench: Bench, patchHosts: () => Promise<void>): Promise<Sample> {
  const [pods, jobs] = [await bench.watch(TENANT, Pods, { namespace: 'default' }), await bench.watch(TENANT, Jobs)];
  const workloads = fullTenant({ 'complete-after': '20s' });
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
    isJobComplete: hasCondition(jobs.list()[0], 'Complete'),
  };
}

async function underPolicy(bench: Bench, drain: MaintenancePolicy['spec']['drain']): Promise<void> {
  await bench.management.create(MaintenancePolicies, {
    metadata: { namespace: 'clusters', name: TENANT },
    spec: { drain },
  });
  await rollOut(bench);
}

/** For each host in turn, `kubectl drain` of each guest on it, and then of the host. */
async function byHand(bench: Bench): Promise<void> {
  await switchOffGates(bench);
  for (const host of ['host-1', 'host-2', 'host-3']) {
    await bench.kubectl('management', 'cordon', host);
    const vmis = (await bench.management.list(VirtualMachineInstances)).filter(
      ({ status }) => status?.nodeName === host,
    );
    for (const { metadata } of vmis) await (await prepareMoveByHand(bench, host, metadata))();
    await bench.kubectl('management', 'uncordon', host);
  }
}

export async function outages(bench: Bench): Promise<Result[]> {
  const samples = await bench.alternate({
    'with surge and a spare': () =>
      measure(bench, () => underPolicy(bench, { surge: 'WhenSafe', whenPodsDoNotFit: 'AddGuest' })),
    'under the default policy': () => measure(bench, () => underPolicy(bench, {})),
    'under kubectl drain': () => measure(bench, () => byHand(bench)),
  });
  return Object.entries(samples).map(([way, runs], index) => {
    const each = runs.map(({ outageSeconds }) => outageSeconds);
    const job = `the Job completed in ${runs.filter(({ isJobComplete }) => isJobComplete).length} of ${runs.length}`;
    return figure(
      `Outage of a full tenant over 3 hosts, ${way} (${job})`,
      percentile(each, 0.5),
      's',
      index === 0 ? 0 : undefined,
      each,
    );
  });
}
