// The life of a HostMaintenance, from top to bottom. The first wait that is not done ends the pass.

import type { HostMaintenance, HostStatus } from '../../api/ours/maintenance';
import type { Snapshot } from '../objects/cluster';
import { previewDates } from '../requests/expiry';
import type { Plan } from '../requests/plan';
import { during, inOrder, together } from '../requests/waits';
import {
  awaitGuestsGone,
  awaitOtherPods,
  awaitSettledCordon,
  foreseeOtherPods,
  holdHost,
  noteEmpty,
  noteOccupants,
} from './empty';
import { foreseeGathering } from './gathering';
import { awaitGuestsBack, awaitHostReady, finish, noteEnding, releaseHost } from './give-back';
import { previewGuests } from './guest-previews';
import { noteGuests } from './guest-rows';
import { awaitLease, awaitMedik8s, confirmLeaseDropped, dropLease, keepLease } from './medik8s';
import { awaitEarlierRequest, awaitHost, awaitNotBefore, awaitQuorum, awaitRoom, start } from './preconditions';
import { reportHost } from './report';
import { type HostObservations, type HostSnapshot, type HostStep, type HostWait, observeHost } from './snapshot';

const hasEnded = ({ status }: HostSnapshot): boolean => status.endedAt !== undefined;
const isWaiting = (snapshot: HostSnapshot): boolean => !hasEnded(snapshot) && !snapshot.status.startedAt;
const isUnderWay = (snapshot: HostSnapshot): boolean => !hasEnded(snapshot) && !isWaiting(snapshot);

/** Planned: nothing has been changed yet. A new reason not to close the host goes here. */
const TURN: HostWait = inOrder(awaitHost, awaitEarlierRequest, together(awaitMedik8s, awaitQuorum, awaitRoom));

/** Running, then Succeeded: a new thing that must be true before the host is safe to power off belongs here. */
const EMPTY: HostWait[] = [
  noteGuests,
  awaitHost,
  noteOccupants,
  together(holdHost, keepLease, awaitGuestsGone),
  awaitOtherPods,
  awaitSettledCordon,
  noteEmpty,
];

/** Ending, then Ended. */
const GIVE_BACK: HostWait[] = [
  noteGuests,
  awaitHostReady,
  together(releaseHost, dropLease, awaitGuestsBack),
  confirmLeaseDropped,
  finish,
];

const LIFE: HostWait = inOrder(
  noteEnding,
  during(isWaiting, awaitNotBefore, TURN, awaitLease, start),
  during(isUnderWay, ...EMPTY),
  during(hasEnded, ...GIVE_BACK),
);

/** The same checks, and what the eviction of the pods that are no guest's would meet. */
const previewHostItself: HostWait = (snapshot) =>
  snapshot.inquiries.ofSite(`host ${snapshot.hostName}`, () =>
    together(TURN, noteOccupants, foreseeOtherPods)(snapshot),
  ) ?? { notes: { isConnecting: true } };

export const previewHost: HostWait = together(previewHostItself, previewGuests, foreseeGathering);

export type HostPlan = Plan<HostStatus, HostStep>;

export function planHost(request: HostMaintenance, base: Snapshot, observations: HostObservations): HostPlan {
  const { nodeName: hostName, dryRun: isPreview } = request.spec;
  const snapshot = observeHost({ request, hostName, isPreview }, base, observations);
  if (isPreview) {
    const { wakeAt, ...dates } = previewDates(request, snapshot);
    return {
      status: { ...reportHost(request, snapshot, previewHost(snapshot)), ...dates },
      steps: [],
      wakeAt,
      needsFinalizer: false,
    };
  }

  const progress = LIFE(snapshot);
  const { steps = [], wakeAt = Infinity, checks, claim } = progress;
  const status = reportHost(request, snapshot, progress);
  return {
    status,
    steps,
    wakeAt,
    checks,
    claim,
    needsFinalizer: status.phase !== 'Ended',
    isAtRest: status.phase === 'Succeeded',
  };
}
