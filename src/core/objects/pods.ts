import type { Node, PersistentVolume, Pod } from '../../api/upstream/kubernetes';
import { controllerOf, hasCondition, type OwnerReference } from '../../api/object';
import { SURGED_LABEL } from '../../api/ours/labels';
import type { Cluster } from './cluster';
import { closedSince } from './holds';
import { toleratesCordon } from './cordon';
import { instructionFor, mustComplete } from './terms';

export const MIRROR_ANNOTATION = 'kubernetes.io/config.mirror';

/** Where OpenShift, Kubernetes, the network plugins and the hub's agents run their own pods. */
const PLATFORM_NAMESPACE =
  /^(openshift|kube|open-cluster-management|calico|tigera)-|^(openshift|cilium|multicluster-engine|hypershift)$/;

/** Its operator expects to lose it with any node, and the tenant's administrator can change nothing about it. */
export const isPlatformPod = ({ metadata }: Pod): boolean => PLATFORM_NAMESPACE.test(metadata.namespace ?? '');

export const isFinished = ({ status }: Pod): boolean => status?.phase === 'Succeeded' || status?.phase === 'Failed';

export const isReady = (pod: Pod): boolean => hasCondition(pod, 'Ready');

/** Who wrote the node's name into the pod's spec, past the scheduler. A binding by the scheduler leaves no such trace. */
export const nodeNamerOf = ({ metadata }: Pod): string | undefined =>
  metadata.managedFields?.find(({ fieldsV1 }) => 'f:nodeName' in (fieldsV1?.['f:spec'] ?? {}))?.manager;

export const hasEmptyDir = ({ spec }: Pod): boolean => spec.volumes?.some((volume) => volume.emptyDir) ?? false;

export const hasClaims = ({ spec }: Pod): boolean =>
  spec.volumes?.some((volume) => volume.persistentVolumeClaim ?? volume.ephemeral) ?? false;

/** We have taken it from its ReplicaSet, so that its replacement starts while it still runs. */
export const isSurged = ({ metadata }: Pod): boolean => metadata.labels?.[SURGED_LABEL] !== undefined;

/** Its controller, or the Deployment that owns it while it is surged. */
export const keeperOf = (pod: Pod): OwnerReference | undefined =>
  controllerOf(pod) ?? pod.metadata.ownerReferences?.find(({ kind }) => kind === 'Deployment');

/** Nothing would recreate it: it has no controller, or its DaemonSet is gone. */
export function isUnmanaged(pod: Pod, cluster: Cluster): boolean {
  const owner = controllerOf(pod);
  if (owner?.kind !== 'DaemonSet' || owner.apiVersion !== 'apps/v1') return !owner && !isSurged(pod);
  return !cluster.daemonSets.get({ namespace: pod.metadata.namespace, name: owner.name });
}

/** Its replacement may come straight back to the cordoned node, which is the emptiest. */
export const ignoresCordon = (pod: Pod): boolean =>
  controllerOf(pod) !== undefined && (toleratesCordon(pod) || nodeNamerOf(pod) !== undefined);

/** It came past the cordon. Evicting it would only bring the next, for ever. */
export const hasReturned = (pod: Pod, node: Node | undefined, cluster: Cluster): boolean =>
  ignoresCordon(pod) && !mustComplete(pod, cluster) && Date.parse(pod.metadata.creationTimestamp) >= closedSince(node);

/** The pods that a drain never touches. */
export const staysOnNode = (pod: Pod, cluster: Cluster): boolean =>
  pod.metadata.annotations?.[MIRROR_ANNOTATION] !== undefined ||
  instructionFor(pod, cluster)?.behavior === 'Skip' ||
  (controllerOf(pod)?.kind === 'DaemonSet' && !isUnmanaged(pod, cluster));

/** The pods that a drain has yet to remove from the node. */
export function workloadsOn(nodeName: string, cluster: Cluster): Pod[] {
  const node = cluster.nodes.get({ name: nodeName });
  return cluster
    .podsOn(nodeName)
    .filter((pod) => !isFinished(pod) && !staysOnNode(pod, cluster) && !hasReturned(pod, node, cluster));
}

export function volumesOf({ metadata, spec }: Pod, cluster: Cluster): PersistentVolume[] {
  return (spec.volumes ?? []).flatMap((volume) => {
    const claim = volume.ephemeral ? `${metadata.name}-${volume.name}` : volume.persistentVolumeClaim?.claimName;
    const name = claim && cluster.claims.get({ namespace: metadata.namespace, name: claim })?.spec?.volumeName;
    return (name && cluster.volumes.get({ name })) || [];
  });
}
