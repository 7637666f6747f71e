import { isDeleting } from '../../api/object';
import { OUTCOMES } from '../../api/ours/reasons';
import { giveBack } from '../drain/surge';
import { isLive, unrecovered } from '../drain/workloads';
import { isSurged } from '../objects/pods';
import { parseDuration, toTimestamp } from '../objects/units';
import { waitFor, warn } from '../requests/findings';
import { hasCordoned } from '../requests/records';
import { blockedBy, DONE, doneAfter } from '../requests/waits';
import { isTenantGoing } from '../tenants/guest';
import { aboutMigration, ownOpenMigrations, pendingEvacuations, removeNudge } from './migration';
import { releaseHolds } from './node-changes';
import { restoreRunStrategy } from './run-strategy';
import { type GuestWait, theGuest, unreachable } from './snapshot';
import { hasYetToGiveBack } from './stages';

/** The guest stays closed until no migration of ours can still move it. */
export const awaitOwnMigrations: GuestWait = (snapshot) => {
  const evacuations = snapshot.status.outcome?.reason === 'HostReturned' ? pendingEvacuations(snapshot) : [];
  const migrations = [...ownOpenMigrations(snapshot), ...evacuations];
  return {
    ...blockedBy(migrations.map((migration) => waitFor('MigrationPending', aboutMigration(migration)))),
    steps: migrations.filter((one) => !isDeleting(one)).map((migration) => ({ do: 'DeleteMigration', migration })),
  };
};

/** Undoes our changes to the VM, its Machine and its guest. */
export const awaitRelease: GuestWait = (snapshot) => {
  const { status, cluster, tenant, management } = snapshot;
  const keepCordon = ['MachineDeleted', 'TenantDeleted', 'SpareRemoved'].includes(status.outcome?.reason ?? '');
  const restore = hasYetToGiveBack(snapshot) ? restoreRunStrategy(snapshot) : [];
  const steps = [...removeNudge(snapshot), ...restore, ...releaseHolds(snapshot, keepCordon)];
  if (steps.length > 0) return { steps };
  const mayHoldGuest = status.prior && (hasCordoned(status) || status.phaseTimes?.Moving !== undefined);
  return !cluster && mayHoldGuest && !isTenantGoing(tenant, management) ? { blockers: unreachable(snapshot) } : DONE;
};

export const awaitSurgesEnded: GuestWait = (snapshot) => {
  const { cluster, status } = snapshot;
  if (!cluster || !status.prior) return DONE;
  const surged = cluster.podsOn(theGuest(snapshot).name).filter((pod) => isSurged(pod) && isLive(pod));
  return doneAfter(surged.map((pod) => giveBack(pod, cluster)));
};

/** The next guest waits for this one's pods, so that a replicated service is never two members short. */
export const awaitWorkloads: GuestWait = ({
  status: { prior, outcome, phaseTimes },
  endedAs,
  policy,
  cluster,
  now,
}) => {
  if (!prior || !cluster || outcome?.reason !== 'GuestRecovered' || endedAs) return DONE;
  const blockers = unrecovered(prior, phaseTimes?.Draining, cluster);
  const backAt = prior.backAt ?? toTimestamp(now);
  const giveUpAt = Date.parse(backAt) + (parseDuration(policy.recoveryTimeout) ?? 0);
  if (blockers.length > 0 && now < giveUpAt)
    return { notes: { prior: { ...prior, backAt } }, blockers, wakeAt: giveUpAt };
  const warnings = blockers.flatMap(({ object, detail }) =>
    object ? warn('WorkloadsNotRecovered', object, detail) : [],
  );
  return { ...DONE, warnings };
};

export const finish: GuestWait = ({ status: { outcome } }) => ({
  ...DONE,
  notes: outcome && { phase: OUTCOMES[outcome.reason] },
});
