import type { Node, Pod } from '../../api/kubernetes';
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
  return layout.tryOut(() => {
    for (const other of lower) layout.remove(other, node);
    if (!fits()) return undefined;
    const victims: Pod[] = [];
    for (const other of lower.sort((a, b) => priorityOf(b) - priorityOf(a))) {
      layout.add(other, node);
      if (fits()) continue;
      layout.remove(other, node);
      victims.push(other);
    }
    return victims;
  });
}
