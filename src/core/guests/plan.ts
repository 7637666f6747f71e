import type { GuestMaintenance, GuestStatus } from '../../api/maintenance';
import type { World } from '../cluster';
import { expiryOf, previewHeartbeat } from '../expiry';
import { nextImpatience, warn } from '../findings';
import { isRunning } from '../vms';
import { queue } from './1-queue';
import { drain } from './2-drain';
import { move } from './3-move';
import { hasLeft, recover } from './4-recover';
import { giveBack } from './5-give-back';
import { upgradeCaution } from './cautions';
import { combine, type Decision, type Step } from './decision';
import { awaitCause, diedInTheQueue, refusal, takeover, withdrawal } from './endings';
import { noteLoss, waitOrForce } from './force';
import { hasCapksCordon, holdGuest, holdMachine } from './marks';
import { isMigrating, trackMigrations } from './migration';
import { preview } from './preview';
import { report } from './report';
import { type Observations, type Situation, survey, theGuest, theVM } from './situation';
import { chooseTreatment } from './treatment';

export interface GuestCheck {
  name: string;
  /** False if its Node has been deleted, which leaves only its pods to look at. */
  isRegistered: boolean;
}

export interface GuestPlan {
  /** Stored before any step is taken. */
  status: GuestStatus;
  steps: Step[];
  wakeAt: number;
  /** The status is about to release the VM: first make sure, without a cache, that this guest is empty. */
  confirmEmpty?: GuestCheck;
}

/** One pass for one VM. It works out where things stand from what it sees, so it can resume from anywhere. */
export function planGuest(maintenance: GuestMaintenance, world: World, observations: Observations): GuestPlan {
  // A plan is worked out from nothing each time, and none of it carries over into the real run.
  const { phase, blockers, conditions, observedAt, phaseTimes } = maintenance.status ?? {};
  const fresh = maintenance.spec.dryRun ? { blockers, conditions, phaseTimes } : { conditions };
  const surveyed = survey(phase === 'Planned' ? { ...maintenance, status: fresh } : maintenance, world, observations);

  if (maintenance.spec.dryRun) {
    const { wakeAt, ...heartbeat } = previewHeartbeat(observedAt, world.now);
    const expiresAt = expiryOf(maintenance, maintenance.metadata.creationTimestamp, world.settings.retention.previews);
    return { status: { ...report(surveyed, preview(surveyed)), ...heartbeat, expiresAt }, steps: [], wakeAt };
  }

  const situation = { ...surveyed, status: { ...surveyed.status, migrations: trackMigrations(surveyed) } };
  const decision = combine(upgradeCaution(situation), decide(situation));
  const status = report(situation, decision);
  const releases = decision.drained && decision.phase !== 'Draining' && decision.phase !== phase;
  const { node } = situation;
  const guest = { name: node?.metadata.name ?? theGuest(situation).name, isRegistered: node !== undefined };
  return {
    status,
    steps: decision.steps ?? [],
    wakeAt: Math.min(decision.wakeAt ?? Infinity, nextImpatience(status.blockers)),
    confirmEmpty: releases ? guest : undefined,
  };
}

function decide(situation: Situation): Decision {
  const { status, maintenance } = situation;
  if (status.outcome) return giveBack(situation, status.outcome);
  if (status.prior && maintenance.spec.action !== 'DrainOnly' && hasLeft(situation)) {
    const ending = takeover(situation);
    return ending ? giveBack(situation, ending) : recover(situation);
  }

  const ending = (status.prior ? takeover(situation) : refusal(situation)) ?? withdrawal(situation);
  // A migration that someone else started runs to its end, and the guest stays closed until then.
  const isBeyondRecall = status.prior && isMigrating(situation) && (!ending || status.migrations?.at(-1)?.adopted);
  if (isBeyondRecall && maintenance.spec.action !== 'DrainOnly') return { phase: status.phase ?? 'Draining' };
  if (ending && diedInTheQueue(situation, ending))
    return combine({ notes: noteLoss(situation) }, giveBack(situation, ending));
  if (ending) return awaitCause(situation, ending) ?? giveBack(situation, ending);

  return callOffEvacuation(situation, status.prior ? proceed(situation) : begin(situation));
}

/** The write that takes the slot announces the drain's first steps too. */
function begin(situation: Situation): Decision {
  const queued = queue(situation);
  const { prior, treatment } = queued.notes ?? {};
  return prior && treatment?.drainFirst ? combine(queued, proceed(after(queued, situation))) : queued;
}

const after = ({ notes }: Decision, situation: Situation): Situation => ({
  ...situation,
  status: { ...situation.status, ...notes },
});

function proceed(situation: Situation): Decision {
  if (isRunning(situation.vmi)) {
    // Someone else's migration may have taken it to another host meanwhile.
    return combine({ notes: { fromHost: situation.vmi?.status?.nodeName } }, drainThenMove(situation));
  }
  // Only DrainOnly gets here: the VM's owner is free to stop and start it during the hold.
  if (!situation.vm && !situation.vmi) return giveBack(situation, { reason: 'VirtualMachineDeleted' });
  return { phase: 'Held', steps: [...holdMachine(situation), ...holdGuest(situation)] };
}

function drainThenMove(situation: Situation): Decision {
  const treatment = chooseTreatment(situation);
  const noted = { notes: { treatment, forced: undefined } };
  if (!treatment.drainFirst) return combine(noted, move(situation, treatment));

  const draining = combine(noted, drain(situation));
  const moving = (): Decision => move(after(draining, situation), treatment);
  return draining.drained ? combine(draining, moving()) : waitOrForce(situation, draining, moving);
}

/** KubeVirt's mark outlives the drain that set it, and would have the VM restarted ten minutes later. */
function callOffEvacuation(situation: Situation, otherwise: Decision): Decision {
  const { vm, vmi, trigger, hostIsClosed, status, cannotCancelEvacuations } = situation;
  const isAbandoned = trigger === 'Evacuation' && situation.cause.hostWasClosed && !hostIsClosed;
  if (!isAbandoned || !vm || !vmi?.status?.evacuationNodeName) return otherwise;
  if (cannotCancelEvacuations)
    return combine({ warnings: [warn('EvacuationNotCancellable', theVM(situation))] }, otherwise);
  // Without the mark, nothing would show that the guest's cordon is CAPK's.
  const adoption = hasCapksCordon(situation) ? holdGuest(situation) : [];
  return {
    phase: status.phase ?? 'Queued',
    steps: [...adoption, { do: 'AskKubeVirt', vm, action: 'evacuate/cancel' }],
  };
}
