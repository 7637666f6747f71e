import type { GuestStatus } from '../../api/maintenance';
import { keyOf } from '../../api/object';
import type { ForceSource } from '../../api/reasons';
import { unsparedAmong } from '../drain/evictions';
import { volumesToDetach } from '../drain/volumes';
import { needsAPerson, stuckOn } from '../findings';
import { workloadsOn } from '../pods';
import { hasCordoned } from '../records';
import { formatDuration, toTimestamp } from '../units';
import { MAX_LISTED_PODS } from './2-drain';
import { forceSourceOf, isOverdue } from './deadline';
import { combine, type Decision } from './decision';
import { holdMachine } from './marks';
import { type Situation, theGuest } from './situation';

/** For a guest that is not drained yet: its drain goes on, unless a person or the policy has said not to wait. */
export function waitOrForce(situation: Situation, draining: Decision, move: () => Decision): Decision {
  const source = forceSourceOf(situation);
  if (!source || situation.access.state === 'Connecting') {
    return combine(draining, watchDeadline(situation));
  }

  // Auto-repair must be held off whatever the hurry. The cordon gets one try, or the tenant could veto the force.
  const hasTriedCordon = hasCordoned(situation.status);
  const holds = draining.steps?.filter((step) => step.do === 'PatchGuest' && !hasTriedCordon) ?? [];
  const interrupted = { ...draining, obstacles: [], steps: [...holdMachine(situation), ...holds] };
  if (interrupted.steps.length > 0) return interrupted;

  const moving = move();
  if (moving.obstacles?.some(needsAPerson)) return combine(draining, moving);
  const forced = moving.phase === 'Moving' ? recordLoss(situation, source) : undefined;
  return combine({ ...interrupted, notes: { ...interrupted.notes, forced } }, moving);
}

function watchDeadline(situation: Situation): Decision {
  if (isOverdue(situation)) return { phase: 'Draining', obstacles: [stuckOn('DeadlineExceeded', theGuest(situation))] };
  return { phase: 'Draining', wakeAt: situation.status.deadline ? Date.parse(situation.status.deadline) : undefined };
}

/** For a VM that has gone down undrained. An empty guest lost nothing, so there is nothing to record. */
export function noteLoss(situation: Situation): GuestStatus {
  const forced = recordLoss(situation, situation.force ? 'Person' : 'Outside');
  return forced.podCount === 0 ? {} : { forced };
}

/** What is lost if the VM goes now. */
function recordLoss(situation: Situation, source: ForceSource): NonNullable<GuestStatus['forced']> {
  const { cluster, node, status, now } = situation;
  const { name } = theGuest(situation);
  const lost = cluster && [...workloadsOn(name, cluster), ...unsparedAmong(cluster.podsOn(name), node, cluster)];
  const pods = lost && [...new Set(lost.map(({ metadata }) => keyOf(metadata)))];
  // The policy may have changed since the deadline passed.
  const allowed = formatDuration(Date.parse(status.deadline ?? '') - Date.parse(status.phaseTimes?.Draining ?? ''));
  const author = {
    Person: situation.force,
    Policy: { reason: `The drain took longer than ${allowed}, and policy says Force.` },
    Outside: { reason: 'The VM went down before its guest was drained, in a way that no gate can hold.' },
  }[source];
  return {
    source,
    ...author,
    time: status.forced?.time ?? toTimestamp(now),
    podCount: pods?.length,
    pods: pods?.sort().slice(0, MAX_LISTED_PODS) ?? [],
    volumes: cluster && node ? volumesToDetach(node, cluster).slice(0, MAX_LISTED_PODS) : [],
  };
}
