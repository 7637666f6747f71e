import { createContext, Script } from 'node:vm';
import type { HostedCluster } from '../../api/hypershift';
import type { TenantAccess } from '../../core/cluster';
import type { TenantCaches } from './connection';
import type { Tenants } from './tenants';

/** Of CPU, for one tenant in one pass. Well under the 5 s in which the gates, on the same event loop, must answer. */
const MAX_PLANNING_MS = 2000;
/** After a pass, a tenant's news waits this many times as long as planning for it took. */
const REST_FACTOR = 2;

const sandbox = createContext();
const callWork = new Script('work()');

/** Undefined if it had to be stopped. Only a script's timeout can interrupt synchronous code. */
function within<T>(ms: number, work: () => T): { result: T } | undefined {
  sandbox.work = work;
  try {
    return { result: callWork.runInContext(sandbox, { timeout: Math.ceil(ms) }) as T };
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    return undefined;
  } finally {
    sandbox.work = undefined;
  }
}

/** Not the clock, which would blame a tenant for a busy machine. */
function cpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/**
 * One pass's dealings with tenants. Planning takes the product of things that a tenant's administrator chooses, such
 * as pods and budgets, so no limit on their size would keep one tenant from stalling the gates of all.
 */
export class Visit {
  /** By the tenant's UID. */
  private readonly spentMs = new Map<string, number>();

  constructor(
    private readonly tenants: Tenants,
    private readonly user: string,
    private readonly wake: (afterMs: number) => void,
  ) {}

  /** Never waits for a connection. `plan` may be interrupted and called again, so it must change nothing. */
  readonly withTenant = <T>(tenant: HostedCluster, plan: (access: TenantAccess<TenantCaches>) => T): T => {
    const { uid } = tenant.metadata;
    const spent = (): number => this.spentMs.get(uid) ?? 0;
    const connection = this.tenants.use(tenant, this.user, () => this.wake(REST_FACTOR * spent()));
    this.spentMs.set(uid, spent());

    for (let { access } = connection; access.state === 'Connected'; { access } = connection) {
      const startedAt = cpuMs();
      const done = within(Math.max(1, MAX_PLANNING_MS - spent()), () => plan(access));
      this.spentMs.set(uid, spent() + cpuMs() - startedAt);
      if (done) return done.result;
      if (spent() >= MAX_PLANNING_MS)
        connection.suspend(`planning for it took over the limit of ${MAX_PLANNING_MS} ms`);
    }
    return plan(connection.access);
  };

  /** Lets go of the tenants that this pass had no use for. */
  end(): void {
    this.tenants.keepOnly(this.user, new Set(this.spentMs.keys()));
  }
}
