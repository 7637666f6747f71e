import type { Node, PersistentVolume } from '../../api/upstream/kubernetes';
import { isDeleting } from '../../api/object';
import type { TenantCluster } from '../objects/cluster';
import { hasReturned, staysOnNode, volumesOf } from '../objects/pods';

const uniqueNameOf = ({ spec }: PersistentVolume): string =>
  `kubernetes.io/csi/${spec?.csi?.driver}^${spec?.csi?.volumeHandle}`;

/** The volumes that must detach before the VM goes. Those of pods that stay never will. */
export function volumesToDetach(node: Node, cluster: TenantCluster): string[] {
  const nodeName = node.metadata.name;
  const attached = cluster.attachments
    .list()
    .filter(({ spec, status }) => spec.nodeName === nodeName && status?.attached)
    .flatMap(({ spec }) => spec.source.persistentVolumeName ?? []);

  const names = new Map(cluster.volumes.list().map((volume) => [uniqueNameOf(volume), volume.metadata.name]));
  const reported = (node.status?.volumesAttached ?? []).map(({ name }) => names.get(name) ?? name);

  const staying = cluster
    .podsOn(nodeName)
    .filter((pod) => staysOnNode(pod, cluster) || hasReturned(pod, node, cluster));
  const kept = new Set(staying.flatMap((pod) => volumesOf(pod, cluster)).map(({ metadata }) => metadata.name));
  return [...new Set([...attached, ...reported])].filter((name) => !kept.has(name)).sort();
}

/** Kubernetes asks for a volume to be detached only once the kubelet has unmounted it. */
export const unmountedVolumes = ({ metadata }: Node, cluster: TenantCluster): string[] =>
  cluster.attachments
    .list()
    .filter((attachment) => attachment.spec.nodeName === metadata.name && isDeleting(attachment))
    .flatMap(({ spec }) => spec.source.persistentVolumeName ?? []);
