import type { GuestMaintenance, GuestStatus, Treatment } from '../../api/ours/maintenance';
import { activeMaintenancesIn, budgetBlockers } from '../tenants/budget';
import { about, type Blocker, waitFor } from '../requests/findings';
import { isUpgrading } from '../objects/nodes';
import { oldestFirst, vmOf } from '../requests/records';
import { isRunning, migrationUnderWay } from '../objects/vms';
import { cautions } from './cautions';
import { deadlineAfter } from './deadline';
import type { Decision } from './decision';
import { destinationBlockers } from './destination';
import { earlierMaintenances } from './endings';
import { pinnedBlockers } from './pinned';
import { type GuestSnapshot, theGuest, unreachable } from './snapshot';
import { chooseTreatment, drainMayUnblockMigration } from './treatment';

/** Waits until there is somewhere to go and a slot in the tenant's budget. Nothing has been changed yet. */
export function queue(snapshot: GuestSnapshot): Decision {
  const { guest, vmi, cause, policy, access, now } = snapshot;
  const treatment = chooseTreatment(snapshot);
  const notes: GuestStatus = { ...identify(snapshot), treatment };
  const blockers = blockersToStarting(snapshot, treatment);
  const vmiUID = cause.vmiUID ?? (isRunning(vmi) ? vmi?.metadata.uid : undefined);
  if (blockers.length > 0 || access.state === 'Connecting' || !guest || !vmiUID)
    return { phase: 'Queued', notes, blockers, wakeAt: pinnedBlockers(snapshot, treatment).wakeAt };

  const prior = { vmiUID, providerID: guest.providerID };
  const settled = chooseTreatment({ ...snapshot, status: { ...snapshot.status, prior } });
  return {
    phase: 'Draining',
    notes: { ...notes, treatment: settled, prior, deadline: deadlineAfter(now, policy) },
    warnings: cautions(snapshot, settled),
  };
}

export function identify({ guest, host }: GuestSnapshot): GuestStatus {
  if (!guest) return {};
  const { tenant, machine, pool, nodeName } = guest;
  return {
    tenant: { namespace: tenant.metadata.namespace ?? '', name: tenant.metadata.name },
    machine: { namespace: machine.metadata.namespace ?? '', name: machine.metadata.name },
    nodePool: pool?.metadata.name,
    guestNode: nodeName,
    fromHost: host?.metadata.name,
  };
}

/** A guest that is held empty, or whose VM is back, can be shared with the operation that comes next. */
const leavesVMAlone = ({ spec, status }: GuestMaintenance): boolean =>
  status?.phase === 'Recovering' || (status?.phase === 'Held' && spec.action === 'DrainOnly');

export function blockersToStarting(snapshot: GuestSnapshot, treatment: Treatment): Blocker[] {
  const { maintenance, trigger, management, node, vmi, policy } = snapshot;
  const earlier = earlierMaintenances(snapshot).find((other) => trigger === 'Request' || !leavesVMAlone(other));
  if (earlier) return [waitFor('AlreadyUnderMaintenance', about('GuestMaintenance', earlier))];
  const migration = migrationUnderWay(vmOf(maintenance), management);
  if (migration) return [waitFor('MigrationPending', about('VirtualMachineInstanceMigration', migration))];
  if (snapshot.force) return [];

  const judgeLater = treatment.action === 'Wait' && drainMayUnblockMigration(vmi);
  return [
    // Only a drain that has begun has a deadline, so a policy that forces must let it begin.
    ...(policy.drain.onTimeout === 'Force' && !maintenance.spec.dryRun ? [] : unreachable(snapshot)),
    ...(node && isUpgrading(node) ? [waitFor('UpgradeInProgress', theGuest(snapshot))] : []),
    ...(judgeLater ? [] : destinationBlockers(snapshot, treatment)),
    ...pinnedBlockers(snapshot, treatment).blockers,
    ...lackOfSlot(snapshot),
  ];
}

function lackOfSlot(snapshot: GuestSnapshot): Blocker[] {
  const { maintenance, guest, cluster, management } = snapshot;
  if (!guest) return [];
  // One that waits for something else lets the younger ones pass.
  const ahead = activeMaintenancesIn(guest.tenant, management)
    .filter((other) => other.status?.phase === 'Queued' && oldestFirst(other, maintenance) < 0)
    .filter(({ status }) => (status?.blockers ?? []).every(({ reason }) => reason === 'TenantBudgetFull'))
    .sort(oldestFirst);
  const request = { tenant: guest.tenant, nodes: cluster?.nodes.list(), nodeName: guest.nodeName, ahead };
  return budgetBlockers(request, snapshot);
}
