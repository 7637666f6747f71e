import type { Node } from '../../api/kubernetes';
import type { GuestStatus, Subject } from '../../api/maintenance';
import type { TenantCluster } from '../cluster';
import { returnsOf } from '../drain/costs';
import { type DrainPlan, type Eviction, planEvictions } from '../drain/evictions';
import type { DeadEnd } from '../drain/forecast';
import { volumesToDetach } from '../drain/volumes';
import { displacedWorkloads, takeHeadcounts } from '../drain/workloads';
import { about, type Obstacle, waitFor, warn } from '../findings';
import { holdOn, isCordonedByOthers, SETTLE_MS } from '../holds';
import { isCordoned, isSilent, isUpgrading } from '../nodes';
import { hasClaims, workloadsOn } from '../pods';
import { hasBegunEvicting } from '../records';
import { parseDuration, toTimestamp } from '../units';
import { forceSourceOf } from './deadline';
import { combine, type Decision, type Step } from './decision';
import { hotplugObstacles, volumesHeldByTheGate } from './hotplug';
import { hasCapksCordon, holdGuest, holdMachine } from './marks';
import { costsOfDraining, deadEnds, expectsGuests } from './prospects';
import { type Situation, theGuest, unreachable } from './situation';

export const MAX_LISTED_PODS = 50;
const SKIP_DETACH_ANNOTATION = 'machine.cluster.x-k8s.io/exclude-wait-for-node-volume-detach';

const NOT_YET = { phase: 'Draining', drained: false } as const;

/** Cordons, evicts and awaits the volumes. `drained` is true only while nothing on the guest would die with it. */
export function drain(situation: Situation): Decision {
  const { cluster, node, status } = situation;
  if (!cluster) return { ...NOT_YET, obstacles: unreachable(situation) };
  if (!node) return drainMissingGuest(situation, cluster);
  // The upgrader cordons and uncordons as it pleases, and reboots the guest.
  if (isUpgrading(node)) return { ...NOT_YET, obstacles: [waitFor('UpgradeInProgress', theGuest(situation))] };

  const plan = planGuestEvictions(situation, node, cluster);
  const isFirstRound = !hasBegunEvicting(status);
  const isForced = forceSourceOf(situation) !== undefined;
  const foreseen = isFirstRound && !isForced ? deadEnds(situation, node, cluster) : [];
  if (foreseen.length > 0) return holdBack(situation, node, plan, foreseen);

  // Auto-repair is a danger only once the VM goes, so holding it off need not hold up the evictions.
  const steps = [...holdGuest(situation), ...evict(plan.evictions), ...holdMachine(situation)];
  const evicting: Decision = {
    ...NOT_YET,
    notes: {
      ...countPods(plan, status),
      prior: noteDisplaced(noteGuest(situation, node), plan, cluster, situation.now),
    },
    obstacles: [...plan.obstacles, ...hotplugObstacles(situation), ...volumesThatBudgetsAwait(situation, plan)],
    warnings: [
      ...(isFirstRound ? costsOfDraining(situation, node, cluster) : []),
      ...returnsOf(plan.returned, true),
      ...(isSilent(node) && plan.remaining.length > 0 ? [warn('ShutdownUnconfirmed', theGuest(situation))] : []),
    ],
    steps,
    wakeAt: plan.wakeAt,
  };
  if (steps.length > 0 || plan.remaining.length > 0) return evicting;
  return combine(evicting, awaitVolumes(situation, node, cluster) ?? awaitQuiet(situation, node));
}

const evict = (evictions: Eviction[]): Step[] => (evictions.length > 0 ? [{ do: 'Evict', evictions }] : []);

/**
 * A drain that cannot finish would only leave pods Pending, so none is evicted. A budget that is merely shut still gets
 * its cordon and its refused eviction, since operators act on those.
 */
function holdBack(situation: Situation, node: Node, plan: DrainPlan, foreseen: DeadEnd[]): Decision {
  const notes = countPods(plan, {});
  const obstacles = foreseen.map(({ obstacle }) => obstacle);
  if (!foreseen.every(({ isShut }) => isShut)) return { ...NOT_YET, notes, obstacles };

  const held = plan.remaining.filter(({ budget }) => budget);
  return {
    ...NOT_YET,
    notes: { ...notes, prior: noteGuest(situation, node) },
    obstacles: [...held.flatMap(({ obstacle }) => obstacle ?? []), ...obstacles],
    steps: [...holdGuest(situation), ...evict(held.flatMap(({ eviction }) => eviction ?? []))],
    wakeAt: Math.min(...held.map(({ wakeAt }) => wakeAt ?? Infinity)),
  };
}

export function planGuestEvictions(situation: Situation, node: Node, cluster: TenantCluster): DrainPlan {
  const { policy, attempts, now } = situation;
  const pods = cluster.podsOn(node.metadata.name);
  const expectsNodes = expectsGuests(situation);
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
function drainMissingGuest(situation: Situation, cluster: TenantCluster): Decision {
  const steps = holdMachine(situation);
  const guest = theGuest(situation);
  if (workloadsOn(guest.name, cluster).length > 0)
    return { ...NOT_YET, steps, obstacles: [waitFor('GuestNotReady', guest)] };
  return { phase: 'Draining', drained: steps.length === 0, steps, warnings: [warn('ShutdownUnconfirmed', guest)] };
}

type Prior = GuestStatus['prior'];

function noteGuest(situation: Situation, node: Node): Prior {
  const { prior } = situation.status;
  if (!prior) return undefined;
  const nodeUID = prior.nodeUID ?? node.metadata.uid;
  const hadCordon = prior.nodeUID ? prior.cordoned : isCordonedByOthers(node) && !hasCapksCordon(situation);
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
const volumesThatBudgetsAwait = (situation: Situation, { remaining }: DrainPlan): Obstacle[] =>
  remaining.some(({ pod, budget }) => budget && hasClaims(pod))
    ? volumesHeldByTheGate(situation).map((name) => waitFor('UnplugHeld', aboutVolume(name)))
    : [];

function awaitVolumes(situation: Situation, node: Node, cluster: TenantCluster): Decision | undefined {
  const { guest, status, now } = situation;
  if (isSilent(node) || guest?.machine.metadata.annotations?.[SKIP_DETACH_ANNOTATION] !== undefined) return undefined;
  const held = volumesHeldByTheGate(situation);
  const volumes = volumesToDetach(node, cluster)
    .filter((name) => !held.includes(name))
    .map(aboutVolume);
  if (volumes.length === 0) return undefined;

  const emptyAt = status.prior?.emptyAt ? Date.parse(status.prior.emptyAt) : now;
  const giveUpAt = emptyAt + (parseDuration(guest?.pool?.spec.nodeVolumeDetachTimeout ?? '') || Infinity);
  return now < giveUpAt
    ? { ...NOT_YET, obstacles: volumes.map((volume) => waitFor('VolumeAttached', volume)), wakeAt: giveUpAt }
    : { ...awaitQuiet(situation, node), warnings: volumes.map((volume) => warn('VolumeNotDetached', volume)) };
}

function awaitQuiet({ policy, now }: Situation, node: Node): Decision {
  const pause = Math.max(SETTLE_MS, parseDuration(policy.drain.loadBalancerDelay) ?? 0);
  const quietAt = Date.parse(holdOn(node)?.since ?? '') + pause;
  return now < quietAt ? { ...NOT_YET, wakeAt: quietAt } : { phase: 'Draining', drained: true };
}
