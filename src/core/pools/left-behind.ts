import { isDeleting } from '../../api/object';
import { LEFT_BEHIND_LABEL } from '../../api/ours/pools';
import type { Machine } from '../../api/upstream/hypershift';
import type { Pod } from '../../api/upstream/kubernetes';
import { canSpare, selects } from '../drain/budgets';
import { outlookOf } from '../drain/outlook';
import { isLive } from '../drain/workloads';
import type { Cluster } from '../objects/cluster';
import type { HoldPatch } from '../objects/holds';
import { ignoresCordon, staysOnNode } from '../objects/pods';
import { DRAIN_LABEL, mustComplete } from '../objects/terms';
import { about, type Blocker, stuckOn } from '../requests/findings';
import { isEmptied } from './deletion';

// Cluster API lists a node's pods anew for each round of evictions, and ends only on an empty list. A pod that ignores
// the cordon is replaced on the same node, which is the emptiest, so that drain never ends unless told to skip the pod.

export interface Relabelling {
  do: 'LabelPod';
  pod: Pod;
  patch: HoldPatch;
}

export const isBeingDrained = (machine: Machine): boolean =>
  isDeleting(machine) && machine.status?.nodeRef !== undefined && !isEmptied(machine);

const isLeftBehind = ({ metadata }: Pod): boolean => metadata.labels?.[LEFT_BEHIND_LABEL] !== undefined;

const cordonIgnorersOn = ({ status }: Machine, cluster: Cluster): Pod[] =>
  (status?.nodeRef?.name ? cluster.podsOn(status.nodeRef.name) : []).filter(
    (pod) => ignoresCordon(pod) && !mustComplete(pod, cluster) && (isLeftBehind(pod) || !staysOnNode(pod, cluster)),
  );

/** Both times are cut to whole seconds, so a pod of the same second is evicted once more. */
const cameDuringDrain = (pod: Pod, { metadata }: Machine): boolean =>
  Date.parse(pod.metadata.creationTimestamp) > Date.parse(metadata.deletionTimestamp ?? '');

/** Whether a pod's replacement may yet come back to the Machine's node. */
export const expectsReturns = (machine: Machine, cluster: Cluster): boolean =>
  isBeingDrained(machine) && cordonIgnorersOn(machine, cluster).some((pod) => !cameDuringDrain(pod, machine));

/** Pods that came back go down with the node, all at once, so they are skipped only while their budgets spare them all. */
export function planLeftBehind(
  machine: Machine,
  cluster: Cluster,
  now: number,
): { relabellings: Relabelling[]; blockers: Blocker[] } {
  const returned = isBeingDrained(machine)
    ? cordonIgnorersOn(machine, cluster).filter((pod) => isLive(pod) && cameDuringDrain(pod, machine))
    : [];
  const circumstances = {
    cluster,
    inTenant: true,
    closedAt: Date.parse(machine.metadata.deletionTimestamp ?? ''),
    now,
  };
  const needed = new Set<Pod>();
  const blockers: Blocker[] = [];
  for (const namespace of new Set(returned.map(({ metadata }) => metadata.namespace ?? ''))) {
    for (const budget of cluster.budgetsIn(namespace)) {
      // Pending pods count too: they will be running by the time that the node goes.
      const pods = returned.filter((pod) => pod.metadata.namespace === namespace && selects(budget, pod));
      const [first] = pods;
      if (!first) continue;
      const areTooMany = pods.length > outlookOf(budget, circumstances).spare;
      const object = about('PodDisruptionBudget', budget, true);
      if (areTooMany) blockers.push(stuckOn('ReturnedPodsOverBudget', object, first.metadata.name));
      if (areTooMany || !canSpare(budget, pods)) for (const pod of pods) needed.add(pod);
    }
  }

  // Labels come off first, so that a write that fails cannot leave a pod skipped that its budget needs.
  const neededFirst = returned.toSorted((a, b) => Number(needed.has(b)) - Number(needed.has(a)));
  return { relabellings: neededFirst.flatMap((pod) => relabel(pod, !needed.has(pod))), blockers };
}

/** For when nobody will watch the budgets any more, while Cluster API still has pods to evict against them. */
export const stopLeavingBehind = (machine: Machine, cluster: Cluster): Relabelling[] =>
  cordonIgnorersOn(machine, cluster)
    .filter((pod) => cluster.budgetsIn(pod.metadata.namespace ?? '').some((budget) => selects(budget, pod)))
    .flatMap((pod) => relabel(pod, false));

function relabel(pod: Pod, stays: boolean): Relabelling[] {
  const labels = { [DRAIN_LABEL]: stays ? 'skip' : null, [LEFT_BEHIND_LABEL]: stays ? 'true' : null };
  return stays === isLeftBehind(pod) ? [] : [{ do: 'LabelPod', pod, patch: { metadata: { labels, annotations: {} } } }];
}
