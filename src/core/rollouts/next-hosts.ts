import type { RolloutHost } from '../../api/ours/rollouts';
import { hasVote } from '../objects/nodes';
import { countOf, toTimestamp } from '../objects/units';
import { toLabelValue } from '../requests/labels';
import { blockedBy } from '../requests/waits';
import { limitsOf, type Outage, outagesAround } from './outages';
import { isUnderWay, nodeOf, type RolloutSnapshot, type RolloutWait } from './snapshot';

export const concurrencyOf = ({ request, status }: RolloutSnapshot): number =>
  countOf(request.spec.maxConcurrent, status.hosts.length);

/** Storing the turns claims their part of `maxConcurrent`, which other rollouts count too. */
export const startTurns: RolloutWait = (snapshot) => {
  const { status, now } = snapshot;
  const outages = outagesAround(snapshot);
  const underWay = status.hosts.filter(isUnderWay);
  const next = chooseNext(underWay, outages, snapshot);
  if (next.length === 0) return { blockers: underWay.length === 0 ? [...outages.values()] : [] };

  const notes = {
    hosts: status.hosts.map((row) => (next.includes(row) ? begin(row, snapshot) : row)),
    starting: next.map(({ name }) => name),
    startedAt: status.startedAt ?? toTimestamp(now),
  };
  return { notes, claim: [] };
};

function chooseNext(underWay: RolloutHost[], outages: Map<string, Outage>, snapshot: RolloutSnapshot): RolloutHost[] {
  const free = concurrencyOf(snapshot) - underWay.length - outages.size;
  const ready = snapshot.status.hosts.filter(({ name, phase }) => phase === 'Waiting' && !outages.has(name));
  return withOneVoter([...underWay, ...ready], snapshot)
    .filter((row) => !isUnderWay(row))
    .slice(0, Math.max(0, free));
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

/** The outages that `startTurns` would stop at, at once or when their hosts are all that is left. */
export const foreseeOutages: RolloutWait = (snapshot) => {
  const outages = outagesAround(snapshot);
  const isToDo = (name: string): boolean => snapshot.status.hosts.some((row) => row.name === name && !row.skipped);
  const leaveNoRoom = outages.size >= concurrencyOf(snapshot);
  return blockedBy([...outages].flatMap(([name, outage]) => (leaveNoRoom || isToDo(name) ? outage : [])));
};
