import { hasCode, messageOf } from '../kube/errors';
import { Queue } from '../kube/queue';
import type { Context } from './context';
import { Visit } from './tenants/visit';

export interface Pass {
  key: string;
  /** Connects if need be. The key is woken by that tenant's changes for as long as each pass asks again. */
  withTenant: Visit['withTenant'];
  /** Why this key's last pass failed, if it did. */
  failure?: string;
}

/** News that only people wait for is gathered for this long. A busy drain would otherwise write for every pod. */
export const UNHURRIED_MS = 250;

const RECHECK_MS = 500;

/** The object changed or went since we saw it. The watch brings the news, and another pass with it. */
export const isStaleView = (error: unknown): boolean => hasCode(error, 404, 409);

/** Runs `reconcile` for each key that is added. It returns the time at which it must run again, if it must. */
export function startLoop(
  context: Context,
  name: string,
  reconcile: (pass: Pass) => Promise<number | undefined>,
  tenantNewsMs = 0,
): Queue {
  const { fleet, tenants, log, metrics, signal } = context;
  const failures = new Map<string, string>();

  async function run(key: string): Promise<number | undefined> {
    if (!fleet.healthy) return RECHECK_MS;

    const visit = new Visit(tenants, `${name} ${key}`, (afterMs) => queue.add(key, Math.max(afterMs, tenantNewsMs)));
    const wakeAt = await reconcile({ key, withTenant: visit.withTenant, failure: failures.get(key) });
    failures.delete(key);
    visit.end();
    return wakeAt === undefined ? undefined : wakeAt - Date.now();
  }

  function onError(key: string, error: unknown): void {
    if (isStaleView(error)) return log.debug({ loop: name, key, error: messageOf(error) }, 'pass was overtaken');
    failures.set(key, messageOf(error));
    metrics.failedPasses.inc({ loop: name });
    log.warn({ loop: name, key, error: messageOf(error) }, 'pass failed and will be retried');
  }

  const queue = new Queue(run, onError, signal);
  return queue;
}
