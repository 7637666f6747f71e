import { isDeleting } from '../../api/object';
import type { GuestMaintenance, GuestStatus } from '../../api/ours/maintenance';
import { hasDrainTaint, isCordoned } from '../objects/nodes';
import { hasEnded, isRunning } from '../objects/vms';
import { isActive, isEnded, maintenancesOfHost } from '../requests/records';
import { DONE } from '../requests/waits';
import { isSpare } from '../spares/pool';
import { needsSpares } from '../spares/removal';
import { isBeingRemoved, isTenantGoing } from '../tenants/guest';
import { confirmVM } from './checks';
import { lossOf } from './force';
import { runningMigration } from './migration';
import { type GuestSnapshot, type GuestWait, HOST_TRIGGERS, isAhead, isAnother } from './snapshot';
import { hasLeft, hasOutcome } from './stages';
import { drainMayUnblockMigration, failedMigrations, requestedAction, whyNotMigratable } from './treatment';

type Ending = NonNullable<GuestStatus['outcome']>;

/** Notes the outcome if the maintenance is to end early, which leads straight to giving back. */
export const noteEnding: GuestWait = (snapshot) => {
  const outcome = hasOutcome(snapshot) ? undefined : earlyEnding(snapshot);
  if (!outcome) return DONE;
  const loss = diedInTheQueue(snapshot, outcome) ? lossOf(snapshot) : {};
  return {
    ...DONE,
    notes: { ...loss, outcome },
    checks: confirmVM(snapshot),
  };
};

function earlyEnding(snapshot: GuestSnapshot): Ending | undefined {
  const { status } = snapshot;
  if (hasLeft(snapshot)) return takeover(snapshot);
  // A migration that someone else started runs to its end.
  if (runningMigration(snapshot) && status.migrations?.at(-1)?.adopted) return undefined;
  return (status.prior ? takeover(snapshot) : refusal(snapshot)) ?? withdrawal(snapshot);
}

export const earlierMaintenances = (snapshot: GuestSnapshot): GuestMaintenance[] =>
  snapshot.management
    .maintenancesOf(snapshot.target)
    .filter((other) => isActive(other) && isAnother(other, snapshot))
    .filter((other) => other.status?.prior || isAhead(other, snapshot));

/** Why it cannot begin at all. */
function refusal(snapshot: GuestSnapshot): Ending | undefined {
  const { trigger, vm, vmi, guest, cause, status } = snapshot;
  if (trigger !== 'Request') {
    const isStillThere = isRunning(vmi) && vmi?.metadata.uid === cause.vmiUID && vmi?.status?.nodeName === cause.host;
    return isStillThere ? takeover(snapshot) : { reason: 'AlreadyMoved' };
  }
  if (!vm) return { reason: 'VirtualMachineNotFound' };
  if (!guest) return { reason: status.machine ? 'MachineDeleted' : 'NotAGuest' };
  // One that is only giving back will soon be out of the way, and is waited for.
  const earlier = earlierMaintenances(snapshot).find((other) => !isEnded(other));
  if (earlier) return { reason: 'AlreadyUnderMaintenance', detail: earlier.metadata.name };
  if (!isRunning(vmi) && earlierMaintenances(snapshot).length === 0) return { reason: 'VirtualMachineNotRunning' };
  return takeover(snapshot);
}

/** The VM died while it waited for its turn. Had another maintenance taken it down, that one would hold the record. */
function diedInTheQueue(snapshot: GuestSnapshot, { reason }: Ending): boolean {
  const { status, vmi, cause } = snapshot;
  const wentDown = !isRunning(vmi) || vmi?.metadata.uid !== cause.vmiUID;
  const wasWaiting = status.phase === 'Queued' && !status.prior && status.treatment !== undefined;
  const isNobodysDoing = earlierMaintenances(snapshot).length === 0 && !takeover(snapshot);
  return (
    (reason === 'AlreadyMoved' || reason === 'VirtualMachineNotRunning') && wasWaiting && wentDown && isNobodysDoing
  );
}

/** Someone with a better claim is removing the guest. */
function takeover({ tenant, guest, management, status, trigger }: GuestSnapshot): Ending | undefined {
  if (isTenantGoing(tenant, management)) return { reason: tenant || status.tenant ? 'TenantDeleted' : 'NotAGuest' };
  if (guest && !isBeingRemoved(guest)) return undefined;
  return { reason: trigger === 'SpareRemoval' && status.phase === 'Held' ? 'SpareRemoved' : 'MachineDeleted' };
}

/** Why the VM should stay after all. Asked only until it moves. */
function withdrawal(snapshot: GuestSnapshot): Ending | undefined {
  const { endedAs, isPreview, trigger, policy, intent } = snapshot;
  if (endedAs) return { reason: endedAs };
  if (isPreview) return migrationFailure(snapshot);
  if (trigger === 'SpareRemoval') return isSpareWanted(snapshot) ? { reason: 'SpareNeededAgain' } : undefined;
  const isExplicit = trigger === 'Request' || trigger === 'HostMaintenance';
  if (!isExplicit && policy.protection !== 'Enabled') return { reason: 'ProtectionDisabled' };
  const leftAnyway = snapshot.status.prior && snapshot.vmi?.status?.nodeName !== snapshot.cause.host;
  if (leftAnyway && HOST_TRIGGERS.includes(trigger) && !intent) return { reason: 'AlreadyMoved' };
  // Whatever began it, a stop or restart that arrived since is waiting for this same drain.
  return intent ? undefined : (lapsedCause(snapshot) ?? migrationFailure(snapshot));
}

/** Once it is Held, its pool's deletion is on the way. Taking the label off the pool keeps it for good. */
const isSpareWanted = ({ guest, status, management }: GuestSnapshot): boolean =>
  !guest?.pool || !isSpare(guest.pool) || (status.phase !== 'Held' && needsSpares(guest.tenant, management));

/** Silence is never cancellation: a drainer may retry only every five minutes. */
function lapsedCause({
  trigger,
  host,
  hostIsGone,
  management,
  settings,
  vmi,
  target,
  cause,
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
      const migration = management.migrationsOf(target).find(({ metadata }) => metadata.name === cause.migration);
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
  const whyNot = whyNotMigratable(vmi);
  if (whyNot && !drainMayUnblockMigration(vmi)) return { reason: 'NotMigratable', detail: whyNot.detail };
  if (failedMigrations(snapshot) < policy.migrationAttempts) return undefined;
  return { reason: 'MigrationFailed', detail: status.migrations?.at(-1)?.message };
}
