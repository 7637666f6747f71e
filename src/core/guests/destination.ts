import type { Pod } from '../../api/kubernetes';
import type { GuestMaintenance, Treatment } from '../../api/maintenance';
import type { Fleet } from '../cluster';
import { type Obstacle, stuckOn } from '../findings';
import { findMisfits } from '../fit';
import { hasDrainTaint, isOpen } from '../nodes';
import { isFinished } from '../pods';
import { isActive, slotHoldersFirst, vmOf } from '../records';
import { isLauncher, isRunning, launcherOf, migrationUnderWay, runStrategyOf } from '../vms';
import { type Situation, theVM } from './situation';

/** Why the VM could not go where its treatment sends it. */
export function destinationObstacles(situation: Situation, treatment: Treatment): Obstacle[] {
  const { vm, hostIsClosed } = situation;
  const strategy = situation.status.prior?.runStrategy ?? (vm && runStrategyOf(vm));
  if (treatment.action === 'Wait') return [stuckOn('CannotMigrate', theVM(situation), treatment.reason)];
  if (treatment.action === 'Restart' && (strategy === 'Once' || strategy === 'WaitAsReceiver')) {
    return [stuckOn('CannotRestart', theVM(situation), strategy)];
  }
  const needsAnotherHost = treatment.action === 'LiveMigrate' || (treatment.action === 'Restart' && hostIsClosed);
  return needsAnotherHost ? lackOfRoom(situation) : [];
}

function lackOfRoom(situation: Situation): Obstacle[] {
  const { vmi, fleet, settings, leavingFirst = [] } = situation;
  const launcher = vmi && launcherOf(vmi, fleet);
  // A target pod, placed or not, is the scheduler's own answer.
  if (!launcher || hasTargetPod(situation.maintenance, fleet)) return [];

  const hosts = fleet.nodes.list().filter((host) => isOpen(host) && !hasDrainTaint(host, settings.drainTaints));
  const claims = new Set([...earlierClaims(situation), ...leavingFirst].filter((pod) => pod !== launcher));
  const misfits = findMisfits([...claims, launcher], hosts, fleet);
  return misfits.has(launcher) ? [stuckOn('NoRoom', theVM(situation), misfits.get(launcher))] : [];
}

const hasTargetPod = (maintenance: GuestMaintenance, fleet: Fleet): boolean =>
  migrationUnderWay(vmOf(maintenance), fleet) !== undefined;

/** The VMs that will take room before this one does, so that no two count on the same space. */
function earlierClaims({ maintenance, fleet }: Situation): Pod[] {
  const moving = fleet
    .unfinishedMaintenances()
    .filter((other) => isActive(other) && (maintenance.spec.dryRun || slotHoldersFirst(other, maintenance) < 0))
    .filter((other) => willNeedRoom(other) && !hasTargetPod(other, fleet))
    .sort(slotHoldersFirst)
    .map((other) => fleet.vmis.get(vmOf(other)))
    .flatMap((vmi) => (vmi && (isRunning(vmi) || vmi.metadata.deletionTimestamp) && launcherOf(vmi, fleet)) || []);
  const unscheduled = fleet.podsOn('').filter((pod) => isLauncher(pod) && !isFinished(pod));
  return [...unscheduled, ...moving];
}

function willNeedRoom({ status }: GuestMaintenance): boolean {
  const action = status?.treatment?.action ?? 'Restart';
  return (action === 'Restart' || action === 'LiveMigrate') && status?.phase !== 'Recovering' && !status?.outcome;
}
