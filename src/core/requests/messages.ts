import type {
  BlockerReason,
  Outcome,
  SpareObstacle,
  SurgeObstacle,
  TreatmentReason,
  WarningReason,
} from '../../api/ours/reasons';

export type FindingText = (name: string, detail: string | undefined) => string;
type ReasonText = (detail: string | undefined) => string;

export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

const aside = (detail: string | undefined): string => (detail ? ` (${detail})` : '');

const SURGE_OBSTACLE_TEXT: Partial<Record<string, string>> = {
  NotADeployment: "it is not a Deployment's pod",
  OptedOut: 'its Deployment has opted out with guestdrain.io/surge=false',
  StrategyForbids: "its Deployment's strategy allows no second pod",
  SingleWriterVolume: 'it has a volume that only one node can write to',
  NowhereToRun: 'a second pod has no other guest that it is sure to run on',
  Refused: "the tenant's API server refuses it, as under a quota or an admission rule",
} satisfies Record<SurgeObstacle, string>;

const SPARE_OBSTACLE_TEXT: Partial<Record<string, string>> = {
  MixedPool: 'only a KubeVirt NodePool can be copied',
  BoundToPool: 'its pods select their NodePool by name, and a spare guest is in another NodePool',
  NoRoomOnHosts: 'the hosts have no room for one more VM',
  NameTaken: "another NodePool already has the name that the spare guest's NodePool needs",
  SpareFull: 'the pool has a spare already, and the pods do not fit there',
} satisfies Record<SpareObstacle, string>;

