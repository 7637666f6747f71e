import type { Node, PersistentVolume, PersistentVolumeClaim, Pod, StorageClass } from '../../api/kubernetes';
import type { Cluster } from '../cluster';
import { matchesNode } from '../selectors';
import { type Filter, type FilterFor, labelOf } from './layout';

interface Mount {
  claim: PersistentVolumeClaim;
  /** Undefined if the claim has yet to be bound. */
  volume: PersistentVolume | undefined;
  isEphemeral: boolean;
}

function mountsOf({ metadata, spec }: Pod, cluster: Cluster): Mount[] {
  return (spec.volumes ?? []).flatMap(({ name, ephemeral, persistentVolumeClaim }) => {
    const claimName = ephemeral ? `${metadata.name}-${name}` : persistentVolumeClaim?.claimName;
    const claim = claimName && cluster.claims.get({ namespace: metadata.namespace, name: claimName });
    if (!claim) return [];
    // An ephemeral volume dies with its pod, and the replacement gets a new one of the same class.
    const volumeName = ephemeral ? undefined : claim.spec?.volumeName;
    const volume = volumeName ? cluster.volumes.get({ name: volumeName }) : undefined;
    return volumeName && !volume ? [] : { claim, volume, isEphemeral: ephemeral !== undefined };
  });
}

const classOf = ({ spec }: PersistentVolumeClaim, cluster: Cluster): StorageClass | undefined =>
  cluster.storageClasses.get({ name: spec?.storageClassName ?? '' });

/** A rule that each of the pod's claims must pass. */
function forEachMount(filterFor: (mount: Mount, cluster: Cluster) => Filter | undefined): FilterFor {
  return (pod, { cluster }) => {
    const filters = mountsOf(pod, cluster).flatMap((mount) => filterFor(mount, cluster) ?? []);
    return filters.length > 0 ? (node) => filters.every((passes) => passes(node)) : undefined;
  };
}

const reaches = ({ spec }: PersistentVolume, node: Node): boolean => matchesNode(spec?.nodeAffinity?.required, node);

export const volumeAffinity = forEachMount(({ volume }) => volume && ((node) => reaches(volume, node)));

const OLD_PREFIX = 'failure-domain.beta.kubernetes.io/';
const PREFIX = 'topology.kubernetes.io/';
export const ZONE_LABELS = [OLD_PREFIX, PREFIX].flatMap((prefix) => [`${prefix}zone`, `${prefix}region`]);

export const volumeZone = forEachMount(({ volume }) => {
  const wanted = ZONE_LABELS.flatMap((key) => {
    const values = volume?.metadata.labels?.[key]?.split('__');
    return values?.every(Boolean) ? { key, values } : [];
  });
  if (wanted.length === 0) return undefined;
  return (node) =>
    ZONE_LABELS.every((key) => labelOf(node, key) === undefined) ||
    wanted.every(({ key, values }) =>
      values.includes(labelOf(node, key) ?? labelOf(node, key.replace(OLD_PREFIX, PREFIX)) ?? ''),
    );
});

function provisionsOn({ provisioner, allowedTopologies = [] }: StorageClass, node: Node): boolean {
  if (provisioner === 'kubernetes.io/no-provisioner') return false;
  const nodeSelectorTerms = allowedTopologies.map(({ matchLabelExpressions = [] }) => ({
    matchExpressions: matchLabelExpressions.map((expression) => ({ ...expression, operator: 'In' })),
  }));
  return nodeSelectorTerms.length === 0 || matchesNode({ nodeSelectorTerms }, node);
}

/** Where a class that binds at once will put the volume is unknown. A spare volume counts whatever its size. */
export const unboundClaims = forEachMount(({ claim, volume }, cluster) => {
  const storageClass = volume ? undefined : classOf(claim, cluster);
  if (storageClass?.volumeBindingMode !== 'WaitForFirstConsumer') return undefined;
  const isSpare = ({ spec, status }: PersistentVolume): boolean =>
    status?.phase === 'Available' && spec?.storageClassName === storageClass.metadata.name;
  let spares: PersistentVolume[] | undefined;
  return (node) =>
    provisionsOn(storageClass, node) ||
    (spares ??= cluster.volumes.list().filter(isSpare)).some((spare) => reaches(spare, node));
});

export const SINGLE_POD_ACCESS = 'ReadWriteOncePod';

export const singlePodClaims: FilterFor = (pod, layout) => {
  const isTaken = ({ claim: { metadata, spec }, isEphemeral }: Mount): boolean => {
    if (isEphemeral || !spec?.accessModes?.includes(SINGLE_POD_ACCESS)) return false;
    const includes = (other: Pod): boolean =>
      other.spec.volumes?.some(({ persistentVolumeClaim }) => persistentVolumeClaim?.claimName === metadata.name) ??
      false;
    return layout.count({ name: `mounts ${metadata.name}`, namespace: metadata.namespace, includes }).size > 0;
  };
  return mountsOf(pod, layout.cluster).some(isTaken) ? () => false : undefined;
};

interface Attachment {
  driver: string;
  handle: string;
}

const attachmentsOf = (pod: Pod, cluster: Cluster): Attachment[] =>
  mountsOf(pod, cluster).flatMap(({ claim, volume }) => {
    const driver = volume ? volume.spec?.csi?.driver : classOf(claim, cluster)?.provisioner;
    const handle = volume ? volume.spec?.csi?.volumeHandle : claim.metadata.uid;
    return driver && handle ? { driver, handle } : [];
  });

const handlesOf = (driver: string, attachments: Attachment[]): Set<string> =>
  new Set(attachments.filter((attachment) => attachment.driver === driver).map(({ handle }) => handle));

export const attachLimits: FilterFor = (pod, layout) => {
  const { cluster } = layout;
  const wanted = attachmentsOf(pod, cluster);
  if (wanted.length === 0) return undefined;
  return (node) =>
    (cluster.csiNodes.get({ name: node.metadata.name })?.spec?.drivers ?? []).every(({ name, allocatable }) => {
      const handles = handlesOf(name, wanted);
      if (handles.size === 0 || allocatable?.count === undefined) return true;
      const attached = handlesOf(
        name,
        layout.podsOn(node).flatMap((other) => attachmentsOf(other, cluster)),
      );
      const added = [...handles].filter((handle) => !attached.has(handle)).length;
      return added === 0 || attached.size + added <= allocatable.count;
    });
};
