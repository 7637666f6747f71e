import { PodDisruptionBudgets, Pods } from '../../src/api/upstream/kubernetes';
import { GuestMaintenances } from '../../src/api/ours/maintenance';
import { hasCondition, isDeleting } from '../../src/api/object';
import { budget, deployment } from '../lab/fixture/workloads';
import { type Bench, seconds, soon } from './bench';
import { DRAIN_FLAGS, drainGuest } from './requests';
import { comparison, figure, percentile, type Result } from './results';

const [TENANT, GUEST] = ['tenant-a', 'worker-a1'];

/** Fills the guest. Returns the list to which each delay from an opening budget to the next eviction is added. */
async function fill(bench: Bench, replicas: number, isPaced: boolean): Promise<number[]> {
  const workload = { name: 'load', node: GUEST, replicas };
  const client = bench.client(TENANT);
  const pods = await bench.watch(TENANT, Pods, { namespace: 'default' });
  const budgets = await bench.watch(TENANT, PodDisruptionBudgets, { namespace: 'default' });
  await client.create(...deployment(workload));
  if (isPaced) await client.create(...budget(workload, { maxUnavailable: 1 }));
  const ready = (): number =>
    pods.list().filter((pod) => pod.spec.nodeName === GUEST && hasCondition(pod, 'Ready')).length;
  await soon('the workload', () => ready() === replicas && (!isPaced || budgets.list()[0]?.status?.disruptionsAllowed));

  const delays: number[] = [];
  let openedAt: number | undefined;
  budgets.onChange(({ status }, previous) => {
    if (status?.disruptionsAllowed && !previous?.status?.disruptionsAllowed) openedAt = performance.now();
  });
  pods.onChange((pod, previous) => {
    if (openedAt === undefined || !isDeleting(pod) || isDeleting(previous)) return;
    delays.push(performance.now() - openedAt);
    openedAt = undefined;
  });
  return delays;
}

async function race(
  bench: Bench,
  replicas: number,
  isPaced: boolean,
): Promise<{ ours: number[]; theirs: number[]; delays: number[] }> {
  const delays: number[] = [];
  const times = await bench.alternate({
    async ours() {
      const own = await fill(bench, replicas, isPaced);
      return drainGuest(bench, TENANT, GUEST).finally(() => delays.push(...own));
    },
    async theirs() {
      await fill(bench, replicas, isPaced);
      return seconds(() => bench.kubectl(TENANT, 'drain', GUEST, ...DRAIN_FLAGS));
    },
  });
  return { ...times, delays };
}

export async function paced(bench: Bench): Promise<Result[]> {
  const { ours, theirs, delays } = await race(bench, 6, true);
  return [
    // Five replacements must become Ready in turn, and the last pod must stop.
    { ...comparison('Guest with 6 replicas under maxUnavailable 1', ours, 'kubectl', theirs, 0.25), floor: 5.5 },
    figure('Budget opening to next eviction, p99', percentile(delays, 0.99), 'ms', 200, delays),
  ];
}

export async function crowded(bench: Bench): Promise<Result[]> {
  const { ours, theirs } = await race(bench, 100, false);
  // One replacement must be Ready before the last pod stops.
  return [{ ...comparison('Guest with 100 pods and no budget', ours, 'kubectl', theirs, 0.15), floor: 1.5 }];
}

export async function besideAHangingTenant(bench: Bench): Promise<Result[]> {
  const measure = (hangs: boolean) => async (): Promise<number> => {
    await fill(bench, 6, true);
    if (hangs) {
      await bench.kubectl(
        'management',
        'annotate',
        '-n',
        'clusters',
        'hostedclusters',
        'tenant-b',
        'lab.guestdrain.io/api=hang',
      );
      for (const name of ['worker-b1', 'worker-b2', 'worker-b3']) {
        await bench.management.create(GuestMaintenances, {
          metadata: { namespace: 'clusters-tenant-b', name },
          spec: { virtualMachineName: name },
        });
      }
    }
    return drainGuest(bench, TENANT, GUEST);
  };
  const { alone, beside } = await bench.alternate({ alone: measure(false), beside: measure(true) });
  return [comparison('Healthy tenant while another hangs', beside, 'alone', alone, 1.1)];
}
