import type { Pod, PodDisruptionBudget } from '../../api/upstream/kubernetes';
import { conditionOf, controllerOf, type OwnerReference } from '../../api/object';
import type { Cluster } from '../objects/cluster';
import { isFinished, isReady } from '../objects/pods';
import { matchesLabels } from '../objects/selectors';
import { isCustom } from './workloads';

// What the API server's eviction call makes of a disruption budget.

export const selects = ({ spec }: PodDisruptionBudget, pod: Pod): boolean =>
  matchesLabels(spec?.selector, pod.metadata.labels);

/** The API server ignores budgets for a pod that has not started. */
export const budgetsOf = (pod: Pod, cluster: Pick<Cluster, 'budgetsIn'>): PodDisruptionBudget[] =>
  pod.status?.phase === 'Pending' || isFinished(pod)
    ? []
    : cluster.budgetsIn(pod.metadata.namespace ?? '').filter((budget) => selects(budget, pod));

export function groupByBudget(pods: Pod[], cluster: Pick<Cluster, 'budgetsIn'>): Map<PodDisruptionBudget, Pod[]> {
  const groups = new Map<PodDisruptionBudget, Pod[]>();
  for (const pod of pods) {
    for (const budget of budgetsOf(pod, cluster)) {
      if (!groups.has(budget)) groups.set(budget, []);
      groups.get(budget)?.push(pod);
    }
  }
  return groups;
}

export const isCurrent = ({ metadata, status }: PodDisruptionBudget): boolean =>
  (status?.observedGeneration ?? 0) >= (metadata.generation ?? 0);

export const allowanceOf = (budget: PodDisruptionBudget): number =>
  isCurrent(budget) ? (budget.status?.disruptionsAllowed ?? 0) : 0;

/** Whether the budget lets these pods go now. Those that are not Ready cost it nothing, unless it is short already. */
export function canSpare(budget: PodDisruptionBudget, pods: Pod[]): boolean {
  const { currentHealthy = 0, desiredHealthy = 0 } = budget.status ?? {};
  const ignoresUnready =
    budget.spec?.unhealthyPodEvictionPolicy === 'AlwaysAllow' ||
    (desiredHealthy > 0 && currentHealthy >= desiredHealthy);
  return allowanceOf(budget) >= Math.max(pods.filter(isReady).length, ignoresUnready ? 0 : 1);
}

/** When the budget last opened or shut. */
export const lastTurnOf = (budget: PodDisruptionBudget): number =>
  Date.parse(conditionOf(budget, 'DisruptionAllowed')?.lastTransitionTime ?? '') || 0;

/** The custom resource whose operator runs the pod or its budget, and may open that once it sees the cordon. */
export const operatorOf = (budget: PodDisruptionBudget, pod: Pod): OwnerReference | undefined =>
  [controllerOf(pod), ...(budget.metadata.ownerReferences ?? [])].find((owner) => owner && isCustom(owner));
