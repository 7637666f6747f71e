import { hasCondition, isDeleting, keyOf } from '../../api/object';
import type { GuestMaintenance } from '../../api/ours/maintenance';
import type { Pod } from '../../api/upstream/kubernetes';
import {
  EVACUATION_ANNOTATION,
  type Migration,
  MIGRATION_JOB_LABEL,
  type VirtualMachineInstance,
  WORKLOAD_UPDATE_ANNOTATION,
} from '../../api/upstream/kubevirt';
import { INTENT_TRIGGERS } from '../guests/snapshot';
import { drainsSafeMigration, whyMigrationIsUnsafe } from '../guests/treatment';
import type { ManagementCluster, Snapshot } from '../objects/cluster';
import { hasDrainTaint, isCordoned } from '../objects/nodes';
import { isFinished } from '../objects/pods';
import { hasEnded, instanceOf, intentOf, isLauncher, isRunning, isStarting, migrationUnderWay } from '../objects/vms';
import { type Guest, isBeingRemoved, policyOf } from '../tenants/guest';
import { type NewOperation, newOperation, operationMoving, protectedGuestOf } from './operations';

export interface Ruling {
  /** Absent if the request may go ahead. */
  refusal?: string;
  /** The operation that the request waits for, if it exists already. */
  awaited?: GuestMaintenance;
  start?: NewOperation;
}

const ALLOW: Ruling = {};

/** KubeVirt copies the first refusal into the VM's status and never updates it, so these two hold no progress. */
const DELETION_HELD =
  'guest-drain is draining this VM\'s guest first. See "oc get guestmaintenances" in its namespace.';
const MIGRATION_HELD = 'guest-drain holds this migration until the guest is drained. See "oc get guestmaintenances".';

const NOT_EVACUATING = 'guest-drain: this VM is no longer being evacuated, so it stays.';
const NOT_CAUGHT_UP = 'guest-drain has not seen this VM yet, and holds this until it has.';

/** After that, a VM that cannot start must not hold up the drain of its host. */
const START_HOLD_MS = 10 * 60_000;

export interface PodRemoval {
  pod: Pod | undefined;
  by: 'Eviction' | 'LauncherDeletion';
  user: string;
  byDescheduler?: boolean;
}

/** The eviction and the deletion of a launcher are never let through: we move the VM, and the pod goes with it. */
export function rulePodRemoval({ pod, by, user, byDescheduler }: PodRemoval, snapshot: Snapshot): Ruling {
  const { management } = snapshot;
  // Admission comes before the 404, so refusing a missing or finished pod would hang a drain for ever.
  if (!pod || isFinished(pod)) return ALLOW;
  const vmi = instanceOf(pod, management);
  // A live launcher has an instance, or is about to be collected. Either way, news is on its way.
  const isNew = management.pods.get(pod.metadata)?.metadata.uid !== pod.metadata.uid;
  if (isLauncher(pod) && !isDeleting(pod) && (isNew || !vmi)) return { refusal: NOT_CAUGHT_UP };
  const guest = vmi && protectedGuestOf(vmi, snapshot, vmi.status?.nodeName ?? pod.spec.nodeName);
  if (!vmi || !guest) return ALLOW;

  const vm = `VM ${keyOf(vmi.metadata)}`;
  // KubeVirt would mark it, and CAPK would drain its guest outside the budget. It may even be running already.
  if (by === 'Eviction' && isStarting(vmi) && snapshot.now < Date.parse(pod.metadata.creationTimestamp) + START_HOLD_MS)
    return { refusal: `guest-drain: ${vm} is starting. Its guest is drained once it runs.` };
  const awaited = operationMoving(vmi, management);
  if (pod.spec.nodeName !== vmi.status?.nodeName) {
    const isMigrating =
      migrationUnderWay(vmi.metadata, management) !== undefined || mayHaveArrivedIn(pod, vmi, management);
    return isMigrating ? { refusal: `guest-drain: ${vm} is migrating; this pod is needed until that ends.` } : ALLOW;
  }
  if (!isRunning(vmi))
    return awaited && !hasEnded(vmi) ? { refusal: `guest-drain: ${vm} is shutting down.`, awaited } : ALLOW;
  if (isBeingRemoved(guest)) return { refusal: `guest-drain: Cluster API is draining and removing ${vm}.` };
  const host = vmi.status?.nodeName ?? '';
  const isHostDrain = isCordoned(management.nodes.get({ name: host }));
  // `drain --disable-eviction` asks for one pod at a time, and comes to this one before the launcher.
  if (!isLauncher(pod) && (awaited || !isHostDrain))
    return { refusal: `guest-drain: this pod carries volumes of ${vm}, and leaves with them.`, awaited };

  // The descheduler takes these words to mean that the move has begun, and does not go on to evict others instead.
  const opening = byDescheduler ? `Eviction triggered evacuation of VMI "${keyOf(vmi.metadata)}".` : `${vm}:`;
  const progress = awaited?.status?.message ?? `Starting to drain guest ${guest.nodeName}.`;
  const refusal = `guest-drain: ${opening} ${progress}`;
  if (awaited) return { refusal, awaited };

  const request = isHostDrain
    ? ({ cause: { trigger: 'HostDrain' }, action: 'Auto', reason: `Host ${host} is being drained` } as const)
    : by === 'Eviction'
      ? ({ cause: { trigger: by, rebalancing: byDescheduler }, action: 'Auto', reason: 'The VM was evicted' } as const)
      : ({ cause: { trigger: by }, action: 'Restart', reason: "The VM's pod was deleted" } as const);
  return { refusal, start: newOperation(vmi, { ...request, requester: user }, management) };
}

