import type { Node, PersistentVolume, PersistentVolumeClaim, Pod, StorageClass } from '../../api/upstream/kubernetes';
import type { Cluster } from '../objects/cluster';
import { matchesNode } from '../objects/selectors';
import { type Filter, type FilterFor, labelOf, type Layout } from './layout';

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

/** The volumes that a replacement would mount too. */
export const lastingVolumesOf = (pod: Pod, cluster: Cluster): PersistentVolume[] =>
  mountsOf(pod, cluster).flatMap(({ volume }) => volume ?? []);

const classOf = ({ spec }: PersistentVolumeClaim, cluster: Cluster): StorageClass | undefined =>
  cluster.storageClasses.get({ name: spec?.storageClassName ?? '' });

/** A rule that each of the pod's claims must pass. */
function forEachMount(filterFor: (mount: Mount, layout: Layout) => Filter | undefined): FilterFor {
  return (pod, layout) => {
    const filters = mountsOf(pod, layout.cluster).flatMap((mount) => filterFor(mount, layout) ?? []);
    return filters.length > 0 ? (node) => filters.every((passes) => passes(node)) : undefined;
  };
}

export const reaches = ({ spec }: PersistentVolume, node: Node): boolean =>
  matchesNode(spec?.nodeAffinity?.required, node);

export const volumeAffinity = forEachMount(({ volume }) => volume && ((node) => reaches(volume, node)));

const OLD_PREFIX = 'failure-domain.beta.kubernetes.io/';
const PREFIX = 'topology.kubernetes.io/';
export const ZONE_LABELS = [OLD_PREFIX, PREFIX].flatMap((prefix) => [`${prefix}zone`, `${prefix}region`]);

/** A node with no zone or region at all is taken for one of a single-zone cluster. */
export function sharesZone({ metadata: { labels } }: PersistentVolume, node: Node): boolean {
  const agreesOn = (key: string): boolean => {
    const zones = labels?.[key]?.split('__');
    const own = labelOf(node, key) ?? labelOf(node, key.replace(OLD_PREFIX, PREFIX));
    return !zones?.every(Boolean) || zones.includes(own ?? '');
  };
  return ZONE_LABELS.every(agreesOn) || ZONE_LABELS.every((key) => labelOf(node, key) === undefined);
}

export const volumeZone = forEachMount(({ volume }) => volume?.metadata.labels && ((node) => sharesZone(volume, node)));

function provisionsOn({ provisioner, allowedTopologies = [] }: StorageClass, node: Node): boolean {
  if (provisioner === 'kubernetes.io/no-provisioner') return false;
  const nodeSelectorTerms = allowedTopologies.map(({ matchLabelExpressions = [] }) => ({
    matchExpressions: matchLabelExpressions.map((expression) => ({ ...expression, operator: 'In' })),
  }));
  return nodeSelectorTerms.length === 0 || matchesNode({ nodeSelectorTerms }, node);
}

/** Where a class that binds at once will put the volume is unknown. A spare volume counts whatever its size. */
export const unboundClaims = forEachMount(({ claim, volume }, { cluster }) => {
  const storageClass = volume ? undefined : classOf(claim, cluster);
  if (storageClass?.volumeBindingMode !== 'WaitForFirstConsumer') return undefined;
  const isSpare = ({ spec, status }: PersistentVolume): boolean =>
    status?.phase === 'Available' && spec?.storageClassName === storageClass.metadata.name;
  let spares: PersistentVolume[] | undefined;
  return (node) =>
    provisionsOn(storageClass, node) ||
    (spares ??= cluster.volumes.list().filter(isSpare)).some((spare) => reaches(spare, node));
});

const SINGLE_POD_ACCESS = 'ReadWriteOncePod';

/** A pod on another node cannot mount it while this one runs. */
export const hasSingleWriterClaim = (pod: Pod, cluster: Cluster): boolean =>
  mountsOf(pod, cluster).some(
    ({ claim, isEphemeral }) => !isEphemeral && !claim.spec?.accessModes?.some((mode) => mode.endsWith('Many')),
  );

export const singlePodClaims = forEachMount(({ claim: { metadata, spec }, isEphemeral }, layout) => {
  if (isEphemeral || !spec?.accessModes?.includes(SINGLE_POD_ACCESS)) return undefined;
  const includes = (other: Pod): boolean =>
    other.spec.volumes?.some(({ persistentVolumeClaim }) => persistentVolumeClaim?.claimName === metadata.name) ??
    false;
  const users = layout.count({ name: `mounts ${metadata.name}`, namespace: metadata.namespace, includes });
  return () => users.size === 0;
});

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
