import {
  type DaemonSet,
  type Deployment,
  type Job,
  type Node,
  type PersistentVolume,
  type PersistentVolumeClaim,
  type Pod,
  type Replicator,
  TEMPLATE_HASH_LABEL,
} from '../../api/upstream/kubernetes';
import { SURGE_ANNOTATION } from '../../api/ours/labels';
import type { VirtualMachine, VirtualMachineInstance } from '../../api/upstream/kubevirt';
import type { KubeObject, Metadata } from '../../api/object';
import { cordonManagerOf } from '../../core/objects/nodes';
import { inlineDisksOf } from '../../core/placement/conflicts';
import { DEFAULT_SCHEDULER } from '../../core/placement/rehearsal';
import { isHardSpread } from '../../core/placement/spread';
import { ZONE_LABELS } from '../../core/placement/storage';
import { isReady, MIRROR_ANNOTATION, nodeNamerOf } from '../../core/objects/pods';
import { DO_NOT_DISRUPT_ANNOTATION, SAFE_TO_EVICT_ANNOTATION } from '../../core/objects/terms';
import { withSharedParts } from './shared-parts';

// Only what the planners read is kept, since the management cluster's pods and VMs are most of the controller's memory.

type Spec = Pod['spec'];
type Container = Spec['containers'][number];
type Volume = NonNullable<Spec['volumes']>[number];

const unlessEmpty = <T>(items: T[] | undefined): T[] | undefined => (items?.length ? items : undefined);

function only(keys: string[], values: Record<string, string> = {}): Record<string, string> | undefined {
  const kept = unlessEmpty(Object.entries(values).filter(([key]) => keys.includes(key)));
  return kept && Object.fromEntries(kept);
}

function identity({ name, namespace, uid, resourceVersion, creationTimestamp, deletionTimestamp }: Metadata): Metadata {
  return { name, namespace, uid, resourceVersion, creationTimestamp, deletionTimestamp };
}

export function trimMetadata<T extends KubeObject>(object: T): T {
  const { managedFields, annotations: all = {}, ...metadata } = object.metadata;
  const { 'kubectl.kubernetes.io/last-applied-configuration': lastApplied, ...annotations } = all;
  return { ...object, metadata: { ...metadata, annotations } };
}

const trimProbe = (probe: Container['readinessProbe']): Container['readinessProbe'] =>
  probe && {
    initialDelaySeconds: probe.initialDelaySeconds,
    periodSeconds: probe.periodSeconds,
    failureThreshold: probe.failureThreshold,
  };

function trimContainer({ name, restartPolicy, resources, ports }: Container): Container {
  const hostPorts = unlessEmpty(ports?.filter(({ hostPort }) => hostPort));
  return { name, restartPolicy, resources: { requests: resources?.requests }, ...(hostPorts && { ports: hostPorts }) };
}

const withProbes = (container: Container): Container => ({
  ...trimContainer(container),
  startupProbe: trimProbe(container.startupProbe),
  readinessProbe: trimProbe(container.readinessProbe),
});

/** Why a pod is not Ready is kept only while it is not. */
function trimPodStatus({ status = {} }: Pod): Pod['status'] {
  const { phase, nominatedNodeName, conditions = [], initContainerStatuses = [], containerStatuses = [] } = status;
  const waiting = [...initContainerStatuses, ...containerStatuses].find(({ state }) => state?.waiting);
  return {
    phase,
    nominatedNodeName,
    reason: waiting?.state?.waiting?.reason,
    conditions: conditions
      .filter(({ type, status }) => type === 'Ready' || (type === 'PodScheduled' && status === 'False'))
      .map(({ type, status, reason, message, lastTransitionTime }) =>
        status === 'True'
          ? { type, status, lastTransitionTime }
          : { type, status, reason, message, lastTransitionTime },
      ),
  };
}

function onlyRequired<T>(rules: { requiredDuringSchedulingIgnoredDuringExecution?: T } = {}): typeof rules | undefined {
  const required = rules.requiredDuringSchedulingIgnoredDuringExecution;
  return required ? { requiredDuringSchedulingIgnoredDuringExecution: required } : undefined;
}

function trimAffinity(affinity: Spec['affinity']): Spec['affinity'] {
  const nodeAffinity = onlyRequired(affinity?.nodeAffinity);
  const podAffinity = onlyRequired(affinity?.podAffinity);
  const podAntiAffinity = onlyRequired(affinity?.podAntiAffinity);
  return (nodeAffinity ?? podAffinity ?? podAntiAffinity) && { nodeAffinity, podAffinity, podAntiAffinity };
}

/** Few pods have these, and a field that is undefined still takes room. */
function rarePlacementOf({
  topologySpreadConstraints,
  resources,
  preemptionPolicy,
  schedulerName,
}: Spec): Partial<Spec> {
  const spread = unlessEmpty(topologySpreadConstraints?.filter(isHardSpread));
  return {
    ...(spread && { topologySpreadConstraints: spread }),
    ...(resources?.requests && { resources: { requests: resources.requests } }),
    ...(preemptionPolicy === 'Never' && { preemptionPolicy }),
    ...(schedulerName !== DEFAULT_SCHEDULER && { schedulerName }),
  };
}