/** A migration's target pod runs the VM from the moment that it succeeds, which the instance's cache may not show yet. */
function mayHaveArrivedIn(pod: Pod, vmi: VirtualMachineInstance, management: ManagementCluster): boolean {
  // The pod that the VM has left keeps the label of the migration that once brought it there.
  if (vmi.status?.migrationState?.sourcePod === pod.metadata.name) return false;
  const uid = isDeleting(pod) ? undefined : pod.metadata.labels?.[MIGRATION_JOB_LABEL];
  const migration = management.migrationsOf(vmi.metadata).find(({ metadata }) => metadata.uid === uid);
  return uid !== undefined && migration?.status?.phase !== 'Failed';
}

const isCapk = (user: string, { metadata }: VirtualMachineInstance): boolean =>
  user === `system:serviceaccount:${metadata.namespace}:capi-provider`;

const INTENT_REASONS = {
  Delete: 'The VM is being deleted',
  Stop: 'The VM is being stopped',
  Restart: 'The VM is being restarted',
};

/**
 * Stop, restart, VM deletion and Cluster API's deadline all end in this one request. Even a forced one waits a moment,
 * for its loss to be recorded and its Machine to be made safe.
 */
export function ruleInstanceDeletion(vmi: VirtualMachineInstance, user: string, snapshot: Snapshot): Ruling {
  const { management } = snapshot;
  const guest = isRunning(vmi) ? protectedGuestOf(vmi, snapshot) : undefined;
  if (!guest || isBeingRemoved(guest)) return ALLOW;

  const awaited = operationMoving(vmi, management);
  if (mayShutDown(awaited)) return ALLOW;

  const intent = intentOf(management.vms.get(vmi.metadata));
  // CAPK deletes by name at the end of a 20 s round. By then the mark may be gone, or the VM may have restarted.
  if (!intent && !vmi.status?.evacuationNodeName && isCapk(user, vmi)) return { refusal: NOT_EVACUATING, awaited };
  const request = {
    cause: { trigger: intent ? INTENT_TRIGGERS[intent] : 'VMIDeletion' },
    action: intent === 'Stop' || intent === 'Delete' ? 'Stop' : 'Restart',
    reason: intent ? INTENT_REASONS[intent] : "The VM's instance was deleted",
    requester: user,
  } as const;

  return { refusal: DELETION_HELD, awaited, start: awaited ? undefined : newOperation(vmi, request, management) };
}

const isReleased = (maintenance: GuestMaintenance | undefined): boolean =>
  maintenance?.status?.phase === 'Moving' && !maintenance.status.outcome;

/** Stated in full, so that no other road into the phase Moving can ever open this gate. */
function mayShutDown(maintenance: GuestMaintenance | undefined): boolean {
  const { treatment, forced } = maintenance?.status ?? {};
  const goesDown = treatment?.action === 'Restart' || treatment?.action === 'Stop';
  return isReleased(maintenance) && goesDown && (hasCondition(maintenance, 'Drained') || forced !== undefined);
}

/** Refusing the target pod leaves the migration Pending. Refusing the migration would fail it, or make KubeVirt spin. */
export function ruleMigrationTarget(target: Pod, user: string, snapshot: Snapshot): Ruling {
  const { management, settings } = snapshot;
  const vmi = isLauncher(target) ? instanceOf(target, management) : undefined;
  const guest = vmi && isRunning(vmi) ? protectedGuestOf(vmi, snapshot) : undefined;
  if (!vmi || !guest) return ALLOW;

  const uid = target.metadata.labels?.[MIGRATION_JOB_LABEL];
  const migration = management.migrationsOf(vmi.metadata).find(({ metadata }) => metadata.uid === uid);
  const awaited = operationMoving(vmi, management);
  // If our cache has not seen the migration yet, KubeVirt's next try comes within milliseconds.
  if (!migration || isBeingRemoved(guest)) return { refusal: MIGRATION_HELD };
  if (awaited) {
    const isAwaited = isReleased(awaited) && awaited.status?.migrations?.at(-1)?.name === migration.metadata.name;
    return isAwaited ? ALLOW : { refusal: MIGRATION_HELD, awaited };
  }

  const host = management.nodes.get({ name: vmi.status?.nodeName ?? '' });
  // A taint or a mark starts an operation of its own, which adopts this migration.
  if (hasDrainTaint(host, settings.drainTaints) || vmi.status?.evacuationNodeName) return { refusal: MIGRATION_HELD };
  return ruleForeignMigration(migration, vmi, guest, user, snapshot);
}

function ruleForeignMigration(
  migration: Migration,
  vmi: VirtualMachineInstance,
  guest: Guest,
  user: string,
  snapshot: Snapshot,
): Ruling {
  const policy = policyOf(guest.tenant, snapshot);
  const isUnsafe = whyMigrationIsUnsafe(guest.tenant, policy, snapshot.management) !== undefined;
  const { name, annotations = {} } = migration.metadata;
  // An evacuation is maintenance, although our cache may not show the taint behind it yet.
  if (!isUnsafe && !drainsSafeMigration(policy, EVACUATION_ANNOTATION in annotations)) return ALLOW;

  // A person gets the migration that they asked for. KubeVirt only wants a new launcher, and a restart gives it one.
  const isKubeVirts = WORKLOAD_UPDATE_ANNOTATION in annotations || EVACUATION_ANNOTATION in annotations;
  const request = {
    cause: { trigger: 'Migration', migration: name },
    action: isUnsafe && isKubeVirts ? 'Auto' : 'LiveMigrate',
    reason: `Migration ${name} was requested`,
    requester: user,
  } as const;
  return { refusal: MIGRATION_HELD, start: newOperation(vmi, request, snapshot.management) };
}