export const BLOCKER_TEXT: Record<BlockerReason, FindingText> = {
  NodeNotFound: (host) => `There is no host named ${host}. Check the name with "oc get nodes".`,
  AlreadyUnderMaintenance: (other) =>
    `The earlier maintenance ${other} is for the same host or VM. Wait for it, or end it.`,
  NodeLeaseHeld: (lease, holder) =>
    `${holder} is working on this host and holds the Lease ${lease}. Let it finish first.`,
  ControlPlaneQuorum: (cause) =>
    `Taking this host out now would risk the control plane's quorum (see ${cause}). Enough other control-plane hosts must be Ready and out of maintenance first.`,
  VirtualMachineCannotMove: (vm, strategy) =>
    `VM ${vm} is not a hosted cluster's worker, and its eviction strategy ${strategy} will not move it. Stop or move it yourself.`,
  VirtualMachineReturned: (vm) =>
    `VM ${vm} ignores the cordon, and has started on the host again. Stop it, or remove its toleration.`,
  TenantUnreachable: (tenant, error) => `Tenant ${tenant} cannot be reached${aside(error)}. Check its API server.`,
  TenantBudgetFull: (user, limit) =>
    `The tenant allows ${limit} of its nodes to be out at once, and ${user} counts as one. Wait for it, or raise maxUnavailable in its MaintenancePolicy.`,
  NodeWithoutMachine: (node) =>
    `Node ${node} is down and has no Machine, and the tenant can spare no further node. Repair it, or delete that Node in the tenant if its machine is gone.`,
  NoRoom: (vm, shortfall) =>
    shortfall
      ? `No host has room for VM ${vm}. The closest fit falls short (${shortfall}). Free or add capacity.`
      : `No other host can take VM ${vm}. Uncordon or add one.`,
  CannotMigrate: (vm, why) =>
    `VM ${vm} cannot migrate${aside(why)} and the tenant's policy says to wait. Restart the VM, or set whenCannotMigrate to Restart.`,
  CannotRestart: (vm, strategy) =>
    `VM ${vm} has run strategy ${strategy}, which allows no restart. Change its runStrategy.`,
  MigrationPending: (migration) => `Waiting for KubeVirt to carry out migration ${migration}.`,
  UpgradeInProgress: (guest) => `Guest ${guest} is being upgraded in place. Its drain waits until the upgrade is over.`,
  DisruptionBudgetClosed: (budget, pod) =>
    `Disruption budget ${budget} holds pod ${pod} until more replicas are Ready.`,
  DisruptionBudgetUnsatisfiable: (budget, pod) =>
    `Disruption budget ${budget} will never let pod ${pod} go. Add a replica or relax the budget.`,
  OverlappingBudgets: (pod, budgets) =>
    `Pod ${pod} has several disruption budgets${aside(budgets)}, so Kubernetes will not evict it. Keep only one.`,
  EvictionRefused: (pod, answer) => `The eviction of pod ${pod} was refused${aside(answer)}.`,
  Throttled: (pod) => `The API server is throttling the eviction of pod ${pod}.`,
  EmptyDirData: (pod) =>
    `Pod ${pod} has emptyDir data, and the tenant's policy has drain.emptyDir: Block. Delete the pod yourself, or change the policy.`,
  UnmanagedPod: (pod) =>
    `Nothing would recreate pod ${pod}, and the tenant's policy has drain.unmanagedPods: Block. Delete the pod yourself, or change the policy.`,
  PodMustComplete: (pod, mark) => `Waiting for pod ${pod} to run to completion${aside(mark)}.`,
  PodStuckTerminating: (pod, finalizers) =>
    `Pod ${pod} is still there long after its grace period. Check its kubelet and finalizers${aside(finalizers)}.`,
  VolumeAttached: (volume) =>
    `Volume ${volume} is still attached to the node. If that lasts, check its storage driver.`,
  DeadlineExceeded: (guest) =>
    `The drain of guest ${guest} is past its deadline. Clear its blockers, allow more time with spec.extendBy, force it or end it.`,
  VirtualMachineNotStarting: (vm, state) => `VM ${vm} has not started${aside(state)}. Check its events.`,
  GuestNotReady: (guest) => `The VM is running, but guest ${guest} has not reported Ready. Check its console.`,
  AddressMismatch: (guest, addresses) =>
    `Guest ${guest} does not have its VM's address${aside(addresses)}. The cloud controller updates it within 5 minutes, unless attachDefaultNetwork is false. If it does not, delete the Node and restart its kubelet.`,
  WorkloadsRecovering: (pod, why) => `Replacement pod ${pod} is not Ready yet${aside(why)}.`,
  NodeMaintenanceExists: () => 'A medik8s NodeMaintenance exists for this host. Delete it first.',
  WaitingForHost: (host) =>
    `This host is not cordoned until ${host} is back in service, because VMs would have nowhere to run. Finish the work on ${host} first.`,
  WatchLost: (_, error) =>
    `The controller cannot watch objects that this request depends on${aside(error)}, and waits until it can. Check its log.`,
  TenantTooLarge: (tenant, limit) =>
    `Tenant ${tenant} is too large for guest-drain${aside(limit)}. Delete objects that it no longer needs, or drain the guest yourself and force this request.`,
  PinnedGoesLast: (vm) =>
    `This VM can run only on its host and must stay stopped until that is back, so VM ${vm} leaves first.`,
  PinnedBeyondBudget: (vm, count) =>
    `VM ${vm} can run only on this host. With the tenant's other VMs that have to stay out of service, ${count} must be down together. Set maxUnavailable to ${count} in its MaintenancePolicy.`,
  DrainCannotFinish: (budget, pod) =>
    `Disruption budget ${budget} would not let this drain finish, because it cannot spare pods whose replacements would be Unschedulable, such as ${pod}. Add a node that they fit on, or relax the budget or the pods' rules.`,
  DisruptionBudgetInvalid: (budget, error) =>
    `Kubernetes cannot evaluate disruption budget ${budget}${aside(error)}, so it allows no eviction. Correct the budget.`,
  AwaitingOperator: (budget, owner) =>
    `Disruption budget ${budget} allows no eviction until the operator of ${owner} reacts to the cordon. If it does not, ask that operator to move its pod.`,
  UnreadyPodHeld: (budget, pod) =>
    `Disruption budget ${budget} holds pod ${pod}, which is not becoming Ready. Set unhealthyPodEvictionPolicy: AlwaysAllow on the budget, or repair the pod.`,
  ReplacementUnschedulable: (pod, why) =>
    `A disruption budget waits for pod ${pod}, which is Unschedulable${aside(why)}. Add a node that it fits on, or relax its scheduling rules.`,
  ReplicaNotReady: (pod, state) =>
    `A disruption budget waits for pod ${pod}, which is not becoming Ready${aside(state)}. Repair it, or relax the budget.`,
  WorkloadShort: (workload, why) =>
    `Workload ${workload} is short of pods${aside(why)}. Its events say what keeps them from being created.`,
  ReturnedPodsOverBudget: (budget, pod) =>
    `Pod ${pod} started on the node in spite of the cordon, and disruption budget ${budget} does not allow it to go down. Make its workload run elsewhere, or relax the budget.`,
  PodTerminating: (pod, end) => `Pod ${pod} is still shutting down. Its grace period lasts until ${end}.`,
  HotplugPodUnschedulable: (pod) =>
    `No volume can detach until KubeVirt's pod ${pod} runs on the cordoned host. Add a toleration for the host's taints to that pod.`,
  UnplugHeld: (volume) =>
    `KubeVirt does not unplug volume ${volume} while the VM's stop, restart or deletion is pending, so its pod cannot start elsewhere. Call that off and create a GuestMaintenance instead, or force this request.`,
  VirtualMachineNotStopping: (vm) =>
    `VM ${vm} has been told to shut down, and is still there. Check its VirtualMachineInstance's finalizers and its host's kubelet.`,
  MigrationNotFinishing: (migration, phase) =>
    `Migration ${migration} has not finished${aside(phase)}. If it makes no progress, delete it; that counts as a failed attempt.`,
  TargetHostUnavailable: (host, why) =>
    `The VM cannot migrate to host ${host}${aside(why)}. Change or remove targetHost.`,
  HostNotReady: (host) => `Host ${host} stays cordoned until it is Ready. Power it on, or delete this request.`,
  LastReadyReplica: (pod) => `Pod ${pod} stays until another replica of its workload is Ready elsewhere.`,
  SurgeStarting: (pod) => `Pod ${pod} stays until its replacement is Ready elsewhere.`,
  SurgeStalled: (pod, state) =>
    `Pod ${pod} stays, because its replacement is not becoming Ready${aside(state)}. Repair that, or annotate the Deployment with guestdrain.io/surge=false to accept the outage.`,
  PodsDoNotFit: (pod, why) =>
    `Pod ${pod} fits on no other guest${aside(why)}, and the tenant's policy says not to evict it. Add a guest, or change drain.whenPodsDoNotFit.`,
  SpareJoining: (pool, state) => `Waiting for the spare guest of NodePool ${pool} to join${aside(state)}.`,
  SpareUnavailable: (guest, why = '') =>
    `Pods of guest ${guest} fit nowhere else, and no spare guest can help: ${SPARE_OBSTACLE_TEXT[why]}. Make room in the tenant, or set drain.whenPodsDoNotFit to Evict.`,
  NoticePeriod: (guest, time) =>
    time
      ? `The tenant has been given notice for guest ${guest}. The drain starts at ${time}.`
      : `The tenant has yet to be given notice for guest ${guest}. The notice period starts once the tenant's API server answers.`,
  Postponed: (guest, time) =>
    `The tenant has postponed the work on guest ${guest} until ${time}. Forcing the request overrides that, and skips the drain.`,
  NotYetDue: (_, time) => `This request starts at ${time}. Remove notBefore to start now.`,
  NoProgress: (_, phase) =>
    `Nothing has happened for a long time in the phase ${phase}, and the cause is unknown. Read the controller's log.`,
  RequestFailed: (_, error) => `The controller's last API call failed and is being retried: ${error}`,
};

