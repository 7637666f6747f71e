// Blockers that no planner can find, because they are about the controller's own work. Every kind reports them alike.

import { toTimestamp } from '../objects/units';
import { toConditions } from './conditions';
import { blockedVerdict, type Blocker, toBlockers } from './findings';
import type { Request, RequestStatus } from './plan';

const TROUBLES = ['WatchLost', 'RequestFailed', 'NoProgress'];

/** Adds the blocker to a status that a planner has just made. */
export function withTrouble<Status extends RequestStatus>(
  request: Request,
  status: Status,
  trouble: Blocker,
  now: number,
): Status {
  const others = (status.blockers ?? []).filter(({ reason }) => !TROUBLES.includes(reason));
  const blockers = toBlockers<Blocker<string>>([trouble], request.status?.blockers, now);
  return {
    ...status,
    message: [status.message, trouble.message].filter(Boolean).join(' '),
    blockers: [...blockers, ...others],
    conditions: [
      ...(status.conditions ?? []).filter(({ type }) => type !== 'Blocked'),
      ...toConditions(request, { Blocked: blockedVerdict(blockers) }, now),
    ],
  };
}

/**
 * For a request whose plan could not be made or stored. The rest of its status stays, for the next plan to go on from,
 * but those of the `perishable` conditions that were True become Unknown.
 */
export function unplannedStatus(request: Request, trouble: Blocker, perishable: string[], now: number): RequestStatus {
  const { reason, message } = trouble;
  const conditions = request.status?.conditions?.map((condition) =>
    perishable.includes(condition.type) && condition.status === 'True'
      ? { ...condition, status: 'Unknown' as const, reason, message, lastTransitionTime: toTimestamp(now) }
      : condition,
  );
  return withTrouble(request, { ...request.status, message: undefined, conditions }, trouble, now);
}
