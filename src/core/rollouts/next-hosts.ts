import type { RolloutHost } from '../../api/ours/rollouts';
import { hasVote } from '../objects/nodes';
import { countOf, toTimestamp } from '../objects/units';
import { toLabelValue } from '../requests/labels';
import { blockedBy } from '../requests/waits';
import { absencesAround, limitsOf } from './absences';
import { type Delay, delaysOn } from './delays';
import { isUnderWay, nodeOf, type RolloutSnapshot, type RolloutWait } from './snapshot';

export const concurrencyOf = ({ request, status }: RolloutSnapshot): number =>
  countOf(request.spec.maxConcurrent, status.hosts.length);

/** Storing the turns claims their part of `maxConcurrent`, which other rollouts count too. */
export const startTurns: RolloutWait = (snapshot) => {
  const { status, now } = snapshot;
  const absences = absencesAround(snapshot);
  const underWay = status.hosts.filter(isUnderWay);
  const free = concurrencyOf(snapshot) - underWay.length - absences.size;
  const waiting = status.hosts.filter(({ name, phase }) => free > 0 && phase === 'Waiting' && !absences.has(name));
  const { ready, delays } = passOverDelayed(waiting, snapshot);
  const next = withOneVoter([...underWay, ...ready], snapshot)
    .filter((row) => !isUnderWay(row))
    .slice(0, Math.max(0, free));
  if (next.length === 0) {
    const blockers = underWay.length === 0 ? [...absences.values(), ...delays.map(({ blocker }) => blocker)] : [];
    return { blockers, wakeAt: Math.min(...delays.map(({ until }) => until)) };
  }

  const notes = {
    hosts: status.hosts.map((row) => (next.includes(row) ? begin(row, snapshot) : row)),
    starting: next.map(({ name }) => name),
    startedAt: status.startedAt ?? toTimestamp(now),
  };
  return { notes, claim: [] };
};

/** Notices that were given together end moments apart, which is no reason to change the order. */
const WORTH_WAITING_MS = 5000;

function passOverDelayed(waiting: RolloutHost[], snapshot: RolloutSnapshot): { ready: RolloutHost[]; delays: Delay[] } {
  const [ready, delays]: [RolloutHost[], Delay[]] = [[], []];
  for (const row of waiting) {
    const own = delaysOn(row.name, snapshot);
    delays.push(...own);
    if (own.length === 0) ready.push(row);
    else if (own.every(({ until }) => until < snapshot.now + WORTH_WAITING_MS)) break;
  }
  return { ready, delays };
}

/** A host's own maintenance guards the quorum. This only keeps a turn from being spent on waiting for it. */
export function withOneVoter(rows: RolloutHost[], snapshot: RolloutSnapshot): RolloutHost[] {
  const votes = (row: RolloutHost): boolean => hasVote(nodeOf(row, snapshot));
  const voter = rows.find(votes);
  return rows.filter((row) => row === voter || !votes(row));
}

/** The name is stored before the object exists, so a crash in between cannot make two. */
function begin(row: RolloutHost, snapshot: RolloutSnapshot): RolloutHost {
  const { request, now } = snapshot;
  const host = nodeOf(row, snapshot);
  return {
    ...row,
    phase: 'Starting',
    maintenance: `${request.metadata.name}-${toLabelValue(row.name)}-${now.toString(36)}`,
    startedAt: toTimestamp(now),
    priorLimits: host && limitsOf(host),
  };
}

/** The absences that `startTurns` would stop at, at once or when their hosts are all that is left. */
export const foreseeAbsences: RolloutWait = (snapshot) => {
  const absences = absencesAround(snapshot);
  const isToDo = (name: string): boolean => snapshot.status.hosts.some((row) => row.name === name && !row.skipped);
  const leaveNoRoom = absences.size >= concurrencyOf(snapshot);
  return blockedBy([...absences].flatMap(([name, absence]) => (leaveNoRoom || isToDo(name) ? absence : [])));
};
