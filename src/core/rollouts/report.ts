import type { RolloutPhase } from '../../api/ours/rollout-reasons';
import type { RolloutHost, RolloutStatus } from '../../api/ours/rollouts';
import { isNodeReady } from '../objects/nodes';
import { formatDuration } from '../objects/units';
import { toConditions, type Verdict } from '../requests/conditions';
import { expiryOf } from '../requests/expiry';
import { blockedVerdict, condense, describeBlockers, describeWarnings, toBlockers } from '../requests/findings';
import { plural } from '../requests/messages';
import { requesterOf } from '../requests/records';
import { withNotes } from '../requests/waits';
import { countVMs } from './selection';
import { isFinal, isUnderWay, maintenanceOf, nodeOf, type RolloutProgress, type RolloutSnapshot } from './snapshot';

const MAX_NAMED_HOSTS = 5;

const NOT_ALL_SEEN: Verdict = {
  holds: undefined,
  reason: 'NotAllSeen',
  message: 'Not every host and tenant has been checked yet, so more may be in the way.',
};

/** Turns what the waits found into the status that people and programs read. */
export function reportRollout(seen: RolloutSnapshot, progress: RolloutProgress): RolloutStatus {
  const snapshot = withNotes(seen, progress.notes);
  const { request, management, settings, now } = snapshot;
  const { starting, isIncomplete, ...noted } = snapshot.status;
  const { finishedAt, endedAt } = noted;
  const phase = phaseOf(snapshot);
  const hosts = noted.hosts.map((row) =>
    endedAt
      ? { ...row, vms: countVMs(row.name, management), vmsAtEnd: undefined, moves: undefined, fits: undefined }
      : row,
  );
  const blockers = toBlockers(progress.blockers ?? [], seen.status.blockers, now);
  const status = { ...noted, phase, hosts, blockers, warnings: condense(progress.warnings ?? []) };

  const Blocked = isIncomplete && blockers.length === 0 ? NOT_ALL_SEEN : blockedVerdict(blockers);
  const sentences = [
    ...(phase === 'Planned' ? [describePlan(status)] : describeProgress(phase, snapshot)),
    Blocked === NOT_ALL_SEEN ? Blocked.message : describeBlockers(blockers),
    phase === 'Planned' && describeWarnings(status.warnings),
  ];
  const message = sentences.filter(Boolean).join(' ');
  const verdicts = {
    Completed: { holds: phase === 'Succeeded', reason: completionOf(phase, hosts), message },
    Blocked,
    HandedOver: handoverOf(phase, hosts),
  };
  return {
    ...status,
    observedGeneration: request.metadata.generation,
    message,
    requester: requesterOf(request),
    progress: phase === 'Planned' ? 0 : Math.floor((100 * hosts.filter(isFinal).length) / Math.max(1, hosts.length)),
    conditions: toConditions(request, verdicts, now),
    expiresAt: finishedAt && expiryOf(request, finishedAt, settings.retention.records),
  };
}

function phaseOf({ request: { spec }, status }: RolloutSnapshot): RolloutPhase {
  if (spec.dryRun) return 'Planned';
  if (status.endedAt) return status.finishedAt ? 'Ended' : 'Ending';
  if (status.finishedAt) return 'Succeeded';
  return spec.paused ? 'Paused' : status.startedAt ? 'Running' : 'Pending';
}

const completionOf = (phase: RolloutPhase, hosts: RolloutHost[]): string =>
  phase !== 'Succeeded' ? phase : hosts.some(({ skipped }) => skipped) ? 'HostsSkipped' : 'AllHostsDone';

/** `oc wait` takes one condition, and a script has to wake for either of these. */
function handoverOf(phase: RolloutPhase, hosts: RolloutHost[]): Verdict {
  if (phase === 'Succeeded' || phase === 'Ended')
    return { holds: true, reason: phase, message: 'The rollout is over.' };
  const safe = hosts.filter((row) => row.phase === 'HandedOver');
  return safe.length > 0
    ? { holds: true, reason: 'HostHandedOver', message: `Safe to power off: ${namesOf(safe)}.` }
    : { holds: false, reason: 'NoHostHandedOver', message: 'No host is safe to power off.' };
}

function namesOf(rows: RolloutHost[]): string {
  const names = rows.slice(0, MAX_NAMED_HOSTS).map(({ name }) => name);
  return names.join(', ') + (rows.length > names.length ? ` and ${rows.length - names.length} more` : '');
}

function describePlan({ hosts = [], moves, estimate }: RolloutStatus): string | undefined {
  if (moves === undefined) return undefined;
  const time = estimate ? `, in about ${formatDuration(estimate.seconds * 1000)}` : '';
  return `Would maintain ${plural(hosts.filter(({ skipped }) => !skipped).length, 'host')} with ${plural(moves, 'VM move')}${time}.`;
}

function describeProgress(phase: RolloutPhase, snapshot: RolloutSnapshot): (string | false)[] {
  const { hosts, receipts = [], endedBy } = snapshot.status;
  const done = hosts.filter((row) => row.phase === 'Done');
  const skipped = hosts.filter((row) => row.phase === 'Skipped');
  const forced = receipts.flatMap(({ moves }) => moves).filter((move) => move.forced);
  const leftDown = skipped.filter(
    (row) => row.maintenance && row.skipped !== 'HostDeleted' && !isNodeReady(nodeOf(row, snapshot)),
  );
  return [
    phase === 'Paused' && 'Paused.',
    phase === 'Ended' && `Ended${endedBy ? ` by ${endedBy}` : ''}.`,
    `${done.length} of ${plural(hosts.length, 'host')} done.`,
    skipped.length > 0 && `Skipped: ${namesOf(skipped)}.`,
    leftDown.length > 0 && `Not Ready: ${namesOf(leftDown)}.`,
    forced.length > 0 && `Forced or undrained: ${plural(forced.length, 'guest')}.`,
    ...hosts
      .filter(isUnderWay)
      .slice(0, MAX_NAMED_HOSTS)
      .map((row) => describeTurn(row, snapshot)),
  ];
}

function describeTurn(row: RolloutHost, snapshot: RolloutSnapshot): string {
  const { name, phase, maintenance } = row;
  if (phase === 'Returning' || row.skipped || row.retry)
    return `Waiting for ${name} and its guests to be back in service.`;
  if (phase !== 'HandedOver') return `Emptying ${name}: ${maintenanceOf(row, snapshot)?.status?.drainProgress ?? 0}%.`;
  const state = isNodeReady(nodeOf(row, snapshot))
    ? 'is safe to power off'
    : 'was emptied for your work and is not Ready';
  return maintenanceOf(row, snapshot)?.spec.endWhen === 'Rebooted'
    ? `Host ${name} ${state}; its turn ends when it is back from a reboot.`
    : `Host ${name} ${state}; when your work on it is done, end HostMaintenance ${maintenance}.`;
}

/** All that a step, or a decision to power off, depends on. */
export const rolloutEssentials = ({ phase, observedGeneration, hosts, conditions }: RolloutStatus): object => ({
  phase,
  observedGeneration,
  verdicts: conditions?.map(({ status }) => status),
  hosts: hosts?.map(({ vms, vmsAtEnd, moves, fits, ...row }) => row),
});
