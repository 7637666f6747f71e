import { pause } from '../../kube/backoff';
import { messageOf, retryAfterMs } from '../../kube/errors';
import { Queue } from '../../kube/queue';
import { evenIfStale, WatchLostError } from '../../kube/staleness';
import { cpuMs } from '../clusters/cpu-limit';
import { TenantSession } from '../clusters/tenant-session';
import type { Context } from './context';
import { Failures } from './failures';

export interface Pass {
  key: string;
  /** Connects if need be. The key is woken by that tenant's changes for as long as each pass asks again. */
  withTenant: TenantSession['withTenant'];
  session: TenantSession;
  /** Counts the CPU that `plan` takes towards the rest after this pass. */
  metered<T>(plan: () => T): T;
}

/** News that only people wait for is gathered for this long. */
export const UNHURRIED_MS = 250;

/** How soon a pass tries again when a cache may be stale. */
export const RECHECK_MS = 500;
export const RESYNC_MS = 30_000;
/** A write that fails can still change its object, and that news would start the next pass at once. */
const REST_AFTER_FAILURE_MS = 1000;
/** Planning beyond this is paid for with a rest four times as long, so no key gets over a fifth of the event loop. */
const FREE_PLANNING_MS = 20;
const REST_FACTOR = 4;

const passesUnderWay = new Set<Promise<unknown>>();

/** Once the loops' signal has aborted, nothing of theirs runs after this resolves. */
export async function passesEnded(): Promise<void> {
  await Promise.allSettled(passesUnderWay);
}

export type Loop = Pick<Queue, 'add'>;

export interface LoopOptions {
  name: string;
  /** Every key that may have work. They are added at the start, and again now and then in case some news was missed. */
  keys(): string[];
  /** For how long news from a tenant is gathered before it starts a pass. */
  tenantNewsMs?: number;
}

/** Runs `reconcile` for each key that is added. It returns the time at which it must run again, if it must. */
export function startLoop(
  context: Context,
  { name, keys, tenantNewsMs = 0 }: LoopOptions,
  reconcile: (pass: Pass) => Promise<number | undefined>,
): Loop {
  const { tenants, log, metrics, signal } = context;
  const failures = new Failures();

  async function run(key: string): Promise<number | undefined> {
    const session = new TenantSession(tenants, `${name} ${key}`, () => queue.add(key, tenantNewsMs));
    let planningMs = 0;
    const metered: Pass['metered'] = (plan) => {
      const before = cpuMs();
      const result = plan();
      planningMs += cpuMs() - before;
      return result;
    };
    let wakeAt: number | undefined;
    try {
      wakeAt = await reconcile({ key, withTenant: session.withTenant, session, metered });
    } catch (error) {
      // A watch that comes back with no news wakes nobody.
      if (error instanceof WatchLostError) return RECHECK_MS;
      throw error;
    } finally {
      if (planningMs > FREE_PLANNING_MS) await pause(REST_FACTOR * (planningMs - FREE_PLANNING_MS), signal);
    }
    failures.clear(key);
    session.end();
    return wakeAt === undefined ? undefined : wakeAt - Date.now();
  }

  async function onError(key: string, error: unknown): Promise<void> {
    const facts = { loop: name, key, error: messageOf(error) };
    failures.note(key, error);
    if (failures.messageFor(key) === undefined) return log.debug(facts, 'pass was overtaken');
    metrics.failedPasses.inc({ loop: name });
    log.warn(facts, 'pass failed and will be retried');
    await pause(Math.max(REST_AFTER_FAILURE_MS, retryAfterMs(error)), signal);
  }

  function track(key: string): Promise<number | undefined> {
    const pass = run(key).finally(() => passesUnderWay.delete(pass));
    passesUnderWay.add(pass);
    return pass;
  }

  const queue = new Queue(track, onError, signal);
  const resync = (): void => evenIfStale(keys).forEach((key) => queue.add(key));
  const timer = setInterval(resync, RESYNC_MS).unref();
  signal.addEventListener('abort', () => clearInterval(timer));
  resync();
  return queue;
}
