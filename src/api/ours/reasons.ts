/** The vocabulary of statuses. Programs and the console read these; the messages beside them are only for people. */

export const ACTIONS = ['Auto', 'LiveMigrate', 'Restart', 'Stop', 'DrainOnly'] as const;
export type Action = (typeof ACTIONS)[number];

export const HOST_PHASES = ['Planned', 'Running', 'Succeeded', 'Ending', 'Ended'] as const;
export type HostPhase = (typeof HOST_PHASES)[number];

/** What ends a host's maintenance: a person, or also the host's return under a new boot ID. */
export const END_WHEN = ['Manual', 'Rebooted'] as const;
export type EndWhen = (typeof END_WHEN)[number];

/** `Observed` is the only phase of a record that `protection: Observe` leaves. */
export const FINAL_PHASES = ['Succeeded', 'Cancelled', 'Failed', 'Observed'] as const;
export const GUEST_PHASES = ['Planned', 'Queued', 'Draining', 'Moving', 'Held', 'Recovering', ...FINAL_PHASES] as const;
export type GuestPhase = (typeof GUEST_PHASES)[number];

export const TRIGGERS = [
  /** Someone created the GuestMaintenance. */
  'Request',
  'HostMaintenance',
  /** The launcher pod was evicted or deleted on a cordoned host: `oc adm drain`, medik8s, an upgrade. */
  'HostDrain',
  'DrainTaint',
  /** The launcher pod was evicted on an open host, as the descheduler does. */
  'Eviction',
  'LauncherDeletion',
  /** KubeVirt had already marked the VMI for evacuation. */
  'Evacuation',
  'Migration',
  'VMStop',
  'VMRestart',
  'VMDeletion',
  'VMIDeletion',
  /** A spare guest is no longer needed, and is drained before it is removed. */
  'SpareRemoval',
  /** Only in an observed record: a crash, a power loss or a shutdown inside the guest, which no gate can hold. */
  'Outside',
] as const;
export type Trigger = (typeof TRIGGERS)[number];

/** What happened to a VM that was only observed. A migration is recorded only if it was unsafe. */
export const OBSERVED_EVENTS = ['Restarted', 'Stopped', 'Migrated'] as const;
export type ObservedEvent = (typeof OBSERVED_EVENTS)[number];

export const TREATMENTS = ['LiveMigrate', 'Restart', 'Stop', 'DrainOnly', 'Wait'] as const;
export type TreatmentAction = (typeof TREATMENTS)[number];

export const TREATMENT_REASONS = [
  'Requested',
  'SafeToMigrate',
  /** detail: the network type. */
  'ManagementNetworkUnsafe',
  /** detail: the network type. */
  'TenantNetworkUnsafe',
  'PolicyCallsMigrationUnsafe',
  /** detail: KubeVirt's reason. */
  'NotMigratable',
  'EvictionStrategyNone',
  'MigrationsFailed',
  'PinnedToHost',
  'StopRequested',
  'RestartRequested',
  'DeletionRequested',
] as const;
export type TreatmentReason = (typeof TREATMENT_REASONS)[number];

