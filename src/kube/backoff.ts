import { setTimeout } from 'node:timers/promises';

/** Doubles from 50 ms, with jitter so that many clients do not return together. */
export const backoffMs = (failures: number, ceilingMs: number): number =>
  Math.min(ceilingMs, 25 * 2 ** failures) * (0.75 + Math.random() / 4);

/** Ends early, without an error, when the signal aborts. */
export const pause = (ms: number, signal: AbortSignal): Promise<void> =>
  setTimeout(ms, undefined, { signal }).catch(() => undefined);
