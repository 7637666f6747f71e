import type { Treatment } from '../../api/maintenance';
import { stuckOn } from '../findings';
import { drain } from './2-drain';
import { combine, type Decision } from './decision';
import { destinationObstacles } from './destination';
import { forceSourceOf, isOverdue, recordLoss } from './force';
import { holdGuest, holdMachine } from './marks';
import { migrate } from './migration';
import { prepareShutdown } from './run-strategy';
import { type Situation, theGuest } from './situation';
import { chooseTreatment } from './treatment';

/** The phase Moving is the release that the gates look for, and this is the only way into it. */
export function drainThenMove(situation: Situation): Decision {
  const treatment = chooseTreatment(situation);
  const noted = { notes: { treatment, forced: undefined } };
  if (!treatment.drainFirst) return combine(noted, moveIfPossible(situation, treatment));

  const draining = combine(noted, drain(situation));
  if (draining.drained) {
    const status = { ...situation.status, ...draining.notes };
    return combine(draining, moveIfPossible({ ...situation, status }, treatment));
  }
  const source = forceSourceOf(situation);
  if (!source || treatment.action === 'DrainOnly' || situation.access.state === 'Connecting') {
    return combine(draining, watchDeadline(situation));
  }

  // Auto-repair must be held off whatever the hurry. The cordon gets one try: the tenant may be what refuses.
  const holds = [...holdMachine(situation), ...(situation.failure ? [] : holdGuest(situation))];
  const interrupted = { ...draining, obstacles: [], steps: holds };
  if (holds.length > 0) return interrupted;

  const moving = moveIfPossible({ ...situation, status: { ...situation.status, ...draining.notes } }, treatment);
  if (moving.obstacles?.some(({ selfResolving }) => !selfResolving)) return combine(draining, moving);
  const forced = moving.phase === 'Moving' ? recordLoss(situation, source) : undefined;
  return combine({ ...interrupted, notes: { ...interrupted.notes, forced } }, moving);
}

function watchDeadline(situation: Situation): Decision {
  if (isOverdue(situation)) return { phase: 'Draining', obstacles: [stuckOn('DeadlineExceeded', theGuest(situation))] };
  return { phase: 'Draining', wakeAt: situation.status.deadline ? Date.parse(situation.status.deadline) : undefined };
}

function moveIfPossible(situation: Situation, treatment: Treatment): Decision {
  const { vmi, force } = situation;
  if (treatment.action === 'DrainOnly') return { phase: 'Held' };

  // The room that was there before the drain may be gone. Only a person may strand a VM knowingly.
  const obstacles = destinationObstacles(situation, treatment).filter(({ reason }) => reason !== 'NoRoom' || !force);
  if (obstacles.length > 0 || !vmi) return { phase: 'Draining', obstacles };
  if (treatment.action === 'LiveMigrate') return migrate(situation);

  // Deleting by UID, unlike KubeVirt's restart, can be repeated without restarting the VM twice.
  return prepareShutdown(situation, treatment.action) ?? { phase: 'Moving', steps: [{ do: 'DeleteInstance', vmi }] };
}
