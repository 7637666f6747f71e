import { isDeleting } from '../../api/object';
import { OUTCOMES } from '../../api/reasons';
import { unrecovered } from '../drain/workloads';
import { about, waitFor, warn } from '../findings';
import { isTenantGoing } from '../guest';
import { hasCordoned } from '../records';
import { parseDuration, toTimestamp } from '../units';
import { combine, type Decision, type Step } from './decision';
import type { Ending } from './endings';
import { releaseHolds } from './marks';
import { ownOpenMigrations, pendingEvacuations, removeNudge } from './migration';
import { restoreRunStrategy } from './run-strategy';
import { type Situation, unreachable } from './situation';
import { exemptWhileStopped } from './stopped';

/** Undoes our changes. The final phase, which frees the slot, comes only when there is nothing left to undo. */
export function giveBack(situation: Situation, outcome: Ending): Decision {
  const { status, cluster, tenant, fleet } = situation;
  const notes = { outcome };
  const over: Decision = { phase: OUTCOMES[outcome.reason], notes };
  const unfinished: Decision = { phase: status.phase ?? 'Queued', notes };

  // The guest stays closed until no migration of ours can still move it.
  const migrations = [
    ...ownOpenMigrations(situation),
    ...(outcome.reason === 'HostReturned' ? pendingEvacuations(situation) : []),
  ];
  if (migrations.length > 0) {
    const steps = migrations
      .filter((one) => !isDeleting(one))
      .map((migration): Step => ({ do: 'DeleteMigration', migration }));
    const obstacles = migrations.map((one) =>
      waitFor('MigrationPending', about('VirtualMachineInstanceMigration', one)),
    );
    return { ...unfinished, steps, obstacles };
  }

  const keepCordon = outcome.reason === 'MachineDeleted' || outcome.reason === 'TenantDeleted';
  const handOver = exemptWhileStopped(situation, outcome);
  if (handOver.length > 0) return { ...unfinished, steps: handOver };
  const steps = [...removeNudge(situation), ...restoreRunStrategy(situation), ...releaseHolds(situation, keepCordon)];
  if (steps.length > 0) return { ...unfinished, steps };
  if (!status.prior) return over;

  const mayHoldGuest = hasCordoned(status) || status.phaseTimes?.Moving !== undefined;
  if (!cluster && mayHoldGuest && !isTenantGoing(tenant, fleet))
    return { ...unfinished, obstacles: unreachable(situation) };

  const waitsForWorkloads = outcome.reason === 'GuestRecovered' && !isDeleting(situation.maintenance);
  return waitsForWorkloads ? awaitWorkloads(situation, unfinished, over) : over;
}

/** The next guest waits for this one's pods, so that a replicated service is never two members short. */
function awaitWorkloads(situation: Situation, unfinished: Decision, over: Decision): Decision {
  const { status, policy, cluster, now } = situation;
  const obstacles = cluster ? unrecovered(status.prior ?? {}, status.phaseTimes?.Draining, cluster) : [];
  const backAt = status.prior?.backAt ?? toTimestamp(now);
  const giveUpAt = Date.parse(backAt) + (parseDuration(policy.recoveryTimeout) ?? 0);

  if (obstacles.length === 0 || now >= giveUpAt) {
    const warnings = obstacles.flatMap(({ object, detail }) =>
      object ? warn('WorkloadsNotRecovered', object, detail) : [],
    );
    return { ...over, warnings };
  }
  return combine(
    { notes: { prior: status.prior && { ...status.prior, backAt } } },
    { ...unfinished, obstacles, wakeAt: giveUpAt },
  );
}
