// For up to 50 s after a VM stops, its pods still show as Ready, and their disruption budgets still count them.

import type { HostedCluster } from '../../api/upstream/hypershift';
import type { PodDisruptionBudget } from '../../api/upstream/kubernetes';
import { selects } from '../drain/budgets';
import { isLive } from '../drain/workloads';
import type { Cluster, ManagementCluster } from '../objects/cluster';
import { isReady } from '../objects/pods';
import { remembered } from '../placement/layout';
import { activeMaintenancesIn } from '../tenants/budget';

/** The tenant's guests whose VMs have been released to shut down, and are not back yet. */
export const guestsGoingDown = (tenant: HostedCluster, management: ManagementCluster): string[] =>
  activeMaintenancesIn(tenant, management).flatMap(({ status = {} }) => {
    const { phase = '', treatment, outcome, guestNode } = status;
    const shutsDown = treatment?.action === 'Restart' || treatment?.action === 'Stop';
    return (shutsDown && ['Moving', 'Held', 'Recovering'].includes(phase) && !outcome && guestNode) || [];
  });

/** The budgets as Kubernetes will count them, once it has missed the pods on these guests. */
export function budgetsWithout(guests: string[], cluster: Cluster): Cluster['budgetsIn'] {
  function recount(budget: PodDisruptionBudget): PodDisruptionBudget {
    const { metadata, status } = budget;
    const ready = cluster
      .podsIn(metadata.namespace ?? '')
      .filter((pod) => selects(budget, pod) && isLive(pod) && isReady(pod));
    const currentHealthy = ready.filter(({ spec }) => !guests.includes(spec.nodeName ?? '')).length;
    if (!status || currentHealthy === ready.length) return budget;
    const spare = Math.max(0, currentHealthy - (status.desiredHealthy ?? 0));
    const disruptionsAllowed = Math.min(spare, status.disruptionsAllowed ?? 0);
    return { ...budget, status: { ...status, currentHealthy, disruptionsAllowed } };
  }

  const affected = new Set(guests.flatMap((name) => cluster.podsOn(name)).map(({ metadata }) => metadata.namespace));
  const recounted = new Map<string, PodDisruptionBudget[]>();
  return (namespace) =>
    affected.has(namespace)
      ? remembered(recounted, namespace, () => cluster.budgetsIn(namespace).map(recount))
      : cluster.budgetsIn(namespace);
}
