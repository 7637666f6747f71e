// The life of a HostRollout, from top to bottom. A host's turn lasts from its HostMaintenance's creation to its return.

import type { HostRollout, RolloutStatus } from '../../api/ours/rollouts';
import type { HostObservations } from '../hosts/snapshot';
import type { Snapshot } from '../objects/cluster';
import { previewDates } from '../requests/expiry';
import type { Plan } from '../requests/plan';
import { during, inOrder, together } from '../requests/waits';
import { askForHosts, giveHostsBack } from './maintenances';
import { foreseeAbsences, startTurns } from './next-hosts';
import { noteOutlook, previewOutlook } from './outlook';
import { awaitEarlierRollout, awaitResumption, awaitSchedule, awaitValidSpec, noteNextStart } from './preconditions';
import { previewHosts } from './preview';
import { noteReceipts } from './receipts';
import { reportRollout } from './report';
import { noteLatecomers, noteSkips, orderHosts, selectHosts } from './selection';
import { hasEnded, isOver, observeRollout, type RolloutSnapshot, type RolloutStep, type RolloutWait } from './snapshot';
import { steer } from './steering';
import { finish, followTurns, noteEnding } from './turns';

const hasHostsWaiting = ({ status }: RolloutSnapshot): boolean => status.hosts.some(({ phase }) => phase === 'Waiting');

const HOSTS: RolloutWait = inOrder(selectHosts, noteSkips, orderHosts);

/** A new reason not to start another host goes here. */
const NEXT_TURN: RolloutWait = inOrder(awaitResumption, awaitValidSpec, awaitSchedule, awaitEarlierRollout, startTurns);

const LIFE: RolloutWait = inOrder(
  noteEnding,
  HOSTS,
  // Turns that are under way go on, whatever holds up the next.
  together(
    noteReceipts,
    followTurns,
    during(hasHostsWaiting, NEXT_TURN),
    during((snapshot) => !hasEnded(snapshot), noteLatecomers, noteOutlook),
    // The taints are on before a VM moves.
    steer,
    askForHosts,
    giveHostsBack,
  ),
  finish,
);

/** Each host's own preview, and the moves of all turns rehearsed one after another. */
const PREVIEW: RolloutWait = inOrder(
  HOSTS,
  awaitValidSpec,
  together(noteNextStart, awaitEarlierRollout, foreseeAbsences, previewHosts, previewOutlook),
);

export type RolloutPlan = Plan<RolloutStatus, RolloutStep>;

export function planRollout(request: HostRollout, base: Snapshot, observations: HostObservations): RolloutPlan {
  const snapshot = observeRollout(request, base, observations);
  if (request.spec.dryRun) {
    const progress = PREVIEW(snapshot);
    const { wakeAt, ...dates } = previewDates(request, snapshot);
    const status = { ...reportRollout(snapshot, progress), ...dates };
    return { status, steps: [], wakeAt: Math.min(wakeAt, progress.wakeAt ?? Infinity), needsFinalizer: false };
  }

  const progress = LIFE(snapshot);
  const { steps = [], wakeAt = Infinity, checks, claim } = progress;
  const status = reportRollout(snapshot, progress);
  // A host that makes no progress says so itself, and the rollout repeats it.
  const isAtRest = status.phase === 'Paused' || status.hosts?.some(({ phase }) => phase === 'HandedOver');
  return { status, steps, wakeAt, checks, claim, needsFinalizer: !isOver({ ...request, status }), isAtRest };
}
