import { expect, it } from 'vitest';
import { hasCondition, keyOf } from '../../../src/api/object';
import { until } from '../../lab/wait';
import { useLab } from '../support';
import { seeds } from './dice';
import { WatchedGuest } from './watched-guest';

const lab = useLab();

// Two tenants get the same workloads, and take turns at being drained by kubectl.
it.each(seeds('DRAIN_CASES', 2))('empties what kubectl empties, with no more evictions (SEED=%i)', async (seed) => {
  const workers = seed % 3 ? (['a1', 'b1'] as const) : (['b1', 'a1'] as const);
  const twins = await Promise.all(workers.map((id) => WatchedGuest.create(lab.worker(id), seed)));
  const [theirs, ours] = twins as [WatchedGuest, WatchedGuest];
  const kubectl = theirs.worker.guest.drain(theirs.worker.name, '--force');
  const request = await ours.worker.maintain({ action: 'DrainOnly' });

  let outcome = '';
  async function differences() {
    await Promise.all(twins.flatMap((guest) => [guest.openBudgets(), guest.forgetReplacedPods()]));
    const emptied = kubectl.code() === 0;
    if (!emptied && !(await theirs.isStuck())) return [`kubectl to end or be stuck: ${kubectl.output().slice(-500)}`];
    const unsettled = twins.flatMap((guest) => guest.unsettled().map((name) => `${name} in ${guest.worker.tenant}`));
    if (unsettled.length > 0) return [`${unsettled.join(', ')} to settle`];

    // The one difference by design: kubectl overlooks a replacement that comes back, whatever its budget says.
    const overdrawn = ours.overdrawnBudgets();
    const mustEnd = emptied && overdrawn.length === 0;
    const status = await request.status();
    const isDrained = hasCondition({ status }, 'Drained');
    const left = ours.remaining().map(({ metadata }) => keyOf(metadata));
    const reasons = [...new Set(status.blockers?.map(({ reason }) => reason))];
    const evictions = twins.map((guest) => ours.workloads.reduce((sum, { name }) => sum + guest.evictionsOf(name), 0));
    outcome = `kubectl ${emptied ? 'emptied' : 'stuck'}, we ${isDrained ? 'emptied' : reasons}; evictions ${evictions}`;
    return [
      emptied && left.length > 0 && `us to evict ${left}, as kubectl did (${status.message})`,
      mustEnd && !isDrained && `our drain to end as kubectl's did (${status.message})`,
      !mustEnd && isDrained && `us to hold the VM (${emptied ? `overdrawn: ${overdrawn}` : 'kubectl is stuck'})`,
      !mustEnd && reasons.length === 0 && 'us to name a blocker',
      ...ours.workloads.map(
        ({ name }) =>
          ours.evictionsOf(name) > theirs.evictionsOf(name) && `kubectl to evict as much of ${name} as we did`,
      ),
    ].filter(Boolean);
  }

  // A look at a passing state can only delay the verdict, since a difference counts only if it lasts.
  let last: unknown[] = [];
  const isDecided = async () => ours.evictedNewcomers().length > 0 || (last = await differences()).length === 0;
  await until(() => last.join(', and '), isDecided, { timeoutMs: 100_000, intervalMs: 200 });
  expect(ours.evictedNewcomers()).toEqual([]);
  if (process.env.DRAIN_CASES) console.log(`SEED=${seed}: ${outcome}`);
});
