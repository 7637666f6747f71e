import type { BlockerReason } from '../../../api/ours/reasons';
import { formatTime } from '../../shared/time';
import { findingTexts } from '../../shared/vocabulary';
import { heldPod, spareObstacle, treatmentReason, until } from './details';

export const blockerText = findingTexts<BlockerReason>((t) => ({
  NodeNotFound: {
    title: t('The host does not exist'),
    remedy: t('If the host was removed for good, end this maintenance.'),
  },
  AlreadyUnderMaintenance: {
    title: t('Another maintenance came first'),
    remedy: t('Let the earlier maintenance finish, or end it.'),
  },
  NodeLeaseHeld: {
    title: t('Another operator is working on the host'),
    remedy: t("Wait for it to release the host's Lease, or end its maintenance or remediation."),
    describe: (holder) => t('held by {{holder}}', { holder }),
  },
  ControlPlaneQuorum: {
    title: t('The control plane would lose its quorum'),
    remedy: t('Bring the other control-plane hosts back into service first.'),
  },
  VirtualMachineCannotMove: {
    title: t('Another VM cannot leave the host'),
    remedy: t('Stop or move that VM yourself, or change its eviction strategy.'),
    describe: (strategy) => t('eviction strategy {{strategy}}', { strategy }),
  },
  VirtualMachineReturned: {
    title: t('Another VM has started on the cordoned host'),
    remedy: t('It tolerates the cordon. Stop it, or remove its toleration.'),
  },
  TenantUnreachable: {
    title: t("The tenant's API server cannot be reached"),
    remedy: t(
      "Check the tenant's control plane. Until it answers, the guest counts as busy and only force moves the VM.",
    ),
  },
  TenantBudgetFull: {
    title: t("Waiting for the tenant's other nodes"),
    remedy: t(
      "This starts when one of them is back. To go faster, raise the limit of unavailable nodes in the tenant's policy.",
    ),
    describe: (limit) => t('at most {{limit}} out at once', { limit }),
  },
  NodeWithoutMachine: {
    title: t('A node that is down has no Machine'),
    remedy: t(
      'The tenant can spare no further node. Repair it, or delete that Node in the tenant if its machine is gone.',
    ),
  },
  NoRoom: {
    title: t('No other host has room for the VM'),
    remedy: t('Free resources on another host, or bring one back into service.'),
  },
  CannotMigrate: {
    title: t('The VM cannot migrate, and may not be restarted'),
    remedy: t("Make the VM migratable, or let the tenant's policy restart VMs that cannot migrate."),
    describe: treatmentReason(t),
  },
  CannotRestart: {
    title: t('The VM would not start again'),
    remedy: t("Change the VM's run strategy to one that allows a restart."),
    describe: (strategy) => t('run strategy {{strategy}}', { strategy }),
  },
  MigrationPending: {
    title: t('The migration has not started yet'),
    remedy: t("If this lasts, check the migration's target pod and KubeVirt's limit on parallel migrations."),
  },
  UpgradeInProgress: {
    title: t('The guest is being upgraded'),
    remedy: t('This continues when the upgrade of the guest is over.'),
  },
  DisruptionBudgetClosed: {
    title: t('A disruption budget is waiting for replacement pods'),
    remedy: t('It opens when they are Ready. If this lasts, find out in the tenant why they are not.'),
    describe: heldPod(t),
  },
  DisruptionBudgetUnsatisfiable: {
    title: t('A disruption budget will never allow this eviction'),
    remedy: t('In the tenant, add a replica or relax the budget.'),
    describe: heldPod(t),
  },
  OverlappingBudgets: {
    title: t('A pod has more than one disruption budget'),
    remedy: t('Kubernetes never evicts such a pod. In the tenant, change the budgets so that only one selects it.'),
  },
  EvictionRefused: {
    title: t('An eviction was refused'),
    remedy: t('It is retried. If this lasts, fix the admission webhook or permission that the answer names.'),
  },
  Throttled: {
    title: t('The API server is limiting requests'),
    remedy: t("The eviction is retried. If this lasts, check the API server's load."),
  },
  EmptyDirData: {
    title: t("The tenant's policy protects emptyDir data"),
    remedy: t('Save the data and delete the pod, or let the policy delete such pods.'),
  },
  UnmanagedPod: {
    title: t("The tenant's policy protects pods that nothing recreates"),
    remedy: t('Delete the pod when you are ready, or let the policy delete such pods.'),
  },
  PodMustComplete: {
    title: t('Waiting for a pod to run to completion'),
    remedy: t(
      "To go on sooner, delete the pod, or change the mark, the rule or the tenant's policy that asks for this.",
    ),
  },
  PodStuckTerminating: {
    title: t('A pod is stuck terminating'),
    remedy: t("Check the pod's finalizers, and the kubelet of its node."),
  },
  VolumeAttached: {
    title: t('A volume is still attached to the guest'),
    remedy: t("If this lasts, check the tenant's storage driver."),
  },
  DeadlineExceeded: {
    title: t('The drain is past its deadline'),
    remedy: t('Clear the other blockers, cancel the maintenance, or force it.'),
  },
  VirtualMachineNotStarting: {
    title: t('The VM has not started again'),
    remedy: t("Look at the VM's events for a scheduling or storage problem."),
  },
  GuestNotReady: {
    title: t('The guest is not Ready yet'),
    remedy: t("If this lasts, open the VM's console and check its boot and its kubelet."),
  },
  AddressMismatch: {
    title: t("The guest's address is not the VM's"),
    remedy: t(
      'The cloud controller updates it within 5 minutes, unless the NodePool has no default network. Failing that, delete the Node and restart its kubelet. Restarting the VM does not help.',
    ),
  },
  WorkloadsRecovering: {
    title: t('Displaced workloads are not Ready yet'),
    remedy: t("The wait ends when they are, or at the policy's recovery timeout."),
  },
  NodeMaintenanceExists: {
    title: t('A medik8s NodeMaintenance has the host'),
    remedy: t('Delete the NodeMaintenance when its work is done. This maintenance starts then.'),
  },
  WaitingForHost: {
    title: t('Another host has to come back first'),
    remedy: t(
      'This host stays open, or VMs would have nowhere to run. Finish the work on the other host and reopen it.',
    ),
  },
  WatchLost: {
    title: t('The controller has lost sight of the cluster'),
    remedy: t(
      "Work goes on when it can read that kind again. If this lasts, check the API server and the controller's rights.",
    ),
  },
  TenantTooLarge: {
    title: t('The tenant is too large to follow'),
    remedy: t(
      'Delete objects that the tenant no longer needs, or drain the guest yourself and then force the maintenance.',
    ),
  },
  PinnedGoesLast: {
    title: t('Another VM of the tenant leaves the host first'),
    remedy: t('This VM stays stopped until the host is back, so it goes last.'),
  },
  PinnedBeyondBudget: {
    title: t('More VMs must stop together than the tenant allows'),
    remedy: t(
      "They can run only on this host. Raise the limit of unavailable nodes in the tenant's policy to their number.",
    ),
    describe: (number) => t('{{number}} must be down together', { number }),
  },
  DrainCannotFinish: {
    title: t('The drain could never finish'),
    remedy: t(
      "Replacement pods would fit on no other node, so their disruption budget would stay shut. Add a node, or relax the budget or the pods' rules.",
    ),
    describe: heldPod(t),
  },
  DisruptionBudgetInvalid: {
    title: t('Kubernetes cannot evaluate a disruption budget'),
    remedy: t('It stays shut until it is corrected. A whole number for minAvailable works with any pod.'),
  },
  AwaitingOperator: {
    title: t('A disruption budget is waiting for an operator'),
    remedy: t(
      'Operators usually move their pod once its node is cordoned. If this one does not, ask it to, for example with a switchover.',
    ),
  },
  UnreadyPodHeld: {
    title: t('A disruption budget holds a pod that is not Ready'),
    remedy: t('Set unhealthyPodEvictionPolicy to AlwaysAllow on the budget, or repair the pod.'),
    describe: heldPod(t),
  },
  ReplacementUnschedulable: {
    title: t('A pod that a disruption budget waits for cannot be scheduled'),
    remedy: t("It needs a node that it fits on. Add one, or relax the budget or the pod's rules."),
  },
  ReplicaNotReady: {
    title: t('A pod that a disruption budget waits for is not becoming Ready'),
    remedy: t('Repair the pod, or relax the budget.'),
  },
  WorkloadShort: {
    title: t('A workload is short of pods'),
    remedy: t('Its events say what keeps them from being created, such as a quota or an admission webhook.'),
  },
  ReturnedPodsOverBudget: {
    title: t('A disruption budget cannot spare pods that came back'),
    remedy: t(
      'They ignore the cordon, and would go down with the node. Make their workload run elsewhere, or relax the budget.',
    ),
    describe: heldPod(t),
  },
  PodTerminating: {
    title: t('A pod is still shutting down'),
    remedy: t('It may take its whole grace period.'),
    describe: (time) => t('grace period until {{time}}', { time }),
  },
  HotplugPodUnschedulable: {
    title: t('KubeVirt cannot unplug a volume on the closed host'),
    remedy: t(
      "Add a toleration for the host's taints to this pod. KubeVirt 1.8 and later tolerate a cordon by themselves.",
    ),
  },
  UnplugHeld: {
    title: t('KubeVirt does not unplug a volume while the stop is held'),
    remedy: t(
      'Its pod cannot start elsewhere. Call the stop or restart off and start a maintenance instead, or force.',
    ),
  },
  VirtualMachineNotStopping: {
    title: t('The VM has not finished shutting down'),
    remedy: t("If this lasts, check the finalizers of the VM's instance, and the kubelet of its host."),
  },
  MigrationNotFinishing: {
    title: t('The migration has not finished'),
    remedy: t('If it makes no progress, cancel it. That counts as a failed attempt.'),
  },
  TargetHostUnavailable: {
    title: t('The VM cannot migrate to the chosen host'),
    remedy: t('Change or remove targetHost in the request.'),
  },
  HostNotReady: {
    title: t('The host is not Ready'),
    remedy: t('It stays cordoned until it is. Power it on.'),
  },
  LastReadyReplica: {
    title: t("A workload's last Ready pod stays until another is Ready"),
    remedy: t('This keeps the workload up. If no other pod becomes Ready in time, it is evicted all the same.'),
  },
  SurgeStarting: {
    title: t('A pod stays until its replacement is Ready'),
    remedy: t('The replacement is starting on another guest, so the workload stays up.'),
  },
  SurgeStalled: {
    title: t("A pod's replacement is not becoming Ready"),
    remedy: t(
      'In the tenant, repair the replacement. To accept the outage instead, annotate the Deployment with guestdrain.io/surge=false.',
    ),
  },
  PodsDoNotFit: {
    title: t("The tenant's policy protects pods that fit on no other guest"),
    remedy: t('Add a guest, or let the policy evict such pods or add a spare guest.'),
  },
  SpareJoining: {
    title: t('Waiting for a spare guest to join'),
    remedy: t("The drain starts when it is Ready. If this lasts, check the spare's NodePool and its VM."),
  },
  SpareUnavailable: {
    title: t('Pods fit on no other guest, and no spare guest can help'),
    remedy: t('Make room in the tenant, or let its policy evict such pods.'),
    describe: spareObstacle(t),
  },
  NoticePeriod: {
    title: t('The tenant gets notice first'),
    remedy: t(
      "The drain starts by itself when the notice is over. Notice can be given only while the tenant's API server answers.",
    ),
    describe: until(t),
  },
  Postponed: {
    title: t('The tenant has postponed the work'),
    remedy: t('It starts by itself at that time. Force overrides this, but moves the VM without a drain.'),
    describe: until(t),
  },
  NotYetDue: {
    title: t('The start time has not come'),
    remedy: t('It starts by itself.'),
    describe: formatTime,
  },
  NoProgress: {
    title: t('Nothing has happened for a long time'),
    remedy: t("The cause is unknown. Read the controller's log."),
  },
  RequestFailed: {
    title: t("The controller's last request failed"),
    remedy: t("It is retried. If this lasts, read the controller's log."),
  },
}));
