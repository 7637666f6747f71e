import type { LabelSelector } from './kubernetes';
import { type Condition, type KubeObject, type Ref, resource } from '../object';

export interface AgentInventory {
  hostname?: string;
  cpu?: { count?: number; architecture?: string };
  memory?: { physicalBytes?: number; usableBytes?: number };
  /** Every display controller, the one on the management board included. */
  gpus?: { name?: string; vendor?: string; vendorID?: string }[];
  interfaces?: { macAddress?: string; mtu?: number; hasCarrier?: boolean; ipV4Addresses?: string[] }[];
  systemVendor?: { manufacturer?: string; productName?: string; serialNumber?: string; virtual?: boolean };
}

/** A machine that has booted a discovery image. It reports everything in its status itself. */
export interface Agent extends KubeObject {
  spec: { approved: boolean; hostname?: string; role?: string; clusterDeploymentName?: Ref };
  status?: {
    conditions?: Condition[];
    inventory?: AgentInventory;
    debugInfo?: { state?: string };
    validationsInfo?: Record<string, { id?: string; status?: string; message?: string }[]>;
  };
}

export interface InfraEnv extends KubeObject {
  spec: {
    pullSecretRef: { name?: string };
    proxy?: object;
    additionalNTPSources?: string[];
    additionalTrustBundle?: string;
  };
  /** The URL embeds a credential: never log or show it. */
  status?: { conditions?: Condition[]; isoDownloadURL?: string };
}

export interface AgentCluster extends KubeObject {
  status?: { ready?: boolean };
}

export interface AgentMachine extends KubeObject {
  spec?: { providerID?: string; agentLabelSelector?: LabelSelector };
  status?: { ready?: boolean; agentRef?: Ref };
}

/** Cluster API's record of a tenant, named after its infraID. */
export interface Cluster extends KubeObject {
  spec?: { infrastructureRef?: { kind?: string; name?: string } };
}

const PROVIDER_API = 'capi-provider.agent-install.openshift.io/v1beta1';

export const Agents = resource<Agent>('agent-install.openshift.io/v1beta1', 'Agent');
export const InfraEnvs = resource<InfraEnv>('agent-install.openshift.io/v1beta1', 'InfraEnv');
export const AgentClusters = resource<AgentCluster>(PROVIDER_API, 'AgentCluster');
export const AgentMachines = resource<AgentMachine>(PROVIDER_API, 'AgentMachine');
export const Clusters = resource<Cluster>('cluster.x-k8s.io/v1beta1', 'Cluster');
export const ClusterDeployments = resource('hive.openshift.io/v1', 'ClusterDeployment');
export const AgentClusterInstalls = resource('extensions.hive.openshift.io/v1beta1', 'AgentClusterInstall');

export const INFRA_ENV_LABEL = 'infraenvs.agent-install.openshift.io';
export const VIRTUAL_HOST_LABEL = 'inventory.agent-install.openshift.io/host-isvirtual';
/** The provider marks the Agent that it claims with the AgentMachine's name, and with its namespace. */
export const CLAIM_LABEL = 'agentMachineRef';
export const CLAIM_NAMESPACE_ANNOTATION = 'agentMachineRefNamespace';
export const AGENT_ID_PREFIX = 'agent://';
/** Upstream spells it this way. */
export const AGENT_CLUSTER_FINALIZER = 'agentclustercapi-provider.agent-install.openshift.io/deprovision';

export const AGENT_MACHINE_HOOK = 'pre-terminate.delete.hook.machine.cluster.x-k8s.io/agentmachine';
export const DELETE_MACHINE_ANNOTATION = 'cluster.x-k8s.io/delete-machine';
export const UNINITIALIZED_TAINT = 'node.cloudprovider.kubernetes.io/uninitialized';
