import type { LabelSelector, Taint } from './kubernetes';
import { type Condition, type KubeObject, type Ref, resource } from '../object';

export interface HostedCluster extends KubeObject {
  spec: {
    infraID?: string;
    pausedUntil?: string;
    release?: { image: string };
    pullSecret?: { name?: string };
    sshKey?: { name?: string };
    networking?: { networkType?: string; clusterNetwork?: { cidr: string }[] };
    platform: {
      type: string;
      agent?: { agentNamespace: string };
      /** Credentials mean that the VMs run on another cluster. */
      kubevirt?: {
        credentials?: { infraNamespace?: string };
        storageDriver?: { type?: string };
        baseDomainPassthrough?: boolean;
      };
    };
  };
  status?: {
    conditions?: Condition[];
    ignitionEndpoint?: string;
    payloadArch?: string;
    controlPlaneEndpoint?: { host: string; port: number };
    version?: { desired?: { version?: string; image?: string }; history?: { state: string; version?: string }[] };
  };
}

export interface NodePool extends KubeObject {
  spec: {
    clusterName: string;
    arch?: string;
    replicas?: number;
    autoScaling?: { min: number; max: number };
    release?: { image: string };
    management?: { upgradeType?: 'Replace' | 'InPlace'; autoRepair?: boolean };
    nodeDrainTimeout?: string;
    nodeVolumeDetachTimeout?: string;
    nodeLabels?: Record<string, string>;
    taints?: Taint[];
    pausedUntil?: string;
    platform: {
      type: string;
      agent?: { agentLabelSelector?: LabelSelector };
      kubevirt?: {
        compute?: { cores?: number; memory?: string };
        rootVolume?: { type?: string; persistent?: { size?: string; storageClass?: string } };
        attachDefaultNetwork?: boolean;
        additionalNetworks?: { name: string }[];
        hostDevices?: { deviceName: string; count?: number }[];
      };
    };
  };
  status?: { replicas?: number; version?: string; conditions?: Condition[] };
}

export interface Machine extends KubeObject {
  spec: { clusterName: string; providerID?: string; infrastructureRef: { kind?: string; name?: string } };
  status?: {
    phase?: string;
    nodeRef?: { name?: string };
    /** Only in v1beta1. */
    failureReason?: string;
    /** Each version has its own types of condition, and carries the other's in one of the fields below. */
    conditions?: Condition[];
    v1beta2?: { conditions?: Condition[] };
    deprecated?: { v1beta1?: { failureReason?: string; conditions?: Condition[] } };
  };
}

/** Tells Cluster API how to drain some pods from some Machines of its namespace. An absent list or selector matches all. */
export interface MachineDrainRule extends KubeObject {
  spec: {
    drain: { behavior: 'Drain' | 'Skip' | 'WaitCompleted'; order?: number };
    machines?: { selector?: LabelSelector; clusterSelector?: LabelSelector }[];
    pods?: { selector?: LabelSelector; namespaceSelector?: LabelSelector }[];
  };
}

/** OpenShift's cluster-wide network configuration, named "cluster". */
export interface NetworkConfig extends KubeObject {
  spec?: { networkType?: string };
  status?: { networkType?: string };
}

export const HostedClusters = resource<HostedCluster>('hypershift.openshift.io/v1beta1', 'HostedCluster');
export const NodePools = resource<NodePool>('hypershift.openshift.io/v1beta1', 'NodePool');
/** The versions of Cluster API that our types describe. A cluster serves either or both. */
export const CLUSTER_API_VERSIONS = ['v1beta1', 'v1beta2'];
export const Machines = resource<Machine>('cluster.x-k8s.io/v1beta1', 'Machine');
export const MachineDrainRules = resource<MachineDrainRule>('cluster.x-k8s.io/v1beta1', 'MachineDrainRule');
export const NetworkConfigs = resource<NetworkConfig>('config.openshift.io/v1', 'Network');

/** On a Machine, an annotation holding namespace/name; on a guest, a label holding the name. */
export const NODE_POOL_KEY = 'hypershift.openshift.io/nodePool';
export const KUBECONFIG_SECRET = 'service-network-admin-kubeconfig';

export const controlPlaneNamespaceOf = ({ metadata }: { metadata: Ref }): string =>
  `${metadata.namespace}-${metadata.name.replaceAll('.', '-')}`;
