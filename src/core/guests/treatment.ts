import { conditionOf, type Ref } from '../../api/object';
import type { Policy, Treatment } from '../../api/ours/maintenance';
import type { Action, TreatmentAction, TreatmentReason } from '../../api/ours/reasons';
import type { HostedCluster } from '../../api/upstream/hypershift';
import type { VirtualMachineInstance } from '../../api/upstream/kubevirt';
import type { ManagementCluster, Snapshot } from '../objects/cluster';
import { isHalted, runStrategyOf } from '../objects/vms';
import { isPinnedToHost } from '../placement/launchers';
import { tidy } from '../requests/findings';
import { TREATMENT_TEXT } from '../requests/messages';
import { type Cause, hasCordoned } from '../requests/records';
import { nowhereToDrainTo } from './prospects';
import { type GuestSnapshot, HOST_TRIGGERS, observeGuest } from './snapshot';

export interface Why {
  reason: TreatmentReason;
  detail?: string;
}

const SAFE_NETWORK = 'OVNKubernetes';

/** HyperShift marks every worker LiveMigratable whatever the network, so that condition proves nothing here. */
export function whyMigrationIsUnsafe(
  tenant: HostedCluster | undefined,
  policy: Policy,
  management: ManagementCluster,
): Why | undefined {
  if (policy.liveMigration === 'Safe') return undefined;
  if (policy.liveMigration === 'Unsafe') return { reason: 'PolicyCallsMigrationUnsafe' };
  const shared = management.networks.get({ name: 'cluster' })?.status?.networkType ?? 'unknown';
  if (shared !== SAFE_NETWORK) return { reason: 'ManagementNetworkUnsafe', detail: shared };
  const own = tenant?.spec.networking?.networkType ?? 'unknown';
  return own === SAFE_NETWORK ? undefined : { reason: 'TenantNetworkUnsafe', detail: own };
}

export const migratesSafely = ({ tenant, policy, management }: GuestSnapshot): boolean =>
  whyMigrationIsUnsafe(tenant, policy, management) === undefined;

export function whyNotMigratable(vmi: VirtualMachineInstance | undefined): Why | undefined {
  const condition = conditionOf(vmi, 'LiveMigratable');
  return condition?.status === 'True' ? undefined : { reason: 'NotMigratable', detail: condition?.reason };
}

/** Guest volumes are hotplugged into the VM, and can stand in the way of migration until the drain detaches them. */
export const drainMayUnblockMigration = (vmi: VirtualMachineInstance | undefined): boolean =>
  /^(Disks|Hotplug)/.test(whyNotMigratable(vmi)?.detail ?? '') &&
  (vmi?.status?.volumeStatus?.some(({ hotplugVolume }) => hotplugVolume) ?? false);

export const failedMigrations = ({ status }: GuestSnapshot): number =>
  status.migrations?.filter(({ phase }) => phase === 'Failed').length ?? 0;

export const requestedAction = ({ trigger, action }: GuestSnapshot): Action =>
  HOST_TRIGGERS.includes(trigger) ? 'Auto' : action;

const treat = (action: TreatmentAction, { reason, detail }: Why, drainFirst = true): Treatment => ({
  action,
  reason,
  detail: tidy(detail),
  message: TREATMENT_TEXT[reason](tidy(detail)),
  drainFirst,
});

/** Chosen afresh on every pass until the VM moves, because what its owner wants can change meanwhile. */
export function chooseTreatment(snapshot: GuestSnapshot): Treatment {
  const { vm, intent, trigger } = snapshot;
  const action = requestedAction(snapshot);
  if (action === 'DrainOnly') return treat('DrainOnly', { reason: 'Requested' });

  if (intent === 'Delete') return treat('Stop', { reason: 'DeletionRequested' });
  const replaced = snapshot.status.prior?.runStrategy;
  // A queued Stop may be our own, so against a request to stop and hold only Halted speaks for the VM's owner.
  if (action === 'Stop' && trigger === 'Request' && !isHalted(vm, replaced))
    return treat('Stop', { reason: 'Requested' });
  // Nothing starts a Manual VM again after its instance is deleted.
  const staysDown = trigger === 'VMIDeletion' && vm && runStrategyOf(vm) === 'Manual' && !replaced;
  if (intent === 'Stop' || staysDown) return treat('Stop', { reason: 'StopRequested' });
  if (intent === 'Restart') return treat('Restart', { reason: 'RestartRequested' });

  if (action === 'Auto') return chooseAutomatically(snapshot);
  return action === 'LiveMigrate' ? migrate(snapshot, 'Requested') : treat('Restart', { reason: 'Requested' });
}

