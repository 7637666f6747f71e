import type { HostedCluster } from '../../api/upstream/hypershift';
import type { TenantAccess } from '../../core/objects/cluster';
import { cpuMs, withCpuLimit } from './cpu-limit';
import { heldBytesOf, type TenantCaches } from './tenant-caches';
import type { Tenants } from './tenants';

/** Under the 5 s in which the gates, on the same event loop, must answer. */
const MAX_PLANNING_MS = 2000;
/** However its objects are chosen, one plan for a tenant this small is far within the limit. */
const SMALL_TENANT_BYTES = 256 * 1024;

const TOO_COSTLY: TenantAccess<never> = {
  state: 'Unreachable',
  error: 'planning for it ran past the limit on CPU time',
  tooLarge: true,
};

/**
 * Planning takes the product of things that a tenant's administrator chooses, such as pods and budgets, so no limit on
 * their size would keep one tenant from stalling the gates of all. `plan` must be pure: it is called again if the tenant
 * turns out too costly.
 */
export function planWithinLimit<T>(
  access: TenantAccess<TenantCaches>,
  plan: (access: TenantAccess<TenantCaches>) => T,
  limitMs = MAX_PLANNING_MS,
): T {
  if (access.state !== 'Connected') return plan(access);
  const done = withCpuLimit(limitMs, heldBytesOf(access.cluster) < SMALL_TENANT_BYTES, () => plan(access));
  return done ? done.result : plan(TOO_COSTLY);
}

/** One pass's dealings with tenants. */
export class TenantSession {
  /** The CPU that planning has taken. */
  private spentMs = 0;
  private readonly used = new Set<string>();

  constructor(
    private readonly tenants: Tenants,
    private readonly user: string,
    private readonly wake: () => void,
  ) {}

  /** Never waits for a connection. */
  use(tenant: HostedCluster): TenantAccess<TenantCaches> {
    this.used.add(tenant.metadata.uid);
    return this.tenants.use(tenant, this.user, this.wake);
  }

  /** The limit on CPU time is for the whole pass. */
  readonly withTenant = <T>(tenant: HostedCluster, plan: (access: TenantAccess<TenantCaches>) => T): T => {
    const access = this.use(tenant);
    const before = cpuMs();
    const result = planWithinLimit(access, plan, MAX_PLANNING_MS - this.spentMs);
    this.spentMs += cpuMs() - before;
    return result;
  };

  /** Frees the tenant's memory at once, unless another pass has a use for it. */
  letGo({ metadata: { uid } }: HostedCluster): void {
    this.used.delete(uid);
    this.tenants.release(uid, this.user, 0);
  }

  /** Lets go of the tenants that this pass had no use for. */
  end(): void {
    this.tenants.keepOnly(this.user, this.used);
  }
}
