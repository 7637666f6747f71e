import type {
  Action,
  EndWhen,
  GuestPhase,
  HostPhase,
  ObservedEvent,
  Outcome,
  PodWait,
  SpareObstacle,
  SurgeObstacle,
  TreatmentAction,
  TreatmentReason,
  Trigger,
} from '../../../api/ours/reasons';
import type { EndEffect, StandingCause } from '../../../core/records/ending';
import type { Force } from '../../../core/records/maintenance';
import type { Translate } from '../../shared/i18n';
import { labels } from '../../shared/vocabulary';

export const guestPhaseLabel = labels<GuestPhase>((t) => ({
  Planned: t('Planned'),
  Queued: t('Queued'),
  Draining: t('Draining'),
  Moving: t('Moving'),
  Held: t('Held'),
  Recovering: t('Recovering'),
  Succeeded: t('Succeeded'),
  Cancelled: t('Cancelled'),
  Failed: t('Failed'),
  Observed: t('Observed'),
}));

export const hostPhaseLabel = labels<HostPhase>((t) => ({
  Planned: t('Planned'),
  Running: t('Emptying'),
  Succeeded: t('Under maintenance'),
  Ending: t('Ending'),
  Ended: t('Ended'),
}));

export const actionLabel = labels<Action | TreatmentAction>((t) => ({
  Auto: t('Automatic'),
  LiveMigrate: t('Live migrate'),
  Restart: t('Restart'),
  Stop: t('Stop'),
  DrainOnly: t('Drain only'),
  Wait: t('Wait'),
}));

export const actionHelp = labels<Action>((t) => ({
  Auto: t("Migrates the VM if that is possible and safe, and otherwise follows the tenant's policy."),
  LiveMigrate: t('Moves the running VM to another host.'),
  Restart: t('Shuts the VM down and starts it again.'),
  Stop: t('Keeps the VM stopped until you end the maintenance.'),
  DrainOnly: t('Leaves the VM running, and keeps the guest empty until you end the maintenance.'),
}));

export const treatmentReasonLabel = labels<TreatmentReason>((t) => ({
  Requested: t('As requested'),
  SafeToMigrate: t('The VM can migrate and keeps its address'),
  ManagementNetworkUnsafe: t("The management cluster's network does not keep a migrating VM's address"),
  TenantNetworkUnsafe: t("The tenant's network may not survive a migration"),
  PolicyCallsMigrationUnsafe: t("The tenant's policy calls migration unsafe"),
  NotMigratable: t('KubeVirt cannot migrate this VM'),
  EvictionStrategyNone: t("The VM's eviction strategy is None"),
  MigrationsFailed: t('Every migration attempt failed'),
  PinnedToHost: t('The VM can run only on this host'),
  StopRequested: t('Someone stopped the VM'),
  RestartRequested: t('Someone restarted the VM'),
  DeletionRequested: t('Someone deleted the VM'),
}));

export const triggerLabel = labels<Trigger>((t) => ({
  Request: t('Request'),
  HostMaintenance: t('Host maintenance'),
  HostDrain: t('Host drain or upgrade'),
  DrainTaint: t('Drain taint'),
  Eviction: t('Eviction'),
  LauncherDeletion: t('Launcher pod deletion'),
  Evacuation: t('Evacuation'),
  Migration: t('Migration'),
  VMStop: t('VM stop'),
  VMRestart: t('VM restart'),
  VMDeletion: t('VM deletion'),
  VMIDeletion: t('VM instance deletion'),
  SpareRemoval: t('Removal of a spare guest'),
  Outside: t('Crash, power loss or shutdown inside the guest'),
}));

export const endEffectHelp = labels<EndEffect>((t) => ({
  NothingBegun: t('The work has not begun, so there is nothing to undo.'),
  DrainStops: t('The work stops and the guest takes workloads again. Pods that have left stay where they are.'),
  MoveFinishes: t('The VM is already on its way. The guest takes workloads again once it is back.'),
  GuestReopens: t('The guest takes workloads again.'),
  Starts: t('The VM starts, and the guest takes workloads again.'),
  StartsWithHost: t('The VM can run only on its host, so it starts when that is back.'),
  StaysStopped: t("Someone stopped the VM itself. To bring its guest back, choose Start in the VM's own menu."),
}));

