import { controllerOf, isDeleting, type OwnerReference } from '../../api/object';
import type { Subject } from '../../api/ours/maintenance';
import type { Deployment, Pod } from '../../api/upstream/kubernetes';
import type { Cluster } from '../objects/cluster';
import { isReady, isSurged } from '../objects/pods';
import { isLongRunning } from '../objects/terms';
import { remembered } from '../placement/layout';
import { about } from '../requests/findings';
import { isLive, refusalOf, replicatorOf } from './workloads';

/** The pods that stand in for each other: those of all a Deployment's ReplicaSets, or of one other controller. */
export interface Family {
  subject: Subject;
  deployment?: Deployment;
  /** Neither finished nor terminating. */
  pods: Pod[];
  /** What its spec asks for. A custom resource's cannot be read, so there it is the pods that exist. */
  wanted: number;
  /** Why the API server refuses its next pod. */
  refusal?: string;
}

export type FamilyOf = (pod: Pod) => Family | undefined;

function headOf(pod: Pod, cluster: Cluster): OwnerReference | undefined {
  if (isSurged(pod)) return pod.metadata.ownerReferences?.find(({ kind }) => kind === 'Deployment');
  const replicator = replicatorOf(pod, cluster);
  const above = replicator?.kind === 'ReplicaSet' ? controllerOf(replicator) : undefined;
  return isLongRunning(pod) ? (above?.kind === 'Deployment' ? above : controllerOf(pod)) : undefined;
}

function membersOf({ uid }: OwnerReference, cluster: Cluster): Pod[] {
  const replicaSets = cluster.workloads?.replicaSetsOf(uid) ?? [];
  return [uid, ...replicaSets.map(({ metadata }) => metadata.uid)]
    .flatMap((keeper) => cluster.podsOf(keeper))
    .filter((pod) => headOf(pod, cluster)?.uid === uid);
}

/** Good for one pass. `isEvicted` knows of the evictions that the cache may not show yet. */
export function familiesIn(cluster: Cluster, isEvicted: (pod: Pod) => boolean = () => false): FamilyOf {
  const families = new Map<string, Family>();
  return (pod) => {
    const { namespace = '' } = pod.metadata;
    const head = headOf(pod, cluster);
    if (!head) return undefined;
    return remembered(families, head.uid, () => {
      const members = membersOf(head, cluster);
      const ref = { namespace, name: head.name };
      const found = cluster.workloads?.deployments.get(ref);
      const deployment = found?.metadata.uid === head.uid && !isDeleting(found) ? found : undefined;
      const wanted = (deployment ?? replicatorOf(pod, cluster))?.spec?.replicas ?? members.length;
      const refusal = refusalOf(deployment ?? replicatorOf(pod, cluster));
      const pods = members.filter((one) => isLive(one) && !isEvicted(one));
      return { subject: about(head.kind, ref, true), deployment, pods, wanted, refusal };
    });
  };
}

/** A surged pod goes as soon as another is Ready, so that other must not count on it in turn. */
export const isReadyBeyond = (nodeNames: (string | undefined)[], { pods }: Family): boolean =>
  pods.some((pod) => isReady(pod) && !isSurged(pod) && !nodeNames.includes(pod.spec.nodeName));
