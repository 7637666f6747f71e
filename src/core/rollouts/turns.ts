// How each turn goes on, by what its HostMaintenance and its host show.

import { hasCondition, isDeleting } from '../../api/object';
import { ENDED_BY_ANNOTATION } from '../../api/ours/labels';
import type { GuestMaintenance, HostMaintenance } from '../../api/ours/maintenance';
import type { RolloutHost } from '../../api/ours/rollouts';
import { lacksHeartbeatSince } from '../hosts/give-back';
import { isNodeReady } from '../objects/nodes';
import { parseDuration, toTimestamp } from '../objects/units';
import { about, inTenantsName } from '../requests/findings';
import { CONTROLLER_NAME, endingOf, holdsSlot, isEnded } from '../requests/records';
import { blockedBy, combine, DONE } from '../requests/waits';
import { limitsOf, otherWorkOn } from './absences';
import { delaysOn } from './delays';
import { stuckOn, waitFor } from './findings';
import { isDue } from './preconditions';
import { whySkipped } from './selection';
import {
  hasEnded,
  isUnderWay,
  maintenanceOf,
  nodeOf,
  type RolloutProgress,
  type RolloutSnapshot,
  type RolloutWait,
} from './snapshot';
import { nextStart } from './windows';

type Turn = RolloutProgress & { row: RolloutHost };

export const noteEnding: RolloutWait = ({ request, now }) => ({ ...DONE, notes: endingOf(request, now) });

export const followTurns: RolloutWait = (snapshot) => {
  const turns = snapshot.status.hosts.map((row): Turn => (isUnderWay(row) ? follow(row, snapshot) : { ...DONE, row }));
  const rows = turns.map(({ row }) => row);
  const goesLast = (row: RolloutHost): boolean => row.phase === 'Waiting' && row.wasBlocked === true;
  const hosts = [...rows.filter((row) => !goesLast(row)), ...rows.filter(goesLast)];
  return { ...turns.reduce<RolloutProgress>(combine, DONE), notes: { hosts } };
};

function follow(stored: RolloutHost, snapshot: RolloutSnapshot): Turn {
  const maintenance = maintenanceOf(stored, snapshot);
  const row = {
    ...stored,
    maintenanceUID: maintenance?.metadata.uid ?? stored.maintenanceUID,
    safeAt: maintenance?.status?.safeAt ?? stored.safeAt,
  };
  if (maintenance && !isEnded(maintenance) && !maintenance.status?.endedAt) return atWork(row, maintenance, snapshot);
  if (maintenance) return returning(row, maintenance, snapshot);

  // It has been deleted, or is yet to be created.
  const recall = row.maintenanceUID ? {} : whyRecalled(row, undefined, snapshot);
  if (!row.maintenanceUID && !recall.skipped && !recall.retry) return { row };
  const checks = row.endedAt ? [] : [{ do: 'ConfirmAbsent', name: row.maintenance ?? '' } as const];
  return { ...returning({ ...row, ...recall }, undefined, snapshot), checks };
}

function atWork(row: RolloutHost, maintenance: HostMaintenance, snapshot: RolloutSnapshot): Turn {
  const { request, now } = snapshot;
  const { startedAt, blockers = [], warnings = [] } = maintenance.status ?? {};
  const phase = hasCondition(maintenance, 'SafeToPowerOff') ? 'HandedOver' : startedAt ? 'Emptying' : 'Starting';
  const closesAt = !startedAt && isDue(request, now) ? nextStart(request.spec, now).until : Infinity;
  const ofHost = <T>(finding: T): T => ({ ...finding, host: row.name });
  return {
    row: { ...row, phase, ...whyRecalled(row, maintenance, snapshot) },
    blockers: blockers.map(ofHost),
    warnings: warnings.map(ofHost),
    wakeAt: Math.min(closesAt, ...[patienceEndsAt(row, maintenance, snapshot)].filter((time) => time > now)),
  };
}

/** Why the rollout itself ends the host's maintenance, if it does. Decided afresh until that has happened. */
function whyRecalled(
  row: RolloutHost,
  maintenance: HostMaintenance | undefined,
  snapshot: RolloutSnapshot,
): Pick<RolloutHost, 'skipped' | 'retry'> {
  const skipped = whySkipped(row, snapshot);
  if (skipped) return { skipped, retry: undefined };
  if (!maintenance?.status?.startedAt && !isDue(snapshot.request, snapshot.now)) return { skipped, retry: 'NotDue' };
  if (isPostponed(row, maintenance, snapshot)) return { skipped, retry: 'NotDue' };
  return { skipped, retry: snapshot.now >= patienceEndsAt(row, maintenance, snapshot) ? 'Blocked' : undefined };
}

