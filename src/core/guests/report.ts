import { hasCondition } from '../../api/object';
import type { GuestMaintenance, GuestStatus, HostGuest, Treatment } from '../../api/ours/maintenance';
import { FINAL_PHASES, type TreatmentAction } from '../../api/ours/reasons';
import { toTimestamp } from '../objects/units';
import { toConditions, type Verdict } from '../requests/conditions';
import { expiryOf } from '../requests/expiry';
import {
  blockedVerdict,
  condense,
  describeBlockers,
  describeWarnings,
  STILL_LOOKING,
  toBlockers,
} from '../requests/findings';
import { OUTCOME_TEXT, plural } from '../requests/messages';
import { endingOf, requesterOf } from '../requests/records';
import { ignoredFields } from './cautions';
import type { GuestProgress, GuestSnapshot } from './snapshot';

/** Turns what the waits found into the status that people and programs read. */
export function reportGuest(request: GuestMaintenance, snapshot: GuestSnapshot, progress: GuestProgress): GuestStatus {
  const { status: old, settings, now } = snapshot;
  const { blockers = [], warnings = [] } = progress;
  const { drained = hasCondition({ status: old }, 'Drained'), ...noted } = { ...old, ...progress.notes };
  const { phase = 'Queued' } = noted;
  const isFinal = FINAL_PHASES.some((final) => final === phase);
  // Its place in the queue, even if it never has to wait.
  const queued = phase === 'Planned' ? {} : { Queued: toTimestamp(now) };

  const status: GuestStatus = {
    ...noted,
    ...endingOf(request, now),
    observedGeneration: request.metadata.generation,
    phase,
    phaseTimes: { ...queued, [phase]: toTimestamp(now), ...old.phaseTimes },
    trigger: snapshot.trigger,
    requester: requesterOf(request),
    blockers: toBlockers(blockers, old.blockers, now),
    warnings: condense([...(old.warnings ?? []), ...warnings, ...ignoredFields(snapshot, noted)]),
    // Once the VM has been let go, a pod that was left waits for nothing.
    ...(phase !== 'Planned' && phase !== 'Draining' && noted.remainingPods && { remainingPods: [] }),
    ...(isFinal && {
      prior: undefined,
      remainingPods: undefined,
      expiresAt: expiryOf(request, toTimestamp(now), settings.retention.records),
    }),
  };

  const Blocked = blockedVerdictOf(status, snapshot);
  const message = summarise(status, Blocked);
  const verdicts = {
    Drained: drainedVerdict(drained, status),
    Completed: { holds: phase === 'Succeeded', reason: isFinal ? (status.outcome?.reason ?? phase) : phase, message },
    Blocked,
  };
  return { ...status, message, progress: progressOf(status), conditions: toConditions(request, verdicts, now) };
}

/** A preview gives no all-clear to a request that would be refused, or before it has seen the guest. */
function blockedVerdictOf({ phase, outcome, blockers = [] }: GuestStatus, { access }: GuestSnapshot): Verdict {
  if (phase !== 'Planned' || blockers.length > 0) return blockedVerdict(blockers);
  if (outcome) return { holds: true, reason: outcome.reason, message: OUTCOME_TEXT[outcome.reason](outcome.detail) };
  return access.state === 'Connecting' ? STILL_LOOKING : blockedVerdict([]);
}

function drainedVerdict(holds: boolean, { forced, treatment }: GuestStatus): Verdict {
  if (holds) return { holds, reason: 'Drained', message: 'No workload was left on the guest.' };
  if (forced) return { holds, reason: 'Forced', message: 'The VM went before its guest was drained.' };
  if (treatment?.drainFirst === false)
    return { holds, reason: 'NotNeeded', message: 'The VM migrates safely as it is.' };
  return { holds, reason: 'NotDrained', message: 'The guest has not been drained.' };
}

export const drainedShare = ({ pods }: Pick<GuestStatus, 'pods'>): number =>
  pods?.total ? 1 - pods.remaining / pods.total : Number(pods !== undefined);

function progressOf(status: GuestStatus): number {
  switch (status.phase) {
    case 'Draining':
      return 5 + Math.round(55 * drainedShare(status));
    case 'Moving':
      return 70;
    case 'Held':
      return 80;
    case 'Recovering':
      return 85;
    case 'Succeeded':
      return 100;
    default:
      return status.progress ?? 0;
  }
}

const PLANS: Record<TreatmentAction, string> = {
  LiveMigrate: 'migrate the VM',
  Restart: 'restart the VM',
  Stop: 'stop the VM',
  DrainOnly: 'leave the VM running',
  Wait: 'wait',
};

/** Follows "would". */
export const describeTreatment = ({ action, drainFirst }: Treatment): string =>
  `${drainFirst ? 'drain the guest, then ' : ''}${PLANS[action]}`;

function summarise(status: GuestStatus, blocked: Verdict): string {
  const blocker = blocked === STILL_LOOKING ? blocked.message : describeBlockers(status.blockers);
  const ignored = status.outcome ? [] : status.warnings?.filter(({ reason }) => reason.endsWith('Ignored'));
  const warnings = describeWarnings(status.phase === 'Planned' ? status.warnings : ignored);
  return [status.forced && describeForce(status.forced), describePhase(status), blocker, warnings]
    .filter(Boolean)
    .join(' ');
}

export function describeForce({ source, by, podCount }: NonNullable<HostGuest['forced']>): string {
  const author = {
    Person: by ? `Forced by ${by}` : 'Forced',
    Policy: "Forced at the drain's deadline",
    Outside: 'The VM went down undrained',
  }[source];
  const loss =
    podCount === undefined ? 'an unknown number of pods' : podCount === 0 ? 'no pod' : plural(podCount, 'pod');
  return `${author}: ${loss} cut short.`;
}

function describePhase({ phase, outcome, treatment, pods, guestNode }: GuestStatus): string {
  if (outcome) return OUTCOME_TEXT[outcome.reason](outcome.detail);
  switch (phase) {
    case 'Planned':
      if (!treatment) return 'Scheduled.';
      return `Would ${describeTreatment(treatment)}. ${treatment.message}`;
    case 'Draining':
      if (treatment?.drainFirst === false) return 'About to migrate the VM, with no drain.';
      return `Draining guest ${guestNode}${pods ? `: ${pods.remaining} of ${plural(pods.total, 'pod')} left` : ''}.`;
    case 'Moving':
      return treatment?.action === 'LiveMigrate' ? 'Migrating the VM.' : 'Shutting the VM down.';
    case 'Held':
      if (treatment?.reason === 'PinnedToHost') return 'The VM is stopped until its host is back.';
      if (treatment?.reason !== 'Requested' || !['Stop', 'DrainOnly'].includes(treatment.action))
        return 'The VM is stopped. Start it to go on.';
      return `The guest is drained${treatment.action === 'Stop' ? ' and its VM stopped' : ''}. Set spec.ended to bring it back.`;
    case 'Recovering':
      return `Waiting for guest ${guestNode} to come back.`;
    default:
      return 'Queued.';
  }
}
