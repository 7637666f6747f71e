import type { GuestMaintenance, GuestStatus } from '../../api/maintenance';
import { hasCondition } from '../../api/object';
import { isSameStatus } from '../../kube/writes';
import { UNHURRIED_MS } from '../loop';

/** When each version of a record was first planned from, which is just after it was written. */
const firstSeen = new WeakMap<GuestMaintenance, number>();

/** What a gate, another guest or a later pass may depend on. The rest is for people. */
function essentials(status: GuestStatus = {}): object {
  const { pods, remainingPods, progress, message, blockers, conditions, ...rest } = status;
  return { ...rest, drained: hasCondition({ status }, 'Drained') };
}

/** A status that only counts pods down waits for its turn. Returns until when, if this one must. */
export function postponement(seen: GuestMaintenance, status: GuestStatus, now: number): number | undefined {
  const seenAt = firstSeen.get(seen) ?? now;
  firstSeen.set(seen, seenAt);
  const isMereProgress = status.phase === 'Draining' && isSameStatus(essentials(seen.status), essentials(status));
  return isMereProgress && now < seenAt + UNHURRIED_MS ? seenAt + UNHURRIED_MS : undefined;
}
