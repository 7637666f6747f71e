import type { Pod, PodDisruptionBudget } from '../../api/upstream/kubernetes';
import { conditionOf, controllerOf, isDeleting } from '../../api/object';
import type { Cluster } from '../objects/cluster';
import { about, type Blocker, stuckOn, waitFor } from '../requests/findings';
import { isFinished, isReady } from '../objects/pods';
import { allowanceOf, isCurrent, operatorOf, selects } from './budgets';
import { mayYetFit, type NodeSupply, whyStalled, whyUnschedulable } from './startup';
import { stuckAt, stuckStopping } from './stopping';
import { aboutWorkload, countPodsByOwner, isLive, refusalOf, replicatorOf, shortage } from './workloads';

/** How long an operator gets to react to the cordon before a person is asked to look. */
const OPERATOR_MS = 10 * 60_000;
/** How long a pod may wait for a node that is being added or brought back. */
const NEW_NODE_MS = 15 * 60_000;

export interface Circumstances {
  cluster: Cluster;
  inTenant: boolean;
  /** When the node was cordoned; Infinity if it has not been. */
  closedAt: number;
  supply?: NodeSupply;
  /** The other nodes that are being drained at the same time. */
  draining?: string[];
  now: number;
}

/** Pods that a budget counts on, and that are not simply on their way. */
interface Setback {
  pods: number;
  blocker: Blocker;
}

/** Where a budget is heading, by its pods and their controllers. Its own counters cannot tell that. */
export interface Outlook {
  /** How many pods it could spare with all of them there and Ready. */
  spare: number;
  setbacks: Setback[];
}

export function outlookOf(budget: PodDisruptionBudget, circumstances: Circumstances): Outlook {
  const { cluster } = circumstances;
  const neighbours = cluster.podsIn(budget.metadata.namespace ?? '');
  const members = neighbours.filter((pod) => selects(budget, pod));
  const live = members.filter(isLive);
  const missing = missingPods(budget, members, neighbours, circumstances);
  const absent = missing.reduce((sum, { pods }) => sum + pods, 0);

  // A StatefulSet makes no pod while another stops or starts, and one that stops may free what a replacement lacks.
  const stopping = members.filter((pod) => isDeleting(pod) && !isFinished(pod));
  const stuck = stopping.filter((pod) => circumstances.now >= stuckAt(pod));
  const isStopping = stopping.length > stuck.length;
  const unready = live.filter((pod) => !isReady(pod));
  const stalled = unready.flatMap((pod) => whyNotComing(pod, budget, isStopping, circumstances) ?? []);
  const isInMotion = isStopping || stalled.length < unready.length;
  const { expectedPods = 0, desiredHealthy = 0 } = budget.status ?? {};
  return {
    // Kubernetes expects no pods at all of a percentage or a maxUnavailable over pods without a controller.
    spare: expectedPods === 0 ? 0 : live.length + absent - desiredHealthy,
    setbacks: [
      ...stalled.map((blocker) => ({ pods: 1, blocker })),
      ...missing
        .filter(({ blocker }) => !blocker.selfResolving || !isInMotion)
        .map((one) =>
          stuck[0] && one.blocker.selfResolving
            ? { ...one, blocker: stuckStopping(stuck[0], circumstances.inTenant) }
            : one,
        ),
    ],
  };
}

function whyNotComing(
  pod: Pod,
  budget: PodDisruptionBudget,
  isStopping: boolean,
  { inTenant, closedAt, supply, now }: Circumstances,
): Blocker | undefined {
  const report = (reason: Blocker['reason'], why: string): Blocker =>
    stuckOn(reason, about('Pod', pod, inTenant), `budget ${budget.metadata.name}; ${why}`);
  const unschedulable = whyUnschedulable(pod);
  if (unschedulable) {
    const isComing = isStopping || (supply && mayYetFit(unschedulable.since, supply, now, NEW_NODE_MS));
    return isComing ? undefined : report('ReplacementUnschedulable', unschedulable.message);
  }
  const state = whyStalled(pod, closedAt, now);
  return state === undefined ? undefined : report('ReplicaNotReady', state);
}

/** The pods that the members' controllers have yet to create. */
function missingPods(
  budget: PodDisruptionBudget,
  members: Pod[],
  neighbours: Pod[],
  { cluster, inTenant }: Circumstances,
): Setback[] {
  const podsOf = countPodsByOwner(neighbours);
  const replicators = [...new Set(members.flatMap((pod) => replicatorOf(pod, cluster) ?? []))];
  if (replicators.length > 0) {
    return replicators.flatMap((one) => {
      const [present, wanted] = [podsOf(one.metadata), one.spec?.replicas ?? 0];
      const blocker = shortage(aboutWorkload(one), present, wanted, refusalOf(one));
      return present < wanted ? { pods: wanted - present, blocker } : [];
    });
  }

  // Of other controllers, only the budget knows the size. A ReplicaSet does not wait for a pod to stop to replace it.
  const replaced = members.filter(
    (pod) => isFinished(pod) || (isDeleting(pod) && controllerOf(pod)?.kind === 'ReplicaSet'),
  );
  const countsPods = typeof budget.spec?.minAvailable === 'number';
  const wanted = (budget.status?.expectedPods ?? 0) - (countsPods ? replaced.length : 0);
  const present = members.filter(isLive).length;
  const { kind = 'PodDisruptionBudget', name = budget.metadata.name } = members.map(controllerOf).find(Boolean) ?? {};
  const workload = about(kind, { namespace: budget.metadata.namespace, name }, inTenant);
  return present < wanted ? [{ pods: wanted - present, blocker: shortage(workload, present, wanted) }] : [];
}

/** Why the budget does not let the pod go, and whether waiting will help. `needed` pods must be spared together. */
export function judgeBudget(
  budget: PodDisruptionBudget,
  { spare, setbacks }: Outlook,
  pod: Pod,
  { inTenant, closedAt, now }: Circumstances,
  needed = 1,
): Blocker {
  const object = about('PodDisruptionBudget', budget, inTenant);
  const { name } = pod.metadata;
  const condition = conditionOf(budget, 'DisruptionAllowed');
  if (condition?.reason === 'SyncFailed') return stuckOn('DisruptionBudgetInvalid', object, condition.message);

  const passing = waitFor('DisruptionBudgetClosed', object, name);
  if (!isCurrent(budget) || allowanceOf(budget) >= needed) return passing;
  const lost = setbacks.reduce((sum, { pods }) => sum + pods, 0);
  if (spare - lost >= needed) return passing;
  if (!isReady(pod) && whyStalled(pod, closedAt, now)) return stuckOn('UnreadyPodHeld', object, name);
  if (spare >= needed) return setbacks[0]?.blocker ?? passing;

  const operator = operatorOf(budget, pod);
  if (!operator) return stuckOn('DisruptionBudgetUnsatisfiable', object, name);
  return (now < closedAt + OPERATOR_MS ? waitFor : stuckOn)(
    'AwaitingOperator',
    object,
    `${operator.kind} ${operator.name}`,
  );
}
