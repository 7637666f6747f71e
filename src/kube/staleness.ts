/** What a pass relied on has changed since. */
export class StaleViewError extends Error {}

/** Thrown by a read from a cache that may be stale, so that only the decisions which depend on it are held. */
export class WatchLostError extends Error {}

let isAllowed = false;

export const areStaleReadsAllowed = (): boolean => isAllowed;

/** For synchronous code that decides nothing, such as waking a loop or counting for a metric. */
export function evenIfStale<T>(read: () => T): T {
  const wasAllowed = isAllowed;
  isAllowed = true;
  try {
    return read();
  } finally {
    isAllowed = wasAllowed;
  }
}
