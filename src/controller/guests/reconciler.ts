import pLimit from 'p-limit';
import { FINALIZER } from '../../api/labels';
import type { GuestMaintenance } from '../../api/maintenance';
import { isDeleting, keyOf, type Ref } from '../../api/object';
import type { Fleet, TenantAccess } from '../../core/cluster';
import { type GuestPlan, planGuest } from '../../core/guests/plan';
import { tenantOf } from '../../core/guests/situation';
import { holdsSlot, isActive, isOver, oldestFirst } from '../../core/records';
import { messageOf } from '../../kube/errors';
import { saveStatus, setFinalizer } from '../../kube/writes';
import type { TenantCaches } from '../clusters/tenant';
import { type Context, worldOf } from '../context';
import { allOf, isStaleView, type Pass } from '../loop';
import { Pacer } from './pace';
import { publish } from './publish';
import { CancelUnsupportedError, confirmEmpty, takeStep } from './steps';

/** A tenant's maintenances share one key, so they are planned one after another and cannot race for its budget. */
export function tenantKeyOf(maintenance: GuestMaintenance, fleet: Fleet): string {
  const tenant = maintenance.status?.tenant ?? tenantOf(maintenance, fleet)?.metadata;
  return tenant ? keyOf(tenant) : 'no tenant';
}

/** Takes a stored decision's steps, and resolves to the time of the next pass. */
type Act = () => Promise<number>;

const NOTHING: Act = async () => Infinity;
const NO_TENANT: TenantAccess<TenantCaches> = { state: 'Unreachable', error: 'it no longer exists' };

export class GuestReconciler {
  /** By the maintenance's UID. */
  private readonly failures = new Map<string, string>();
  private cannotCancelEvacuations = false;
  /** Tenants share the hosts, so each waits to see the room that the one before it has taken. */
  private readonly inTurn = pLimit(1);
  private readonly pacer = new Pacer();

  constructor(private readonly context: Context) {
    context.fleet.guestMaintenances.onChange(
      ({ metadata }, _, deleted) => deleted && this.failures.delete(metadata.uid),
    );
  }

  async reconcile(pass: Pass): Promise<number> {
    const { fleet } = this.context;
    const maintenances = fleet.unfinishedMaintenances().filter((one) => tenantKeyOf(one, fleet) === pass.key);

    // Each decision is stored before the next is made. The steps then run side by side.
    const work: Promise<number>[] = [];
    for (const maintenance of maintenances.sort(oldestFirst)) {
      const { metadata } = maintenance;
      const decide = (): Promise<Act> => this.decide(metadata, pass);
      const decided = holdsSlot(maintenance) ? decide() : this.inTurn(decide);
      const done = decided.then((act) => act());
      done.catch((error: unknown) => isStaleView(error) || this.failures.set(metadata.uid, messageOf(error)));
      work.push(done);
      await decided.catch(() => undefined);
    }
    return Math.min(...(await allOf(work)));
  }

  /** Stores the decision, and returns what carries it out. */
  private async decide(ref: Ref, pass: Pass): Promise<Act> {
    const { context } = this;
    const { guestMaintenances } = context.fleet;
    const seen = guestMaintenances.get(ref);
    if (!seen) return NOTHING;
    const maintenance =
      isDeleting(seen) && isActive(seen)
        ? seen
        : await setFinalizer(guestMaintenances, seen, FINALIZER, isActive(seen));
    if (isOver(maintenance)) return NOTHING;

    const tenant = tenantOf(maintenance, context.fleet);
    const { plan, cluster } = tenant
      ? pass.withTenant(tenant, (access) => this.plan(maintenance, access))
      : this.plan(maintenance, NO_TENANT);

    if (plan.confirmEmpty && cluster) await confirmEmpty(plan.confirmEmpty, cluster);
    const postponedUntil = this.pacer.postponement(maintenance, plan.status, Date.now());
    if (!postponedUntil) {
      await saveStatus(guestMaintenances, maintenance, plan.status);
      if (!maintenance.spec.dryRun) publish(maintenance, plan.status, context);
    }

    return async () => {
      try {
        for (const step of plan.steps) await takeStep(step, maintenance, cluster, context);
      } catch (error) {
        if (!(error instanceof CancelUnsupportedError)) throw error;
        this.cannotCancelEvacuations = true;
        return Date.now();
      }
      this.failures.delete(maintenance.metadata.uid);
      return Math.min(plan.wakeAt, postponedUntil ?? Infinity);
    };
  }

  private plan(
    maintenance: GuestMaintenance,
    access: TenantAccess<TenantCaches>,
  ): { plan: GuestPlan; cluster?: TenantCaches } {
    const cluster = access.state === 'Connected' ? access.cluster : undefined;
    const plan = planGuest(maintenance, worldOf(this.context), {
      access,
      attempts: cluster?.evictor.attempts ?? new Map(),
      failure: this.failures.get(maintenance.metadata.uid),
      cannotCancelEvacuations: this.cannotCancelEvacuations,
    });
    return { plan, cluster };
  }
}
