import type { GuestMaintenance, HostMaintenance, StatusCondition } from '../../api/ours/maintenance';
import { toConditions } from '../../core/requests/conditions';
import { blockedVerdict, toBlockers, waitFor } from '../../core/requests/findings';
import { toTimestamp } from '../../core/objects/units';
import type { Cache } from '../../kube/cache';
import { WatchLostError } from '../../kube/staleness';
import { saveStatus } from '../../kube/writes';
import { RECHECK_MS } from './loop';

type Request = GuestMaintenance | HostMaintenance;

/** Adds the blocker and keeps the rest, which the next plan goes on from. */
function heldStatus<T extends Request>(request: T, detail: string, now: number): NonNullable<T['status']> {
  const { blockers: earlier = [], conditions = [] } = request.status ?? {};
  const lost = toBlockers([waitFor('WatchLost', undefined, detail)], earlier, now);
  const blocked = blockedVerdict(lost);
  const { reason, message } = blocked;
  // A VM may have arrived on the host unseen.
  const doubt = (condition: StatusCondition): StatusCondition =>
    condition.type === 'SafeToPowerOff' && condition.status === 'True'
      ? { ...condition, status: 'Unknown', reason, message, lastTransitionTime: toTimestamp(now) }
      : condition;
  return {
    ...request.status,
    message,
    blockers: [...lost, ...earlier.filter((blocker) => blocker.reason !== reason)],
    conditions: [
      ...conditions.filter(({ type }) => type !== 'Blocked').map(doubt),
      ...toConditions(request, { Blocked: blocked }, now),
    ],
  };
}

/** Says in a request's status that a lost watch holds it, and returns when to try again. Rethrows any other error. */
export async function reportWatchLost<T extends Request>(cache: Cache<T>, request: T, error: unknown): Promise<number> {
  if (!(error instanceof WatchLostError)) throw error;
  await saveStatus(cache, request, heldStatus(request, error.message, Date.now()));
  return Date.now() + RECHECK_MS;
}
