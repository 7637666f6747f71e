// The life of a GuestMaintenance, from top to bottom. The first wait that is not done ends the pass.

import type { GuestMaintenance, GuestStatus } from '../../api/ours/maintenance';
import type { Snapshot } from '../objects/cluster';
import { reportSighting } from '../observe/record';
import { previewDates } from '../requests/expiry';
import type { Plan } from '../requests/plan';
import { causeOf, isOver, vmOf } from '../requests/records';
import { during, inOrder, together, withNotes } from '../requests/waits';
import { noteRisks, noteUpgradeCaution } from './cautions';
import { awaitDestination } from './destination';
import {
  awaitEvictions,
  awaitFinishableDrain,
  awaitJobs,
  awaitPodsOfMissingNode,
  awaitQuiet,
  awaitTenant,
  awaitUpgrade,
  awaitVolumes,
  noteDrained,
  notePods,
} from './drain';
import { noteEnding } from './endings';
import { callOffEvacuation } from './evacuation';
import { unlessForced } from './force';
import { awaitOwnMigrations, awaitRelease, awaitSurgesEnded, awaitWorkloads, finish } from './give-back';
import { awaitMigration, trackMigrations } from './migration';
import { awaitClosedHost, holdDrainedGuest, holdWhileDown, noteTreatment, release } from './move';
import { announcing, awaitNotice, awaitWithdrawal } from './notice';
import { awaitMovableSiblings } from './pinned';
import {
  awaitDestinationToStart,
  awaitEarlierMaintenance,
  awaitForeignMigration,
  awaitNotBefore,
  awaitReachableTenant,
  awaitSlot,
  identify,
  joinQueue,
  takeSlot,
} from './queue';
import { awaitGuest, awaitShutdown, holdStoppedVM, noteDeletion, noteLoss } from './recover';
import { reportGuest } from './report';
import { awaitRoom, givenRoom } from './room';
import { awaitSafeRunStrategy } from './run-strategy';
import { type GuestProgress, type GuestSnapshot, type GuestWait, type Observations, observeGuest } from './snapshot';
import {
  hasOutcome,
  hasYetToGiveBack,
  hasYetToLeave,
  isAway,
  isForced,
  isQueued,
  isUnforced,
  needsDrain,
} from './stages';
import type { GuestStep } from './steps';
import { exemptStoppedVM } from './stopped';
import { awaitConditionGone, telling } from './voice';

/** Queued: nothing has been changed yet. A new reason not to begin goes here. */
const TURN: GuestWait = inOrder(
  awaitEarlierMaintenance,
  awaitForeignMigration,
  during(
    isUnforced,
    together(awaitReachableTenant, awaitUpgrade, awaitDestinationToStart, awaitMovableSiblings, awaitNotice, awaitSlot),
  ),
);

/** Draining: a new thing that must be true of the guest before its VM goes belongs here. */
const DRAIN: GuestWait = inOrder(
  awaitTenant,
  awaitPodsOfMissingNode,
  awaitUpgrade,
  // A migration that needed no drain, and so no notice, may have failed.
  announcing(inOrder(awaitNotice, awaitRoom)),
  awaitFinishableDrain,
  awaitJobs,
  awaitEvictions,
  awaitVolumes,
  awaitQuiet,
  noteDrained,
);

/** Moving: the gates let the VM go only in this phase, and `release` is the only way into it. */
const MOVE: GuestWait = inOrder(holdDrainedGuest, awaitClosedHost, awaitDestination, awaitSafeRunStrategy, release);

/** Moving, Held and Recovering: the VM has left, and the only way out is to bring the guest back. */
const RECOVER: GuestWait[] = [noteLoss, awaitMigration, awaitShutdown, noteDeletion, holdStoppedVM, awaitGuest];

/** The outcome is known. The final phase, which frees the slot, comes when there is nothing left to undo. */
const GIVE_BACK: GuestWait[] = [
  awaitOwnMigrations,
  exemptStoppedVM,
  during(hasYetToGiveBack, awaitSurgesEnded, awaitConditionGone),
  awaitRelease,
  awaitWithdrawal,
  awaitWorkloads,
  finish,
];

const LIFE: GuestWait = inOrder(
  awaitNotBefore,
  noteUpgradeCaution,
  noteEnding,
  during(
    hasYetToLeave,
    awaitMigration,
    callOffEvacuation,
    during(isQueued, joinQueue, announcing(TURN), takeSlot),
    holdWhileDown,
    noteTreatment,
    during(needsDrain, telling(unlessForced(DRAIN))),
    MOVE,
  ),
  during(isAway, ...RECOVER),
  during(hasOutcome, ...GIVE_BACK),
);

/** The same waits, all at once, as far as they can be foreseen without changing anything. */
const PREVIEW: GuestWait = inOrder(
  noteEnding,
  during(isForced, notePods),
  during(
    hasYetToLeave,
    together(joinQueue, TURN, noteRisks, during(needsDrain, givenRoom(together(awaitFinishableDrain, awaitEvictions)))),
  ),
);

export type GuestPlan = Plan<GuestStatus, GuestStep>;

/** One pass for one VM. It works out where things stand from what it sees, so it can resume from anywhere. */
export function planGuest(request: GuestMaintenance, base: Snapshot, observations: Observations): GuestPlan {
  const { action, dryRun: isPreview } = request.spec;
  const ask = { request, target: vmOf(request), action, cause: causeOf(request), isPreview };
  const snapshot = observeGuest({ ...ask, status: statusToBuildOn(request) }, base, observations);

  const { sighting } = ask.cause;
  if (sighting)
    return { status: reportSighting(request, sighting, snapshot), steps: [], wakeAt: Infinity, needsFinalizer: false };

  if (isPreview) {
    const { wakeAt, ...dates } = previewDates(request, snapshot);
    const status = { ...reportGuest(request, snapshot, previewGuest(snapshot)), ...dates };
    return { status, steps: [], wakeAt, needsFinalizer: false };
  }

  const tracked = withNotes(snapshot, { migrations: trackMigrations(snapshot) });
  const progress = LIFE(tracked);
  const { steps = [], wakeAt = Infinity, checks, claim } = progress;
  const status = reportGuest(request, tracked, progress);
  const needsFinalizer = !isOver({ ...request, status });
  return { status, steps, wakeAt, checks, claim, needsFinalizer, isAtRest: status.phase === 'Held' };
}

export function previewGuest(snapshot: GuestSnapshot): GuestProgress {
  const { notes, blockers, warnings } = PREVIEW(snapshot);
  return { notes: { ...identify(snapshot), ...notes, phase: 'Planned' }, blockers, warnings };
}

/** A preview is worked out from nothing each time, and none of it carries over into the real run. */
function statusToBuildOn({ spec, status = {} }: GuestMaintenance): GuestStatus {
  const { phase, blockers, conditions, phaseTimes } = status;
  if (phase !== 'Planned') return status;
  return spec.dryRun || blockers?.[0]?.reason === 'NotYetDue' ? { blockers, conditions, phaseTimes } : { conditions };
}
