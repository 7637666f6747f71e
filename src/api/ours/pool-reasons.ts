import type { BlockerReason, WarningReason } from './reasons';

/** The vocabulary of pool statuses. Programs and the console read these; messages are only for people. */

export const PROVIDERS = ['KubeVirt', 'BareMetal'] as const;
export type Provider = (typeof PROVIDERS)[number];

/** Only Block stops a pool. Unknown means that no API object can tell. */
export const CHECK_RESULTS = ['Pass', 'Warn', 'Block', 'Unknown'] as const;
export type CheckResult = (typeof CHECK_RESULTS)[number];

/** Each check fails in one way. The comment says how, then what `detail` holds. */
export const CHECKS = [
  /** The chart has this provider off; the chart value. */
  'ProviderEnabled',
  /** The HostedCluster cannot take nodes; NotFound, Deleting, Paused or Unavailable. */
  'TenantAvailable',
  /** This provider is not the one that the tenant lacks; the tenant's platform. */
  'TenantPlatform',
  /** The chart does not list a namespace; the namespace. */
  'NamespaceAllowed',
  /** The name has dots or is over 50 characters, so host names cannot be made from it. */
  'NameUsable',
  /** Someone else's object has the name; its kind and name. */
  'NameFree',
  /** The tenant has not published its ignition and API endpoints. */
  'Endpoints',
  /** The tenant has machine management off; the annotation. */
  'MachineManagement',
  /** APIs that the pool needs are not installed; their kinds. */
  'Operators',
  /** The release is newer than the control plane, or over three minors older; both versions. */
  'ReleaseVersion',
  /** The release image is not a pull spec; the text. */
  'ReleaseImage',
  /** Taints have the same key and effect, which no Node accepts; those, as key:effect. */
  'DistinctTaints',
  /** Warns: the control plane is upgrading; the version. */
  'TenantSettled',
  /** Only in a dry run. Warns: the tenant's API server does not answer; the error. Unknown while connecting. */
  'TenantReachable',
  /** Always Unknown: routes, DNS and MTU between the two kinds of node are unproven. */
  'Reachability',

  /** The NetworkAttachmentDefinition is missing, or in a namespace that the VMs cannot use; namespace/name. */
  'NetworkAttachment',
  /** The storage class is missing; its name, or nothing if there is no default. */
  'StorageClass',
  /** Warns: the class has no ReadWriteMany, so the VMs restart instead of migrating; its name. */
  'SharedStorage',
  /** No pull secret is named, and no InfraEnv has one to share; the Agent namespace. */
  'PullSecret',
  /** Warns: no InfraEnv has built an image with the pull secret, so it may not exist; namespace/name. */
  'PullSecretProven',
  /** Only for a native pool. Warns: either it or other pools are on the pod network, but not both; their names. */
  'SameNetwork',
  /** The VM is below 2 cores, 8Gi of memory or the smallest disk; the fields that are. */
  'MachineSize',
  /** The tenant's release cannot run on x86-64; its architecture. */
  'Architecture',
  /** Warns: other NodePools could take this pool's Agents; their names. */
  'SelectorOverlap',
  /** Warns: a ResourceQuota has no room for the VMs; quota and resource. */
  'Quota',

  /** Always warns: bare metal in a KubeVirt tenant is outside HyperShift's support statement. */
  'Supported',
  /** KubeVirt NodePools are on the pod network, which servers cannot reach; their names. */
  'RoutableNetwork',
  /** The Agent provider's image is unknown. */
  'ProviderImage',
  /** Someone else's AgentCluster exists, or another pool uses another Agent namespace; that object. */
  'SingleProvider',
  /** Servers are named like the tenant's VMs; the names. */
  'Hostnames',
  /** Blocks IPv6-only and warns of dual-stack; IPv6 or DualStack. */
  'AddressFamily',
  /** Warns: too few servers are free; "free/wanted". */
  'FreeServers',
  /** Warns: servers have links below 1500 bytes; their names. */
  'LinkMtu',
  /** Warns: KubeVirt CSI volumes cannot attach to servers. */
  'KubeVirtVolumes',
  /** Warns: without a taint, routers can land on servers, where ingress cannot reach them. */
  'RouterPlacement',
] as const;
export type CheckId = (typeof CHECKS)[number];