function trimPodVolume(volume: Volume): Volume[] {
  if (volume.ephemeral) return [{ name: volume.name, ephemeral: {} }];
  return (volume.emptyDir ?? volume.persistentVolumeClaim ?? inlineDisksOf(volume)[0]) ? [volume] : [];
}

/** What replicas, or the pods of one node, have in common. */
const SHARED_METADATA: (keyof Metadata)[] = ['namespace', 'labels', 'ownerReferences'];
const SHARED_SPEC: (keyof Spec)[] = [
  'nodeName',
  'nodeSelector',
  'tolerations',
  'affinity',
  'containers',
  'initContainers',
  'volumes',
];

export function trimPod(pod: Pod, earlier?: Pod): Pod {
  const { metadata, spec } = pod;
  const namer = nodeNamerOf(pod);
  // Spelt out, since an object that is built by spreading takes twice the room.
  const keptMetadata: Metadata = {
    name: metadata.name,
    namespace: metadata.namespace,
    uid: metadata.uid,
    resourceVersion: metadata.resourceVersion,
    creationTimestamp: metadata.creationTimestamp,
    deletionTimestamp: metadata.deletionTimestamp,
    deletionGracePeriodSeconds: metadata.deletionGracePeriodSeconds,
    labels: metadata.labels,
    ownerReferences: metadata.ownerReferences,
    finalizers: metadata.finalizers,
    annotations: only([MIRROR_ANNOTATION, DO_NOT_DISRUPT_ANNOTATION, SAFE_TO_EVICT_ANNOTATION], metadata.annotations),
    managedFields: namer ? [{ manager: namer, fieldsV1: { 'f:spec': { 'f:nodeName': {} } } }] : undefined,
  };
  const keptSpec: Spec = {
    nodeName: spec.nodeName,
    priority: spec.priority,
    nodeSelector: spec.nodeSelector,
    tolerations: spec.tolerations,
    overhead: spec.overhead,
    restartPolicy: spec.restartPolicy,
    terminationGracePeriodSeconds: spec.terminationGracePeriodSeconds,
    affinity: trimAffinity(spec.affinity),
    containers: spec.containers.map(isReady(pod) ? trimContainer : withProbes),
    initContainers: spec.initContainers?.map(trimContainer),
    volumes: spec.volumes?.flatMap(trimPodVolume),
    ...rarePlacementOf(spec),
  };
  return {
    metadata: withSharedParts(keptMetadata, SHARED_METADATA, earlier?.metadata),
    spec: withSharedParts(keptSpec, SHARED_SPEC, earlier?.spec),
    status: trimPodStatus(pod),
  };
}

export const trimReplicator = ({ metadata, spec, status }: Replicator): Replicator => ({
  metadata: {
    ...identity(metadata),
    ownerReferences: metadata.ownerReferences,
    labels: only([TEMPLATE_HASH_LABEL], metadata.labels),
  },
  spec: { replicas: spec?.replicas },
  status: { conditions: status?.conditions },
});

export const trimDeployment = ({ metadata, spec, status }: Deployment): Deployment => ({
  metadata: { ...identity(metadata), annotations: only([SURGE_ANNOTATION], metadata.annotations) },
  spec: { replicas: spec?.replicas, strategy: spec?.strategy, selector: {}, template: {} },
  status: { conditions: status?.conditions?.filter(({ type }) => type === 'ReplicaFailure') },
});

export function trimJob({ metadata, spec, status }: Job): Job {
  const { backoffLimit, backoffLimitPerIndex, podFailurePolicy } = spec ?? {};
  return {
    metadata: identity(metadata),
    spec: { backoffLimit, backoffLimitPerIndex, podFailurePolicy, template: {} },
    status: { failed: status?.failed },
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
  spec: {
    volumeName: spec?.volumeName,
    storageClassName: spec?.storageClassName,
    accessModes: spec?.accessModes,
  },
});

export function trimVolume({ metadata, spec, status }: PersistentVolume): PersistentVolume {
  return {
    metadata: { ...identity(metadata), labels: only(ZONE_LABELS, metadata.labels) },
    spec: {
      nodeAffinity: spec?.nodeAffinity,
      storageClassName: spec?.storageClassName,
      csi: spec?.csi && { driver: spec.csi.driver, volumeHandle: spec.csi.volumeHandle },
    },
    status: { phase: status?.phase },
  };
}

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
  const { evictionStrategy, terminationGracePeriodSeconds, domain, nodeSelector } = vmi.spec;
  const { phase, nodeName, evacuationNodeName, conditions, interfaces, volumeStatus, migrationState } =
    vmi.status ?? {};
  return {
    metadata: trimMetadata(vmi).metadata,
    spec: { evictionStrategy, terminationGracePeriodSeconds, domain, nodeSelector },
    status: {
      phase,
      nodeName,
      evacuationNodeName,
      interfaces,
      ...(migrationState && {
        migrationState: { migrationUid: migrationState.migrationUid, sourcePod: migrationState.sourcePod },
      }),
      conditions: conditions?.map(({ type, status, reason }) => ({ type, status, reason })),
      volumeStatus: volumeStatus?.filter(({ hotplugVolume }) => hotplugVolume),
    },
  };
}
