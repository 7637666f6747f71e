import type { HostedCluster } from '../../api/upstream/hypershift';
import type { TenantAccess } from '../../core/objects/cluster';
import { withCpuLimit } from './cpu-limit';
import type { TenantCaches } from './tenant-caches';
import type { Tenants } from './tenants';

// Both are under the 5 s in which the gates, on the same event loop, must answer.
const MAX_TENANT_MS = 2000;
const MAX_PASS_MS = 3000;
/** However its objects are chosen, one plan for a tenant this small is far within the limit. */
const SMALL_TENANT_BYTES = 256 * 1024;

const tooCostly = (subject: string): TenantAccess<never> => ({
  state: 'Unreachable',
  error: `planning for ${subject} ran past the limit on CPU time`,
  tooLarge: true,
});

/**
 * One pass's dealings with tenants. Planning takes the product of things that a tenant's administrator chooses, such
 * as pods and budgets, so no limit on their size would keep one tenant from stalling the gates of all.
 */
export class TenantSession {
  /** The CPU that planning has taken. */
  spentMs = 0;
  private readonly spentByTenant = new Map<string, number>();

  constructor(
    private readonly tenants: Tenants,
    private readonly user: string,
    private readonly wake: () => void,
  ) {}

  /** Never waits for a connection. `plan` must be pure: it is called again if the tenant turns out too costly. */
  readonly withTenant = <T>(tenant: HostedCluster, plan: (access: TenantAccess<TenantCaches>) => T): T => {
    const { uid } = tenant.metadata;
    const access = this.tenants.use(tenant, this.user, this.wake);
    const before = this.spentByTenant.get(uid) ?? 0;
    this.spentByTenant.set(uid, before);
    if (access.state !== 'Connected') return plan(access);

    const limitMs = Math.min(MAX_TENANT_MS - before, MAX_PASS_MS - this.spentMs);
    const { spentMs, done } = withCpuLimit(limitMs, access.cluster.heldBytes < SMALL_TENANT_BYTES, () => plan(access));
    this.spentMs += spentMs;
    this.spentByTenant.set(uid, before + spentMs);
    if (done) return done.result;
    return plan(tooCostly(before + spentMs < MAX_TENANT_MS ? "it and the host's other tenants" : 'it'));
  };

  /** Lets go of the tenants that this pass had no use for. */
  end(): void {
    this.tenants.keepOnly(this.user, new Set(this.spentByTenant.keys()));
  }
}
