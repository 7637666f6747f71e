import { FINALIZER } from '../../api/labels';
import type { GuestMaintenance, GuestStatus } from '../../api/maintenance';
import { isDeleting, keyOf } from '../../api/object';
import type { Fleet, TenantAccess } from '../../core/cluster';
import { type GuestPlan, planGuest } from '../../core/guests/plan';
import { tenantOf } from '../../core/guests/situation';
import { holdsSlot, isActive, isOver, oldestFirst } from '../../core/records';
import { messageOf } from '../../kube/errors';
import { saveStatus, setFinalizer } from '../../kube/writes';
import { type Context, worldOf } from '../context';
import { isStaleView, type Pass } from '../loop';
import type { TenantCaches } from '../tenants/connection';
import { postponement } from './pace';
import { publish } from './publish';
import { CancelUnsupportedError, confirmEmpty, takeStep } from './steps';

/** A tenant's maintenances share one key, so they are planned one after another and cannot race for its budget. */
export function tenantKeyOf(maintenance: GuestMaintenance, fleet: Fleet): string {
  const tenant = maintenance.status?.tenant ?? tenantOf(maintenance, fleet)?.metadata;
  return tenant ? keyOf(tenant) : 'no tenant';
}

const NO_TENANT: TenantAccess<TenantCaches> = { state: 'Unreachable', error: 'it no longer exists' };

export class GuestReconciler {
  /** By the maintenance's UID. */
  private readonly failures = new Map<string, string>();
  private cannotCancelEvacuations = false;
  /** A slot that is being stored. Tenants share the hosts, so the next one waits to see the room that this one takes. */
  private takingSlot: Promise<unknown> | undefined;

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
    for (const { metadata } of maintenances.sort(oldestFirst)) {
      const maintenance = fleet.guestMaintenances.get(metadata);
      if (!maintenance) continue;
      const decided = this.decide(maintenance, pass);
      const done = decided.then((act) => act());
      done.catch((error: unknown) => isStaleView(error) || this.failures.set(metadata.uid, messageOf(error)));
      work.push(done);
      await decided.catch(() => undefined);
    }
    await Promise.allSettled(work);
    return Math.min(...(await Promise.all(work)));
  }

  /** Stores the decision, and returns what carries it out. */
  private async decide(seen: GuestMaintenance, pass: Pass): Promise<() => Promise<number>> {
    const { context } = this;
    const { guestMaintenances } = context.fleet;
    const maintenance =
      isDeleting(seen) && isActive(seen)
        ? seen
        : await setFinalizer(guestMaintenances, seen, FINALIZER, isActive(seen));
    if (isOver(maintenance)) return () => Promise.resolve(Infinity);

    while (this.takingSlot && !holdsSlot(maintenance)) await this.takingSlot;

    const tenant = tenantOf(maintenance, context.fleet);
    const { plan, cluster } = tenant
      ? pass.withTenant(tenant, (access) => this.plan(maintenance, access))
      : this.plan(maintenance, NO_TENANT);

    if (plan.confirmEmpty && cluster) await confirmEmpty(plan.confirmEmpty, cluster);
    const postponedUntil = postponement(maintenance, plan.status, Date.now());
    if (!postponedUntil) await this.save(maintenance, plan.status);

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

  private async save(maintenance: GuestMaintenance, status: GuestStatus): Promise<void> {
    const saving = saveStatus(this.context.fleet.guestMaintenances, maintenance, status);
    if (status.prior && !holdsSlot(maintenance)) {
      this.takingSlot = Promise.allSettled([saving]).then(() => (this.takingSlot = undefined));
    }
    await saving;
    if (!maintenance.spec.dryRun) publish(maintenance, status, this.context);
  }
}
