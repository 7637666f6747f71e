import type { Node } from '../../api/kubernetes';
import type { Warning } from '../../api/maintenance';
import { controllerOf, isDeleting } from '../../api/object';
import type { Cluster } from '../cluster';
import { about, warn } from '../findings';
import { findMisfits } from '../fit';
import { isCordonedByOthers } from '../holds';
import { cordonManagerOf, isOpen, otherDrainerOf } from '../nodes';
import { hasEmptyDir, isFinished, isUnmanaged, volumesOf, workloadsOn } from '../pods';
import { matchesNode } from '../selectors';

const REPLICATING_KINDS = ['ReplicaSet', 'StatefulSet', 'ReplicationController'];

export const foreignCordonOn = (node: Node, inTenant: boolean): Warning[] =>
  isCordonedByOthers(node)
    ? [warn('AlreadyCordoned', about('Node', node, inTenant), otherDrainerOf(node) ?? cordonManagerOf(node))]
    : [];

function countReplicas(cluster: Cluster): Map<string | undefined, number> {
  const counts = new Map<string | undefined, number>();
  for (const pod of cluster.pods.list().filter((pod) => !isFinished(pod) && !isDeleting(pod))) {
    const uid = controllerOf(pod)?.uid;
    counts.set(uid, (counts.get(uid) ?? 0) + 1);
  }
  return counts;
}

/** What draining a guest costs its workloads, even when all goes well. */
export function costsOfDraining(node: Node, cluster: Cluster): Warning[] {
  const pods = workloadsOn(node.metadata.name, cluster).filter((pod) => !isDeleting(pod));
  const otherGuests = cluster.nodes.list().filter((other) => other !== node);
  const recreated = pods.filter((pod) => !isUnmanaged(pod, cluster));
  const misfits = findMisfits(recreated, otherGuests.filter(isOpen), cluster);
  const replicas = countReplicas(cluster);

  return pods.flatMap((pod) => {
    const object = about('Pod', pod, true);
    const owner = controllerOf(pod);
    const local = volumesOf(pod, cluster).find(({ spec }) => {
      const affinity = spec?.nodeAffinity?.required;
      return affinity && !otherGuests.some((other) => matchesNode(affinity, other));
    });

    const warnings: Warning[] = [];
    if (isUnmanaged(pod, cluster)) warnings.push(warn('UnmanagedPod', object));
    if (hasEmptyDir(pod)) warnings.push(warn('EmptyDirData', object));
    if (owner && REPLICATING_KINDS.includes(owner.kind) && replicas.get(owner.uid) === 1) {
      warnings.push(warn('SingleReplica', object));
    }
    if (local) warnings.push(warn('LocalVolume', object, local.metadata.name));
    else if (misfits.has(pod)) warnings.push(warn('PodDoesNotFit', object));
    return warnings;
  });
}
