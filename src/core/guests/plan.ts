import type { GuestMaintenance, GuestStatus } from '../../api/ours/maintenance';
import type { Snapshot } from '../objects/cluster';
import { expiryOf, previewHeartbeat } from '../requests/expiry';
import { nextImpatience, warn } from '../requests/findings';
import { isRunning } from '../objects/vms';
import { queue } from './queue';
import { drain } from './drain';
import { move } from './move';
import { hasLeft, recover } from './recover';
import { giveBack } from './give-back';
import { upgradeCaution } from './cautions';
import { combine, type Decision, type Step } from './decision';
import { awaitCause, diedInTheQueue, refusal, takeover, withdrawal } from './endings';
import { noteLoss, waitOrForce } from './force';
import { hasCapksCordon, holdGuest, holdMachine } from './node-changes';
import { isMigrating, trackMigrations } from './migration';
import { preview } from './preview';
import { report } from './report';
import { type Observations, type GuestSnapshot, survey, theGuest, theVM } from './snapshot';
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
export function planGuest(maintenance: GuestMaintenance, cluster: Snapshot, observations: Observations): GuestPlan {
  // A plan is worked out from nothing each time, and none of it carries over into the real run.
  const { phase, blockers, conditions, observedAt, phaseTimes } = maintenance.status ?? {};
  const fresh = maintenance.spec.dryRun ? { blockers, conditions, phaseTimes } : { conditions };
  const surveyed = survey(phase === 'Planned' ? { ...maintenance, status: fresh } : maintenance, cluster, observations);

  if (maintenance.spec.dryRun) {
    const { wakeAt, ...heartbeat } = previewHeartbeat(observedAt, cluster.now);
    const expiresAt = expiryOf(
      maintenance,
      maintenance.metadata.creationTimestamp,
      cluster.settings.retention.previews,
    );
    return { status: { ...report(surveyed, preview(surveyed)), ...heartbeat, expiresAt }, steps: [], wakeAt };
  }

  const snapshot = { ...surveyed, status: { ...surveyed.status, migrations: trackMigrations(surveyed) } };
  const decision = combine(upgradeCaution(snapshot), decide(snapshot));
  const status = report(snapshot, decision);
  const releases = decision.drained && decision.phase !== 'Draining' && decision.phase !== phase;
  const { node } = snapshot;
  const guest = { name: node?.metadata.name ?? theGuest(snapshot).name, isRegistered: node !== undefined };
  return {
    status,
    steps: decision.steps ?? [],
    wakeAt: Math.min(decision.wakeAt ?? Infinity, nextImpatience(status.blockers)),
    confirmEmpty: releases ? guest : undefined,
  };
}

function decide(snapshot: GuestSnapshot): Decision {
  const { status, maintenance } = snapshot;
  if (status.outcome) return giveBack(snapshot, status.outcome);
  if (status.prior && maintenance.spec.action !== 'DrainOnly' && hasLeft(snapshot)) {
    const ending = takeover(snapshot);
    return ending ? giveBack(snapshot, ending) : recover(snapshot);
  }

  const ending = (status.prior ? takeover(snapshot) : refusal(snapshot)) ?? withdrawal(snapshot);
  // A migration that someone else started runs to its end, and the guest stays closed until then.
  const isBeyondRecall = status.prior && isMigrating(snapshot) && (!ending || status.migrations?.at(-1)?.adopted);
  if (isBeyondRecall && maintenance.spec.action !== 'DrainOnly') return { phase: status.phase ?? 'Draining' };
  if (ending && diedInTheQueue(snapshot, ending))
    return combine({ notes: noteLoss(snapshot) }, giveBack(snapshot, ending));
  if (ending) return awaitCause(snapshot, ending) ?? giveBack(snapshot, ending);

  return callOffEvacuation(snapshot, status.prior ? proceed(snapshot) : begin(snapshot));
}

/** The write that takes the slot announces the drain's first steps too. */
function begin(snapshot: GuestSnapshot): Decision {
  const queued = queue(snapshot);
  const { prior, treatment } = queued.notes ?? {};
  return prior && treatment?.drainFirst ? combine(queued, proceed(after(queued, snapshot))) : queued;
}

const after = ({ notes }: Decision, snapshot: GuestSnapshot): GuestSnapshot => ({
  ...snapshot,
  status: { ...snapshot.status, ...notes },
});

function proceed(snapshot: GuestSnapshot): Decision {
  if (isRunning(snapshot.vmi)) {
    // Someone else's migration may have taken it to another host meanwhile.
    return combine({ notes: { fromHost: snapshot.vmi?.status?.nodeName } }, drainThenMove(snapshot));
  }
  // Only DrainOnly gets here: the VM's owner is free to stop and start it during the hold.
  if (!snapshot.vm && !snapshot.vmi) return giveBack(snapshot, { reason: 'VirtualMachineDeleted' });
  return { phase: 'Held', steps: [...holdMachine(snapshot), ...holdGuest(snapshot)] };
}

function drainThenMove(snapshot: GuestSnapshot): Decision {
  const treatment = chooseTreatment(snapshot);
  const noted = { notes: { treatment, forced: undefined } };
  if (!treatment.drainFirst) return combine(noted, move(snapshot, treatment));

  const draining = combine(noted, drain(snapshot));
  const moving = (): Decision => move(after(draining, snapshot), treatment);
  return draining.drained ? combine(draining, moving()) : waitOrForce(snapshot, draining, moving);
}

/** KubeVirt's mark outlives the drain that set it, and would have the VM restarted ten minutes later. */
function callOffEvacuation(snapshot: GuestSnapshot, otherwise: Decision): Decision {
  const { vm, vmi, trigger, hostIsClosed, status, cannotCancelEvacuations } = snapshot;
  const isAbandoned = trigger === 'Evacuation' && snapshot.cause.hostWasClosed && !hostIsClosed;
  if (!isAbandoned || !vm || !vmi?.status?.evacuationNodeName) return otherwise;
  if (cannotCancelEvacuations)
    return combine({ warnings: [warn('EvacuationNotCancellable', theVM(snapshot))] }, otherwise);
  // Without the mark, nothing would show that the guest's cordon is CAPK's.
  const adoption = hasCapksCordon(snapshot) ? holdGuest(snapshot) : [];
  return {
    phase: status.phase ?? 'Queued',
    steps: [...adoption, { do: 'AskKubeVirt', vm, action: 'evacuate/cancel' }],
  };
}
