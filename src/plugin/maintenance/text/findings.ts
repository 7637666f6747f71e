import type { BlockerReason, TreatmentReason, WarningReason } from '../../../api/reasons';
import type { Translate } from '../../shared/i18n';
import { findingTexts } from '../../shared/vocabulary';
import { treatmentReasonLabel } from './labels';

const heldPod = (t: Translate) => (pod: string) => t('holds pod {{pod}}', { pod });
const treatmentReason = (t: Translate) => (code: string) => treatmentReasonLabel(t, code as TreatmentReason);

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
    title: t('A pod has asked to run to completion'),
    remedy: t('Wait for it, or remove its label cluster.x-k8s.io/drain.'),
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
    remedy: t('If this lasts, restart the VM so that the guest registers its new address.'),
  },
  WorkloadsRecovering: {
    title: t('Displaced workloads are not Ready yet'),
    remedy: t("The wait ends when they are, or at the policy's recovery timeout."),
  },
  RequestFailed: {
    title: t("The controller's last request failed"),
    remedy: t("It is retried. If this lasts, read the controller's log."),
  },
}));

export const warningText = findingTexts<WarningReason>((t) => ({
  SingleReplica: {
    title: t('Workloads with one replica will be down until they restart'),
    remedy: t('To avoid the gap, add a replica first.'),
  },
  EmptyDirData: {
    title: t('Data in emptyDir volumes will be lost'),
    remedy: t('Copy out anything that you need first.'),
  },
  UnmanagedPod: {
    title: t('Nothing will recreate these pods'),
    remedy: t('Create them again afterwards if they are needed.'),
  },
  LocalVolume: {
    title: t('Pods with local volumes cannot run elsewhere'),
    remedy: t('They stay Pending until this guest is back.'),
  },
  PodDoesNotFit: {
    title: t('These pods fit on no other guest'),
    remedy: t('Scale up the NodePool first, or they stay Pending until this guest is back.'),
  },
  UnsafeMigration: {
    title: t("Migration may break the guest's network"),
    remedy: t('Restart the VM instead, unless you know that its address survives.'),
    describe: treatmentReason(t),
  },
  VirtualMachineShutsDown: {
    title: t('Other VMs will be shut down'),
    remedy: t(
      'They are not guests, and their eviction strategy does not migrate them. Move them first if they must stay up.',
    ),
  },
  ControlPlaneCannotLeave: {
    title: t('A disruption budget may keep a pod on the host'),
    remedy: t('Make room for the pod on another host, add a replica, or relax the budget.'),
    describe: heldPod(t),
  },
  AlreadyCordoned: {
    title: t('Someone else cordoned this node'),
    remedy: t('It stays cordoned afterwards, until they lift that.'),
  },
  ShutdownUnconfirmed: {
    title: t("The guest's kubelet did not confirm that its pods stopped"),
    remedy: t('Check the workloads that ran there.'),
  },
  VolumeNotDetached: {
    title: t('A volume was still attached when the VM moved'),
    remedy: t('Check that its pod has started on another guest.'),
  },
  WorkloadsNotRecovered: {
    title: t('Displaced workloads did not become Ready in time'),
    remedy: t('Find out in the tenant why they are not.'),
  },
  EvacuationNotCancellable: {
    title: t("KubeVirt's evacuation of the VM could not be cancelled"),
    remedy: t('KubeVirt may still try to migrate it. Watch its migrations.'),
  },
}));
