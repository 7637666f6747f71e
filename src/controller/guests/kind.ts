import { keyOf } from '../../api/object';
import { HOST_LABEL, OBSERVED_LABEL, TENANT_LABEL } from '../../api/ours/labels';
import type { GuestMaintenance } from '../../api/ours/maintenance';
import { guestEssentials } from '../../core/guests/essentials';
import { planGuest } from '../../core/guests/plan';
import { describeForce } from '../../core/guests/report';
import { tenantOf } from '../../core/guests/snapshot';
import type { GuestStep } from '../../core/guests/steps';
import type { TenantAccess } from '../../core/objects/cluster';
import { tenantAwaitedUntil } from '../../core/observe/record';
import { toLabels } from '../../core/requests/labels';
import { causeOf, holdsSlot, isOver, oldestFirst } from '../../core/requests/records';
import { awaitTime } from '../../core/requests/schedule';
import type { TenantCaches } from '../clusters/tenant-caches';
import { type Context, snapshotOf } from '../runtime/context';
import type { Deferral, ReadyPlan, RequestKind } from '../runtime/request-kind';
import { cutsShort } from '../telemetry/metrics';
import { CancelUnsupportedError, takeStep } from './steps';

const NO_TENANT: TenantAccess<TenantCaches> = { state: 'Unreachable', error: 'it no longer exists' };
/** A tenant that takes longer to connect is reported on all the same. */
const CONNECTING_MS = 500;

function deferralOf(request: GuestMaintenance, access: TenantAccess<TenantCaches>): number {
  const { sighting } = causeOf(request);
  if (sighting && access.state !== 'Connected') return tenantAwaitedUntil(sighting);
  // Saying that each guest is queued would only hold up the write that starts the first.
  return access.state === 'Connecting' ? access.since + CONNECTING_MS : 0;
}

export function guestKind(context: Context): RequestKind<GuestMaintenance, GuestStep> {
  const { management, metrics } = context;
  let cannotCancelEvacuations = false;

  function plan(
    request: GuestMaintenance,
    access: TenantAccess<TenantCaches>,
  ): ReadyPlan<GuestMaintenance, GuestStep> | Deferral {
    const deferUntil = deferralOf(request, access);
    if (Date.now() < deferUntil) return { deferUntil };

    const tenant = access.state === 'Connected' ? access.cluster : undefined;
    const attempts = tenant?.evictor.attempts ?? new Map();
    return {
      ...planGuest(request, snapshotOf(context), { access, attempts, cannotCancelEvacuations }),
      take: (step, holds) =>
        takeStep(step, { request, tenant, holds }, context).catch((error: unknown) => {
          cannotCancelEvacuations ||= error instanceof CancelUnsupportedError;
          throw error;
        }),
    };
  }

  return {
    name: 'guests',
    cache: management.guestMaintenances,
    isOver,
    order: oldestFirst,
    essentialsOf: guestEssentials,

    // A tenant's maintenances are planned oldest first, so that its slots go to them in that order.
    queueKeyOf(request) {
      const tenant = request.status?.tenant ?? tenantOf(request, management)?.metadata;
      return tenant ? keyOf(tenant) : 'no tenant';
    },

    labelsOf: ({ status }) =>
      toLabels({
        [TENANT_LABEL]: status?.tenant?.name,
        [HOST_LABEL]: status?.fromHost,
        [OBSERVED_LABEL]: status?.observed && 'true',
      }),

    plan(request, { withTenant }) {
      // A request may wait for days, and needs no connection until its time has come.
      const isDue = request.spec.dryRun || holdsSlot(request) || awaitTime(request.spec.notBefore, Date.now()).isDone;
      if (!isDue) return plan(request, { state: 'Connecting', since: 0 });
      const tenant = tenantOf(request, management);
      return tenant ? withTenant(tenant, (access) => plan(request, access)) : plan(request, NO_TENANT);
    },

    publish(before, status) {
      metrics.countGuest(before.status ?? {}, status);
      const { forced } = status;
      // A forced migration that harmed nothing may yet fail, and end in a restart.
      if (!forced || (before.status?.forced && cutsShort(before.status) === cutsShort(status))) return [];
      return [{ type: 'Warning', reason: 'Forced', message: `${describeForce(forced)} ${forced.reason}` }];
    },
  };
}