/** How to keep the cause of a cancelled maintenance from starting another. */
export const withdrawalHelp = labels<StandingCause>((t) => ({
  HostMaintenance: t("End the host's maintenance instead."),
  HostDrain: t('First stop the drain and mark the host as schedulable.'),
  DrainTaint: t('First remove the drain taint from the host.'),
  Eviction: t("First stop whatever is evicting the VM's launcher pod."),
  LauncherDeletion: t("First stop whatever is deleting the VM's launcher pod."),
  Evacuation: t("First cancel the VM's evacuation."),
  Migration: t("First cancel the VM's migration."),
  VMStop: t("First set the VM's runStrategy back to Always. If it is not Halted, clear status.stateChangeRequests."),
  VMRestart: t("First clear the VM's status.stateChangeRequests."),
  VMDeletion: t('A deletion cannot be withdrawn. Let it finish, or force it.'),
  VMIDeletion: t("First stop whatever is deleting the VM's instance."),
  SpareRemoval: t('To keep the spare guest, take the label guestdrain.io/spare off its NodePool.'),
}));

export const endWhenLabel = labels<EndWhen>((t) => ({
  Manual: t('When someone ends it'),
  Rebooted: t('When the host has rebooted'),
}));

export const endWhenHelp = labels<EndWhen>((t) => ({
  Manual: t('The host stays closed through any number of reboots.'),
  Rebooted: t('The host reopens as soon as it is Ready after its first reboot.'),
}));

export function describeForce(t: Translate, { source, by }: Force): string {
  if (source === 'Policy') return t("Forced by the tenant's policy at the deadline");
  if (source === 'Outside') return t('The VM went down or moved before its guest was drained');
  return by ? t('Forced by {{user}}', { user: by }) : t('Forced');
}

export function describeLoss(t: Translate, { podCount: count }: Force): string {
  if (count === undefined) return t('The tenant could not be asked which pods were cut short.');
  if (count === 0) return t('No pod was cut short.');
  return t('{{count}} pods were cut short.', { count, defaultValue_one: '{{count}} pod was cut short.' });
}

export const observedEventLabel = labels<ObservedEvent>((t) => ({
  Restarted: t('The VM was restarted'),
  Stopped: t('The VM was stopped'),
  Migrated: t('The VM migrated, on a network that may not survive that'),
}));

export function describeObservedLoss(t: Translate, { podCount: count }: { podCount?: number }): string {
  if (count === undefined) return t('The tenant could not be asked which pods were on the guest.');
  return t('{{count}} pods were on the guest.', { count, defaultValue_one: '{{count}} pod was on the guest.' });
}

export const podWaitLabel = labels<PodWait>((t) => ({
  Eviction: t('Its eviction'),
  EarlierPods: t('Pods that leave before it'),
  DisruptionBudget: t('A disruption budget'),
  Termination: t('Its shutdown'),
  Completion: t('Its work to complete'),
  Policy: t('Someone to remove it, as policy requires'),
  Replacement: t('Another pod of its workload to be Ready elsewhere'),
  EverythingElse: t('All else to leave, since it fits on no other guest'),
}));

export const surgeObstacleLabel = labels<SurgeObstacle>((t) => ({
  NotADeployment: t("It is not a Deployment's pod"),
  OptedOut: t('Its Deployment has opted out'),
  StrategyForbids: t("Its Deployment's strategy allows no second pod"),
  SingleWriterVolume: t('It has a volume that only one node can write to'),
  Refused: t('A quota or an admission rule in the tenant refuses it'),
  NowhereToRun: t('A second pod has no other guest that it is sure to run on'),
}));

export const spareObstacleLabel = labels<SpareObstacle>((t) => ({
  MixedPool: t('Only a KubeVirt NodePool can be copied'),
  BoundToPool: t('Its pods select their NodePool by name, and a spare has another'),
  NoRoomOnHosts: t('The hosts have no room for one more VM'),
  NameTaken: t("Another NodePool has the spare's name"),
  SpareFull: t('The pool has a spare already, and the pods do not fit there'),
}));

export const outcomeLabel = labels<Outcome>((t) => ({
  GuestRecovered: t('The guest is back in service'),
  VirtualMachineDeleted: t('The VM was deleted'),
  SpareRemoved: t('The spare guest was drained for removal'),
  SpareNeededAgain: t('The spare guest stays, because more work has come'),
  RequestDeleted: t('The request was cancelled'),
  RequestEnded: t('The request was cancelled'),
  HostReturned: t('The host returned to service'),
  CauseWithdrawn: t('The cause was withdrawn'),
  AlreadyMoved: t('The VM had already moved'),
  MachineDeleted: t("The guest's Machine was deleted"),
  TenantDeleted: t('The tenant was deleted'),
  ProtectionDisabled: t("The tenant's protection was turned off"),
  VirtualMachineNotFound: t('The VM does not exist'),
  NotAGuest: t('This VM is not a worker of a hosted cluster'),
  VirtualMachineNotRunning: t('The VM is not running'),
  AlreadyUnderMaintenance: t('The VM is already under maintenance'),
  NotMigratable: t('KubeVirt cannot migrate this VM'),
  MigrationFailed: t('Every migration attempt failed'),
}));
