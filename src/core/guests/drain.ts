import { isDeleting } from '../../api/object';
import type { GuestStatus, Subject } from '../../api/ours/maintenance';
import type { Node } from '../../api/upstream/kubernetes';
import { allowanceOf } from '../drain/budgets';
import { foreignCordonOn, returnsOf } from '../drain/costs';
import { type Care, type DrainPlan, type Eviction, planEvictions, type RemainingPod } from '../drain/evictions';
import { volumesToDetach } from '../drain/volumes';
import { displacedWorkloads, takeHeadcounts } from '../drain/workloads';
import type { TenantCluster } from '../objects/cluster';
import { holdOn, isCordonedByOthers, SETTLE_MS } from '../objects/holds';
import { isCordoned, isSilent, isUpgrading } from '../objects/nodes';
import { hasClaims, workloadsOn } from '../objects/pods';
import { isLongRunning, mustComplete } from '../objects/terms';
import { parseDuration, toTimestamp } from '../objects/units';
import { about, type Blocker, waitFor, warn } from '../requests/findings';
import { hasBegunEvicting } from '../requests/records';
import { DONE, doneAfter } from '../requests/waits';
import { careFor } from './care';
import { costsOfDraining } from './costs';
import { forceSourceOf, isHurried } from './force';
import { hotplugBlockers, volumesHeldByTheGate } from './hotplug';
import { hasCapksCordon, holdGuest, holdMachine } from './node-changes';
import { deadEnds, supplyOf } from './prospects';
import { type GuestSnapshot, type GuestWait, MAX_LISTED_PODS, onGuest, theGuest, unreachable } from './snapshot';
import type { GuestStep } from './steps';

const SKIP_DETACH_ANNOTATION = 'machine.cluster.x-k8s.io/exclude-wait-for-node-volume-detach';

export const awaitTenant: GuestWait = (snapshot) => (snapshot.cluster ? DONE : { blockers: unreachable(snapshot) });

/** With no Node there is nothing to cordon, but its pods run on until Kubernetes collects them. */
export const awaitPodsOfMissingNode: GuestWait = (snapshot) => {
  const { node, cluster } = snapshot;
  if (node || !cluster) return DONE;
  const steps = holdMachine(snapshot);
  const guest = theGuest(snapshot);
  return workloadsOn(guest.name, cluster).length > 0
    ? { steps, blockers: [waitFor('GuestNotReady', guest)] }
    : { ...doneAfter(steps), warnings: [warn('ShutdownUnconfirmed', guest)] };
};

/** The upgrader cordons and uncordons as it pleases, and reboots the guest. */
export const awaitUpgrade = onGuest((snapshot, node) =>
  isUpgrading(node) ? { blockers: [waitFor('UpgradeInProgress', theGuest(snapshot))] } : DONE,
);

/**
 * A drain that cannot finish would only leave pods Pending, so none is evicted. A budget that is merely shut still gets
 * its cordon and its refused eviction, since operators act on those.
 */
export const awaitFinishableDrain = onGuest((snapshot, node, cluster) => {
  const foreseen =
    hasBegunEvicting(snapshot.status) || forceSourceOf(snapshot) ? [] : deadEnds(snapshot, node, cluster);
  if (foreseen.length === 0) return DONE;

  const plan = planGuestEvictions(snapshot, node, cluster);
  const notes = countPods(plan, {});
  const blockers = foreseen.map(({ blocker }) => blocker);
  if (!foreseen.every(({ isShut }) => isShut)) return { notes, blockers };

  const held = plan.remaining.filter(({ budget }) => budget);
  return {
    notes: { ...notes, prior: noteGuest(snapshot, node) },
    blockers: [...blockersAmong(held, snapshot), ...blockers],
    steps: [...holdGuest(snapshot), ...evict(held.flatMap(({ eviction }) => eviction ?? []))],
    wakeAt: Math.min(...held.map(({ wakeAt }) => wakeAt ?? Infinity)),
  };
});

/** Cordons the guest, and evicts nothing while it is held anyway: the other pods would be away for as long as a Job takes. */
export const awaitJobs = onGuest((snapshot, node, cluster) => {
  const jobs = workloadsOn(node.metadata.name, cluster).filter(
    (pod) => !isLongRunning(pod) && !isDeleting(pod) && mustComplete(pod, cluster),
  );
  if (jobs.length === 0 || hasBegunEvicting(snapshot.status) || isSilent(node) || isHurried(snapshot)) return DONE;

  const plan = planGuestEvictions(snapshot, node, cluster);
  const remaining = plan.remaining.map((one): RemainingPod =>
    jobs.includes(one.pod) ? one : { ...one, waitingFor: 'EarlierPods' },
  );
  return {
    notes: { ...countPods({ ...plan, remaining }, snapshot.status), prior: noteGuest(snapshot, node) },
    blockers: remaining.flatMap(({ pod, blocker }) => (blocker && jobs.includes(pod) ? blocker : [])),
    steps: [...holdGuest(snapshot), ...holdMachine(snapshot)],
  };
});

