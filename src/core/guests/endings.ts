import type { GuestMaintenance, GuestStatus } from '../../api/ours/maintenance';
import { isDeleting } from '../../api/object';
import { isBeingRemoved, isTenantGoing } from '../tenants/guest';
import { hasDrainTaint, isCordoned } from '../objects/nodes';
import { causeOf, isActive, maintenancesOfHost, oldestFirst, vmOf } from '../requests/records';
import { hasEnded, isRunning } from '../objects/vms';
import type { Decision } from './decision';
import { CACHE_LAG_MS, HOST_TRIGGERS, type GuestSnapshot } from './snapshot';
import { drainMayUnblockMigration, failedMigrations, requestedAction, whyNotMigratable } from './treatment';

export type Ending = NonNullable<GuestStatus['outcome']>;

export function earlierMaintenances({ maintenance, management }: GuestSnapshot): GuestMaintenance[] {
  return management
    .maintenancesOf(vmOf(maintenance))
    .filter((other) => isActive(other) && other.metadata.uid !== maintenance.metadata.uid)
    .filter((other) => maintenance.spec.dryRun || other.status?.prior || oldestFirst(other, maintenance) < 0);
}

/** Why it cannot begin at all. */
export function refusal(snapshot: GuestSnapshot): Ending | undefined {
  const { trigger, vm, vmi, guest, cause, status } = snapshot;
  if (trigger !== 'Request') {
    const isStillThere = isRunning(vmi) && vmi?.metadata.uid === cause.vmiUID && vmi?.status?.nodeName === cause.host;
    return isStillThere ? takeover(snapshot) : { reason: 'AlreadyMoved' };
  }
  if (!vm) return { reason: 'VirtualMachineNotFound' };
  if (!guest) return { reason: status.machine ? 'MachineDeleted' : 'NotAGuest' };
  // One that is only giving back will soon be out of the way, and is waited for.
  const earlier = earlierMaintenances(snapshot).find((other) => !isDeleting(other));
  if (earlier) return { reason: 'AlreadyUnderMaintenance', detail: earlier.metadata.name };
  if (!isRunning(vmi) && earlierMaintenances(snapshot).length === 0) return { reason: 'VirtualMachineNotRunning' };
  return takeover(snapshot);
}

/** The VM died while it waited for its turn. Had another maintenance taken it down, that one would hold the record. */
export function diedInTheQueue(snapshot: GuestSnapshot, { reason }: Ending): boolean {
  const { status, vmi, cause } = snapshot;
  const wentDown = !isRunning(vmi) || vmi?.metadata.uid !== cause.vmiUID;
  const wasWaiting = status.phase === 'Queued' && status.treatment !== undefined;
  const isNobodysDoing = earlierMaintenances(snapshot).length === 0 && !takeover(snapshot);
  return (
    (reason === 'AlreadyMoved' || reason === 'VirtualMachineNotRunning') && wasWaiting && wentDown && isNobodysDoing
  );
}

/** Someone with a better claim is removing the guest. */
export function takeover({ tenant, guest, management, status }: GuestSnapshot): Ending | undefined {
  if (isTenantGoing(tenant, management)) return { reason: tenant || status.tenant ? 'TenantDeleted' : 'NotAGuest' };
  return !guest || isBeingRemoved(guest) ? { reason: 'MachineDeleted' } : undefined;
}

/** Why the VM should stay after all. Asked only until it moves. */
export function withdrawal(snapshot: GuestSnapshot): Ending | undefined {
  const { maintenance, trigger, policy, intent } = snapshot;
  if (isDeleting(maintenance)) return { reason: 'RequestDeleted' };
  if (maintenance.spec.dryRun) return migrationFailure(snapshot);
  const isExplicit = trigger === 'Request' || trigger === 'HostMaintenance';
  if (!isExplicit && policy.protection === 'Disabled') return { reason: 'ProtectionDisabled' };
  const leftAnyway = snapshot.status.prior && snapshot.vmi?.status?.nodeName !== snapshot.cause.host;
  if (leftAnyway && HOST_TRIGGERS.includes(trigger) && !intent) return { reason: 'AlreadyMoved' };
  // Whatever began it, a stop or restart that arrived since is waiting for this same drain.
  return intent ? undefined : (lapsedCause(snapshot) ?? migrationFailure(snapshot));
}

/** A cause that seems to be gone from the outset may have yet to reach our caches. */
export function awaitCause({ status, now }: GuestSnapshot, { reason }: Ending): Decision | undefined {
  const wakeAt = (Date.parse(status.phaseTimes?.Queued ?? '') || now) + CACHE_LAG_MS;
  // The tenant is noted by the first pass that sees the cause.
  const mayBeUnseen = !status.tenant && (reason === 'HostReturned' || reason === 'CauseWithdrawn');
  return mayBeUnseen && now < wakeAt ? { phase: 'Queued', wakeAt } : undefined;
}

/** Silence is never cancellation: a drainer may retry only every five minutes. */
function lapsedCause({
  trigger,
  host,
  hostIsGone,
  management,
  settings,
  vmi,
  maintenance,
}: GuestSnapshot): Ending | undefined {
  if (hostIsGone && HOST_TRIGGERS.includes(trigger)) return undefined;
  const unless = (stands: boolean, reason: Ending['reason']): Ending | undefined => (stands ? undefined : { reason });
  switch (trigger) {
    case 'HostMaintenance':
      return unless(maintenancesOfHost(host?.metadata.name, management).length > 0, 'HostReturned');
    case 'HostDrain':
      return unless(isCordoned(host), 'HostReturned');
    case 'DrainTaint':
      return unless(hasDrainTaint(host, settings.drainTaints), 'HostReturned');
    case 'Evacuation':
      return unless(Boolean(vmi?.status?.evacuationNodeName), 'HostReturned');
    case 'Migration': {
      const { migration: name } = causeOf(maintenance);
      const migration = management.migrationsOf(vmOf(maintenance)).find(({ metadata }) => metadata.name === name);
      // KubeVirt marks a deleted migration Failed on its way out.
      if (!migration || isDeleting(migration)) return { reason: 'CauseWithdrawn' };
      const detail = migration.status?.migrationState?.failureReason;
      return hasEnded(migration) ? { reason: 'MigrationFailed', detail } : undefined;
    }
    case 'VMStop':
    case 'VMRestart':
    case 'VMDeletion':
      return { reason: 'CauseWithdrawn' };
    default:
      return undefined;
  }
}

/** Someone who asked for a migration gets no restart instead. */
function migrationFailure(snapshot: GuestSnapshot): Ending | undefined {
  const { vmi, status, policy } = snapshot;
  if (requestedAction(snapshot) !== 'LiveMigrate' || !isRunning(vmi)) return undefined;
  const hindrance = whyNotMigratable(vmi);
  if (hindrance && !drainMayUnblockMigration(vmi)) return { reason: 'NotMigratable', detail: hindrance.detail };
  if (failedMigrations(snapshot) < policy.migrationAttempts) return undefined;
  return { reason: 'MigrationFailed', detail: status.migrations?.at(-1)?.message };
}
