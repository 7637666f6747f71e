import { EVACUATION_ANNOTATION, type Migration } from '../../api/upstream/kubevirt';
import { MIGRATION_NUDGE_ANNOTATION } from '../../api/ours/labels';
import type { GuestStatus } from '../../api/ours/maintenance';
import { about, tidy, waitFor } from '../requests/findings';
import { vmOf } from '../requests/records';
import { toTimestamp } from '../objects/units';
import { hasEnded, isUnderWay, migrationUnderWay } from '../objects/vms';
import type { Decision, Step } from './decision';
import type { GuestSnapshot } from './snapshot';

type MigrationAttempt = NonNullable<GuestStatus['migrations']>[number];

const NUDGE_MS = 5000;
/** Longer than KubeVirt takes to react, when none of its own limits is in the way. */
const PENDING_TOO_LONG_MS = 15_000;
const MAX_RECORDED_ATTEMPTS = 20;

const migrationsIn = ({ management, maintenance }: GuestSnapshot): Migration[] =>
  management.migrationsOf(vmOf(maintenance));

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

export const isMigrating = ({ management, maintenance }: GuestSnapshot): boolean =>
  migrationUnderWay(vmOf(maintenance), management) !== undefined;

/** Entering Moving with the attempt on record is what opens the migration gate. */
export function migrate(snapshot: GuestSnapshot): Decision {
  const { status, maintenance } = snapshot;
  const attempts = status.migrations ?? [];
  const last = attempts.at(-1);
  const open = migrationsIn(snapshot).find((migration) => !hasEnded(migration));
  const record = (attempt: MigrationAttempt): GuestStatus => ({
    migrations: [...attempts.filter(isSettled), attempt].slice(-MAX_RECORDED_ATTEMPTS),
  });

  if (open && open.metadata.name === last?.name) return awaitTargetPod(snapshot, open, last);
  if (open) return { phase: 'Moving', notes: record({ name: open.metadata.name, adopted: true, phase: 'Pending' }) };

  // The name is settled before the object exists, so a crash in between cannot make two.
  const fresh = { name: `guest-drain-${maintenance.metadata.uid.slice(0, 8)}-${attempts.length + 1}` };
  const attempt = last && !isSettled(last) ? last : fresh;
  return { phase: 'Moving', notes: record(attempt), steps: [{ do: 'CreateMigration', name: attempt.name }] };
}

/** After many refusals KubeVirt waits up to 1000 s to try again, but any write to the instance wakes it. */
function awaitTargetPod({ vmi, now }: GuestSnapshot, migration: Migration, { adopted }: MigrationAttempt): Decision {
  const [name, time = ''] = vmi?.metadata.annotations?.[MIGRATION_NUDGE_ANNOTATION]?.split(' ') ?? [];
  const createdAt = Date.parse(migration.metadata.creationTimestamp);
  // One of our own was released before it existed, so it has not been refused yet.
  const firstNudgeAt = adopted ? now : createdAt + NUDGE_MS;
  const nudgeAt = name === migration.metadata.name ? Date.parse(time) + NUDGE_MS : firstNudgeAt;
  const value = `${migration.metadata.name} ${toTimestamp(now)}`;
  const isLate = now > createdAt + PENDING_TOO_LONG_MS;
  return {
    phase: 'Moving',
    blockers: isLate ? [waitFor('MigrationPending', about('VirtualMachineInstanceMigration', migration))] : [],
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

export const removeNudge = ({ vmi, status }: GuestSnapshot): Step[] =>
  status.migrations && vmi?.metadata.annotations?.[MIGRATION_NUDGE_ANNOTATION] !== undefined
    ? [{ do: 'SetNudge', vmi, value: null }]
    : [];