export const POOL_PHASES = ['Planned', 'Blocked', 'Provisioning', 'Ready', 'Degraded', 'Deleting'] as const;
export type PoolPhase = (typeof POOL_PHASES)[number];

/** In order. Servers skip Creating, Booting, Approving and Removing; VMs skip Initializing. */
export const MEMBER_STAGES = [
  'Creating',
  'Booting',
  'Approving',
  'Claiming',
  'Installing',
  'Joining',
  'Initializing',
  'Ready',
  'Draining',
  'Releasing',
  'Removing',
] as const;
export type MemberStage = (typeof MEMBER_STAGES)[number];

/** Why a member is not moving on. Each comment names `detail`. */
export const STALL_REASONS = [
  /** assisted-service's reason. */
  'ImageNotReady',
  /** The VM's printed status. */
  'VirtualMachineNotRunning',
  'VirtualMachineMissing',
  /** The VM has run for a long time and no Agent has registered. */
  'AgentNotRegistered',
  /** What differs: InfraEnv, serial or MAC. */
  'AgentMismatch',
  'AgentDisconnected',
  /** The failing validations. */
  'ValidationsFailing',
  'NoFreeServer',
  /** The claiming AgentMachine, as namespace/name. */
  'ClaimedByOtherPool',
  /** assisted-service's message. */
  'InstallationFailed',
  'NodeNotReady',
  /** Cluster API's message. */
  'DrainBlocked',
  /** The error. */
  'TenantUnreachable',
  /** The last known state. The stage has lasted far longer than it should. */
  'TakingTooLong',
] as const;
export type StallReason = (typeof STALL_REASONS)[number];

/** What holds up a HybridNodePool. A blocking check or a member's stall appears under its own name. */
export const POOL_BLOCKER_REASONS = [
  ...new Set([
    ...CHECKS,
    ...STALL_REASONS,
    'TenantDeleted',
    'NodePoolDeleted',
    /** The discovery image or the Agent provider is not ready; what it lacks. */
    'ProviderNotReady',
    /** The Agent provider cannot be set up or removed; the server's answer. */
    'ProviderFailed',
    'WatchLost',
    'RequestFailed',
    'NoProgress',
  ] as const),
];
export type PoolBlockerReason = (typeof POOL_BLOCKER_REASONS)[number];

/** Why a NodePool will never get usable nodes. */
export const POOL_PROBLEMS = [
  /** Its platform is not the tenant's, and no HybridNodePool backs it. */
  'PlatformMismatch',
] as const;

export const NODE_STATES = ['Provisioning', 'Ready', 'NotReady', 'Deleting'] as const;
export type NodeState = (typeof NODE_STATES)[number];

export const MOVE_PHASES = [
  'Planned',
  'Pending',
  'Growing',
  'Draining',
  'Held',
  'Succeeded',
  'Cancelled',
  'Failed',
] as const;
export type MovePhase = (typeof MOVE_PHASES)[number];

export const RELEASES = ['Immediately', 'Manual'] as const;
export type Release = (typeof RELEASES)[number];

/** In order. Evicting, Settling and Drained occur only with a manual release. */
export const DEPARTURE_STAGES = [
  'Waiting',
  'Evicting',
  'Settling',
  'Drained',
  'Draining',
  'Recovering',
  'Removed',
] as const;
export type DepartureStage = (typeof DEPARTURE_STAGES)[number];

/** What a move has in common with a guest's maintenance, in the same meaning and words. */
export const SHARED_BLOCKER_REASONS = [
  'TenantBudgetFull',
  'NodeWithoutMachine',
  'DisruptionBudgetClosed',
  'DisruptionBudgetUnsatisfiable',
  'DisruptionBudgetInvalid',
  'OverlappingBudgets',
  'AwaitingOperator',
  'UnreadyPodHeld',
  'ReplacementUnschedulable',
  'ReplicaNotReady',
  'DrainCannotFinish',
  'ReturnedPodsOverBudget',
  'EvictionRefused',
  'Throttled',
  'PodMustComplete',
  'PodTerminating',
  'PodStuckTerminating',
  'VolumeAttached',
  'WorkloadShort',
  'WorkloadsRecovering',
  'WatchLost',
  'RequestFailed',
  'NoProgress',
] as const satisfies BlockerReason[];

