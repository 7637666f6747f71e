import { keyOf } from '../../api/object';
import type { GuestStatus } from '../../api/ours/maintenance';
import type { ForceSource } from '../../api/ours/reasons';
import { unsparedAmong } from '../drain/evictions';
import { volumesToDetach } from '../drain/volumes';
import { workloadsOn } from '../objects/pods';
import { formatDuration, parseDuration, toTimestamp } from '../objects/units';
import { stuckOn } from '../requests/findings';
import { hasCordoned } from '../requests/records';
import { combine, DONE, doneAfter } from '../requests/waits';
import { awaitDestination } from './destination';
import { holdMachine } from './node-changes';
import { type GuestProgress, type GuestSnapshot, type GuestWait, MAX_LISTED_PODS, theGuest } from './snapshot';
import type { GuestStep } from './steps';
import { migratesSafely } from './treatment';

const isOverdue = ({ status, now }: GuestSnapshot): boolean => now >= Date.parse(status.deadline ?? '');

/** Who has said not to wait for the guest any longer, if anyone. No force applies to a VM that is to stay where it is. */
export function forceSourceOf(snapshot: GuestSnapshot): ForceSource | undefined {
  if (snapshot.force) return 'Person';
  const policyForces = snapshot.policy.drain.onTimeout === 'Force' && snapshot.action !== 'DrainOnly';
  return policyForces && isOverdue(snapshot) ? 'Policy' : undefined;
}

/** How long before a deadline that forces the pods are let go, so that they are evicted and not cut short. */
const HURRY_MS = 5 * 60_000;

/** From this time on, no pod stays for the sake of another pod, a replacement or more room. */
function hurryAt({ force, policy, action, status }: GuestSnapshot): number {
  if (force) return 0;
  if (policy.drain.onTimeout !== 'Force' || action === 'DrainOnly' || !status.deadline) return Infinity;
  return Date.parse(status.deadline) - Math.min(HURRY_MS, (parseDuration(policy.drain.timeout) ?? 0) / 2);
}

export const isHurried = (snapshot: GuestSnapshot): boolean => snapshot.now >= hurryAt(snapshot);

/** The drain goes on until it is done, or until a person or the policy has said not to wait. */
export const unlessForced =
  (drain: GuestWait): GuestWait =>
  (snapshot) => {
    const draining = combine<GuestSnapshot['status'], GuestStep>(
      { ...DONE, notes: { drained: false } },
      drain(snapshot),
    );
    if (draining.isDone) return draining;
    if (!forceSourceOf(snapshot) || snapshot.access.state === 'Connecting')
      return combine(draining, watchDeadline(snapshot));

    // Auto-repair must be held off whatever the hurry. The cordon gets one try, or the tenant could veto the force.
    const cordon = hasCordoned(snapshot.status)
      ? []
      : (draining.steps ?? []).filter((step) => step.do === 'PatchGuest');
    const cutShort = { ...draining, blockers: [], ...doneAfter([...holdMachine(snapshot), ...cordon]) };
    // While the VM has nowhere to go, its pods may as well go on leaving.
    const destination = cutShort.isDone ? awaitDestination(snapshot) : DONE;
    return destination.isDone ? cutShort : combine(draining, destination);
  };

function watchDeadline(snapshot: GuestSnapshot): GuestProgress {
  if (isOverdue(snapshot)) return { blockers: [stuckOn('DeadlineExceeded', theGuest(snapshot))] };
  const deadline = Date.parse(snapshot.status.deadline ?? '') || Infinity;
  return { wakeAt: isHurried(snapshot) ? deadline : Math.min(deadline, hurryAt(snapshot)) };
}

type Forced = NonNullable<GuestStatus['forced']>;

/** For a VM that is released undrained. Its pods go with it, alive, if it migrates safely. */
export function recordForce(snapshot: GuestSnapshot, source: ForceSource): Forced {
  const forced = recordLoss(snapshot, source);
  const isHarmless = snapshot.status.treatment?.action === 'LiveMigrate' && migratesSafely(snapshot);
  return isHarmless ? { ...forced, podCount: 0, pods: [], volumes: [] } : forced;
}

/** For a VM that has gone down undrained. An empty guest lost nothing, so there is nothing to record. */
export function lossOf(snapshot: GuestSnapshot): GuestStatus {
  const forced = recordLoss(snapshot, snapshot.force ? 'Person' : 'Outside');
  return forced.podCount === 0 ? {} : { forced };
}

/** What is lost if the VM goes now. */
function recordLoss(snapshot: GuestSnapshot, source: ForceSource): Forced {
  const { cluster, node, status, now } = snapshot;
  const { name } = theGuest(snapshot);
  const lost = cluster && [...workloadsOn(name, cluster), ...unsparedAmong(cluster.podsOn(name), node, cluster)];
  const pods = lost && [...new Set(lost.map(({ metadata }) => keyOf(metadata)))];
  // The policy may have changed since the deadline passed.
  const allowed = formatDuration(Date.parse(status.deadline ?? '') - Date.parse(status.phaseTimes?.Draining ?? ''));
  const author = {
    Person: snapshot.force,
    Policy: { reason: `The drain took longer than ${allowed}, and policy says Force.` },
    Outside: {
      reason: 'The VM went down before its guest was drained, in a way that guest-drain cannot hold, such as a crash.',
    },
  }[source];
  return {
    source,
    ...author,
    time: snapshot.request?.status?.forced?.time ?? toTimestamp(now),
    podCount: pods?.length,
    pods: pods?.sort().slice(0, MAX_LISTED_PODS) ?? [],
    volumes: cluster && node ? volumesToDetach(node, cluster).slice(0, MAX_LISTED_PODS) : [],
  };
}
