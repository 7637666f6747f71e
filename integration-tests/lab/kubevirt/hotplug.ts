import { createHash } from 'node:crypto';
import { type Pod, Pods, type VolumeAttachment, VolumeAttachments } from '../../../src/api/upstream/kubernetes';
import type { VirtualMachine } from '../../../src/api/upstream/kubevirt';
import { controllerOf, isDeleting, keyOf, ownerReferenceTo, type Ref } from '../../../src/api/object';
import type { Manifest } from '../../../src/kube/client';
import { ignoring } from '../../../src/kube/errors';
import { identityOf } from '../cluster';
import { hasFault } from '../faults';
import { faultAnnotations } from '../fixture/workloads';
import { namesake } from '../loop';
import type { Tenant, World } from '../world';
import { domainOf, type Instance, Instances, VIRT_CONTROLLER, VIRT_HANDLER, Vms } from './types';

const APP = 'hotplug-disk';
const SOCKETS_VOLUME = 'hotplug-disks';

export const isHotplugPod = ({ metadata }: Pod): boolean => metadata.labels?.['kubevirt.io'] === APP;

const volumeOf = ({ spec }: VolumeAttachment): string => spec.source.persistentVolumeName ?? '';
const volumesIn = ({ spec }: Pod): string[] =>
  (spec.volumes ?? []).map(({ name }) => name).filter((name) => name !== SOCKETS_VOLUME);
const isRunning = (pod: Pod): boolean => pod.status?.phase === 'Running' && !isDeleting(pod);

/** virt-controller's pass for such a VM ends where the deletion of its VMI is refused, before it unplugs any volume. */
const isToBeStopped = (vm: VirtualMachine | undefined): boolean =>
  isDeleting(vm) || vm?.spec.runStrategy === 'Halted' || vm?.status?.stateChangeRequests?.[0]?.action === 'Stop';

/** As KubeVirt before 1.8 makes it: bound to the launcher's host, with only the launcher's tolerations. */
function hotplugPod(launcher: Pod, volumes: string[]): Manifest {
  const digest = createHash('sha256')
    .update([launcher.metadata.uid, ...volumes].join())
    .digest('hex');
  const onHost = { key: 'kubernetes.io/hostname', operator: 'In', values: [launcher.spec.nodeName] };
  return {
    metadata: {
      namespace: launcher.metadata.namespace,
      name: `hp-volume-${digest.slice(0, 8)}`,
      labels: { 'kubevirt.io': APP },
      annotations: faultAnnotations({ 'ready-after': '0s' }) as Record<string, string>,
      ownerReferences: [{ ...ownerReferenceTo(Pods, launcher), controller: true, blockOwnerDeletion: true }],
    },
    spec: {
      affinity: {
        nodeAffinity: {
          requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [{ matchExpressions: [onHost] }] },
        },
      },
      tolerations: launcher.spec.tolerations,
      terminationGracePeriodSeconds: 0,
      containers: [{ name: APP, image: 'virt-launcher' }],
      // The guest's volumes have no claims on the management cluster here, so only their names are real.
      volumes: [SOCKETS_VOLUME, ...volumes].map((name) => ({ name, emptyDir: {} })),
    },
  };
}

/**
 * KubeVirt's CSI driver and volume hotplug, for one tenant. One pod on the host carries all of a guest's volumes, so
 * each change to them needs a new pod, and the old one holds its volumes until the new one runs.
 */
export function startHotplug(world: World, tenant: Tenant): void {
  const { management, hypervisor } = world;
  const { namespace } = tenant;
  const client = management.as(VIRT_CONTROLLER);
  const pods = management.cache(Pods);
  const attachmentsOn = tenant.cluster.cache(VolumeAttachments).index(({ spec }) => spec.nodeName);
  const vmOf = (pod: Pod): Ref[] => {
    const launcher = isHotplugPod(pod) ? pods.get({ namespace, name: controllerOf(pod)?.name ?? '' }) : pod;
    return launcher?.metadata.namespace === namespace ? domainOf(launcher) : [];
  };
  const hotplugPodsIn = pods.index((pod) => (isHotplugPod(pod) ? pod.metadata.namespace : undefined));
  const podsOf = (vm: Ref): Pod[] =>
    hotplugPodsIn(namespace).filter((pod) => vmOf(pod).some((ref) => keyOf(ref) === keyOf(vm)));

  /** Undefined for a VM that is not running, or whose volumes the lab attaches without hotplug. */
  function launcherOf(vm: Ref): Pod | undefined {
    const domain = hypervisor.get(vm);
    const isOff = world.hasPlainGuests || hasFault(management.cache(Vms).get(vm), 'hotplug', 'off');
    return domain && !domain.stopping && !isOff ? pods.get(domain.launcher) : undefined;
  }

  const wakeAttacher = tenant.attacher.dependOn((attachment) => {
    const vm = { namespace, name: attachment.spec.nodeName };
    if (!launcherOf(vm)) return true;
    const plugged = podsOf(vm).some((pod) => isRunning(pod) && volumesIn(pod).includes(volumeOf(attachment)));
    return plugged !== isDeleting(attachment);
  });

  async function pass(vmi: Instance): Promise<undefined> {
    if (vmi.metadata.namespace !== namespace) return;
    const launcher = launcherOf(vmi.metadata);
    const attachments = attachmentsOn(vmi.metadata.name);
    for (const { metadata } of attachments) wakeAttacher(metadata);
    const volumes = launcher
      ? attachments
          .filter((one) => !isDeleting(one) || isToBeStopped(management.cache(Vms).get(vmi.metadata)))
          .map(volumeOf)
          .sort()
      : [];
    const wanted = launcher && volumes.length > 0 ? hotplugPod(launcher, volumes) : undefined;

    const existing = podsOf(vmi.metadata);
    const current = existing.find(({ metadata }) => metadata.name === wanted?.metadata.name);
    const isNeeded = (pod: Pod): boolean =>
      pod === current || (wanted !== undefined && !(current && isRunning(current)) && isRunning(pod));
    if (wanted && !current && !isDeleting(launcher)) await client.create(Pods, wanted).catch(ignoring(409));
    for (const pod of existing) if (!isNeeded(pod)) await client.delete(Pods, identityOf(pod));

    const volumeStatus = existing
      .filter((pod) => isNeeded(pod) && isRunning(pod))
      .flatMap((pod) =>
        volumesIn(pod).map((name) => ({
          name,
          target: '',
          phase: volumes.includes(name) ? 'Ready' : 'Detaching',
          hotplugVolume: { attachPodName: pod.metadata.name, attachPodUID: pod.metadata.uid },
        })),
      );
    await management.update(Instances, vmi, { status: { volumeStatus } }, management.as(VIRT_HANDLER));
  }

  const controller = management
    .control('hotplug', Instances, pass)
    .on(Pods, vmOf)
    .on(Vms, namesake)
    .on(VolumeAttachments, ({ spec }) => [{ namespace, name: spec.nodeName }], tenant.cluster);
  world.onReset(async () => controller.wakeAll());
}