/** For work that has not begun: a request's action, or else the maintenance of the VM's host. No tenant is asked. */
export function foreseeTreatment(target: Ref, action: Action | undefined, snapshot: Snapshot): Treatment {
  const host = snapshot.management.vmis.get(target)?.status?.nodeName;
  const cause: Cause = action ? { trigger: 'Request' } : { trigger: 'HostMaintenance', host };
  const ask = { target, action: action ?? 'Auto', cause, isPreview: true, status: {} };
  const access = { state: 'Connecting', since: snapshot.now } as const;
  return chooseTreatment(observeGuest(ask, snapshot, { access, attempts: new Map() }));
}

function chooseAutomatically(snapshot: GuestSnapshot): Treatment {
  const { vmi, management, policy, tenant, hostIsClosed, hostIsGone } = snapshot;
  if (vmi && hostIsClosed && isPinnedToHost(vmi, management)) return treat('Stop', { reason: 'PinnedToHost' });
  if ((vmi?.spec.evictionStrategy ?? 'None') === 'None') return treat('Restart', { reason: 'EvictionStrategyNone' });

  const failures = failedMigrations(snapshot);
  const whyNot =
    whyMigrationIsUnsafe(tenant, policy, management) ??
    whyNotMigratable(vmi) ??
    (hostIsGone ? { reason: 'NotMigratable', detail: 'its host has been deleted' } : undefined) ??
    (vmi && isPinnedToHost(vmi, management, 'LiveMigrate')
      ? { reason: 'NotMigratable', detail: 'no other host can run it' }
      : undefined) ??
    (failures >= policy.migrationAttempts ? { reason: 'MigrationsFailed', detail: `${failures}` } : undefined);
  return whyNot ? treat(policy.whenCannotMigrate, whyNot) : migrate(snapshot, 'SafeToMigrate');
}

function migrate(snapshot: GuestSnapshot, reason: TreatmentReason): Treatment {
  const { tenant, policy, management, vmi } = snapshot;
  const doubtful = whyMigrationIsUnsafe(tenant, policy, management) ?? whyNotMigratable(vmi);
  const isOptional = !doubtful && policy.drainBeforeMigration !== 'Always';
  const skipsDrain = isOptional && (!policyAsksForDrain(snapshot) || isBetterLeftUndrained(snapshot));
  return treat('LiveMigrate', { reason }, !skipsDrain);
}

export const policyAsksForDrain = ({ policy, trigger, cause }: GuestSnapshot): boolean =>
  drainsSafeMigration(policy, trigger !== 'Migration' && !(trigger === 'Eviction' && cause.rebalancing));

/**
 * Settled when the work begins. In the queue it would cost a forecast on every pass, and once pods are leaving, what is
 * left says little about where they can go.
 */
function isBetterLeftUndrained(snapshot: GuestSnapshot): boolean {
  const { prior, phase, treatment } = snapshot.status;
  const isQueued = !prior && !snapshot.isPreview;
  if (isQueued || hasCordoned(snapshot.status)) return false;
  return (phase === 'Moving' && treatment?.drainFirst === false) || nowhereToDrainTo(snapshot) !== undefined;
}

export const drainsSafeMigration = ({ drainBeforeMigration }: Policy, forMaintenance: boolean): boolean =>
  drainBeforeMigration === 'Always' || (drainBeforeMigration === 'ForMaintenance' && forMaintenance);
