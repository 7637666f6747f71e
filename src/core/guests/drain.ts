import type { Node } from '../../api/upstream/kubernetes';
import type { GuestStatus, Subject } from '../../api/ours/maintenance';
import type { TenantCluster } from '../objects/cluster';
import { returnsOf } from '../drain/costs';
import { type DrainPlan, type Eviction, planEvictions } from '../drain/evictions';
import type { DeadEnd } from '../drain/forecast';
import { volumesToDetach } from '../drain/volumes';
import { displacedWorkloads, takeHeadcounts } from '../drain/workloads';
import { about, type Blocker, waitFor, warn } from '../requests/findings';
import { holdOn, isCordonedByOthers, SETTLE_MS } from '../objects/holds';
import { isCordoned, isSilent, isUpgrading } from '../objects/nodes';
import { hasClaims, workloadsOn } from '../objects/pods';
import { hasBegunEvicting } from '../requests/records';
import { parseDuration, toTimestamp } from '../objects/units';
import { forceSourceOf } from './deadline';
import { combine, type Decision, type Step } from './decision';
import { hotplugBlockers, volumesHeldByTheGate } from './hotplug';
import { hasCapksCordon, holdGuest, holdMachine } from './node-changes';
import { costsOfDraining, deadEnds, expectsGuests } from './prospects';
import { type GuestSnapshot, theGuest, unreachable } from './snapshot';

export const MAX_LISTED_PODS = 50;
const SKIP_DETACH_ANNOTATION = 'machine.cluster.x-k8s.io/exclude-wait-for-node-volume-detach';

const NOT_YET = { phase: 'Draining', drained: false } as const;

/** Cordons, evicts and awaits the volumes. `drained` is true only while nothing on the guest would die with it. */
export function drain(snapshot: GuestSnapshot): Decision {
  const { cluster, node, status } = snapshot;
  if (!cluster) return { ...NOT_YET, blockers: unreachable(snapshot) };
  if (!node) return drainMissingGuest(snapshot, cluster);
  // The upgrader cordons and uncordons as it pleases, and reboots the guest.
  if (isUpgrading(node)) return { ...NOT_YET, blockers: [waitFor('UpgradeInProgress', theGuest(snapshot))] };

  const plan = planGuestEvictions(snapshot, node, cluster);
  const isFirstRound = !hasBegunEvicting(status);
  const isForced = forceSourceOf(snapshot) !== undefined;
  const foreseen = isFirstRound && !isForced ? deadEnds(snapshot, node, cluster) : [];
  if (foreseen.length > 0) return holdBack(snapshot, node, plan, foreseen);

  // Auto-repair is a danger only once the VM goes, so holding it off need not hold up the evictions.
  const steps = [...holdGuest(snapshot), ...evict(plan.evictions), ...holdMachine(snapshot)];
  const evicting: Decision = {
    ...NOT_YET,
    notes: {
      ...countPods(plan, status),
      prior: noteDisplaced(noteGuest(snapshot, node), plan, cluster, snapshot.now),
    },
    blockers: [...plan.blockers, ...hotplugBlockers(snapshot), ...volumesThatBudgetsAwait(snapshot, plan)],
    warnings: [
      ...(isFirstRound ? costsOfDraining(snapshot, node, cluster) : []),
      ...returnsOf(plan.returned, true),
      ...(isSilent(node) && plan.remaining.length > 0 ? [warn('ShutdownUnconfirmed', theGuest(snapshot))] : []),
    ],
    steps,
    wakeAt: plan.wakeAt,
  };
  if (steps.length > 0 || plan.remaining.length > 0) return evicting;
  return combine(evicting, awaitVolumes(snapshot, node, cluster) ?? awaitQuiet(snapshot, node));
}

const evict = (evictions: Eviction[]): Step[] => (evictions.length > 0 ? [{ do: 'Evict', evictions }] : []);

/**
 * A drain that cannot finish would only leave pods Pending, so none is evicted. A budget that is merely shut still gets
 * its cordon and its refused eviction, since operators act on those.
 */
function holdBack(snapshot: GuestSnapshot, node: Node, plan: DrainPlan, foreseen: DeadEnd[]): Decision {
  const notes = countPods(plan, {});
  const blockers = foreseen.map(({ blocker }) => blocker);
  if (!foreseen.every(({ isShut }) => isShut)) return { ...NOT_YET, notes, blockers };

  const held = plan.remaining.filter(({ budget }) => budget);
  return {
    ...NOT_YET,
    notes: { ...notes, prior: noteGuest(snapshot, node) },
    blockers: [...held.flatMap(({ blocker }) => blocker ?? []), ...blockers],
    steps: [...holdGuest(snapshot), ...evict(held.flatMap(({ eviction }) => eviction ?? []))],
    wakeAt: Math.min(...held.map(({ wakeAt }) => wakeAt ?? Infinity)),
  };
}

