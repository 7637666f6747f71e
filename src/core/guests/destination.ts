import type { Treatment } from '../../api/ours/maintenance';
import { type Blocker, stuckOn } from '../requests/findings';
import { claimsOnRoom, nextLauncher, openHosts, type Way, withoutRepeats } from '../placement/launchers';
import { findMisfits } from '../placement/misfits';
import { isActive, slotHoldersFirst, vmOf } from '../requests/records';
import { migrationUnderWay, runStrategyOf } from '../objects/vms';
import { type GuestSnapshot, theVM } from './snapshot';

/** Why the VM could not go where its treatment sends it. */
export function destinationBlockers(snapshot: GuestSnapshot, treatment: Treatment): Blocker[] {
  const { vm, hostIsClosed } = snapshot;
  const strategy = snapshot.status.prior?.runStrategy ?? (vm && runStrategyOf(vm));
  if (treatment.action === 'Wait') return [stuckOn('CannotMigrate', theVM(snapshot), treatment.reason)];
  if (treatment.action === 'Restart' && (strategy === 'Once' || strategy === 'WaitAsReceiver')) {
    return [stuckOn('CannotRestart', theVM(snapshot), strategy)];
  }
  const { action } = treatment;
  return action === 'LiveMigrate' || (action === 'Restart' && hostIsClosed) ? lackOfRoom(snapshot, action) : [];
}

function lackOfRoom(snapshot: GuestSnapshot, way: Way): Blocker[] {
  const { maintenance, vmi, management, leavingFirst = [] } = snapshot;
  const launcher = vmi && nextLauncher(vmi, way, management);
  // A target pod, placed or not, is the scheduler's own answer.
  if (!launcher || migrationUnderWay(vmOf(maintenance), management)) return [];

  // The VMs that go first take their room first, so that no two count on the same space.
  const earlier = management
    .unfinishedMaintenances()
    .filter((other) => isActive(other) && (maintenance.spec.dryRun || slotHoldersFirst(other, maintenance) < 0));
  const claims = withoutRepeats([...claimsOnRoom(earlier, management), ...leavingFirst]).filter(
    ({ metadata }) => metadata.uid !== launcher.metadata.uid,
  );
  const misfits = findMisfits([...claims, launcher], openHosts(snapshot), management);
  return misfits.has(launcher) ? [stuckOn('NoRoom', theVM(snapshot), misfits.get(launcher))] : [];
}
