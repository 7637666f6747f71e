import type { Node, Pod, PodDisruptionBudget } from '../../api/kubernetes';
import { controllerOf, isDeleting } from '../../api/object';
import type { Cluster } from '../cluster';
import { about, type Obstacle, stuckOn } from '../findings';
import { findMisfits, isPinned } from '../fit';
import { isReady, isUnmanaged, mustComplete, workloadsOn } from '../pods';
import { groupByBudget, isCurrent, operatorOf } from './budgets';
import { type Circumstances, outlookOf } from './outlook';
import { hasCustomOwner, isLive } from './workloads';

// What would become of a node's pods, worked out before any is evicted. `others` are the nodes that can take them.

type Misfits = Map<Pod, string | undefined>;

const movingPods = (node: Node, cluster: Cluster): Pod[] =>
  workloadsOn(node.metadata.name, cluster).filter((pod) => !isDeleting(pod) && !mustComplete(pod));

/** The pods whose replacements would stay Pending, each with the reason if there is any other node at all. */
export const strandedBy = (node: Node, others: Node[], cluster: Cluster): Misfits =>
  findMisfits(
    movingPods(node, cluster).filter((pod) => !isUnmanaged(pod, cluster)),
    others,
    cluster,
  );

/** Its owner tied it to this node among several, and so chose that it is down whenever the node is. */
const isTiedHere = (pod: Pod, cluster: Cluster): boolean => cluster.nodes.list().length > 1 && isPinned(pod, cluster);

/** A pod whose whole workload would be down until the node is back, for want of anywhere else to run. */
export function firstOutage(node: Node, others: Node[], cluster: Cluster): Pod | undefined {
  const stranded = strandedBy(node, others, cluster);
  if (stranded.size === 0) return undefined;
  const survivors = cluster.pods.list().filter((pod) => isLive(pod) && isReady(pod) && !stranded.has(pod));
  const staysUp = new Set(survivors.map((pod) => controllerOf(pod)?.uid));
  return [...stranded.keys()].find(
    (pod) => isReady(pod) && !staysUp.has(controllerOf(pod)?.uid) && !isTiedHere(pod, cluster),
  );
}

export interface DeadEnd {
  obstacle: Obstacle;
  pod: Pod;
  /** The budget spares no pod as it is, which may be an operator's way of asking for a cordon first. */
  isShut: boolean;
}

/** The budgets that would stop the drain halfway for good, because more of their pods cannot come back than they spare. */
export function deadEndsOf(node: Node, others: Node[], circumstances: Circumstances): DeadEnd[] {
  const { cluster } = circumstances;
  const groups = groupByBudget(movingPods(node, cluster).filter(isReady), cluster);
  const stranded = groups.size > 0 ? strandedBy(node, others, cluster) : new Map<Pod, string>();
  return [...groups].flatMap(([budget, pods]) => {
    // A drain is held back only when it is sure to fail: whether the node's other pods move first or not.
    const doubtful = pods.some((pod) => stranded.has(pod)) ? pods.filter((pod) => !isUnmanaged(pod, cluster)) : [];
    const alone = doubtful.length > 0 ? [...findMisfits(doubtful, others, cluster)] : [];
    const misfits = new Map(alone.slice(0, pods.filter((pod) => stranded.has(pod)).length));
    return (isCurrent(budget) && deadEnd(budget, pods, misfits, circumstances)) || [];
  });
}

function deadEnd(
  budget: PodDisruptionBudget,
  pods: Pod[],
  misfits: Misfits,
  circumstances: Circumstances,
): DeadEnd | undefined {
  const { cluster, inTenant } = circumstances;
  const bare = pods.filter((pod) => isUnmanaged(pod, cluster));
  const [pod] = [...misfits.keys(), ...bare];
  // An operator that makes its own pods also chooses where the next one goes.
  if (!pod || hasCustomOwner(pod)) return undefined;

  const { spare, setbacks } = outlookOf(budget, circumstances);
  const isShut = spare <= 0;
  if (isShut && (!misfits.has(pod) || isTiedHere(pod, cluster) || operatorOf(budget, pod))) return undefined;
  const unplaced = setbacks.filter(({ obstacle }) => obstacle.reason === 'ReplacementUnschedulable').length;
  if (misfits.size + bare.length + unplaced <= spare) return undefined;

  const why = misfits.has(pod) ? (misfits.get(pod) ?? 'no other node is open') : 'nothing recreates it';
  const obstacle = stuckOn(
    'DrainCannotFinish',
    about('PodDisruptionBudget', budget, inTenant),
    `${pod.metadata.name} (${why})`,
  );
  return { obstacle, pod, isShut };
}