export const SHARED_WARNING_REASONS = [
  'WorkloadsNotRecovered',
  'JobWillFail',
  'ReplacementRefused',
  'UnmanagedPod',
  'JobInterrupted',
  'EmptyDirData',
  'SingleReplica',
  'ReturnsMayBlock',
  'PodIgnoresCordon',
] as const satisfies WarningReason[];

/** Each comment names the finding's `object`, then its `detail`. */
export const MOVE_BLOCKER_REASONS = [
  /** The NodePool. */
  'PoolNotFound',
  /** The target NodePool, which belongs to another tenant. */
  'DifferentTenants',
  /** The target NodePool, which nothing provisions. */
  'PlatformMismatch',
  /** The NodePool, which is paused, as its tenant may be, or is scaling or rolling out a change. */
  'PoolBusy',
  /** The NodePool, which someone scaled or set to autoscale during the move. */
  'PoolChanged',
  /** The source NodePool; how many nodes it has. */
  'NotEnoughNodes',
  /** The Node named in sourceNodes that the source does not have. */
  'NodeNotInPool',
  /** The source NodePool. The move would leave a KubeVirt tenant no VM for its routers. */
  'LastVirtualMachine',
  /** The earlier NodePoolMove. */
  'AnotherMove',
  /** The HostedCluster; the error. */
  'TenantUnreachable',
  /** The HostedCluster; the limit that it passes. */
  'TenantTooLarge',
  /** A Pod that could run nowhere afterwards; its obstacle. */
  'PodsStranded',
  /** The target NodePool; "ready/wanted". */
  'TargetNotReady',
  /** A Node of the target, which is Ready and takes no pods. */
  'TargetCordoned',
  /** The departing Node, which stays until it is released; the number of pods left on it. */
  'NodeEmptying',
  /** The departing Node; the number of pods left on it. */
  'NodeLeaving',
  /** The departing Node, which is still Ready although its Machine cannot be seen. */
  'MachineMissing',
  /** No object. spec.paused is true. */
  'Paused',
  ...SHARED_BLOCKER_REASONS,
] as const;
export type MoveBlockerReason = (typeof MOVE_BLOCKER_REASONS)[number];

/** The gravest first. */
export const MOVE_WARNING_REASONS = [
  /** The target NodePool; "free/wanted". */
  'FreeServers',
  /** The target NodePool; the message of its HybridNodePool. */
  'TargetDegraded',
  /** The target NodePool. Either it or the source is on the pod network, but not both. */
  'NetworksDiffer',
  /** A Pod that could run nowhere afterwards, which allowStrandedPods permits; its obstacle. */
  'PodStranded',
  /** The target NodePool; the resources that shrink, of cpu, memory and gpus. */
  'LessCapacity',
  /** The target NodePool, the size of whose nodes is not known yet. */
  'CapacityUnknown',
  /** The Pod, whose grace period is longer than the source's nodeDrainTimeout; that period. */
  'GraceOutlastsDrainTimeout',
  ...SHARED_WARNING_REASONS,
  /** The target NodePool; how many pods cannot run on it, and go to nodes that stay. */
  'PodsCannotFollow',
  /** The source NodePool; its nodeDrainTimeout, after which disruption budgets are overridden. */
  'DrainTimeout',
  /** The source NodePool, which ends with no nodes and cannot autoscale from there. */
  'AutoscalingEnds',
  /** The NodePool, whose autoscaling is off until the move ends. */
  'AutoscalingSuspended',
] as const;
export type MoveWarningReason = (typeof MOVE_WARNING_REASONS)[number];

/** Why a pod cannot run on the target. `detail` is the resource, the taint's key, the volume or the rule. */
export const OBSTACLES = [
  'Gpu',
  'NodeSelector',
  'Taint',
  'LocalVolume',
  'KubeVirtVolume',
  'SchedulingRule',
  'NoRoom',
] as const;
export type Obstacle = (typeof OBSTACLES)[number];

/** Why a NodePoolMove ended, and the phase that this leaves it in. */
export const MOVE_OUTCOMES = {
  Moved: 'Succeeded',
  RequestDeleted: 'Cancelled',
  RequestEnded: 'Cancelled',
  TargetTimedOut: 'Failed',
  PoolDeleted: 'Failed',
} as const satisfies Record<string, MovePhase>;
export type MoveOutcome = keyof typeof MOVE_OUTCOMES;
