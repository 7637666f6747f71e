import type { Node, Pod } from '../../api/upstream/kubernetes';
import { type Layout, remembered } from './layout';
import { judge } from './rules';

const priorityOf = ({ spec }: Pod): number => spec.priority ?? 0;

const lowestPriorities = new WeakMap<Layout, number>();

function lowestPriorityIn({ cluster, arrivals }: Layout): number {
  return cluster.pods
    .list()
    .concat(arrivals)
    .reduce((lowest, pod) => Math.min(lowest, priorityOf(pod)), Infinity);
}

export const mayPreempt = (pod: Pod, layout: Layout): boolean =>
  pod.spec.preemptionPolicy !== 'Never' &&
  priorityOf(pod) > remembered(lowestPriorities, layout, () => lowestPriorityIn(layout));

/**
 * The pods that the scheduler would remove from the node for this one's sake; undefined if that would not help.
 * It takes away all of lower priority, then puts back as many as it can. Budgets sway its choice, but never stop it.
 */
export function victimsOn(node: Node, pod: Pod, layout: Layout): Pod[] | undefined {
  const lower = layout.podsOn(node).filter((other) => priorityOf(other) < priorityOf(pod));
  if (lower.length === 0) return undefined;
  const fits = (): boolean => judge(pod, layout)(node) === undefined;
  // By halves, since judging the pod again is the cost, and most pods can stay.
  const putBack = (pods: Pod[]): Pod[] => {
    for (const other of pods) layout.add(other, node);
    if (fits()) return [];
    for (const other of pods) layout.remove(other, node);
    const half = Math.floor(pods.length / 2);
    return half === 0 ? pods : [...putBack(pods.slice(0, half)), ...putBack(pods.slice(half))];
  };
  return layout.tryOut(() => {
    for (const other of lower) layout.remove(other, node);
    return fits() ? putBack(lower.sort((a, b) => priorityOf(b) - priorityOf(a))) : undefined;
  });
}
