// The life of a NodePoolMove, from top to bottom. The first wait that is not done ends the pass.

import type { MoveStatus } from '../../../api/ours/pools';
import type { Plan } from '../../requests/plan';
import { during, inOrder, together } from '../../requests/waits';
import {
  assessed,
  type AssessedSnapshot,
  awaitDrainsThatCanEnd,
  awaitHomesForPods,
  foreseeLaterWaits,
  notePlan,
} from './assessment';
import {
  awaitDrainable,
  awaitHomesForRemainingPods,
  awaitRemoval,
  awaitSlot,
  awaitWorkloadsThen,
  canBeCalledOff,
  cordonRemaining,
  type DepartureWait,
  fixSourceSize,
  forNextDeparture,
  lacksSlotFor,
  noteDepartures,
  noteMachineGone,
  noteMoved,
  shrinkSource,
  takeSlotFor,
} from './departures';
import { awaitReturns, awaitShrinking, finish, noteEnding, restoreNodes, restorePools } from './give-back';
import {
  awaitTargetReady,
  awaitUnchangedPools,
  beginDraining,
  growTarget,
  noteProgress,
  start,
  withinTargetTimeout,
} from './growth';
import {
  awaitEvictions,
  awaitRelease,
  freeSlots,
  hasKeptNodes,
  isEvicting,
  isToBeKept,
  noteRefilled,
} from './manual-release';
import {
  awaitEarlierMove,
  awaitEnoughNodes,
  awaitNamedNodes,
  awaitSteadySource,
  awaitUnpaused,
  awaitUsableTarget,
  awaitVMForRouters,
  whenConnected,
} from './preconditions';
import { reportMove } from './report';
import type { ConnectedSnapshot, MoveSnapshot, MoveStep, MoveWait } from './snapshot';

/** A pod that stalls changes no object, so whether waiting helps is reviewed by the clock. */
const REVIEW_MS = 5000;

const hasOutcome = ({ status }: MoveSnapshot): boolean => status.outcome !== undefined;
const isPending = ({ status }: MoveSnapshot): boolean => status.startedAt === undefined;
const isGrowing = ({ status }: MoveSnapshot): boolean => status.phase === 'Growing';

/** Pending: nothing has been changed yet. A new reason not to start goes here. */
const PRECONDITIONS: MoveWait<AssessedSnapshot>[] = [
  notePlan,
  awaitUsableTarget,
  inOrder(awaitEnoughNodes, awaitSteadySource),
  awaitNamedNodes,
  awaitVMForRouters,
  awaitHomesForPods,
  awaitDrainsThatCanEnd,
  awaitUnpaused,
  awaitEarlierMove,
];

/** Growing ends when all of this is so, and no node starts to leave unless it still is. */
const TARGET_READY: MoveWait = together(awaitUnpaused, awaitUnchangedPools, awaitTargetReady);

/** A new reason not to let the next node go belongs here. It does not stop a node that is already leaving. */
const NODE_MAY_LEAVE: DepartureWait = together(TARGET_READY, awaitSteadySource, awaitSlot);

const BEFORE_DRAINING: DepartureWait[] = [NODE_MAY_LEAVE, awaitHomesForRemainingPods, cordonRemaining, awaitDrainable];

/** Draining, with a manual release: one node is emptied, and stays. */
const KEEP: DepartureWait[] = [
  during(lacksSlotFor('Evicting'), ...BEFORE_DRAINING, takeSlotFor('Evicting')),
  cordonRemaining,
  during(isEvicting, awaitUnpaused, awaitEvictions),
  awaitWorkloadsThen('Drained'),
];

/** Draining: Cluster API empties one node, and removes it. */
const REMOVE: DepartureWait[] = [
  during(lacksSlotFor('Draining'), ...BEFORE_DRAINING, takeSlotFor('Draining')),
  // The last look: the move may have been paused here for any length of time.
  during(canBeCalledOff, NODE_MAY_LEAVE, awaitDrainable, shrinkSource),
  awaitRemoval,
  awaitWorkloadsThen('Removed'),
];

/** Held: every node that is left has been drained. */
const HOLD: MoveWait = together(cordonRemaining, awaitUnchangedPools, awaitRelease);

/** However the move ends. The phase becomes final only after this. */
const GIVE_BACK: MoveWait<MoveSnapshot>[] = [
  awaitShrinking,
  together(restorePools, restoreNodes),
  awaitReturns,
  finish,
];

const LIFE: MoveWait<MoveSnapshot> = inOrder(
  noteEnding,
  during(hasOutcome, ...GIVE_BACK),
  whenConnected(
    during<ConnectedSnapshot, MoveStep>(isPending, assessed(...PRECONDITIONS), start),
    noteProgress,
    during<ConnectedSnapshot, MoveStep>(
      isGrowing,
      together(growTarget, withinTargetTimeout(TARGET_READY)),
      beginDraining,
    ),
    noteDepartures,
    freeSlots,
    noteRefilled,
    forNextDeparture(fixSourceSize, noteMachineGone, during(isToBeKept, inOrder(...KEEP)), ...REMOVE),
    during(hasKeptNodes, HOLD),
    noteMoved,
  ),
);

const PREVIEW: MoveWait<MoveSnapshot> = whenConnected(assessed(...PRECONDITIONS, foreseeLaterWaits));

export function planMove(snapshot: MoveSnapshot): Plan<MoveStatus, MoveStep> {
  const { dryRun } = snapshot.move.spec;
  const progress = (dryRun ? PREVIEW : LIFE)(snapshot);
  const { steps = [], wakeAt = Infinity, claim } = progress;
  const status = reportMove(snapshot, progress);
  const reviewAt = dryRun || status.blockers?.length ? snapshot.now + REVIEW_MS : Infinity;
  return {
    status,
    steps,
    claim,
    wakeAt: Math.min(wakeAt, reviewAt),
    needsFinalizer: !dryRun && !status.finishedAt,
    isAtRest: status.phase === 'Held',
  };
}
