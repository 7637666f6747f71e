import { parseDuration } from '../objects/units';
import type { Blocker } from '../requests/findings';
import type { GuestProgress, GuestSnapshot } from './snapshot';

/** A shutdown or a migration that takes longer than this is worth naming. */
const SLOW_MS = 30_000;

/** For what KubeVirt is doing to the VM: no blocker at first, then a passing one, and at `recoveryTimeout` a stuck one. */
export function onceSlow(blocker: Blocker, since: string, { policy, now }: GuestSnapshot): GuestProgress {
  const lateAt = Date.parse(since) + (parseDuration(policy.recoveryTimeout) || Infinity);
  const slowAt = Math.min(Date.parse(since) + SLOW_MS, lateAt);
  if (now < slowAt) return { wakeAt: slowAt };
  return now < lateAt ? { blockers: [blocker], wakeAt: lateAt } : { blockers: [{ ...blocker, selfResolving: false }] };
}