/** Each comment names the finding's `object`, then its `detail`. */
export const BLOCKER_REASONS = [
  /** The host. */
  'NodeNotFound',
  /** The earlier HostMaintenance or GuestMaintenance. */
  'AlreadyUnderMaintenance',
  /** The Lease; its holder. */
  'NodeLeaseHeld',
  /** etcd's disruption budget, or the control-plane host that is already out. */
  'ControlPlaneQuorum',
  /** A VirtualMachineInstance that is no guest; its eviction strategy. */
  'VirtualMachineCannotMove',
  /** A VirtualMachineInstance that is no guest, and that started on the host although it is cordoned. */
  'VirtualMachineReturned',
  /** The HostedCluster; the error. */
  'TenantUnreachable',
  /** The GuestMaintenance or guest Node that uses up the budget; maxUnavailable as a count. */
  'TenantBudgetFull',
  /** A dead Node of the tenant that uses up the budget, and that nothing will bring back or remove. */
  'NodeWithoutMachine',
  /** The VirtualMachine; what the nearest host lacks ("host-2: memory 4Gi") or the rule in the way, if any is open. */
  'NoRoom',
  /** The VirtualMachine; the treatment's reason. */
  'CannotMigrate',
  /** The VirtualMachine; its run strategy. */
  'CannotRestart',
  /** The VirtualMachineInstanceMigration. */
  'MigrationPending',
  /** The guest Node. */
  'UpgradeInProgress',
  /** The PodDisruptionBudget; a pod that it holds. It opens when replacements are Ready. */
  'DisruptionBudgetClosed',
  /** The PodDisruptionBudget; a pod that it holds. It stays closed even with every pod healthy. */
  'DisruptionBudgetUnsatisfiable',
  /** The Pod; the budgets' names. */
  'OverlappingBudgets',
  /** The Pod; the server's answer. */
  'EvictionRefused',
  /** The Pod. */
  'Throttled',
  /** The Pod, when policy says Block. */
  'EmptyDirData',
  /** The Pod, when policy says Block. */
  'UnmanagedPod',
  /** The Pod that is awaited; the mark or the policy that asks for that. */
  'PodMustComplete',
  /** The Pod, long past its grace period; its finalizers, if any. */
  'PodStuckTerminating',
  /** The PersistentVolume. */
  'VolumeAttached',
  /** The guest Node. */
  'DeadlineExceeded',
  /** The VirtualMachine; its printed status. */
  'VirtualMachineNotStarting',
  /** The guest Node. */
  'GuestNotReady',
  /** The guest Node; both addresses. */
  'AddressMismatch',
  /** A replacement Pod that is not Ready yet; why, if its node or the scheduler says. */
  'WorkloadsRecovering',
  /** The NodeMaintenance, or the host that carries medik8s' taint. */
  'NodeMaintenanceExists',
  /** A closed host that has to reopen before this one's VMs, or its own, have somewhere to go. */
  'WaitingForHost',
  /** No object; the kind that the controller cannot watch, and the error. */
  'WatchLost',
  /** The HostedCluster; the limit that it passes. */
  'TenantTooLarge',
  /** Another VirtualMachine of the tenant on the same host, which can move. */
  'PinnedGoesLast',
  /** The VirtualMachine; how many of the tenant's VMs would be down together. */
  'PinnedBeyondBudget',
  /** The PodDisruptionBudget; a pod whose replacement would fit on no other node, and why. */
  'DrainCannotFinish',
  /** The PodDisruptionBudget; why Kubernetes cannot count its pods. */
  'DisruptionBudgetInvalid',
  /** The shut PodDisruptionBudget; the custom resource that owns it or its pod. */
  'AwaitingOperator',
  /** The PodDisruptionBudget; a pod that it holds although that is not becoming Ready. */
  'UnreadyPodHeld',
  /** The Pod that a disruption budget waits for; that budget's name and the scheduler's words. */
  'ReplacementUnschedulable',
  /** The Pod that a disruption budget waits for; that budget's name and the pod's state. */
  'ReplicaNotReady',
  /** The workload that lacks pods; how many it has, and why if its controller says. */
  'WorkloadShort',
  /** The PodDisruptionBudget; a pod that came back past the cordon, and that it cannot spare. */
  'ReturnedPodsOverBudget',
  /** The Pod that is slow to stop; the end of its grace period. */
  'PodTerminating',
  /** The Pod that KubeVirt needs on the VM's host before it unplugs a volume. */
  'HotplugPodUnschedulable',
  /** The PersistentVolume that a replacement pod needs, and that KubeVirt does not unplug while a stop is held. */
  'UnplugHeld',
  /** The VirtualMachine, whose instance has been told to shut down and is still there. */
  'VirtualMachineNotStopping',
  /** The VirtualMachineInstanceMigration, which has started and not finished; its phase. */
  'MigrationNotFinishing',
  /** The host that spec.targetHost names; why the VM cannot go there. */
  'TargetHostUnavailable',
  /** The host whose maintenance has been ended, and that stays cordoned until it is Ready. */
  'HostNotReady',
  /** The Pod that stays until another replica of its workload is Ready elsewhere. */
  'LastReadyReplica',
  /** The Pod that stays until the replacement that was started for it is Ready. */
  'SurgeStarting',
  /** The Pod whose replacement is not becoming Ready; the replacement's state. */
  'SurgeStalled',
  /** A Pod that fits on no other guest, when policy says not to evict such pods; what it lacks there. */
  'PodsDoNotFit',
  /** The spare guest's NodePool; how far its VM has come. */
  'SpareJoining',
  /** The guest Node; one of SPARE_OBSTACLES. */
  'SpareUnavailable',
  /** The guest Node; when its tenant will have had notice.lead. */
  'NoticePeriod',
  /** The guest Node; the time until which its tenant has put the work off. */
  'Postponed',
  /** No object; spec.notBefore. */
  'NotYetDue',
  /** No object; the error from the controller's own last write. */
  'RequestFailed',
  /** No object; the phase in which nothing has happened for a long time, with no other blocker to explain it. */
  'NoProgress',
] as const;
export type BlockerReason = (typeof BLOCKER_REASONS)[number];

