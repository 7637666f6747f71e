import {
  type PersistentVolume,
  PersistentVolumeClaims,
  PersistentVolumes,
  type Pod,
  VolumeAttachments,
} from '../../../src/api/upstream/kubernetes';
import { controllerOf, isDeleting } from '../../../src/api/object';
import type { Cluster } from '../cluster';

export const isFinished = (pod: Pod): boolean => pod.status?.phase === 'Succeeded' || pod.status?.phase === 'Failed';

/** No drain removes these. */
export const staysOnNode = (pod: Pod): boolean =>
  controllerOf(pod)?.kind === 'DaemonSet' || pod.metadata.annotations?.['kubernetes.io/config.mirror'] !== undefined;

/** A pod that is harmed if its node goes down under it. */
export const isWorkload = (pod: Pod): boolean => !isFinished(pod) && !staysOnNode(pod);

export const containerIdOf = (boot: string): string => `cri-o://${boot}`;

/** No container outlives its machine's boot, whatever the pod's status still says. */
export const startedUnder = (pod: Pod, boot: string | undefined): boolean =>
  boot !== undefined && pod.status?.containerStatuses?.[0]?.containerID === containerIdOf(boot);

export const attachmentName = (volume: string, node: string): string => `csi-${volume}-${node}`;

/** Those of the pod's volumes that must be attached to its node. */
export function attachableVolumes(cluster: Cluster, { metadata, spec }: Pod): PersistentVolume[] {
  return (spec.volumes ?? []).flatMap(({ persistentVolumeClaim }) => {
    const name = persistentVolumeClaim?.claimName;
    const claim = name ? cluster.cache(PersistentVolumeClaims).get({ namespace: metadata.namespace, name }) : undefined;
    const volume = cluster.cache(PersistentVolumes).get({ name: claim?.spec?.volumeName ?? '' });
    return volume?.spec?.csi ? [volume] : [];
  });
}

export const hasVolumes = (cluster: Cluster, pod: Pod): boolean =>
  attachableVolumes(cluster, pod).every(({ metadata }) => {
    const name = attachmentName(metadata.name, pod.spec.nodeName ?? '');
    const attachment = cluster.cache(VolumeAttachments).get({ name });
    return attachment?.status?.attached && !isDeleting(attachment);
  });
