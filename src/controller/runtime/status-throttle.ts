import type { GuestStatus, HostStatus } from '../../api/ours/maintenance';
import { hasCondition } from '../../api/object';
import { needsAPerson } from '../../core/requests/findings';
import { isSettled } from '../../core/guests/migration';
import { asStored, isSameStatus } from '../../kube/writes';

/** Mere progress is written no more often than this. A busy drain would otherwise write for every pod. */
export const PROGRESS_MS = 1000;

/** When each version of a request was first planned from, which is just after it was written. */
const firstSeen = new WeakMap<object, number>();

/** Until when the planned status must wait, if it must. A change in its essentials never does. */
export function postponement<Status extends object>(
  seen: { status?: Status },
  planned: Status,
  essentials: (status: Status) => object,
  now: number,
): number | undefined {
  const seenAt = firstSeen.get(seen) ?? now;
  firstSeen.set(seen, seenAt);
  const dueAt = seenAt + PROGRESS_MS;
  if (!seen.status || now >= dueAt || isSameStatus(seen.status, planned)) return undefined;
  return isSameStatus(asStored(essentials(seen.status)), essentials(planned)) ? dueAt : undefined;
}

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

/** All that a step or a decision to power off depends on. */
export function hostEssentials(status: HostStatus): object {
  if (status.phase !== 'Running') return status;
  const { pods, drainProgress, message, guests, blockers = [], conditions, ...rest } = status;
  return {
    ...rest,
    blockers: blockers.filter(needsAPerson),
    operations: guests?.flatMap(({ maintenance }) => maintenance ?? []),
    verdicts: ['SafeToPowerOff', 'GuestsRecovered'].map((type) => hasCondition({ status }, type)),
  };
}