export const WARNING_TEXT: Record<WarningReason, FindingText> = {
  SingleReplica: (pod) => `Pod ${pod} is its workload's only replica, which is down until it starts elsewhere.`,
  EmptyDirData: (pod) => `Pod ${pod} loses its emptyDir data.`,
  UnmanagedPod: (pod) => `Nothing will recreate pod ${pod}.`,
  LocalVolume: (pod, volume) => `Pod ${pod} needs volume ${volume}, so it is down until this node is back.`,
  PodDoesNotFit: (pod, why) => `Pod ${pod} fits on no other node${aside(why)}, so it is down until this one is back.`,
  UnsafeMigration: (vm, why) => `VM ${vm} may lose its network when it migrates${aside(why)}. Restart it if it does.`,
  VirtualMachineShutsDown: (vm) =>
    `VM ${vm} is not a hosted cluster's worker and does not migrate, so eviction shuts it down.`,
  AlreadyCordoned: (node, who) => `Someone else cordoned ${node}${aside(who)}, and it stays cordoned.`,
  ShutdownUnconfirmed: (guest) =>
    `The kubelet of guest ${guest} was silent, so nothing confirms that its pods stopped.`,
  VolumeNotDetached: (volume) => `Volume ${volume} was still attached when the NodePool's detach timeout passed.`,
  WorkloadsNotRecovered: (name, why) =>
    `The displaced ${name} had not recovered${aside(why)} when the recovery timeout passed.`,
  EvacuationNotCancellable: (vm) => `This KubeVirt cannot call off the evacuation of VM ${vm}, so it goes ahead.`,
  PodIgnoresCordon: (pod) =>
    `Pod ${pod} ignores the cordon, so its replacement may come back and go down with the node.`,
  ReturnsMayBlock: (budget) =>
    `Pods under disruption budget ${budget} ignore the cordon. If more of them start on the node again than the budget allows to be down, the drain blocks.`,
  PodReturned: (pod) => `Pod ${pod} started on the node in spite of the cordon, and stays until the node goes down.`,
  JobWillFail: (job, pod) =>
    `Job ${job} has no retry left, so it fails for good when pod ${pod} is evicted. Let it finish first.`,
  JobInterrupted: (job, pod) => `The job ${job} loses the work that pod ${pod} has done.`,
  ReplacementRefused: (workload, why) =>
    `Workload ${workload} cannot create pods now${aside(why)}, so one that is evicted may not be replaced.`,
  GraceOutlastsDeadline: (pod, grace) =>
    `Pod ${pod} has a grace period of ${grace}, which outlasts the drain's deadline. Raise drain.timeout if it needs that long.`,
  ForcedAtDeadline: (vm, timeout) =>
    `The tenant's policy has drain.onTimeout: Force, so after ${timeout}, VM ${vm} is moved or stopped even if pods are still on its guest.`,
  MigratesUndrained: (vm, pod) =>
    `VM ${vm} migrates without a drain, because pods such as ${pod} have nowhere else to run.`,
  TrafficNotWithdrawn: (vm) =>
    `HyperShift keeps sending the tenant's ingress traffic to VM ${vm} while it is down, so some connections fail.`,
  AddressNotRefreshed: (guest) =>
    `Nothing updates the address of guest ${guest} if its VM comes back with a different one. If that happens, delete the Node and restart its kubelet.`,
  HotplugMayStall: (vm) =>
    `This KubeVirt cannot unplug the volumes of VM ${vm} one by one on a cordoned host, which can stall the drain. guest-drain works around that for tenants with protection: Enabled.`,
  UpgradeReportsFailure: (host) =>
    `The machine-config operator reports the drain of host ${host} as failed after an hour. It keeps trying, and recovers once the VMs have left.`,
  NodeMaintenanceConflict: (other) =>
    `NodeMaintenance ${other} was created for this host too. medik8s does not wait, and may uncordon the host for a moment. Delete one of the two.`,
  GuestsShareHost: (tenant, host) =>
    `All guests of tenant ${tenant} would run on host ${host}, and go down together if it fails.`,
  ReplicasShareHost: (workload, host) =>
    `All replicas of workload ${workload} would run on host ${host}, and go down together if it fails.`,
  DownUntilReplaced: (workload, time) => `${workload} will be down for about ${time}, until it has started elsewhere.`,
  DownUntilGuestBack: (workload, time) =>
    `${workload} will be down ${time ? `for about ${time}, ` : ''}until its guest is back.`,
  MarkNotHonoured: (pod, mark) =>
    `Pod ${pod} asks not to be disrupted (${mark}), but it never completes, so it is evicted anyway.`,
  Surged: (deployment) => `Deployment ${deployment} gets a second pod before its only replica is evicted.`,
  SurgeWouldHelp: (deployment) =>
    `Deployment ${deployment} would stay up if the tenant's policy had drain.surge: WhenSafe.`,
  CannotSurge: (pod, why = '') => `The replacement of pod ${pod} cannot start first: ${SURGE_OBSTACLE_TEXT[why]}.`,
  SpareNeeded: (pool, pod) =>
    `Pods such as ${pod} fit on no other guest, so the NodePool ${pool} adds a spare guest until the work is over.`,
  NoticeFirst: (guest, lead) => `The drain of guest ${guest} waits until its tenant has had ${lead} of notice.`,
  ForceIgnored: (vm) => `Force does nothing with the action DrainOnly, because VM ${vm} stays where it is.`,
  TargetHostIgnored: (host) =>
    `Only a migration that guest-drain starts can be sent to host ${host}, so targetHost has no effect.`,
  ControlPlaneCannotLeave: (budget, pod) =>
    `Disruption budget ${budget} will never let the tenant's control-plane pod ${pod} leave the host.`,
};

