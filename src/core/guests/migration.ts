import { MIGRATION_NUDGE_ANNOTATION } from '../../api/ours/labels';
import type { GuestStatus, Subject } from '../../api/ours/maintenance';
import { EVACUATION_ANNOTATION, type Migration } from '../../api/upstream/kubevirt';
import { toTimestamp } from '../objects/units';
import { hasEnded, isRunning, isUnderWay, migrationUnderWay } from '../objects/vms';
import { about, tidy, waitFor, warn } from '../requests/findings';
import { DONE } from '../requests/waits';
import { onceSlow } from './slowness';
import type { GuestProgress, GuestSnapshot, GuestWait } from './snapshot';
import { isOriginal } from './stages';
import type { GuestStep } from './steps';

type MigrationAttempt = NonNullable<GuestStatus['migrations']>[number];

const HOSTNAME_LABEL = 'kubernetes.io/hostname';
const NUDGE_MS = 5000;
/** Longer than KubeVirt takes to react, when none of its own limits is in the way. */
const PENDING_TOO_LONG_MS = 15_000;
const MAX_RECORDED_ATTEMPTS = 20;

const migrationsIn = ({ management, target }: GuestSnapshot): Migration[] => management.migrationsOf(target);

const find = (snapshot: GuestSnapshot, { name }: MigrationAttempt): Migration | undefined =>
  migrationsIn(snapshot).find(({ metadata }) => metadata.name === name);

export const isSettled = ({ phase }: MigrationAttempt): boolean => phase === 'Succeeded' || phase === 'Failed';

/** Copies each attempt's state into the record, which outlives the migrations and their Events. */
export function trackMigrations(snapshot: GuestSnapshot): MigrationAttempt[] | undefined {
  return snapshot.status.migrations?.map((attempt) => {
    const migration = find(snapshot, attempt);
    if (migration) {
      const { phase = 'Pending', migrationState } = migration.status ?? {};
      return { ...attempt, phase, message: tidy(migrationState?.failureReason) };
    }
    const wasDeleted = attempt.phase !== undefined && !isSettled(attempt);
    return wasDeleted ? { ...attempt, phase: 'Failed', message: 'the migration was deleted' } : attempt;
  });
}

export const aboutMigration = (migration: Migration): Subject => about('VirtualMachineInstanceMigration', migration);

/** The migration that is moving this maintenance's VM, and that no gate can hold any more. */
export const runningMigration = (snapshot: GuestSnapshot): Migration | undefined =>
  snapshot.status.prior && snapshot.action !== 'DrainOnly' && isOriginal(snapshot) && isRunning(snapshot.vmi)
    ? migrationUnderWay(snapshot.target, snapshot.management)
    : undefined;

/** The guest stays closed until a migration has ended. KubeVirt shows the new host a moment before that. */
export const awaitMigration: GuestWait = (snapshot) => {
  const migration = runningMigration(snapshot);
  if (!migration) return DONE;
  const blocker = waitFor('MigrationNotFinishing', aboutMigration(migration), migration.status?.phase);
  return onceSlow(blocker, migration.metadata.creationTimestamp, snapshot);
};

/** Being in the phase Moving with the attempt on record is what opens the migration gate. */
export function migrate(snapshot: GuestSnapshot): GuestProgress {
  const { status, request, management } = snapshot;
  const attempts = status.migrations ?? [];
  const last = attempts.at(-1);
  const open = migrationsIn(snapshot).find((migration) => !hasEnded(migration));
  const record = (attempt: MigrationAttempt): GuestStatus => ({
    migrations: [...attempts.filter(isSettled), attempt].slice(-MAX_RECORDED_ATTEMPTS),
  });
  const { targetHost } = request?.spec ?? {};

  if (open && open.metadata.name === last?.name) return awaitTargetPod(snapshot, open, last);
  if (open) {
    const warnings = targetHost ? [warn('TargetHostIgnored', about('Node', { name: targetHost }))] : [];
    return { notes: record({ name: open.metadata.name, adopted: true, phase: 'Pending' }), warnings };
  }

  // The name is settled before the object exists, so a crash in between cannot make two.
  const fresh = { name: `guest-drain-${request?.metadata.uid.slice(0, 8)}-${attempts.length + 1}` };
  const attempt = last && !isSettled(last) ? last : fresh;
  const hostname =
    targetHost && (management.nodes.get({ name: targetHost })?.metadata.labels?.[HOSTNAME_LABEL] ?? targetHost);
  const nodeSelector = hostname ? { [HOSTNAME_LABEL]: hostname } : undefined;
  return { notes: record(attempt), steps: [{ do: 'CreateMigration', name: attempt.name, nodeSelector }] };
}

/** After many refusals KubeVirt waits up to 1000 s to try again, but any write to the instance wakes it. */
function awaitTargetPod(
  { vmi, now }: GuestSnapshot,
  migration: Migration,
  { adopted }: MigrationAttempt,
): GuestProgress {
  const [name, time = ''] = vmi?.metadata.annotations?.[MIGRATION_NUDGE_ANNOTATION]?.split(' ') ?? [];
  const createdAt = Date.parse(migration.metadata.creationTimestamp);
  // One of our own was released before it existed, so it has not been refused yet.
  const firstNudgeAt = adopted ? now : createdAt + NUDGE_MS;
  const nudgeAt = name === migration.metadata.name ? Date.parse(time) + NUDGE_MS : firstNudgeAt;
  const value = `${migration.metadata.name} ${toTimestamp(now)}`;
  const isLate = now > createdAt + PENDING_TOO_LONG_MS;
  return {
    blockers: isLate ? [waitFor('MigrationPending', aboutMigration(migration))] : [],
    ...(now < nudgeAt || !vmi ? { wakeAt: nudgeAt } : { steps: [{ do: 'SetNudge', vmi, value }] }),
  };
}

export const ownOpenMigrations = (snapshot: GuestSnapshot): Migration[] =>
  (snapshot.status.migrations ?? [])
    .filter(({ adopted }) => !adopted)
    .flatMap((attempt) => find(snapshot, attempt) ?? [])
    .filter((migration) => !hasEnded(migration));

/** KubeVirt keeps these after the taint or the mark has gone, and they would move the VM after all. */
export const pendingEvacuations = (snapshot: GuestSnapshot): Migration[] =>
  migrationsIn(snapshot).filter(
    (one) =>
      EVACUATION_ANNOTATION in (one.metadata.annotations ?? {}) &&
      !hasEnded(one) &&
      !isUnderWay(one, snapshot.management),
  );

export const removeNudge = ({ vmi, status }: GuestSnapshot): GuestStep[] =>
  status.migrations && vmi?.metadata.annotations?.[MIGRATION_NUDGE_ANNOTATION] !== undefined
    ? [{ do: 'SetNudge', vmi, value: null }]
    : [];