/** Cordons the guest, and evicts until no pod is left that would die with it. */
export const awaitEvictions = onGuest((snapshot, node, cluster) => {
  const { status, now } = snapshot;
  const caring = careFor(snapshot, node, cluster);
  const plan = planGuestEvictions(snapshot, node, cluster, caring.care);
  const prior = noteDisplaced(noteGuest(snapshot, node), plan, cluster, now);
  // Auto-repair is a danger only once the VM goes, so holding it off need not hold up the evictions.
  const steps = [...holdGuest(snapshot), ...evict(plan.evictions), ...holdMachine(snapshot), ...caring.steps];
  return {
    isDone: steps.length === 0 && plan.remaining.length === 0,
    notes: { ...countPods(plan, status), prior: prior && { ...prior, ...caring.notes } },
    blockers: [
      ...blockersAmong(plan.remaining, snapshot),
      ...caring.blockers,
      ...hotplugBlockers(snapshot),
      ...volumesThatBudgetsAwait(snapshot, plan),
    ],
    warnings: [
      ...(hasBegunEvicting(status) ? [] : costsOfDraining(snapshot, node, cluster)),
      ...caring.warnings,
      ...(prior?.cordoned ? foreignCordonOn(node, true) : []),
      ...returnsOf(plan.returned, true),
      ...(isSilent(node) && plan.remaining.length > 0 ? [warn('ShutdownUnconfirmed', theGuest(snapshot))] : []),
    ],
    steps,
    wakeAt: plan.wakeAt,
  };
});

export const awaitVolumes = onGuest((snapshot, node, cluster) => {
  const { guest, status, now } = snapshot;
  if (isSilent(node) || guest?.machine.metadata.annotations?.[SKIP_DETACH_ANNOTATION] !== undefined) return DONE;
  const held = volumesHeldByTheGate(snapshot);
  const volumes = volumesToDetach(node, cluster)
    .filter((name) => !held.includes(name))
    .map(aboutVolume);
  if (volumes.length === 0) return DONE;

  const emptyAt = Date.parse(status.prior?.emptyAt ?? '') || now;
  const giveUpAt = emptyAt + (parseDuration(guest?.pool?.spec.nodeVolumeDetachTimeout ?? '') || Infinity);
  return now < giveUpAt
    ? { blockers: volumes.map((volume) => waitFor('VolumeAttached', volume)), wakeAt: giveUpAt }
    : { ...DONE, warnings: volumes.map((volume) => warn('VolumeNotDetached', volume)) };
});

/** The scheduler and the load balancers need time to notice that the guest is closed. */
export const awaitQuiet = onGuest(({ policy, now }, node) => {
  const pause = Math.max(SETTLE_MS, parseDuration(policy.drain.loadBalancerDelay) ?? 0);
  const quietAt = Date.parse(holdOn(node)?.since ?? '') + pause;
  return now < quietAt ? { wakeAt: quietAt } : DONE;
});

/** For a preview of a force: the pods that it would cut short, even if another request has the VM. */
export const notePods = onGuest((snapshot, node, cluster) => ({
  ...DONE,
  notes: countPods(planGuestEvictions(snapshot, node, cluster), {}),
}));

export const noteDrained: GuestWait = () => ({ ...DONE, notes: { drained: true } });

/** To a preview, a budget that is open, or the wait for a replacement, only sets the pace. */
const blockersAmong = (pods: RemainingPod[], { isPreview }: GuestSnapshot): Blocker[] =>
  pods
    .filter(
      ({ budget, waitingFor }) => !isPreview || (budget ? allowanceOf(budget) === 0 : waitingFor !== 'Replacement'),
    )
    .flatMap(({ blocker }) => blocker ?? []);

const evict = (evictions: Eviction[]): GuestStep[] => (evictions.length > 0 ? [{ do: 'Evict', evictions }] : []);

function planGuestEvictions(snapshot: GuestSnapshot, node: Node, cluster: TenantCluster, care?: Care): DrainPlan {
  const { policy, attempts, now } = snapshot;
  const pods = cluster.podsOn(node.metadata.name);
  const supply = supplyOf(snapshot, cluster);
  return planEvictions({ cluster, inTenant: true, node, pods, rules: policy.drain, attempts, care, supply, now });
}

function countPods({ remaining }: DrainPlan, { pods }: GuestStatus): GuestStatus {
  return {
    pods: { total: Math.max(pods?.total ?? 0, remaining.length), remaining: remaining.length },
    remainingPods: remaining.slice(0, MAX_LISTED_PODS).map(({ pod: { metadata }, waitingFor }) => ({
      namespace: metadata.namespace ?? '',
      name: metadata.name,
      waitingFor,
    })),
  };
}

type Prior = GuestStatus['prior'];

function noteGuest(snapshot: GuestSnapshot, node: Node): Prior {
  const { prior } = snapshot.status;
  if (!prior) return undefined;
  const nodeUID = prior.nodeUID ?? node.metadata.uid;
  // Until our hold is there, a cordon may yet show that the cache had not seen.
  const isSettled = prior.nodeUID && (holdOn(node) ?? nodeUID !== node.metadata.uid);
  const hadCordon = isSettled ? prior.cordoned : isCordonedByOthers(node) && !hasCapksCordon(snapshot);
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