export const TREATMENT_TEXT: Record<TreatmentReason, ReasonText> = {
  Requested: () => 'It was asked for.',
  SafeToMigrate: () => 'The VM can migrate and keeps its address.',
  ManagementNetworkUnsafe: (type) => `The management cluster's network${aside(type)} may not survive live migration.`,
  TenantNetworkUnsafe: (type) => `The tenant's network${aside(type)} may not survive live migration.`,
  PolicyCallsMigrationUnsafe: () => "The tenant's policy calls live migration unsafe.",
  NotMigratable: (why) => `KubeVirt cannot migrate this VM${aside(why)}.`,
  EvictionStrategyNone: () => "The VM's eviction strategy is None.",
  MigrationsFailed: (count) => `Live migration failed on every attempt${aside(count)}.`,
  PinnedToHost: () => 'The VM can run only on this host, so it stays stopped until the host is back.',
  StopRequested: () => 'Someone stopped the VM.',
  RestartRequested: () => 'Someone restarted the VM.',
  DeletionRequested: () => 'Someone deleted the VM.',
};

export const OUTCOME_TEXT: Record<Outcome, ReasonText> = {
  GuestRecovered: () => 'The guest is back.',
  VirtualMachineDeleted: () => 'The VM was deleted.',
  SpareRemoved: () => 'The spare guest was drained, and is being removed.',
  SpareNeededAgain: () => 'More work has come for the tenant, so its spare guest stays.',
  RequestDeleted: () => 'The request was deleted.',
  RequestEnded: () => 'The request was ended.',
  HostReturned: () => 'The host is no longer being drained.',
  CauseWithdrawn: () => 'The stop, restart or migration was called off.',
  AlreadyMoved: () => 'The VM had already stopped or left the host.',
  MachineDeleted: () => "The guest's Machine is being deleted, and Cluster API takes over.",
  TenantDeleted: () => 'The tenant is being deleted.',
  ProtectionDisabled: () => "The tenant's protection was switched off.",
  VirtualMachineNotFound: () => 'There is no such VM in this namespace.',
  NotAGuest: () => "The VM is not a hosted cluster's worker, or has not joined its cluster yet.",
  VirtualMachineNotRunning: () => 'The VM is not running.',
  AlreadyUnderMaintenance: (other) => `The VM is already under maintenance${aside(other)}.`,
  NotMigratable: (why) => `KubeVirt cannot migrate this VM${aside(why)}. Use the action Auto or Restart.`,
  MigrationFailed: (why) => `Live migration failed${aside(why)}. The VM is still on its host.`,
};
