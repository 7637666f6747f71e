import type { HostGuest, HostMaintenance, HostStatus } from '../../api/ours/maintenance';
import type { HostPhase } from '../../api/ours/reasons';
import { drainedShare } from '../guests/report';
import { toConditions, type Verdict } from '../requests/conditions';
import { expiryOf } from '../requests/expiry';
import {
  blockedVerdict,
  condense,
  describeBlockers,
  describeWarnings,
  inTenantsName,
  STILL_LOOKING,
  toBlockers,
} from '../requests/findings';
import { plural } from '../requests/messages';
import { requesterOf } from '../requests/records';
import { withNotes } from '../requests/waits';
import { countGuestsAway, guestsOnHost } from './guest-rows';
import type { HostProgress, HostSnapshot } from './snapshot';

/** Turns what the waits found into the status that people and programs read. */
export function reportHost(request: HostMaintenance, seen: HostSnapshot, progress: HostProgress): HostStatus {
  const snapshot = withNotes(seen, progress.notes);
  const { settings, now } = snapshot;
  const { isEmpty = false, isConnecting, ...noted } = snapshot.status;
  const { guests = [], pods = { total: 0, remaining: 0 }, finishedAt } = noted;
  const blockers = finishedAt ? [] : toBlockers(progress.blockers ?? [], seen.status.blockers, now);
  const warnings = condense([...(noted.warnings ?? []), ...(progress.warnings ?? [])]);
  const phase = phaseOf(snapshot);
  const status: HostStatus = { ...noted, phase, guests, pods, blockers, warnings };

  const stage = request.spec.dryRun ? 'Preview' : phase === 'Planned' ? 'Waiting' : phase;
  const verdicts = {
    SafeToPowerOff: isEmpty
      ? { holds: true, reason: 'HostEmpty', message: 'No VM or evictable pod is left on the host.' }
      : { holds: false, reason: stage === 'Running' ? 'HostNotEmpty' : stage, message: 'Do not power the host off.' },
    GuestsRecovered: recoveryVerdict(snapshot, stage),
    Blocked: isConnecting && blockers.length === 0 ? STILL_LOOKING : blockedVerdict(blockers),
  };

  const ofGuests = guests.flatMap((guest) => guest.warnings?.map((one) => inTenantsName(one, guest.tenant)) ?? []);
  const sentences = [
    isEmpty ? `Safe to power off. ${verdicts.GuestsRecovered.message}` : describeStage(stage, status),
    describeForces(guests),
    verdicts.Blocked === STILL_LOOKING ? STILL_LOOKING.message : describeBlockers(blockers),
    request.spec.dryRun && describeWarnings([...ofGuests, ...warnings]),
  ];
  return {
    ...status,
    observedGeneration: request.metadata.generation,
    message: sentences.filter(Boolean).join(' '),
    requester: requesterOf(request),
    drainProgress: isEmpty ? 100 : phase === 'Running' ? progressOf(guests, drainedShare({ pods })) : 0,
    conditions: toConditions(request, verdicts, now),
    expiresAt: finishedAt && expiryOf(request, finishedAt, settings.retention.records),
  };
}

function phaseOf({ status: { startedAt, endedAt, finishedAt, isEmpty, guests = [] } }: HostSnapshot): HostPhase {
  if (endedAt) return finishedAt ? 'Ended' : 'Ending';
  if (!startedAt) return 'Planned';
  const isInMotion = guestsOnHost(guests).length > 0 || guests.some(({ phase }) => phase === 'Recovering');
  return isEmpty && !isInMotion ? 'Succeeded' : 'Running';
}

type Stage = 'Preview' | 'Waiting' | Exclude<HostPhase, 'Planned'>;

function recoveryVerdict(snapshot: HostSnapshot, stage: Stage): Verdict {
  const hasBegun = stage !== 'Preview' && stage !== 'Waiting';
  const away = countGuestsAway(snapshot);
  return hasBegun && away === 0
    ? { holds: true, reason: 'GuestsRecovered', message: 'Every guest is back.' }
    : { holds: false, reason: hasBegun ? 'GuestsAway' : stage, message: `Not back yet: ${plural(away, 'guest')}.` };
}

function describeStage(stage: Stage, { guests = [], pods, endedBy, safeAt }: HostStatus): string {
  const others = stage === 'Preview' ? pods?.total : pods?.remaining;
  const left = `${plural(guestsOnHost(guests).length, 'guest')} and ${plural(others ?? 0, 'other pod')}`;
  switch (stage) {
    case 'Preview':
      return `Would move ${left}.`;
    case 'Waiting':
      return 'Not started.';
    case 'Ending':
      return 'Returning the host and its guests to service.';
    case 'Ended':
      return `Ended${endedBy ? ` by ${endedBy}` : ''}${safeAt ? '' : ' before the host was safe to power off'}.`;
    default:
      return `Still on the host: ${left}.`;
  }
}

function describeForces(guests: HostGuest[]): string | undefined {
  const forced = guests.filter((guest) => guest.forced);
  const pods = forced.reduce((sum, guest) => sum + (guest.forced?.podCount ?? NaN), 0);
  const loss = Number.isNaN(pods) ? 'an unknown number of pods' : plural(pods, 'pod');
  return forced.length > 0 ? `Forced or undrained: ${plural(forced.length, 'guest')}, ${loss} cut short.` : undefined;
}

/** Each guest weighs as much as all the other pods together. */
function progressOf(guests: HostGuest[], podShare: number): number {
  const present = guestsOnHost(guests);
  const shares = guests.map((guest) => (present.includes(guest) ? 0.8 * drainedShare(guest) : 1));
  return Math.min(99, Math.floor((100 * shares.reduce((sum, share) => sum + share, podShare)) / (guests.length + 1)));
}
