import pLimit from 'p-limit';
import { FINALIZER } from '../../api/ours/labels';
import type { GuestMaintenance } from '../../api/ours/maintenance';
import { isDeleting, keyOf, type Ref, refOf } from '../../api/object';
import type { ManagementCluster, TenantAccess } from '../../core/objects/cluster';
import { type GuestPlan, planGuest } from '../../core/guests/plan';
import { tenantOf } from '../../core/guests/snapshot';
import { holdsSlot, isActive, isOver, oldestFirst } from '../../core/requests/records';
import { messageOf } from '../../kube/errors';
import { evenIfStale } from '../../kube/staleness';
import { saveStatus, setFinalizer } from '../../kube/writes';
import type { TenantCaches } from '../clusters/tenant';
import { type Context, snapshotOf } from '../runtime/context';
import { allOf, isStaleView, type Pass } from '../runtime/loop';
import { guestEssentials, postponement } from '../runtime/status-throttle';
import { reportWatchLost } from '../runtime/watch-lost';
import { publish } from './publish';
import { CancelUnsupportedError, confirmEmpty, takeStep } from './steps';

/** A tenant's maintenances share one key, so they are planned one after another and cannot race for its budget. */
export function tenantKeyOf(maintenance: GuestMaintenance, management: ManagementCluster): string {
  const tenant = maintenance.status?.tenant ?? tenantOf(maintenance, management)?.metadata;
  return tenant ? keyOf(tenant) : 'no tenant';
}

type Planned = GuestPlan & { cluster?: TenantCaches };

/** Takes a stored decision's steps, and resolves to the time of the next pass. */
type Act = () => Promise<number>;

const NOTHING: Act = async () => Infinity;
const NO_TENANT: TenantAccess<TenantCaches> = { state: 'Unreachable', error: 'it no longer exists' };
/** A tenant that takes longer to connect is reported on all the same. */
const CONNECTING_MS = 500;

const expectedConnection = (access: TenantAccess): number =>
  access.state === 'Connecting' ? access.since + CONNECTING_MS : 0;

export class GuestReconciler {
  /** By the maintenance's UID. */
  private readonly failures = new Map<string, string>();
  private cannotCancelEvacuations = false;
  private readonly inTurn = pLimit(1);

  constructor(private readonly context: Context) {
    context.management.guestMaintenances.onChange(
      ({ metadata }, _, deleted) => deleted && this.failures.delete(metadata.uid),
    );
  }

  async reconcile(pass: Pass): Promise<number> {
    const { management } = this.context;
    // Each plan reads the tenant again, and is held if that is stale.
    const isOurs = (one: GuestMaintenance): boolean => evenIfStale(() => tenantKeyOf(one, management)) === pass.key;
    const maintenances = management.unfinishedMaintenances().filter(isOurs);

    // Saying that each guest is queued would only hold up the write that starts the first.
    const tenant = evenIfStale(() => management.tenants.get(refOf(pass.key)));
    const connectedBy = tenant && maintenances.length > 0 ? pass.withTenant(tenant, expectedConnection) : 0;
    if (Date.now() < connectedBy) return connectedBy;

    // Each decision is stored before the next is made. The steps then run side by side.
    const work: Promise<number>[] = [];
    for (const { metadata } of maintenances.sort(oldestFirst)) {
      const decided = this.decide(metadata, pass);
      const done = decided.then((act) => act());
      done.catch((error: unknown) => isStaleView(error) || this.failures.set(metadata.uid, messageOf(error)));
      work.push(done);
      await decided.catch(() => undefined);
    }
    return Math.min(...(await allOf(work)));
  }

  /** Stores the decision, and returns what carries it out. */
  private async decide(ref: Ref, pass: Pass): Promise<Act> {
    const { guestMaintenances } = this.context.management;
    const seen = guestMaintenances.get(ref);
    if (!seen) return NOTHING;
    const maintenance =
      isDeleting(seen) && isActive(seen)
        ? seen
        : await setFinalizer(guestMaintenances, seen, FINALIZER, isActive(seen));
    if (isOver(maintenance)) return NOTHING;

    return this.planAndStore(maintenance, pass).catch(async (error: unknown) => {
      const wakeAt = await reportWatchLost(guestMaintenances, maintenance, error);
      return async () => wakeAt;
    });
  }

  private async planAndStore(maintenance: GuestMaintenance, pass: Pass): Promise<Act> {
    const planned = this.plan(maintenance, pass);
    const takesSlot = planned.status.prior !== undefined && !holdsSlot(maintenance);
    if (!takesSlot) return this.store(maintenance, planned);
    // Tenants share the hosts, so each plans again once it can see the room that the one before it has taken.
    return this.inTurn(() => this.store(maintenance, this.plan(maintenance, pass)));
  }

  private plan(maintenance: GuestMaintenance, { withTenant }: Pass): Planned {
    const planWith = (access: TenantAccess<TenantCaches>): Planned => {
      const cluster = access.state === 'Connected' ? access.cluster : undefined;
      const plan = planGuest(maintenance, snapshotOf(this.context), {
        access,
        attempts: cluster?.evictor.attempts ?? new Map(),
        failure: this.failures.get(maintenance.metadata.uid),
        cannotCancelEvacuations: this.cannotCancelEvacuations,
      });
      return { ...plan, cluster };
    };
    const tenant = tenantOf(maintenance, this.context.management);
    return tenant ? withTenant(tenant, planWith) : planWith(NO_TENANT);
  }

  private async store(maintenance: GuestMaintenance, planned: Planned): Promise<Act> {
    const { status, cluster } = planned;
    if (planned.confirmEmpty && cluster) await confirmEmpty(planned.confirmEmpty, cluster);
    const postponedUntil = postponement(maintenance, status, guestEssentials, Date.now());
    if (!postponedUntil) {
      await saveStatus(this.context.management.guestMaintenances, maintenance, status);
      if (!maintenance.spec.dryRun) publish(maintenance, status, this.context);
    }
    return async () => Math.min(await this.act(maintenance, planned), postponedUntil ?? Infinity);
  }

  private async act(maintenance: GuestMaintenance, { steps, cluster, wakeAt }: Planned): Promise<number> {
    try {
      for (const step of steps) await takeStep(step, maintenance, cluster, this.context);
    } catch (error) {
      if (!(error instanceof CancelUnsupportedError)) throw error;
      this.cannotCancelEvacuations = true;
      return Date.now();
    }
    this.failures.delete(maintenance.metadata.uid);
    return wakeAt;
  }
}
