import { isDeleting } from '../../api/object';
import { OUTCOMES } from '../../api/ours/reasons';
import { unrecovered } from '../drain/workloads';
import { about, waitFor, warn } from '../requests/findings';
import { isTenantGoing } from '../tenants/guest';
import { hasCordoned } from '../requests/records';
import { parseDuration, toTimestamp } from '../objects/units';
import { combine, type Decision, type Step } from './decision';
import type { Ending } from './endings';
import { releaseHolds } from './node-changes';
import { ownOpenMigrations, pendingEvacuations, removeNudge } from './migration';
import { restoreRunStrategy } from './run-strategy';
import { type GuestSnapshot, unreachable } from './snapshot';
import { exemptWhileStopped } from './stopped';

/** Undoes our changes. The final phase, which frees the slot, comes only when there is nothing left to undo. */
export function giveBack(snapshot: GuestSnapshot, outcome: Ending): Decision {
  const { status, cluster, tenant, management } = snapshot;
  const notes = { outcome };
  const over: Decision = { phase: OUTCOMES[outcome.reason], notes };
  const unfinished: Decision = { phase: status.phase ?? 'Queued', notes };

  // The guest stays closed until no migration of ours can still move it.
  const migrations = [
    ...ownOpenMigrations(snapshot),
    ...(outcome.reason === 'HostReturned' ? pendingEvacuations(snapshot) : []),
  ];
  if (migrations.length > 0) {
    const steps = migrations
      .filter((one) => !isDeleting(one))
      .map((migration): Step => ({ do: 'DeleteMigration', migration }));
    const blockers = migrations.map((one) =>
      waitFor('MigrationPending', about('VirtualMachineInstanceMigration', one)),
    );
    return { ...unfinished, steps, blockers };
  }

  const keepCordon = outcome.reason === 'MachineDeleted' || outcome.reason === 'TenantDeleted';
  const handOver = exemptWhileStopped(snapshot, outcome);
  if (handOver.length > 0) return { ...unfinished, steps: handOver };
  const steps = [...removeNudge(snapshot), ...restoreRunStrategy(snapshot), ...releaseHolds(snapshot, keepCordon)];
  if (steps.length > 0) return { ...unfinished, steps };
  if (!status.prior) return over;

  const mayHoldGuest = hasCordoned(status) || status.phaseTimes?.Moving !== undefined;
  if (!cluster && mayHoldGuest && !isTenantGoing(tenant, management))
    return { ...unfinished, blockers: unreachable(snapshot) };

  const waitsForWorkloads = outcome.reason === 'GuestRecovered' && !isDeleting(snapshot.maintenance);
  return waitsForWorkloads ? awaitWorkloads(snapshot, unfinished, over) : over;
}

/** The next guest waits for this one's pods, so that a replicated service is never two members short. */
function awaitWorkloads(snapshot: GuestSnapshot, unfinished: Decision, over: Decision): Decision {
  const { status, policy, cluster, now } = snapshot;
  const blockers = cluster ? unrecovered(status.prior ?? {}, status.phaseTimes?.Draining, cluster) : [];
  const backAt = status.prior?.backAt ?? toTimestamp(now);
  const giveUpAt = Date.parse(backAt) + (parseDuration(policy.recoveryTimeout) ?? 0);

  if (blockers.length === 0 || now >= giveUpAt) {
    const warnings = blockers.flatMap(({ object, detail }) =>
      object ? warn('WorkloadsNotRecovered', object, detail) : [],
    );
    return { ...over, warnings };
  }
  return combine(
    { notes: { prior: status.prior && { ...status.prior, backAt } } },
    { ...unfinished, blockers, wakeAt: giveUpAt },
  );
}
