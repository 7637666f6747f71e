import type { Pod } from '../../api/kubernetes';
import { controllerOf, isDeleting } from '../../api/object';
import type { Cluster } from '../cluster';
import { isFinished, isReady } from '../pods';

const MAX_AWAITED_WORKLOADS = 500;

/** Short enough that a full node's list fits in a status; a collision only means a little more waiting. */
const workloadOf = (pod: Pod): string | undefined => controllerOf(pod)?.uid.slice(0, 8);

/** The workloads to wait for after these pods have left. One that was broken before is not among them. */
export const displacedWorkloads = (pods: Pod[], known: string[] = []): string[] =>
  [...new Set([...known, ...pods.filter(isReady).flatMap((pod) => workloadOf(pod) ?? [])])].slice(
    0,
    MAX_AWAITED_WORKLOADS,
  );

export function unreadyReplacements(workloads: string[], drainStartedAt: string | undefined, cluster: Cluster): Pod[] {
  const displaced = new Set<string | undefined>(workloads);
  // Creation times are cut to whole seconds.
  const since = Date.parse(drainStartedAt ?? '') - 1000;
  return cluster.pods
    .list()
    .filter((pod) => displaced.has(workloadOf(pod)) && Date.parse(pod.metadata.creationTimestamp) >= since)
    .filter((pod) => !isReady(pod) && !isFinished(pod) && !isDeleting(pod));
}
