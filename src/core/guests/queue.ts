import { toRef } from '../../api/object';
import type { GuestMaintenance, GuestStatus } from '../../api/ours/maintenance';
import { isRunning, migrationUnderWay } from '../objects/vms';
import { about, waitFor } from '../requests/findings';
import { oldestFirst } from '../requests/records';
import { awaitTime } from '../requests/schedule';
import { blockedBy, DONE, withNotes } from '../requests/waits';
import { activeMaintenancesIn, budgetBlockers } from '../tenants/budget';
import { cautions, unsafeMigrationCaution } from './cautions';
import { confirmVM } from './checks';
import { deadlineAfter } from './deadline';
import { destinationBlockers } from './destination';
import { earlierMaintenances } from './endings';
import { aboutMigration } from './migration';
import { type GuestSnapshot, type GuestWait, isAhead, UNEXPLAINED_TRIGGERS, unreachable } from './snapshot';
import { chooseTreatment, drainMayUnblockMigration } from './treatment';

/** A request for a VM that is no guest fails now, and not when its time has come. */
export const awaitNotBefore: GuestWait = (snapshot) => {
  const { request, guest, status, endedAs, now } = snapshot;
  if (status.prior || status.outcome || endedAs || !guest) return DONE;
  const progress = awaitTime(request?.spec.notBefore, now);
  return progress.isDone ? DONE : { ...progress, notes: { ...identify(snapshot), phase: 'Planned' } };
};

export const joinQueue: GuestWait = (snapshot) => {
  const notes = { ...identify(snapshot), phase: 'Queued', treatment: chooseTreatment(snapshot) } as const;
  return { ...DONE, notes, warnings: unsafeMigrationCaution(withNotes(snapshot, notes)) };
};

export function identify({ guest, host }: GuestSnapshot): GuestStatus {
  if (!guest) return {};
  const { tenant, machine, pool, nodeName } = guest;
  return {
    tenant: toRef(tenant),
    machine: toRef(machine),
    nodePool: pool?.metadata.name,
    guestNode: nodeName,
    fromHost: host?.metadata.name,
  };
}

/** A guest that is held empty, or whose VM is back, can be shared with the operation that comes next. */
const leavesVMAlone = ({ spec, status }: GuestMaintenance): boolean =>
  status?.phase === 'Recovering' || (status?.phase === 'Held' && spec.action === 'DrainOnly');

export const awaitEarlierMaintenance: GuestWait = (snapshot) => {
  const earlier = earlierMaintenances(snapshot).find(
    (other) => snapshot.trigger === 'Request' || !leavesVMAlone(other),
  );
  return earlier ? { blockers: [waitFor('AlreadyUnderMaintenance', about('GuestMaintenance', earlier))] } : DONE;
};

export const awaitForeignMigration: GuestWait = ({ target, management }) => {
  const migration = migrationUnderWay(target, management);
  return migration ? { blockers: [waitFor('MigrationPending', aboutMigration(migration))] } : DONE;
};

/** Only a drain that has begun has a deadline, so a policy that forces must let it begin. */
export const awaitReachableTenant: GuestWait = (snapshot) =>
  snapshot.policy.drain.onTimeout === 'Force' && !snapshot.isPreview ? DONE : blockedBy(unreachable(snapshot));

/** A VM that may be able to migrate once its guest's volumes have detached is judged after the drain. */
export const awaitDestinationToStart: GuestWait = (snapshot) =>
  snapshot.status.treatment?.action === 'Wait' && drainMayUnblockMigration(snapshot.vmi)
    ? DONE
    : blockedBy(destinationBlockers(snapshot));

export const awaitSlot: GuestWait = (snapshot) => {
  const { guest, cluster, management } = snapshot;
  if (!guest) return DONE;
  // One that waits for something else lets the younger ones pass.
  const ahead = activeMaintenancesIn(guest.tenant, management)
    .filter((other) => other.status?.phase === 'Queued' && isAhead(other, snapshot))
    .filter(({ status }) => (status?.blockers ?? []).every(({ reason }) => reason === 'TenantBudgetFull'))
    .sort(oldestFirst);
  const nodes = cluster?.nodes.list();
  return blockedBy(budgetBlockers({ tenant: guest.tenant, nodes, nodeName: guest.nodeName, ahead }, snapshot));
};

/** Storing `prior` takes the slot in the tenant's budget, and the room on the hosts. It also settles the trigger. */
export const takeSlot: GuestWait = (snapshot) => {
  const { guest, vmi, cause, trigger, policy, access, now } = snapshot;
  const vmiUID = cause.vmiUID ?? (isRunning(vmi) ? vmi?.metadata.uid : undefined);
  if (access.state === 'Connecting' || !guest || !vmiUID) return {};

  const prior = { vmiUID, providerID: guest.providerID };
  const treatment = chooseTreatment(withNotes(snapshot, { prior, phase: 'Draining' }));
  return {
    // The same write announces the drain's first steps. A migration with no drain waits for the next pass.
    isDone: treatment.drainFirst,
    notes: { phase: 'Draining', treatment, prior, deadline: deadlineAfter(now, policy) },
    warnings: cautions(withNotes(snapshot, { treatment })),
    checks: UNEXPLAINED_TRIGGERS.includes(trigger) ? confirmVM(snapshot) : [],
    claim: [],
  };
};
