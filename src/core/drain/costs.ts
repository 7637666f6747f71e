import type { Job, Node, Pod } from '../../api/upstream/kubernetes';
import type { Warning } from '../../api/ours/maintenance';
import { controllerOf, isDeleting, type OwnerReference } from '../../api/object';
import type { Cluster } from '../objects/cluster';
import { about, warn } from '../requests/findings';
import { isCordonedByOthers } from '../objects/holds';
import { cordonManagerOf, otherDrainerOf } from '../objects/nodes';
import { remembered } from '../placement/layout';
import { lastingVolumesOf } from '../placement/storage';
import { hasEmptyDir, ignoresCordon, isPlatformPod, isUnmanaged } from '../objects/pods';
import { isLongRunning, markOf, mustComplete } from '../objects/terms';
import { matchesNode } from '../objects/selectors';
import { formatDuration } from '../objects/units';
import { groupByBudget } from './budgets';
import type { Misfits } from './forecast';
import { aboutWorkload, countPodsByOwner, countPodsOf, refusalOf, replicatorOf } from './workloads';

const DEFAULT_BACKOFF_LIMIT = 6;

export const foreignCordonOn = (node: Node, inTenant: boolean): Warning[] =>
  isCordonedByOthers(node)
    ? [warn('AlreadyCordoned', about('Node', node, inTenant), otherDrainerOf(node) ?? cordonManagerOf(node))]
    : [];

/** The pods that a drain evicts and that someone other than the platform cares about. */
export const atStake = (pods: Pod[], cluster: Cluster): Pod[] =>
  pods.filter((pod) => !isDeleting(pod) && !mustComplete(pod, cluster) && !isPlatformPod(pod));

function failsAfter(evictions: number, { spec, status }: Job): boolean {
  const rule = spec?.podFailurePolicy?.rules.find(({ onPodConditions }) =>
    onPodConditions?.some(({ type }) => type === 'DisruptionTarget'),
  );
  if (rule && rule.action !== 'Count') return rule.action !== 'Ignore';
  return (
    spec?.backoffLimitPerIndex === 0 ||
    (status?.failed ?? 0) + evictions > (spec?.backoffLimit ?? DEFAULT_BACKOFF_LIMIT)
  );
}

/** What is gone for good once these pods have been evicted, wherever their replacements go. */
export function lossesOf(leaving: Pod[], cluster: Cluster, inTenant: boolean): Warning[] {
  const pods = atStake(leaving, cluster);
  const evictionsOf = countPodsByOwner(pods);
  return pods.flatMap((pod) => {
    const { namespace, name } = pod.metadata;
    const object = about('Pod', pod, inTenant);
    const owner = controllerOf(pod);

    const warnings: Warning[] = [];
    if (isUnmanaged(pod, cluster)) warnings.push(warn('UnmanagedPod', object));
    if (hasEmptyDir(pod)) warnings.push(warn('EmptyDirData', object));
    if (owner && !isLongRunning(pod)) {
      const ref = { namespace, name: owner.name };
      const job = owner.kind === 'Job' ? cluster.workloads?.jobs.get(ref) : undefined;
      const reason = job && failsAfter(evictionsOf(owner), job) ? 'JobWillFail' : 'JobInterrupted';
      warnings.push(warn(reason, about(owner.kind, ref, inTenant), name));
    }
    return warnings;
  });
}

export const unhonouredMarksOf = (leaving: Pod[], cluster: Cluster): Warning[] =>
  atStake(leaving, cluster)
    .filter((pod) => isLongRunning(pod) && markOf(pod))
    .map((pod) => warn('MarkNotHonoured', about('Pod', pod, true), markOf(pod)));

/** The pods that may still be stopping when a drain of `timeoutMs` is over. 0 is no limit. */
export const slowToStop = (leaving: Pod[], timeoutMs: number, cluster: Cluster): Warning[] =>
  leaving.flatMap((pod) => {
    const graceMs = (pod.spec.terminationGracePeriodSeconds ?? 0) * 1000;
    // Routers ask for an hour, and use it only while connections are open.
    const outlasts = timeoutMs > 0 && graceMs > timeoutMs && !isPlatformPod(pod) && !mustComplete(pod, cluster);
    return outlasts ? warn('GraceOutlastsDeadline', about('Pod', pod, true), formatDuration(graceMs)) : [];
  });

/** Which of a node's workloads are down or short while it is out. */
export function gapsOf(leaving: Pod[], node: Node, stranded: Misfits, cluster: Cluster, inTenant = true): Warning[] {
  const replicas = new Map<string, number>();
  const replicasOf = (owner: OwnerReference): number =>
    remembered(replicas, owner.uid, () => countPodsOf(owner, cluster));
  const otherNodes = cluster.nodes.list().filter((other) => other !== node);

  return atStake(leaving, cluster).flatMap((pod) => {
    const object = about('Pod', pod, inTenant);
    const owner = controllerOf(pod);
    const replicator = replicatorOf(pod, cluster);
    const refusal = refusalOf(replicator);
    const local = lastingVolumesOf(pod, cluster).find(({ spec }) => {
      const affinity = spec?.nodeAffinity?.required;
      return affinity && !otherNodes.some((other) => matchesNode(affinity, other));
    });

    const warnings: Warning[] = [];
    if (owner && !isUnmanaged(pod, cluster) && isLongRunning(pod) && replicasOf(owner) === 1) {
      warnings.push(warn('SingleReplica', object));
    }
    if (replicator && refusal) warnings.push(warn('ReplacementRefused', aboutWorkload(replicator), refusal));
    if (ignoresCordon(pod)) warnings.push(warn('PodIgnoresCordon', object));
    else if (local) warnings.push(warn('LocalVolume', object, local.metadata.name));
    else if (stranded.has(pod)) warnings.push(warn('PodDoesNotFit', object, stranded.get(pod)));
    return warnings;
  });
}

/** The budgets that will hold the node if all their pods that ignore the cordon come back to it. */
export const riskyReturnsOf = (leaving: Pod[], cluster: Cluster, inTenant: boolean): Warning[] =>
  [...groupByBudget(leaving.filter(ignoresCordon), cluster)]
    .filter(([{ status }, pods]) => pods.length > (status?.expectedPods ?? 0) - (status?.desiredHealthy ?? 0))
    .map(([budget]) => warn('ReturnsMayBlock', about('PodDisruptionBudget', budget, inTenant)));

export const returnsOf = (returned: Pod[], inTenant: boolean): Warning[] =>
  returned.map((pod) => warn('PodReturned', about('Pod', pod, inTenant)));
