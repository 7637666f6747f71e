import { pause } from '../../kube/backoff';
import { hasCode, messageOf, retryAfterMs } from '../../kube/errors';
import { Queue } from '../../kube/queue';
import { WatchLostError } from '../../kube/staleness';
import { TenantSession } from '../clusters/tenant-session';
import type { Context } from './context';

export interface Pass {
  key: string;
  /** Connects if need be. The key is woken by that tenant's changes for as long as each pass asks again. */
  withTenant: TenantSession['withTenant'];
  /** Why this key's last pass failed, if it did. */
  failure?: string;
}

/** News that only people wait for is gathered for this long. */
export const UNHURRIED_MS = 250;

/** How soon a pass tries again when a cache may be stale. */
export const RECHECK_MS = 500;
/** A write that fails can still change its object, and that news would start the next pass at once. */
const REST_AFTER_FAILURE_MS = 1000;
/** Planning beyond this is paid for with a rest four times as long, so no key gets over a fifth of the event loop. */
const FREE_PLANNING_MS = 20;
const REST_FACTOR = 4;

/** What a pass relied on has changed since. */
export class StaleViewError extends Error {}

/** No fault: the watch brings the news, and another pass with it. */
export const isStaleView = (error: unknown): boolean =>
  error instanceof StaleViewError || error instanceof WatchLostError || hasCode(error, 404, 409);

/** Like `Promise.all`, but one failure does not leave the other work running unseen. */
export async function allOf<T>(work: Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}

const passesUnderWay = new Set<Promise<unknown>>();

/** Once the loops' signal has aborted, nothing of theirs runs after this resolves. */
export async function passesEnded(): Promise<void> {
  await Promise.allSettled(passesUnderWay);
}

/** Runs `reconcile` for each key that is added. It returns the time at which it must run again, if it must. */
export function startLoop(
  context: Context,
  name: string,
  reconcile: (pass: Pass) => Promise<number | undefined>,
  tenantNewsMs = 0,
): Queue {
  const { tenants, log, metrics, signal } = context;
  const failures = new Map<string, string>();

  async function run(key: string): Promise<number | undefined> {
    const session = new TenantSession(tenants, `${name} ${key}`, () => queue.add(key, tenantNewsMs));
    let wakeAt: number | undefined;
    try {
      wakeAt = await reconcile({ key, withTenant: session.withTenant, failure: failures.get(key) });
    } catch (error) {
      // A watch that comes back with no news wakes nobody.
      if (error instanceof WatchLostError) return RECHECK_MS;
      throw error;
    } finally {
      if (session.spentMs > FREE_PLANNING_MS) await pause(REST_FACTOR * (session.spentMs - FREE_PLANNING_MS), signal);
    }
    failures.delete(key);
    session.end();
    return wakeAt === undefined ? undefined : wakeAt - Date.now();
  }

  async function onError(key: string, error: unknown): Promise<void> {
    if (isStaleView(error)) return log.debug({ loop: name, key, error: messageOf(error) }, 'pass was overtaken');
    failures.set(key, messageOf(error));
    metrics.failedPasses.inc({ loop: name });
    log.warn({ loop: name, key, error: messageOf(error) }, 'pass failed and will be retried');
    await pause(Math.max(REST_AFTER_FAILURE_MS, retryAfterMs(error)), signal);
  }

  function track(key: string): Promise<number | undefined> {
    const pass = run(key).finally(() => passesUnderWay.delete(pass));
    passesUnderWay.add(pass);
    return pass;
  }

  const queue = new Queue(track, onError, signal);
  return queue;
}
