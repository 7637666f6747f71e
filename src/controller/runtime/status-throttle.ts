import { asStored, isSameStatus } from '../../kube/writes';

/** Mere progress is written no more often than this. A busy drain would otherwise write for every pod. */
export const PROGRESS_MS = 1000;

/** When each version of a request was first planned from, which is just after it was written. */
const firstSeen = new WeakMap<object, number>();

/** Until when the planned status must wait, if it must. A change in its essentials never does. */
export function postponement<Status extends object>(
  seen: { status?: Status },
  planned: Status,
  essentials: ((status: Status) => object) | undefined,
  now: number,
): number | undefined {
  const seenAt = firstSeen.get(seen) ?? now;
  firstSeen.set(seen, seenAt);
  const dueAt = seenAt + PROGRESS_MS;
  if (!essentials || !seen.status || now >= dueAt || isSameStatus(seen.status, planned)) return undefined;
  return isSameStatus(asStored(essentials(seen.status)), essentials(planned)) ? dueAt : undefined;
}
