import type { GuestStatus } from '../../api/ours/maintenance';
import { keyOf } from '../../api/object';
import type { ForceSource } from '../../api/ours/reasons';
import { unsparedAmong } from '../drain/evictions';
import { volumesToDetach } from '../drain/volumes';
import { needsAPerson, stuckOn } from '../requests/findings';
import { workloadsOn } from '../objects/pods';
import { hasCordoned } from '../requests/records';
import { formatDuration, toTimestamp } from '../objects/units';
import { MAX_LISTED_PODS } from './drain';
import { forceSourceOf, isOverdue } from './deadline';
import { combine, type Decision } from './decision';
import { holdMachine } from './node-changes';
import { type GuestSnapshot, theGuest } from './snapshot';

/** For a guest that is not drained yet: its drain goes on, unless a person or the policy has said not to wait. */
export function waitOrForce(snapshot: GuestSnapshot, draining: Decision, move: () => Decision): Decision {
  const source = forceSourceOf(snapshot);
  if (!source || snapshot.access.state === 'Connecting') {
    return combine(draining, watchDeadline(snapshot));
  }

  // Auto-repair must be held off whatever the hurry. The cordon gets one try, or the tenant could veto the force.
  const hasTriedCordon = hasCordoned(snapshot.status);
  const holds = draining.steps?.filter((step) => step.do === 'PatchGuest' && !hasTriedCordon) ?? [];
  const interrupted = { ...draining, blockers: [], steps: [...holdMachine(snapshot), ...holds] };
  if (interrupted.steps.length > 0) return interrupted;

  const moving = move();
  if (moving.blockers?.some(needsAPerson)) return combine(draining, moving);
  const forced = moving.phase === 'Moving' ? recordLoss(snapshot, source) : undefined;
  return combine({ ...interrupted, notes: { ...interrupted.notes, forced } }, moving);
}

function watchDeadline(snapshot: GuestSnapshot): Decision {
  if (isOverdue(snapshot)) return { phase: 'Draining', blockers: [stuckOn('DeadlineExceeded', theGuest(snapshot))] };
  return { phase: 'Draining', wakeAt: snapshot.status.deadline ? Date.parse(snapshot.status.deadline) : undefined };
}

/** For a VM that has gone down undrained. An empty guest lost nothing, so there is nothing to record. */
export function noteLoss(snapshot: GuestSnapshot): GuestStatus {
  const forced = recordLoss(snapshot, snapshot.force ? 'Person' : 'Outside');
  return forced.podCount === 0 ? {} : { forced };
}

/** What is lost if the VM goes now. */
function recordLoss(snapshot: GuestSnapshot, source: ForceSource): NonNullable<GuestStatus['forced']> {
  const { cluster, node, status, now } = snapshot;
  const { name } = theGuest(snapshot);
  const lost = cluster && [...workloadsOn(name, cluster), ...unsparedAmong(cluster.podsOn(name), node, cluster)];
  const pods = lost && [...new Set(lost.map(({ metadata }) => keyOf(metadata)))];
  // The policy may have changed since the deadline passed.
  const allowed = formatDuration(Date.parse(status.deadline ?? '') - Date.parse(status.phaseTimes?.Draining ?? ''));
  const author = {
    Person: snapshot.force,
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