export const WARNING_REASONS = [
  /** The Pod. */
  'SingleReplica',
  /** The Pod. */
  'EmptyDirData',
  /** The Pod. */
  'UnmanagedPod',
  /** The Pod; the PersistentVolume's name. */
  'LocalVolume',
  /** The Pod that fits on no other guest; what it lacks there. */
  'PodDoesNotFit',
  /** The VirtualMachine; why migration is unsafe, as a treatment reason. */
  'UnsafeMigration',
  /** A VirtualMachineInstance that is no guest, and that eviction shuts down. */
  'VirtualMachineShutsDown',
  /** The Node that someone else cordoned, and that stays cordoned; who, if known. */
  'AlreadyCordoned',
  /** The guest Node whose kubelet was silent. */
  'ShutdownUnconfirmed',
  /** The PersistentVolume. */
  'VolumeNotDetached',
  /** A replacement Pod, or a workload that is short of pods. */
  'WorkloadsNotRecovered',
  /** The VirtualMachine. */
  'EvacuationNotCancellable',
  /** The Pod, whose replacement may come back to the same node. */
  'PodIgnoresCordon',
  /** The PodDisruptionBudget that could not spare all its pods that may come back. */
  'ReturnsMayBlock',
  /** The Pod that came back past the cordon, and stays. */
  'PodReturned',
  /** The Job; its pod. */
  'JobWillFail',
  /** The Job; its pod. */
  'JobInterrupted',
  /** The workload that cannot create pods; its controller's words. */
  'ReplacementRefused',
  /** The Pod; its grace period. */
  'GraceOutlastsDeadline',
  /** The VirtualMachine; the drain's timeout. */
  'ForcedAtDeadline',
  /** The VirtualMachine; a pod that has nowhere else to run. */
  'MigratesUndrained',
  /** The VirtualMachine. */
  'TrafficNotWithdrawn',
  /** The guest Node, whose NodePool has attachDefaultNetwork: false. */
  'AddressNotRefreshed',
  /** The VirtualMachine, which has several hotplugged volumes and is not protected. */
  'HotplugMayStall',
  /** The host that an upgrade is draining. */
  'UpgradeReportsFailure',
  /** The NodeMaintenance. */
  'NodeMaintenanceConflict',
  /** The PodDisruptionBudget that keeps one of the tenant's control-plane pods on the drained host; that pod. */
  'ControlPlaneCannotLeave',
  /** The VirtualMachine, whose request has both force and the action DrainOnly. */
  'ForceIgnored',
  /** The host that spec.targetHost names, and that the VM does not migrate to. */
  'TargetHostIgnored',
  /** The HostedCluster; the host that all its guests would run on. */
  'GuestsShareHost',
  /** The workload; the host that all its replicas would run on. */
  'ReplicasShareHost',
  /** In a preview: the workload that has no Ready pod until one has started elsewhere; for about how long. */
  'DownUntilReplaced',
  /** In a preview: the workload that has no Ready pod until its guest is back; for about how long. */
  'DownUntilGuestBack',
  /** The Pod, which never completes; the mark that asks not to disrupt it. */
  'MarkNotHonoured',
  /** The Deployment whose replacement pod starts before its only replica is evicted. */
  'Surged',
  /** The Deployment that would stay up under surge: WhenSafe. */
  'SurgeWouldHelp',
  /** The Pod, a lone replica that is not surged although that was asked for; one of SURGE_OBSTACLES. */
  'CannotSurge',
  /** The spare guest's NodePool; a pod that needs it. */
  'SpareNeeded',
  /** In a preview: the guest Node; notice.lead. */
  'NoticeFirst',
] as const;
export type WarningReason = (typeof WARNING_REASONS)[number];