/** A tenant has put off a guest that was still queued, and another host could go meanwhile. */
const isPostponed = (row: RolloutHost, maintenance: HostMaintenance | undefined, snapshot: RolloutSnapshot): boolean =>
  Boolean(maintenance?.status?.blockers?.some(({ reason }) => reason === 'Postponed')) &&
  delaysOn(row.name, snapshot).length > 0 &&
  snapshot.status.hosts.some(({ name, phase }) => phase === 'Waiting' && delaysOn(name, snapshot).length === 0);

/** A host is put last only once, and only if another can go before it. Blockers that come and go are progress. */
function patienceEndsAt(row: RolloutHost, maintenance: HostMaintenance | undefined, snapshot: RolloutSnapshot): number {
  const { request, status } = snapshot;
  if (row.safeAt || row.wasBlocked || !status.hosts.some(({ phase }) => phase === 'Waiting')) return Infinity;
  const blockedSince = Math.min(...(maintenance?.status?.blockers ?? []).map(({ since }) => Date.parse(since)));
  return blockedSince + (parseDuration(request.spec.skipBlockedAfter ?? '') ?? Infinity);
}

function returning(stored: RolloutHost, maintenance: HostMaintenance | undefined, snapshot: RolloutSnapshot): Turn {
  const now = toTimestamp(snapshot.now);
  // A person's ending counts, even if the rollout was about to give the host back.
  const isByPerson = maintenance && maintenance.metadata.annotations?.[ENDED_BY_ANNOTATION] !== CONTROLLER_NAME;
  const retry = isByPerson || whySkipped(stored, snapshot) ? undefined : stored.retry;
  const endedAt = stored.endedAt ?? maintenance?.status?.endedAt ?? now;
  const row: RolloutHost = { ...stored, phase: 'Returning', retry, endedAt };

  const { isDone, blockers } = awaitReturn(row, maintenance, snapshot);
  if (!isDone) return { row, blockers };
  if (retry)
    return {
      row: { name: row.name, phase: 'Waiting', wasBlocked: row.wasBlocked ?? (retry === 'Blocked' || undefined) },
    };

  const isPatched = row.safeAt !== undefined && isNodeReady(nodeOf(row, snapshot));
  const skipped = row.skipped ?? (isPatched ? undefined : (whySkipped(row, snapshot) ?? 'EndedEarly'));
  return {
    ...DONE,
    row: { ...row, phase: skipped ? 'Skipped' : 'Done', skipped, finishedAt: now, priorLimits: undefined },
  };
}

/** Nothing here has a timeout: a host that never comes back stops the rollout until a person decides. */
function awaitReturn(
  row: RolloutHost,
  maintenance: HostMaintenance | undefined,
  snapshot: RolloutSnapshot,
): RolloutProgress {
  const host = nodeOf(row, snapshot);
  // The host's own maintenance outlives the rollout, and keeps the host cordoned for as long as it is off.
  if (isDeleting(snapshot.request) || (hasEnded(snapshot) && !isNodeReady(host))) return DONE;
  const blockers = (maintenance?.status?.blockers ?? []).map((blocker) => ({ ...blocker, host: row.name }));
  if (maintenance && maintenance.status?.phase !== 'Ended') return { blockers };

  const guests = blockedBy(guestsAwayFrom(row.name, snapshot).flatMap(whyNotBack));
  if (!host || !row.safeAt || hasEnded(snapshot)) return guests;
  if (!isNodeReady(host)) return { blockers: [stuckOn('HostDown', about('Node', host))] };
  // A maintenance that is ended waits for this itself. One that is deleted does not.
  const isDeleted = !maintenance || isDeleting(maintenance);
  if (isDeleted && lacksHeartbeatSince(host, row.endedAt, snapshot.management)) return {};
  const [limit] = limitsOf(host).filter((one) => !row.priorLimits?.includes(one));
  if (!limit) return guests;
  return { blockers: [otherWorkOn(host, snapshot) ?? waitFor('HostCannotTakeVMs', about('Node', host), limit)] };
}

/** A guest that is held because someone wants it down is not coming back, whatever the host does. */
const guestsAwayFrom = (host: string, { management }: RolloutSnapshot): GuestMaintenance[] =>
  management
    .unfinishedMaintenances()
    .filter((one) => holdsSlot(one) && one.status?.fromHost === host)
    .filter(({ status }) => status?.phase !== 'Held' || status.treatment?.reason === 'PinnedToHost');

function whyNotBack(maintenance: GuestMaintenance): NonNullable<RolloutProgress['blockers']> {
  const { blockers = [], tenant, fromHost: host } = maintenance.status ?? {};
  return blockers.length > 0
    ? blockers.map((blocker) => ({ ...inTenantsName(blocker, tenant), host }))
    : [waitFor('GuestNotBack', about('GuestMaintenance', maintenance))];
}

export const finish: RolloutWait = ({ now }) => ({
  ...DONE,
  notes: { finishedAt: toTimestamp(now) },
});
