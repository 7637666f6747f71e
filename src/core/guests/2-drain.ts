import type { Node } from '../../api/kubernetes';
import type { GuestStatus } from '../../api/maintenance';
import type { TenantCluster } from '../cluster';
import { costsOfDraining, foreignCordonOn } from '../drain/costs';
import { type DrainPlan, planEvictions } from '../drain/evictions';
import { volumesToDetach } from '../drain/volumes';
import { displacedWorkloads } from '../drain/workloads';
import { about, waitFor, warn } from '../findings';
import { holdOn, isCordonedByOthers, SETTLE_MS } from '../holds';
import { isCordoned, isSilent, isUpgrading } from '../nodes';
import { workloadsOn } from '../pods';
import { parseDuration, toTimestamp } from '../units';
import { combine, type Decision, type Step } from './decision';
import { holdGuest, holdMachine } from './marks';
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
  const evictions: Step[] = plan.evictions.length > 0 ? [{ do: 'Evict', evictions: plan.evictions }] : [];
  // Auto-repair is a danger only once the VM goes, so holding it off need not hold up the evictions.
  const steps = [...holdGuest(situation), ...evictions, ...holdMachine(situation)];

  const evicting: Decision = {
    ...NOT_YET,
    notes: { ...countPods(plan, status), prior: notePrior(situation, node, plan) },
    obstacles: plan.obstacles,
    warnings: [
      ...(status.prior?.nodeUID ? [] : [...costsOfDraining(node, cluster), ...foreignCordonOn(node, true)]),
      ...(isSilent(node) && plan.remaining.length > 0 ? [warn('ShutdownUnconfirmed', theGuest(situation))] : []),
    ],
    steps,
    wakeAt: plan.wakeAt,
  };
  if (steps.length > 0 || plan.remaining.length > 0) return evicting;
  return combine(evicting, awaitVolumes(situation, node, cluster) ?? awaitQuiet(situation, node));
}

export function planGuestEvictions(situation: Situation, node: Node, cluster: TenantCluster): DrainPlan {
  const { policy, attempts, now } = situation;
  const pods = cluster.podsOn(node.metadata.name);
  return planEvictions({ cluster, inTenant: true, node, pods, rules: policy.drain, attempts, now });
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

function notePrior({ status: { prior }, vmi, now }: Situation, node: Node, plan: DrainPlan): GuestStatus['prior'] {
  if (!prior) return undefined;
  const workloads = displacedWorkloads(
    plan.remaining.map(({ pod }) => pod),
    prior.workloads,
  );

  const nodeUID = prior.nodeUID ?? node.metadata.uid;
  // On a marked VMI the cordon is Cluster API's, which lifts it by itself; it must not come back after that.
  const hadCordon = prior.nodeUID ? prior.cordoned : isCordonedByOthers(node) && !vmi?.status?.evacuationNodeName;
  const ownerLiftedIt = nodeUID === node.metadata.uid && !isCordoned(node);
  const cordoned = (hadCordon && !ownerLiftedIt) || undefined;
  const emptyAt = plan.remaining.length > 0 ? undefined : (prior.emptyAt ?? toTimestamp(now));
  return { ...prior, nodeUID, bootID: node.status?.nodeInfo?.bootID, cordoned, workloads, emptyAt };
}

function awaitVolumes(situation: Situation, node: Node, cluster: TenantCluster): Decision | undefined {
  const { guest, status, now } = situation;
  if (isSilent(node) || guest?.machine.metadata.annotations?.[SKIP_DETACH_ANNOTATION] !== undefined) return undefined;
  const volumes = volumesToDetach(node, cluster).map((name) => about('PersistentVolume', { name }, true));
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
