import { type Blocker, waitFor } from './findings';
import { DONE } from './waits';

/** The wait for `spec.notBefore`. */
export function awaitTime(
  notBefore: string | undefined,
  now: number,
): { isDone?: boolean; blockers?: Blocker[]; wakeAt?: number } {
  const wakeAt = Date.parse(notBefore ?? '');
  return now < wakeAt ? { blockers: [waitFor('NotYetDue', undefined, notBefore)], wakeAt } : DONE;
}
