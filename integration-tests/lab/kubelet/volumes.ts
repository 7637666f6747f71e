import {
  Nodes,
  type PersistentVolume,
  type PersistentVolumeClaim,
  PersistentVolumeClaims,
  PersistentVolumes,
  Pods,
  StorageClasses,
  type VolumeAttachment,
  VolumeAttachments,
} from '../../../src/api/upstream/kubernetes';
import { isDeleting, type Ref } from '../../../src/api/object';
import { ignoring } from '../../../src/kube/errors';
import type { Cluster } from '../cluster';
import { delayOf } from '../faults';
import type { Kubelets } from './kubelets';
import { attachableVolumes, attachmentName, isFinished } from './pod-state';

const DRIVER = 'disks.lab.guestdrain.io';
const FINALIZER = 'external-attacher/disks-lab-guestdrain-io';
const ATTACH_MS = 200;
const DETACH_MS = 200;

export interface Attacher {
  /** Attaches or detaches a volume only once `isReady` agrees. Returns the function to call when its answer changes. */
  dependOn(isReady: (attachment: VolumeAttachment) => boolean): (attachment: Ref) => void;
}

/** A CSI driver and the attach-detach controller. Kubernetes' own binder binds what this provisions. */
export async function startVolumes(kubelets: Kubelets): Promise<Attacher> {
  const { cluster } = kubelets;
  const attachments = cluster.cache(VolumeAttachments);
  const ofVolume = attachments.index(({ spec }) => spec.source.persistentVolumeName);
  const onNode = attachments.index(({ spec }) => spec.nodeName);
  const volumeOf = ({ spec }: VolumeAttachment): Ref => ({ name: spec.source.persistentVolumeName ?? '' });

  cluster.control('provisioner', PersistentVolumeClaims, (claim) => provision(cluster, claim)).on(StorageClasses);

  const placer = cluster
    .control('attach-detach', PersistentVolumes, (volume) => place(kubelets, volume, ofVolume(volume.metadata.name)))
    .on(Pods, (pod) => attachableVolumes(cluster, pod).map(({ metadata }) => metadata))
    .on(PersistentVolumeClaims, ({ spec }) => [{ name: spec?.volumeName ?? '' }])
    .on(VolumeAttachments, (attachment) => [volumeOf(attachment)])
    .on(Nodes, ({ metadata }) => onNode(metadata.name).map(volumeOf));
  kubelets.onChange(() => placer.wakeAll());

  const dependencies: ((attachment: VolumeAttachment) => boolean)[] = [];
  const attacher = cluster
    .control('attacher', VolumeAttachments, async (attachment) =>
      dependencies.every((isReady) => isReady(attachment)) ? attach(cluster, attachment) : undefined,
    )
    .on(PersistentVolumeClaims, ({ spec }) => ofVolume(spec?.volumeName ?? '').map(({ metadata }) => metadata));

  cluster
    .control('attached volumes', Nodes, async (node) => {
      const volumesAttached = onNode(node.metadata.name)
        .filter(({ status, spec }) => status?.attached && spec.attacher === DRIVER)
        .map((attachment) => `kubernetes.io/csi/${DRIVER}^${volumeOf(attachment).name}`)
        .sort()
        .map((name) => ({ name, devicePath: '' }));
      await cluster.setStatus(Nodes, node, { volumesAttached });
    })
    .on(VolumeAttachments, ({ spec }) => [{ name: spec.nodeName }]);

  await cluster.apply(StorageClasses, {
    metadata: { name: 'standard', annotations: { 'storageclass.kubernetes.io/is-default-class': 'true' } },
    provisioner: DRIVER,
  });
  return {
    dependOn(isReady) {
      dependencies.push(isReady);
      return (ref) => attacher.wake(ref);
    },
  };
}

async function provision(cluster: Cluster, { metadata, spec = {} }: PersistentVolumeClaim): Promise<undefined> {
  const { storageClassName = '', accessModes, volumeMode, resources } = spec;
  if (spec.volumeName || cluster.cache(StorageClasses).get({ name: storageClassName })?.provisioner !== DRIVER) return;
  const name = `pvc-${metadata.uid}`;
  const manifest = {
    metadata: { name, annotations: { 'pv.kubernetes.io/provisioned-by': DRIVER } },
    spec: {
      storageClassName,
      accessModes,
      volumeMode,
      capacity: resources?.requests,
      claimRef: { namespace: metadata.namespace, name: metadata.name, uid: metadata.uid },
      csi: { driver: DRIVER, volumeHandle: name },
    },
  };
  await cluster.client.create(PersistentVolumes, manifest).catch(ignoring(409));
}

async function place(kubelets: Kubelets, volume: PersistentVolume, existing: VolumeAttachment[]): Promise<undefined> {
  const { cluster } = kubelets;
  const { name } = volume.metadata;
  if (volume.spec?.csi?.driver !== DRIVER) return;
  if (volume.status?.phase === 'Released' && existing.length === 0) {
    return void (await cluster.client.delete(PersistentVolumes, { name }));
  }

  const wanted = cluster
    .cache(Pods)
    .list()
    .filter((pod) => !isFinished(pod) && attachableVolumes(cluster, pod).includes(volume))
    .flatMap((pod) => pod.spec.nodeName ?? []);
  for (const attachment of existing) {
    const { nodeName } = attachment.spec;
    // Only a working kubelet can say that the volume is unmounted; a deleted Node needs no such word.
    const unmounted = kubelets.workingBoot(nodeName) || !cluster.cache(Nodes).get({ name: nodeName });
    if (wanted.includes(nodeName) || !unmounted || isDeleting(attachment)) continue;
    await cluster.client.delete(VolumeAttachments, { name: attachment.metadata.name });
  }

  const shared = volume.spec.accessModes?.some((mode) => mode.endsWith('Many'));
  const missing = wanted.filter((node) => !existing.some(({ spec }) => spec.nodeName === node));
  for (const nodeName of shared ? missing : missing.slice(0, existing.length ? 0 : 1)) {
    const metadata = { name: attachmentName(name, nodeName), finalizers: [FINALIZER] };
    const spec = { attacher: DRIVER, nodeName, source: { persistentVolumeName: name } };
    await cluster.client.create(VolumeAttachments, { metadata, spec }).catch(ignoring(409));
  }
}

async function attach(cluster: Cluster, attachment: VolumeAttachment): Promise<number | undefined> {
  if (attachment.spec.attacher !== DRIVER) return;
  const volume = cluster.cache(PersistentVolumes).get({ name: attachment.spec.source.persistentVolumeName ?? '' });
  const { namespace, name = '' } = volume?.spec?.claimRef ?? {};
  const claim = cluster.cache(PersistentVolumeClaims).get({ namespace, name });

  if (isDeleting(attachment)) {
    const wait = cluster.remaining(attachment, 'detach', delayOf(claim, 'detach-after', DETACH_MS));
    return wait || void (await cluster.setFinalizer(VolumeAttachments, attachment, FINALIZER, false));
  }
  const wait = cluster.remaining(attachment, 'attach', delayOf(claim, 'attach-after', ATTACH_MS));
  return wait || void (await cluster.setStatus(VolumeAttachments, attachment, { attached: true }));
}
