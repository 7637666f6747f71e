import type { DaemonSet, Node, PersistentVolume, PersistentVolumeClaim, Pod } from '../../api/kubernetes';
import type { VirtualMachine, VirtualMachineInstance } from '../../api/kubevirt';
import type { KubeObject, Metadata } from '../../api/object';
import { cordonManagerOf } from '../../core/nodes';
import { MIRROR_ANNOTATION } from '../../core/pods';

// Only what the planners read is kept, since a fleet's pods and VMs are most of the controller's memory.

type Container = Pod['spec']['containers'][number];

function identity({ name, namespace, uid, resourceVersion, creationTimestamp, deletionTimestamp }: Metadata): Metadata {
  return { name, namespace, uid, resourceVersion, creationTimestamp, deletionTimestamp };
}

export function trimMetadata<T extends KubeObject>(object: T): T {
  const { managedFields, annotations: all = {}, ...metadata } = object.metadata;
  const { 'kubectl.kubernetes.io/last-applied-configuration': lastApplied, ...annotations } = all;
  return { ...object, metadata: { ...metadata, annotations } };
}

const trimContainer = ({ name, restartPolicy, resources }: Container): Container => ({
  name,
  restartPolicy,
  resources: { requests: resources?.requests },
});

export function trimPod({ metadata, spec, status }: Pod): Pod {
  const { labels, ownerReferences, finalizers, annotations } = metadata;
  const mirror = annotations?.[MIRROR_ANNOTATION];
  const { nodeName, priority, nodeSelector, tolerations, overhead, affinity } = spec;
  return {
    metadata: {
      ...identity(metadata),
      labels,
      ownerReferences,
      finalizers,
      annotations: mirror === undefined ? undefined : { [MIRROR_ANNOTATION]: mirror },
    },
    spec: {
      nodeName,
      priority,
      nodeSelector,
      tolerations,
      overhead,
      affinity: affinity?.nodeAffinity && { nodeAffinity: affinity.nodeAffinity },
      containers: spec.containers.map(trimContainer),
      initContainers: spec.initContainers?.map(trimContainer),
      volumes: spec.volumes?.filter((volume) => volume.emptyDir ?? volume.persistentVolumeClaim ?? volume.ephemeral),
    },
    status: {
      phase: status?.phase,
      conditions: status?.conditions
        ?.filter(({ type }) => type === 'Ready')
        .map(({ type, status }) => ({ type, status })),
    },
  };
}

export function trimNode(node: Node): Node {
  const manager = cordonManagerOf(node);
  const managedFields = manager ? [{ manager, fieldsV1: { 'f:spec': { 'f:unschedulable': {} } } }] : undefined;
  return {
    metadata: { ...node.metadata, managedFields },
    spec: node.spec,
    status: { ...node.status, images: undefined },
  };
}

export const trimDaemonSet = ({ metadata }: DaemonSet): DaemonSet => ({ metadata: identity(metadata) });

export const trimClaim = ({ metadata, spec }: PersistentVolumeClaim): PersistentVolumeClaim => ({
  metadata: identity(metadata),
  spec: { volumeName: spec?.volumeName },
});

export const trimVolume = ({ metadata, spec }: PersistentVolume): PersistentVolume => ({
  metadata: identity(metadata),
  spec: {
    nodeAffinity: spec?.nodeAffinity,
    csi: spec?.csi && { driver: spec.csi.driver, volumeHandle: spec.csi.volumeHandle },
  },
});

export function trimVM(vm: VirtualMachine): VirtualMachine {
  const { runStrategy, running, template } = vm.spec;
  const { terminationGracePeriodSeconds, domain } = template?.spec ?? {};
  return {
    metadata: trimMetadata(vm).metadata,
    spec: { runStrategy, running, template: { spec: { terminationGracePeriodSeconds, domain } } },
    status: { printableStatus: vm.status?.printableStatus, stateChangeRequests: vm.status?.stateChangeRequests },
  };
}

export function trimVMI(vmi: VirtualMachineInstance): VirtualMachineInstance {
  const { evictionStrategy, terminationGracePeriodSeconds, domain } = vmi.spec;
  const { phase, nodeName, evacuationNodeName, conditions, interfaces, volumeStatus } = vmi.status ?? {};
  return {
    metadata: trimMetadata(vmi).metadata,
    spec: { evictionStrategy, terminationGracePeriodSeconds, domain },
    status: {
      phase,
      nodeName,
      evacuationNodeName,
      interfaces,
      conditions: conditions?.map(({ type, status, reason }) => ({ type, status, reason })),
      volumeStatus: volumeStatus?.filter(({ hotplugVolume }) => hotplugVolume),
    },
  };
}
