import type { PersistentVolume, Pod } from '../api/kubernetes';
import { controllerOf, hasCondition } from '../api/object';
import type { Cluster } from './cluster';

export const DRAIN_LABEL = 'cluster.x-k8s.io/drain';
export const MIRROR_ANNOTATION = 'kubernetes.io/config.mirror';

export const isFinished = ({ status }: Pod): boolean => status?.phase === 'Succeeded' || status?.phase === 'Failed';

export const isReady = (pod: Pod): boolean => hasCondition(pod, 'Ready');

/** Who wrote the node's name into the pod's spec, past the scheduler. A binding by the scheduler leaves no such trace. */
export const nodeNamerOf = ({ metadata }: Pod): string | undefined =>
  metadata.managedFields?.find(({ fieldsV1 }) => 'f:nodeName' in (fieldsV1?.['f:spec'] ?? {}))?.manager;

export const hasEmptyDir = ({ spec }: Pod): boolean => spec.volumes?.some((volume) => volume.emptyDir) ?? false;

export const hasClaims = ({ spec }: Pod): boolean =>
  spec.volumes?.some((volume) => volume.persistentVolumeClaim ?? volume.ephemeral) ?? false;

/** Nothing would recreate it: it has no controller, or its DaemonSet is gone. */
export function isUnmanaged(pod: Pod, cluster: Cluster): boolean {
  const owner = controllerOf(pod);
  if (owner?.kind !== 'DaemonSet' || owner.apiVersion !== 'apps/v1') return !owner;
  return !cluster.daemonSets.get({ namespace: pod.metadata.namespace, name: owner.name });
}

/** The pods that a drain leaves where they are. */
export const staysOnNode = (pod: Pod, cluster: Cluster): boolean =>
  pod.metadata.annotations?.[MIRROR_ANNOTATION] !== undefined ||
  pod.metadata.labels?.[DRAIN_LABEL]?.toLowerCase() === 'skip' ||
  (controllerOf(pod)?.kind === 'DaemonSet' && !isUnmanaged(pod, cluster));

/** The pods that would die with the node. */
export const workloadsOn = (nodeName: string, cluster: Cluster): Pod[] =>
  cluster.podsOn(nodeName).filter((pod) => !isFinished(pod) && !staysOnNode(pod, cluster));

export function volumesOf({ metadata, spec }: Pod, cluster: Cluster): PersistentVolume[] {
  return (spec.volumes ?? []).flatMap((volume) => {
    const claim = volume.ephemeral ? `${metadata.name}-${volume.name}` : volume.persistentVolumeClaim?.claimName;
    const name = claim && cluster.claims.get({ namespace: metadata.namespace, name: claim })?.spec?.volumeName;
    return (name && cluster.volumes.get({ name })) || [];
  });
}
