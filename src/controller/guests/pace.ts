import type { GuestMaintenance, GuestStatus } from '../../api/maintenance';
import { hasCondition } from '../../api/object';
import { isSameStatus } from '../../kube/writes';
import { UNHURRIED_MS } from '../loop';

/** What must be stored before a step is taken or a gate opens. The rest can be a moment late. */
function essentials(status: GuestStatus = {}): object {
  const { pods, remainingPods, progress, message, blockers, conditions, ...rest } = status;
  return { ...rest, drained: hasCondition({ status }, 'Drained') };
}

/** Keeps a drain from writing its status for every pod. */
export class Pacer {
  /** When each version of a record was first planned from, which is just after it was written. */
  private readonly firstSeen = new WeakMap<GuestMaintenance, number>();

  /** Until when this status must wait, if it must. */
  postponement(seen: GuestMaintenance, status: GuestStatus, now: number): number | undefined {
    const seenAt = this.firstSeen.get(seen) ?? now;
    this.firstSeen.set(seen, seenAt);
    const isMereProgress = status.phase === 'Draining' && isSameStatus(essentials(seen.status), essentials(status));
    return isMereProgress && now < seenAt + UNHURRIED_MS ? seenAt + UNHURRIED_MS : undefined;
  }
}
