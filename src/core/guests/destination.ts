import type { Treatment } from '../../api/maintenance';
import { type Obstacle, stuckOn } from '../findings';
import { claimsOnRoom, nextLauncher, openHosts, type Way, withoutRepeats } from '../launchers';
import { findMisfits } from '../placement/misfits';
import { isActive, slotHoldersFirst, vmOf } from '../records';
import { migrationUnderWay, runStrategyOf } from '../vms';
import { type Situation, theVM } from './situation';

/** Why the VM could not go where its treatment sends it. */
export function destinationObstacles(situation: Situation, treatment: Treatment): Obstacle[] {
  const { vm, hostIsClosed } = situation;
  const strategy = situation.status.prior?.runStrategy ?? (vm && runStrategyOf(vm));
  if (treatment.action === 'Wait') return [stuckOn('CannotMigrate', theVM(situation), treatment.reason)];
  if (treatment.action === 'Restart' && (strategy === 'Once' || strategy === 'WaitAsReceiver')) {
    return [stuckOn('CannotRestart', theVM(situation), strategy)];
  }
  const { action } = treatment;
  return action === 'LiveMigrate' || (action === 'Restart' && hostIsClosed) ? lackOfRoom(situation, action) : [];
}

function lackOfRoom(situation: Situation, way: Way): Obstacle[] {
  const { maintenance, vmi, fleet, leavingFirst = [] } = situation;
  const launcher = vmi && nextLauncher(vmi, way, fleet);
  // A target pod, placed or not, is the scheduler's own answer.
  if (!launcher || migrationUnderWay(vmOf(maintenance), fleet)) return [];

  // The VMs that go first take their room first, so that no two count on the same space.
  const earlier = fleet
    .unfinishedMaintenances()
    .filter((other) => isActive(other) && (maintenance.spec.dryRun || slotHoldersFirst(other, maintenance) < 0));
  const claims = withoutRepeats([...claimsOnRoom(earlier, fleet), ...leavingFirst]).filter(
    ({ metadata }) => metadata.uid !== launcher.metadata.uid,
  );
  const misfits = findMisfits([...claims, launcher], openHosts(situation), fleet);
  return misfits.has(launcher) ? [stuckOn('NoRoom', theVM(situation), misfits.get(launcher))] : [];
}