export function planGuestEvictions(snapshot: GuestSnapshot, node: Node, cluster: TenantCluster): DrainPlan {
  const { policy, attempts, now } = snapshot;
  const pods = cluster.podsOn(node.metadata.name);
  const expectsNodes = expectsGuests(snapshot);
  return planEvictions({ cluster, inTenant: true, node, pods, rules: policy.drain, attempts, expectsNodes, now });
}

export function countPods({ remaining }: DrainPlan, { pods }: GuestStatus): GuestStatus {
  return {
    pods: { total: Math.max(pods?.total ?? 0, remaining.length), remaining: remaining.length },
    remainingPods: remaining.slice(0, MAX_LISTED_PODS).map(({ pod: { metadata }, waitingFor }) => ({
      namespace: metadata.namespace ?? '',
      name: metadata.name,
      waitingFor,
    })),
  };
}

/** With no Node there is nothing to cordon, but its pods run on until Kubernetes collects them. */
function drainMissingGuest(snapshot: GuestSnapshot, cluster: TenantCluster): Decision {
  const steps = holdMachine(snapshot);
  const guest = theGuest(snapshot);
  if (workloadsOn(guest.name, cluster).length > 0)
    return { ...NOT_YET, steps, blockers: [waitFor('GuestNotReady', guest)] };
  return { phase: 'Draining', drained: steps.length === 0, steps, warnings: [warn('ShutdownUnconfirmed', guest)] };
}

type Prior = GuestStatus['prior'];

function noteGuest(snapshot: GuestSnapshot, node: Node): Prior {
  const { prior } = snapshot.status;
  if (!prior) return undefined;
  const nodeUID = prior.nodeUID ?? node.metadata.uid;
  const hadCordon = prior.nodeUID ? prior.cordoned : isCordonedByOthers(node) && !hasCapksCordon(snapshot);
  const ownerLiftedIt = nodeUID === node.metadata.uid && !isCordoned(node);
  return {
    ...prior,
    nodeUID,
    bootID: node.status?.nodeInfo?.bootID,
    cordoned: (hadCordon && !ownerLiftedIt) || undefined,
  };
}

function noteDisplaced(prior: Prior, { remaining }: DrainPlan, cluster: TenantCluster, now: number): Prior {
  if (!prior) return undefined;
  const pods = remaining.map(({ pod }) => pod);
  return {
    ...prior,
    workloads: displacedWorkloads(pods, prior.workloads),
    headcounts: prior.workloads ? prior.headcounts : takeHeadcounts(pods, cluster),
    emptyAt: pods.length > 0 ? undefined : (prior.emptyAt ?? toTimestamp(now)),
  };
}

const aboutVolume = (name: string): Subject => about('PersistentVolume', { name }, true);

/** A replacement cannot start without its volume, so its budget lets no further pod go. */
const volumesThatBudgetsAwait = (snapshot: GuestSnapshot, { remaining }: DrainPlan): Blocker[] =>
  remaining.some(({ pod, budget }) => budget && hasClaims(pod))
    ? volumesHeldByTheGate(snapshot).map((name) => waitFor('UnplugHeld', aboutVolume(name)))
    : [];

function awaitVolumes(snapshot: GuestSnapshot, node: Node, cluster: TenantCluster): Decision | undefined {
  const { guest, status, now } = snapshot;
  if (isSilent(node) || guest?.machine.metadata.annotations?.[SKIP_DETACH_ANNOTATION] !== undefined) return undefined;
  const held = volumesHeldByTheGate(snapshot);
  const volumes = volumesToDetach(node, cluster)
    .filter((name) => !held.includes(name))
    .map(aboutVolume);
  if (volumes.length === 0) return undefined;

  const emptyAt = status.prior?.emptyAt ? Date.parse(status.prior.emptyAt) : now;
  const giveUpAt = emptyAt + (parseDuration(guest?.pool?.spec.nodeVolumeDetachTimeout ?? '') || Infinity);
  return now < giveUpAt
    ? { ...NOT_YET, blockers: volumes.map((volume) => waitFor('VolumeAttached', volume)), wakeAt: giveUpAt }
    : { ...awaitQuiet(snapshot, node), warnings: volumes.map((volume) => warn('VolumeNotDetached', volume)) };
}

function awaitQuiet({ policy, now }: GuestSnapshot, node: Node): Decision {
  const pause = Math.max(SETTLE_MS, parseDuration(policy.drain.loadBalancerDelay) ?? 0);
  const quietAt = Date.parse(holdOn(node)?.since ?? '') + pause;
  return now < quietAt ? { ...NOT_YET, wakeAt: quietAt } : { phase: 'Draining', drained: true };
}
