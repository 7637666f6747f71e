import type { DepartureStage, MoveOutcome } from '../../../api/ours/pool-reasons';
import type { Departure, MoveStatus } from '../../../api/ours/pools';
import { toConditions } from '../../requests/conditions';
import { expiryOf } from '../../requests/expiry';
import { blockedVerdict, STILL_LOOKING, toBlockers } from '../../requests/findings';
import { plural } from '../../requests/messages';
import { endingOf, requesterOf } from '../../requests/records';
import { describePreview, withServers } from '../text';
import type { MoveSnapshot, MoveWait } from './snapshot';

const GROWTH_SHARE = 20;
const STAGE_SHARES: Record<DepartureStage, number> = {
  Waiting: 0,
  Evicting: 0.3,
  Settling: 0.6,
  Drained: 0.7,
  Draining: 0.3,
  Recovering: 0.8,
  Removed: 1,
};

/** A node that was drained beforehand does not start again when its removal does. */
const shareOf = ({ stage, pods }: Departure): number =>
  STAGE_SHARES[stage === 'Draining' && pods === 0 ? 'Drained' : stage];

const cancelled = (removed: string): string => `Cancelled after ${removed} had left the source pool.`;

const OUTCOME_TEXT: Record<MoveOutcome, (removed: string) => string> = {
  Moved: (removed) => `The target pool has grown, and ${removed} left the source pool.`,
  RequestDeleted: cancelled,
  RequestEnded: cancelled,
  TargetTimedOut: () =>
    "The target pool's new nodes were not Ready within targetTimeout. The source pool was not touched.",
  PoolDeleted: (removed) => `A NodePool or the tenant was deleted after ${removed} had left the source pool.`,
};

function progressOf({ phase, departures = [] }: MoveStatus): number {
  if (phase === 'Succeeded') return 100;
  const done = departures.reduce((sum, departure) => sum + shareOf(departure), 0);
  if (phase !== 'Draining' && done === 0) return 0;
  return Math.floor(GROWTH_SHARE + ((99 - GROWTH_SHARE) * done) / Math.max(1, departures.length));
}

function summarize({ outcome, departures = [], blockers = [], warnings = [], servers, phase }: MoveStatus): string {
  const count = (wanted: DepartureStage): string =>
    plural(departures.filter(({ stage }) => stage === wanted).length, 'node');
  const removed = count('Removed');
  if (phase === 'Planned') return withServers(describePreview(blockers, warnings) ?? 'Nothing is in the way.', servers);
  if (blockers[0]) return blockers[0].message;
  if (outcome) return OUTCOME_TEXT[outcome](removed);
  if (phase === 'Held')
    return `Keeping ${count('Drained')} drained and cordoned. Set spec.release to Immediately to remove them, or spec.ended to uncordon them.`;
  return phase === 'Draining' ? `Emptying the source pool: ${removed} removed so far.` : 'Starting.';
}

export function reportMove(snapshot: MoveSnapshot, { notes, blockers = [] }: ReturnType<MoveWait>): MoveStatus {
  const { move, status, tenant, access, settings, now } = snapshot;
  const { metadata, spec } = move;
  const isConnecting = access?.state === 'Connecting' && blockers.length === 0;
  const next: MoveStatus = {
    ...status,
    ...(!status.startedAt && { phase: spec.dryRun ? 'Planned' : 'Pending' }),
    ...notes,
    ...endingOf(move, now),
    observedGeneration: metadata.generation,
    requester: requesterOf(move),
    tenant: status.tenant ?? tenant?.metadata.name,
    blockers: toBlockers(blockers, status.blockers, now),
    expiresAt: spec.dryRun ? expiryOf(move, metadata.creationTimestamp, settings.retention.previews) : undefined,
  };
  const message = isConnecting ? STILL_LOOKING.message : summarize(next);
  const Blocked = isConnecting ? STILL_LOOKING : blockedVerdict(next.blockers ?? []);
  const Completed = { holds: next.phase === 'Succeeded', reason: next.outcome ?? next.phase ?? 'Pending', message };
  const conditions = toConditions(move, { Completed, Blocked }, now);
  return { ...next, message, progress: progressOf(next), conditions };
}
