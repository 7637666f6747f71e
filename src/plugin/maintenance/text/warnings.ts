import type { WarningReason } from '../../../api/ours/reasons';
import { findingTexts } from '../../shared/vocabulary';
import { heldPod, roughly, surgeObstacle, treatmentReason } from './details';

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
    remedy: t('They stay Pending until this node is back.'),
  },
  PodDoesNotFit: {
    title: t('These pods fit on no other node'),
    remedy: t('Add a node first, or they stay Pending until this one is back.'),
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
  PodIgnoresCordon: {
    title: t('These pods ignore the cordon'),
    remedy: t(
      'Each is evicted once. A replacement that comes back goes down with the node, if its disruption budget allows that.',
    ),
  },
  ReturnsMayBlock: {
    title: t('Pods that ignore the cordon may block the drain'),
    remedy: t(
      'If more of them come back than their disruption budget can spare, the drain waits. Spread them over other nodes first.',
    ),
  },
  PodReturned: {
    title: t('These pods came back past the cordon'),
    remedy: t('Evicting them again would not help, so they stay until the node goes down.'),
  },
  JobWillFail: {
    title: t('These Jobs will fail for good'),
    remedy: t("They have no retry left. Let them finish first, or have the tenant's policy wait for every Job."),
  },
  JobInterrupted: {
    title: t('These Jobs will lose their work so far'),
    remedy: t("Let them finish first, or have the tenant's policy wait for every Job."),
  },
  ReplacementRefused: {
    title: t('These workloads cannot create pods'),
    remedy: t('A pod that is evicted may not be replaced. Clear the cause first.'),
  },
  GraceOutlastsDeadline: {
    title: t('These pods may take longer to stop than the drain is given'),
    remedy: t("If they need their whole grace period, raise the drain timeout in the tenant's policy."),
    describe: (grace) => t('grace period {{grace}}', { grace }),
  },
  ForcedAtDeadline: {
    title: t("The tenant's policy forces the drain at its deadline"),
    remedy: t('Pods that have not left by then are cut short.'),
    describe: (timeout) => t('after {{timeout}}', { timeout }),
  },
  MigratesUndrained: {
    title: t('The VM migrates without a drain'),
    remedy: t('Its pods have nowhere else to run, and a live migration keeps them running.'),
  },
  TrafficNotWithdrawn: {
    title: t('Some ingress connections will fail while the VM is down'),
    remedy: t(
      "HyperShift keeps the VM among the tenant's passthrough endpoints. Only a load balancer with its own health checks avoids that.",
    ),
  },
  AddressNotRefreshed: {
    title: t("Nothing updates the guest's address"),
    remedy: t('If the VM comes back with another address, delete the Node and restart its kubelet.'),
  },
  HotplugMayStall: {
    title: t('Volumes may not detach on the cordoned host'),
    remedy: t(
      "KubeVirt before 1.8 needs help with this, which only protected tenants get. Enable protection in the tenant's policy.",
    ),
  },
  UpgradeReportsFailure: {
    title: t("The upgrade will report this host's drain as failed after an hour"),
    remedy: t('It keeps trying all the same, and recovers once the VMs have left.'),
  },
  NodeMaintenanceConflict: {
    title: t('A medik8s NodeMaintenance was created for this host too'),
    remedy: t('medik8s does not wait, and may uncordon the host for a moment. Delete one of the two.'),
  },
  GuestsShareHost: {
    title: t("All of the tenant's guests would share a host"),
    remedy: t('They go down together if it fails. Open another host first, or spread them afterwards.'),
    describe: (host) => t('on {{host}}', { host }),
  },
  ReplicasShareHost: {
    title: t('All replicas of a workload would share a host'),
    remedy: t('They go down together if it fails. Open another host first, or spread them afterwards.'),
    describe: (host) => t('on {{host}}', { host }),
  },
  DownUntilReplaced: {
    title: t('Down until they have started elsewhere'),
    remedy: t('To avoid the gap, add a replica first.'),
    describe: roughly(t),
  },
  DownUntilGuestBack: {
    title: t('Down until their guest is back'),
    remedy: t(
      "They can run on no other guest. If they lack only room, add a guest, or have the tenant's policy add a spare.",
    ),
    describe: roughly(t),
  },
  MarkNotHonoured: {
    title: t('These pods ask not to be disrupted, but never complete'),
    remedy: t('They are evicted all the same. A disruption budget would protect them.'),
  },
  Surged: {
    title: t('These Deployments get a second pod first'),
    remedy: t('The only replica is evicted when that pod is Ready, so they stay up.'),
    isInformation: true,
  },
  SurgeWouldHelp: {
    title: t('These Deployments could stay up'),
    remedy: t("Have the tenant's policy replace a Deployment's only replica first."),
  },
  CannotSurge: {
    title: t('These pods cannot be replaced before they are evicted'),
    remedy: t('Each is the only replica of its workload. Clear the cause, or add a replica.'),
    describe: surgeObstacle(t),
  },
  SpareNeeded: {
    title: t('A spare guest makes room'),
    remedy: t('It joins before the drain, and is drained and removed afterwards.'),
    describe: (pod) => t('for pods such as {{pod}}', { pod }),
    isInformation: true,
  },
  NoticeFirst: {
    title: t('The tenant gets notice first'),
    remedy: t("The drain waits until the work has been shown on the guest's Node for that long."),
    isInformation: true,
  },
  ForceIgnored: {
    title: t('Force does nothing when the guest is only drained'),
    remedy: t('The VM stays where it is, so the drain still waits for every pod.'),
  },
  TargetHostIgnored: {
    title: t('The chosen host has no effect'),
    remedy: t('Only a migration that guest-drain starts can be sent to a host.'),
  },
  EvacuationNotCancellable: {
    title: t("KubeVirt's evacuation of the VM could not be cancelled"),
    remedy: t('KubeVirt may still try to migrate it. Watch its migrations.'),
  },
}));
