import type { V1StatefulSet } from '@kubernetes/client-node';
import type { Wire } from '../../src/api/upstream/kubernetes';
import { type KubeObject, resource } from '../../src/api/object';

// Kinds that the lab writes and the product's own types leave out.

export type StatefulSet = KubeObject & Wire<Pick<V1StatefulSet, 'spec' | 'status'>>;
export const StatefulSets = resource<StatefulSet>('apps/v1', 'StatefulSet');
export const ReplicaSets = resource('apps/v1', 'ReplicaSet');
export const Jobs = resource('batch/v1', 'Job');
export const Services = resource('v1', 'Service');
export const ResourceQuotas = resource('v1', 'ResourceQuota');
export const APIServices = resource('apiregistration.k8s.io/v1', 'APIService');

const RBAC = 'rbac.authorization.k8s.io/v1';
export const ClusterRoles = resource(RBAC, 'ClusterRole');
export const RoleBindings = resource(RBAC, 'RoleBinding');
export const ClusterRoleBindings = resource(RBAC, 'ClusterRoleBinding');

const ADMISSION = 'admissionregistration.k8s.io/v1';
export const MutatingWebhooks = resource(ADMISSION, 'MutatingWebhookConfiguration');
export const ValidatingWebhooks = resource(ADMISSION, 'ValidatingWebhookConfiguration');
export const AdmissionPolicies = resource(ADMISSION, 'ValidatingAdmissionPolicy', 'validatingadmissionpolicies');
export const AdmissionPolicyBindings = resource(ADMISSION, 'ValidatingAdmissionPolicyBinding');

export const HostedControlPlanes = resource('hypershift.openshift.io/v1beta1', 'HostedControlPlane');
export const CapiClusters = resource('cluster.x-k8s.io/v1beta1', 'Cluster');

export interface InfrastructureMachine extends KubeObject {
  spec?: { providerID?: string; virtualMachineTemplate?: { metadata?: { labels?: object }; spec: object } };
  status?: { ready?: boolean; addresses?: object[]; failureReason?: string; failureMessage?: string };
}
export const KubevirtMachines = resource<InfrastructureMachine>(
  'infrastructure.cluster.x-k8s.io/v1alpha1',
  'KubevirtMachine',
);
export const AgentMachines = resource<InfrastructureMachine>(
  'capi-provider.agent-install.openshift.io/v1beta1',
  'AgentMachine',
);

export interface NodeMaintenance extends KubeObject {
  spec: { nodeName: string; reason?: string };
  status?: {
    phase?: string;
    lastError?: string;
    pendingPods?: string[];
    evictionPods?: number;
    drainProgress?: number;
    errorOnLeaseCount?: number;
  };
}
export const NodeMaintenances = resource<NodeMaintenance>('nodemaintenance.medik8s.io/v1beta1', 'NodeMaintenance');
