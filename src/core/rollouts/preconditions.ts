import type { HostRollout } from '../../api/ours/rollouts';
import { toTimestamp } from '../objects/units';
import { about } from '../requests/findings';
import { isEnded } from '../requests/records';
import { awaitTime } from '../requests/schedule';
import { blockedBy, DONE, inOrder } from '../requests/waits';
import { stuckOn, waitFor } from './findings';
import { isFinal, rivalsOf, type RolloutSnapshot, type RolloutWait } from './snapshot';
import { whyInvalid } from './validation';
import { nextStart } from './windows';

/** Whether its pause and its schedule let it start a host now. */
export const isDue = ({ spec }: HostRollout, now: number): boolean =>
  !spec.paused && !whyInvalid(spec) && nextStart(spec, now).from <= now;

export const awaitResumption: RolloutWait = ({ request }) => ({ isDone: !request.spec.paused });

export const awaitValidSpec: RolloutWait = ({ request }) => {
  const problem = whyInvalid(request.spec);
  return problem ? { blockers: [stuckOn('InvalidSpec', undefined, problem)] } : DONE;
};

export const noteNextStart: RolloutWait = ({ request, now }) => {
  const { from } = nextStart(request.spec, now);
  return from > now ? { ...DONE, notes: { nextStartAt: toTimestamp(from) }, wakeAt: from } : DONE;
};

export const awaitSchedule: RolloutWait = inOrder(noteNextStart, ({ request, status: { nextStartAt }, now }) => {
  if (!nextStartAt) return DONE;
  const isByNotBefore = Date.parse(nextStartAt) === Date.parse(request.spec.notBefore ?? '');
  return isByNotBefore
    ? awaitTime(request.spec.notBefore, now)
    : { blockers: [waitFor('OutsideWindow', undefined, nextStartAt)] };
});

const ageOf = ({ metadata }: HostRollout): string => `${metadata.creationTimestamp} ${metadata.name}`;

/** Two rollouts that took turns would undo each other's steering. One that is paused or not due holds nobody up. */
export const awaitEarlierRollout: RolloutWait = (snapshot) => {
  const earlier = rivalsOf(snapshot)
    .filter((other) => !isEnded(other) && isDue(other, snapshot.now) && sharesHosts(other, snapshot))
    .filter((other) => snapshot.request.spec.dryRun || ageOf(other) < ageOf(snapshot.request));
  return blockedBy(earlier.map((other) => waitFor('EarlierRollout', about('HostRollout', other))));
};

const sharesHosts = (other: HostRollout, { status }: RolloutSnapshot): boolean =>
  other.status?.hosts?.some(
    (theirs) => !isFinal(theirs) && status.hosts.some((ours) => ours.name === theirs.name && !isFinal(ours)),
  ) ?? false;
