import type { StoredBlocker, HostGuest, HostMaintenance, HostStatus, Warning } from '../../api/ours/maintenance';
import type { HostPhase } from '../../api/ours/reasons';
import { toConditions, type Verdict } from '../requests/conditions';
import {
  blockedVerdict,
  condense,
  describeBlockers,
  describeWarnings,
  inTenantsName,
  type Blocker,
  STILL_LOOKING,
  toBlockers,
} from '../requests/findings';
import { drainedShare } from '../guests/report';
import { plural } from '../requests/messages';
import { requesterOf } from '../requests/records';

export interface HostFindings {
  stage: 'Preview' | 'Waiting' | 'Started' | 'Ending';
  /** Cordoned, with no VM or evictable pod on it. */
  isEmpty?: boolean;
  /** A preview has yet to see one of the tenants. */
  isConnecting?: boolean;
  guests?: HostGuest[];
  remainingPods?: number;
  blockers?: (Blocker | StoredBlocker)[];
  warnings?: Warning[];
}

const hasLeftHost = ({ phase }: HostGuest): boolean => !['Planned', 'Queued', 'Draining', 'Moving'].includes(phase);

/** Nothing more is due for it while the host is out. */
const isSettled = (guest: HostGuest): boolean => hasLeftHost(guest) && guest.phase !== 'Recovering';

export function reportHost(request: HostMaintenance, findings: HostFindings, now: number): HostStatus {
  const { stage, guests = [], remainingPods = 0, isEmpty = false } = findings;
  const old = request.status ?? {};
  const isUnderWay = stage === 'Started' || stage === 'Ending';
  const pods = { total: Math.max(old.startedAt ? (old.pods?.total ?? 0) : 0, remainingPods), remaining: remainingPods };
  const blockers = toBlockers(findings.blockers ?? [], old.blockers, now);
  const warnings = condense(findings.warnings ?? []);
  const isUnknown = findings.isConnecting && blockers.length === 0;

  const away = guests.filter((guest) => !isSettled(guest) || guest.phase === 'Held').length;
  const left = `${plural(guests.filter((guest) => !hasLeftHost(guest)).length, 'guest')} and ${plural(remainingPods, 'other pod')}`;
  const verdicts: Record<string, Verdict> = {
    SafeToPowerOff: isEmpty
      ? { holds: true, reason: 'HostEmpty', message: 'No VM or evictable pod is left on the host.' }
      : { holds: false, reason: stage === 'Started' ? 'HostNotEmpty' : stage, message: 'Do not power the host off.' },
    GuestsRecovered:
      isUnderWay && away === 0
        ? { holds: true, reason: 'GuestsRecovered', message: 'Every guest is back.' }
        : {
            holds: false,
            reason: isUnderWay ? 'GuestsAway' : stage,
            message: `Not back yet: ${plural(away, 'guest')}.`,
          },
    Blocked: isUnknown ? STILL_LOOKING : blockedVerdict(blockers),
  };

  const phases: Record<HostFindings['stage'], [HostPhase, string]> = {
    Preview: ['Planned', `Would move ${left}.`],
    Waiting: ['Planned', 'Not started.'],
    Started: [
      isEmpty && guests.every(isSettled) ? 'Succeeded' : 'Running',
      isEmpty ? `Safe to power off. ${verdicts.GuestsRecovered?.message}` : `Still on the host: ${left}.`,
    ],
    Ending: ['Ending', 'Giving the host and its guests back.'],
  };
  const [phase, summary] = phases[stage];
  const ofGuests = guests.flatMap((guest) => guest.warnings?.map((one) => inTenantsName(one, guest.tenant)) ?? []);
  const cautions = stage === 'Preview' && describeWarnings([...ofGuests, ...warnings]);
  return {
    observedGeneration: request.metadata.generation,
    phase,
    message: [summary, isUnknown ? STILL_LOOKING.message : describeBlockers(blockers), cautions]
      .filter(Boolean)
      .join(' '),
    requester: requesterOf(request),
    startedAt: old.startedAt,
    drainProgress: isEmpty ? 100 : stage === 'Started' ? progressOf(guests, drainedShare({ pods })) : 0,
    guests,
    pods,
    blockers,
    warnings,
    conditions: toConditions(request, verdicts, now),
  };
}

/** Each guest weighs as much as all the other pods together. */
function progressOf(guests: HostGuest[], podShare: number): number {
  const shares = guests.map((guest) => (hasLeftHost(guest) ? 1 : 0.8 * drainedShare(guest)));
  return Math.min(99, Math.floor((100 * shares.reduce((sum, share) => sum + share, podShare)) / (guests.length + 1)));
}
