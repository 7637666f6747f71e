import type { Blocker } from '../../core/requests/findings';
import type { Request } from '../../core/requests/plan';
import { placeOf, type Sample } from './labels';

/** Waits that someone asked for, and for how long each is no stall. */
const PLANNED_WAITS: Partial<Record<string, number>> = {
  NotYetDue: Infinity,
  OutsideWindow: Infinity,
  EarlierRollout: Infinity,
  NoticePeriod: Infinity,
  Postponed: Infinity,
  Paused: 24 * 3_600_000,
};

/** A host's status repeats its guests' blockers, each with its tenant, and a rollout's its hosts'. */
const isRepeated = (blocker: Blocker<string>): boolean => blocker.tenant !== undefined || 'host' in blocker;

/** A notice that could not be given has no end. A rollout waits for it before any guest has a request to say so. */
const lacksNotice = ({ reason, detail }: Blocker<string>): boolean => reason === 'NoticePeriod' && !detail;

/** A drain may take all the time that its policy gives it, and has an alert of its own after that. */
function answersToDeadline({ status = {} }: Request & { status?: { deadline?: string } }, now: number): boolean {
  const { phase, deadline = '', blockers = [] } = status;
  const isReported = blockers.some(({ reason }) => reason === 'DeadlineExceeded');
  return phase === 'Draining' && (now < Date.parse(deadline) || isReported);
}

/** By reason, tenant and host, the age in seconds of the oldest blocker that no deadline watches. */
export function stallsOf(kind: string, unfinished: Request[], now: number): Sample[] {
  const oldest = new Map<string, Sample>();
  for (const request of unfinished.filter((one) => !one.spec.dryRun && !answersToDeadline(one, now))) {
    for (const blocker of request.status?.blockers?.filter((one) => !isRepeated(one) || lacksNotice(one)) ?? []) {
      const { reason, since, object } = blocker;
      const labels = {
        reason,
        kind,
        ...(object?.kind === 'Node' && !object.inTenant && { host: object.name }),
        ...placeOf(request),
      };
      const key = JSON.stringify(labels);
      const age = Math.round(
        (now - Date.parse(since) - (lacksNotice(blocker) ? 0 : (PLANNED_WAITS[reason] ?? 0))) / 1000,
      );
      if (age >= (oldest.get(key)?.[1] ?? 0)) oldest.set(key, [labels, age]);
    }
  }
  return [...oldest.values()];
}
