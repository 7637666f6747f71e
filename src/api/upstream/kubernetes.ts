import type * as k8s from '@kubernetes/client-node';
import { type Condition, type KubeObject, resource } from '../object';

/** The official types say Date where the wire has a string. */
export type Wire<T> = T extends Date ? string : T extends object ? { [K in keyof T]: Wire<T[K]> } : T;

type Stored<T> = KubeObject & Wire<Omit<T, keyof KubeObject>>;

export type ConfigMap = Stored<k8s.V1ConfigMap>;
export type CSINode = Stored<k8s.V1CSINode>;
export type DaemonSet = Stored<k8s.V1DaemonSet>;
export type Deployment = Stored<k8s.V1Deployment>;
export type Event = Stored<k8s.CoreV1Event>;
export type Job = Stored<k8s.V1Job>;
export type Lease = Stored<k8s.V1Lease>;
export type Namespace = Stored<k8s.V1Namespace>;
export type Node = Stored<k8s.V1Node>;
export type PersistentVolume = Stored<k8s.V1PersistentVolume>;
export type PersistentVolumeClaim = Stored<k8s.V1PersistentVolumeClaim>;
export type Pod = Stored<k8s.V1Pod> & { spec: Wire<k8s.V1PodSpec> };
export type PodDisruptionBudget = Stored<k8s.V1PodDisruptionBudget>;
export type Secret = Stored<k8s.V1Secret>;
export type StorageClass = Stored<k8s.V1StorageClass>;
export type VolumeAttachment = Stored<k8s.V1VolumeAttachment>;
export type WebhookConfiguration = Stored<k8s.V1MutatingWebhookConfiguration>;
type AccessReview = Stored<k8s.V1SubjectAccessReview>;

/** What ReplicaSets, StatefulSets and ReplicationControllers have in common. */
export interface Replicator extends KubeObject {
  spec?: { replicas?: number };
  status?: { conditions?: Condition[] };
}

export type LabelSelector = k8s.V1LabelSelector;
export type NodeSelector = k8s.V1NodeSelector;
export type Taint = Wire<k8s.V1Taint>;
export type Toleration = k8s.V1Toleration;

export const AccessReviews = resource<AccessReview>('authorization.k8s.io/v1', 'SubjectAccessReview');
export const OwnAccessReviews = resource<AccessReview>('authorization.k8s.io/v1', 'SelfSubjectAccessReview');
export const ConfigMaps = resource<ConfigMap>('v1', 'ConfigMap');
export const CSINodes = resource<CSINode>('storage.k8s.io/v1', 'CSINode');
export const DaemonSets = resource<DaemonSet>('apps/v1', 'DaemonSet');
export const Deployments = resource<Deployment>('apps/v1', 'Deployment');
export const Events = resource<Event>('v1', 'Event');
export const Jobs = resource<Job>('batch/v1', 'Job');
export const Leases = resource<Lease>('coordination.k8s.io/v1', 'Lease');
export const Namespaces = resource<Namespace>('v1', 'Namespace');
export const Nodes = resource<Node>('v1', 'Node');
export const PersistentVolumes = resource<PersistentVolume>('v1', 'PersistentVolume');
export const PersistentVolumeClaims = resource<PersistentVolumeClaim>('v1', 'PersistentVolumeClaim');
export const Pods = resource<Pod>('v1', 'Pod');
export const PodDisruptionBudgets = resource<PodDisruptionBudget>('policy/v1', 'PodDisruptionBudget');
export const ReplicaSets = resource<Replicator>('apps/v1', 'ReplicaSet');
export const ReplicationControllers = resource<Replicator>('v1', 'ReplicationController');
export const Secrets = resource<Secret>('v1', 'Secret');
export const StatefulSets = resource<Replicator>('apps/v1', 'StatefulSet');
export const StorageClasses = resource<StorageClass>('storage.k8s.io/v1', 'StorageClass', 'storageclasses');
export const VolumeAttachments = resource<VolumeAttachment>('storage.k8s.io/v1', 'VolumeAttachment');
export const Webhooks = resource<WebhookConfiguration>(
  'admissionregistration.k8s.io/v1',
  'MutatingWebhookConfiguration',
);

/** Ties a Deployment's pods to one of its ReplicaSets. */
export const TEMPLATE_HASH_LABEL = 'pod-template-hash';

/** Where each kubelet renews a Lease that is named after its Node. */
export const HEARTBEAT_NAMESPACE = 'kube-node-lease';
