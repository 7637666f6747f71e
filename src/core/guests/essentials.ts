import { hasCondition } from '../../api/object';
import type { GuestStatus } from '../../api/ours/maintenance';
import { needsAPerson } from '../requests/findings';
import { isSettled } from './migration';

/** All that a step, a gate or another guest's place in the queue depends on. */
export function guestEssentials(status: GuestStatus): object {
  if (status.phase !== 'Draining' && status.phase !== 'Moving' && status.phase !== 'Recovering') return status;
  const { pods, remainingPods, progress, message, toHost, blockers = [], migrations, conditions, ...rest } = status;
  return {
    ...rest,
    blockers: blockers.filter(needsAPerson),
    migrations: migrations?.map((one) => (one.phase && !isSettled(one) ? { ...one, phase: 'Open' } : one)),
    drained: hasCondition({ status }, 'Drained'),
  };
}
