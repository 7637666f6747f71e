import type { HostedCluster, Machine, MachineDrainRule, NetworkConfig, NodePool } from '../../api/upstream/hypershift';
import type {
  CSINode,
  DaemonSet,
  Deployment,
  Job,
  Lease,
  Namespace,
  Node,
  PersistentVolume,
  PersistentVolumeClaim,
  Pod,
  PodDisruptionBudget,
  Replicator,
  StorageClass,
  VolumeAttachment,
} from '../../api/upstream/kubernetes';
import type { Migration, VirtualMachine, VirtualMachineInstance } from '../../api/upstream/kubevirt';
import type { GuestMaintenance, HostMaintenance, MaintenancePolicy, Policy } from '../../api/ours/maintenance';
import type { HostRollout } from '../../api/ours/rollouts';
import type { NodeMaintenance } from '../../api/upstream/medik8s';
import type { KubeObject, OwnerReference, Ref } from '../../api/object';

export interface Lookup<T> {
  get(ref: Ref): T | undefined;
  list(): T[];
}

/** The objects that create pods, for the kinds that Kubernetes itself has. */
export interface Workloads {
  jobs: Lookup<Job>;
  deployments: Lookup<Deployment>;
  replicators(): Replicator[];
  /** By the UID of their controller. */
  replicaSetsOf(deployment: string): Replicator[];
  replicator(namespace: string | undefined, owner: OwnerReference): Replicator | undefined;
}

/** What has a say in one guest's drain, beside the pods themselves. */
export interface Terms {
  awaitJobs: Policy['drain']['awaitJobs'];
  /** Those that apply to the guest's Machine, by name. */
  rules: MachineDrainRule[];
}

/** What it takes to drain a node, in the management cluster and in a tenant's alike. */
export interface Cluster {
  namespaces: Lookup<Namespace>;
  nodes: Lookup<Node>;
  pods: Lookup<Pod>;
  daemonSets: Lookup<DaemonSet>;
  claims: Lookup<PersistentVolumeClaim>;
  volumes: Lookup<PersistentVolume>;
  storageClasses: Lookup<StorageClass>;
  csiNodes: Lookup<CSINode>;
  /** Followed only in tenants: the management cluster has too many to keep. */
  workloads?: Workloads;
  /** Only in the view that a guest's maintenance has of its tenant. */
  terms?: Terms;
  podsIn(namespace: string): Pod[];
  /** The empty name gives the pods that are not scheduled yet. */
  podsOn(nodeName: string): Pod[];
  /** By the UID of their `keeperOf`. */
  podsOf(keeper: string): Pod[];
  /** The pods that have a required anti-affinity, by their `reachOf`. */
  podsRepellingIn(reach: string): Pod[];
  budgetsIn(namespace: string): PodDisruptionBudget[];
}

export interface TenantCluster extends Cluster {
  attachments: Lookup<VolumeAttachment>;
}

/** An unreachable tenant is unknown, never empty, so it has no cluster to look at. */
export type TenantAccess<C = TenantCluster> =
  | { state: 'Connecting'; since: number }
  | { state: 'Unreachable'; error: string; tooLarge?: true }
  | { state: 'Connected'; cluster: C };

/** Runs a planner with what is known of a tenant. */
export type WithTenant = <T>(tenant: HostedCluster, plan: (access: TenantAccess) => T) => T;

/** A HybridNodePool's word that one of its VMs runs an Agent. */
export interface PoolMembership {
  tenant: Ref;
  vmUID?: string;
  agent: string;
}

/** The management cluster. */
export interface ManagementCluster extends Cluster {
  networks: Lookup<NetworkConfig>;
  /** medik8s' Leases on hosts. */
  nodeLeases: Lookup<Lease>;
  /** The kubelets' Leases. */
  heartbeats: Lookup<Lease>;
  nodeMaintenances: Lookup<NodeMaintenance>;
  tenants: Lookup<HostedCluster>;
  nodePools: Lookup<NodePool>;
  machines: Lookup<Machine>;
  capiClusters: Lookup<KubeObject>;
  vms: Lookup<VirtualMachine>;
  vmis: Lookup<VirtualMachineInstance>;
  policies: Lookup<MaintenancePolicy>;
  hostMaintenances: Lookup<HostMaintenance>;
  guestMaintenances: Lookup<GuestMaintenance>;
  rollouts: Lookup<HostRollout>;
  tenantsWithControlPlaneIn(namespace: string): HostedCluster[];
  machinesIn(namespace: string): Machine[];
  drainRulesIn(namespace: string): MachineDrainRule[];
  membershipsOf(vm: Ref): PoolMembership[];
  hasPoolOfVMs(tenant: Ref): boolean;
  vmisOn(host: string): VirtualMachineInstance[];
  migrationsOf(vmi: Ref): Migration[];
  podsOfMigration(uid: string): Pod[];
  /** Dry runs and finished records included. */
  maintenancesOf(vm: Ref): GuestMaintenance[];
  /** Dry runs included. */
  unfinishedMaintenances(): GuestMaintenance[];
}

export interface Settings {
  policyDefaults: Policy;
  drainTaints: string[];
  /** In milliseconds. */
  retention: { records: number; previews: number };
  medik8s: { leaseNamespace: string };
}

/** Everything that a decision may depend on. Planning is synchronous, so none of it changes meanwhile. */
export interface Snapshot {
  management: ManagementCluster;
  settings: Settings;
  now: number;
}
