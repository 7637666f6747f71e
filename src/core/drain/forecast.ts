import type { Node, Pod, PodDisruptionBudget } from '../../api/upstream/kubernetes';
import { controllerOf, isDeleting } from '../../api/object';
import type { Cluster } from '../objects/cluster';
import { about, needsAPerson, type Blocker, stuckOn } from '../requests/findings';
import { remembered } from '../placement/layout';
import { findMisfits } from '../placement/misfits';
import { isPinned } from '../placement/refusals';
import { isReady, isSurged, isUnmanaged, workloadsOn } from '../objects/pods';
import { mustComplete } from '../objects/terms';
import { groupByBudget, isCurrent, operatorOf, selects } from './budgets';
import { type Circumstances, outlookOf } from './outlook';
import { whyUnschedulable } from './startup';
import { aboutWorkload, hasCustomOwner, isLive, refusalOf, replicatorOf, shortage } from './workloads';

// What would become of a node's pods, worked out before any is evicted. `others` are the nodes that can take them.

export type Misfits = Map<Pod, string | undefined>;

const movingPods = (node: Node, cluster: Cluster): Pod[] =>
  workloadsOn(node.metadata.name, cluster).filter(
    (pod) => !isDeleting(pod) && !mustComplete(pod, cluster) && !isSurged(pod),
  );

/** The pods whose replacements would stay Pending, each with the reason if there is any other node at all. */
export function strandedBy(node: Node, others: Node[], cluster: Cluster): Misfits {
  const pods = movingPods(node, cluster).filter((pod) => !isUnmanaged(pod, cluster));
  // Where room is short, a workload's only pod needs it most.
  const isLone = (pod: Pod): number => Number(replicatorOf(pod, cluster)?.spec?.replicas === 1);
  return findMisfits(
    pods.sort((a, b) => isLone(b) - isLone(a)),
    others,
    cluster,
  );
}

/** Its owner tied it to this node among several, and so chose that it is down whenever the node is. */
const isTiedHere = (pod: Pod, cluster: Cluster): boolean => cluster.nodes.list().length > 1 && isPinned(pod, cluster);

/** A pod whose whole workload would be down until the node is back, for want of anywhere else to run. */
export function firstOutage(stranded: Misfits, cluster: Cluster): Pod | undefined {
  const survivals = new Map<string, boolean>();
  const survives = (pod: Pod): boolean => isLive(pod) && isReady(pod) && !stranded.has(pod);
  const staysUp = (uid = ''): boolean => remembered(survivals, uid, () => cluster.podsOf(uid).some(survives));
  return [...stranded.keys()].find(
    (pod) => isReady(pod) && !staysUp(controllerOf(pod)?.uid) && !isTiedHere(pod, cluster),
  );
}

export interface DeadEnd {
  blocker: Blocker;
  pod: Pod;
  budget?: PodDisruptionBudget;
  /** The budget spares no pod as it is, which may be an operator's way of asking for a cordon first. */
  isShut: boolean;
}

/** The budgets that would stop the drain halfway for good, because more of their pods cannot come back than they spare. */
export function deadEndsOf(node: Node, others: Node[], circumstances: Circumstances, known?: () => Misfits): DeadEnd[] {
  const { cluster } = circumstances;
  const groups = [...groupByBudget(movingPods(node, cluster).filter(isReady), cluster)].filter(([budget]) =>
    isCurrent(budget),
  );
  if (groups.length === 0) return [];
  const stranded = known?.() ?? strandedBy(node, others, cluster);
  return groups.flatMap(
    ([budget, pods]) => deadEnd(budget, pods, sureMisfits(pods, stranded, others, cluster), circumstances) ?? [],
  );
}

/**
 * A drain is held back only when it is sure to fail. So of a budget's pods, only as many count as find no place both when
 * they leave with the node's other pods, which compete for room, and when they leave alone, with nothing to follow.
 */
function sureMisfits(pods: Pod[], stranded: Misfits, others: Node[], cluster: Cluster): Misfits {
  const together = pods.filter((pod) => stranded.has(pod)).length;
  if (together === 0) return new Map();
  const alone = findMisfits(
    pods.filter((pod) => !isUnmanaged(pod, cluster)),
    others,
    cluster,
  );
  return new Map([...alone].slice(0, together));
}

function deadEnd(
  budget: PodDisruptionBudget,
  pods: Pod[],
  misfits: Misfits,
  circumstances: Circumstances,
): DeadEnd | undefined {
  const { cluster, inTenant, draining = [] } = circumstances;
  const bare = pods.filter((pod) => isUnmanaged(pod, cluster));
  const [pod] = [...misfits.keys(), ...bare];
  // An operator that makes its own pods also chooses where the next one goes.
  if (!pod || hasCustomOwner(pod)) return undefined;

  const { spare, setbacks } = outlookOf(budget, circumstances);
  const isShut = spare <= 0;
  if (isShut && (!misfits.has(pod) || isTiedHere(pod, cluster) || operatorOf(budget, pod))) return undefined;
  // Where these find no place, neither will their siblings on another node that is being drained.
  const unplaced = cluster
    .podsIn(budget.metadata.namespace ?? '')
    .filter((one) => isLive(one) && selects(budget, one))
    .filter((one) => whyUnschedulable(one) ?? (misfits.size > 0 && draining.includes(one.spec.nodeName ?? ''))).length;
  const margin = spare - misfits.size - bare.length;
  if (unplaced <= margin) {
    // Then it is the replicas elsewhere that need mending, if anything does.
    const broken = setbacks.filter(({ blocker }) => needsAPerson(blocker));
    const isEndless = broken.reduce((sum, { pods }) => sum + pods, 0) > margin;
    return isEndless && broken[0] ? { blocker: broken[0].blocker, pod, budget, isShut } : undefined;
  }

  const why = misfits.has(pod) ? (misfits.get(pod) ?? 'no other node is open') : 'nothing recreates it';
  const blocker = stuckOn(
    'DrainCannotFinish',
    about('PodDisruptionBudget', budget, inTenant),
    `${pod.metadata.name} (${why})`,
  );
  return { blocker, pod, budget, isShut };
}

/** The node's pods that are all that is left Ready of a workload which lacks its other replicas. */
export function lastReplicasOn(node: Node, cluster: Cluster): DeadEnd[] {
  return movingPods(node, cluster).flatMap((pod) => {
    const replicator = isReady(pod) ? replicatorOf(pod, cluster) : undefined;
    const wanted = replicator?.spec?.replicas ?? 0;
    if (!replicator || wanted < 2) return [];
    const siblings = cluster.podsOf(replicator.metadata.uid).filter(isLive);
    const staysUp = siblings.some((other) => isReady(other) && other.spec.nodeName !== node.metadata.name);
    if (staysUp || siblings.length >= wanted) return [];
    const blocker = shortage(aboutWorkload(replicator), siblings.length, wanted, refusalOf(replicator));
    return { blocker: { ...blocker, selfResolving: false }, pod, isShut: false };
  });
}