/** The warnings of a preview that say what will be down. They come before all others. */
export const OUTAGE_REASONS = ['DownUntilGuestBack', 'DownUntilReplaced'] as const satisfies WarningReason[];

/** Why a lone replica's replacement cannot be started first. */
export const SURGE_OBSTACLES = [
  'NotADeployment',
  'OptedOut',
  'StrategyForbids',
  'SingleWriterVolume',
  'NowhereToRun',
  'Refused',
] as const;
export type SurgeObstacle = (typeof SURGE_OBSTACLES)[number];

/** Why no spare guest is added although policy asks for one. */
export const SPARE_OBSTACLES = ['MixedPool', 'BoundToPool', 'NoRoomOnHosts', 'NameTaken', 'SpareFull'] as const;
export type SpareObstacle = (typeof SPARE_OBSTACLES)[number];

export const POD_WAITS = [
  'Eviction',
  'EarlierPods',
  'DisruptionBudget',
  'Termination',
  'Completion',
  'Policy',
  /** Another pod of its workload has to be Ready elsewhere first. */
  'Replacement',
  /** It fits on no other guest, so it stays until nothing else holds this one. */
  'EverythingElse',
] as const;
export type PodWait = (typeof POD_WAITS)[number];

/** Why a GuestMaintenance ended, and the phase that this leaves it in. */
export const OUTCOMES = {
  GuestRecovered: 'Succeeded',
  VirtualMachineDeleted: 'Succeeded',
  SpareRemoved: 'Succeeded',
  SpareNeededAgain: 'Cancelled',
  RequestDeleted: 'Cancelled',
  RequestEnded: 'Cancelled',
  HostReturned: 'Cancelled',
  CauseWithdrawn: 'Cancelled',
  AlreadyMoved: 'Cancelled',
  MachineDeleted: 'Cancelled',
  TenantDeleted: 'Cancelled',
  ProtectionDisabled: 'Cancelled',
  VirtualMachineNotFound: 'Failed',
  NotAGuest: 'Failed',
  VirtualMachineNotRunning: 'Failed',
  /** detail: the earlier GuestMaintenance's name. */
  AlreadyUnderMaintenance: 'Failed',
  /** detail: KubeVirt's reason. */
  NotMigratable: 'Failed',
  MigrationFailed: 'Failed',
} as const satisfies Record<string, (typeof FINAL_PHASES)[number]>;
export type Outcome = keyof typeof OUTCOMES;

/** Who cut a drain short: a person through spec.force, the policy's deadline, or something we could not hold. */
export const FORCE_SOURCES = ['Person', 'Policy', 'Outside'] as const;
export type ForceSource = (typeof FORCE_SOURCES)[number];
