import type { GuestMaintenance, GuestStatus, Treatment } from '../../api/maintenance';
import { activeMaintenancesIn, budgetObstacles } from '../budget';
import { about, type Obstacle, waitFor } from '../findings';
import { isUpgrading } from '../nodes';
import { oldestFirst, vmOf } from '../records';
import { isRunning, migrationUnderWay } from '../vms';
import { cautions } from './cautions';
import { deadlineAfter } from './deadline';
import type { Decision } from './decision';
import { destinationObstacles } from './destination';
import { earlierMaintenances } from './endings';
import { pinnedObstacles } from './pinned';
import { type Situation, theGuest, unreachable } from './situation';
import { chooseTreatment, drainMayUnblockMigration } from './treatment';

/** Waits until there is somewhere to go and a slot in the tenant's budget. Nothing has been changed yet. */
export function queue(situation: Situation): Decision {
  const { guest, vmi, cause, policy, access, now } = situation;
  const treatment = chooseTreatment(situation);
  const notes: GuestStatus = { ...identify(situation), treatment };
  const obstacles = obstaclesToStarting(situation, treatment);
  const vmiUID = cause.vmiUID ?? (isRunning(vmi) ? vmi?.metadata.uid : undefined);
  if (obstacles.length > 0 || access.state === 'Connecting' || !guest || !vmiUID)
    return { phase: 'Queued', notes, obstacles, wakeAt: pinnedObstacles(situation, treatment).wakeAt };

  const prior = { vmiUID, providerID: guest.providerID };
  const settled = chooseTreatment({ ...situation, status: { ...situation.status, prior } });
  return {
    phase: 'Draining',
    notes: { ...notes, treatment: settled, prior, deadline: deadlineAfter(now, policy) },
    warnings: cautions(situation, settled),
  };
}

export function identify({ guest, host }: Situation): GuestStatus {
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

export function obstaclesToStarting(situation: Situation, treatment: Treatment): Obstacle[] {
  const { maintenance, trigger, fleet, node, vmi, policy } = situation;
  const earlier = earlierMaintenances(situation).find((other) => trigger === 'Request' || !leavesVMAlone(other));
  if (earlier) return [waitFor('AlreadyUnderMaintenance', about('GuestMaintenance', earlier))];
  const migration = migrationUnderWay(vmOf(maintenance), fleet);
  if (migration) return [waitFor('MigrationPending', about('VirtualMachineInstanceMigration', migration))];
  if (situation.force) return [];

  const judgeLater = treatment.action === 'Wait' && drainMayUnblockMigration(vmi);
  return [
    // Only a drain that has begun has a deadline, so a policy that forces must let it begin.
    ...(policy.drain.onTimeout === 'Force' && !maintenance.spec.dryRun ? [] : unreachable(situation)),
    ...(node && isUpgrading(node) ? [waitFor('UpgradeInProgress', theGuest(situation))] : []),
    ...(judgeLater ? [] : destinationObstacles(situation, treatment)),
    ...pinnedObstacles(situation, treatment).obstacles,
    ...lackOfSlot(situation),
  ];
}

function lackOfSlot(situation: Situation): Obstacle[] {
  const { maintenance, guest, cluster, fleet } = situation;
  if (!guest) return [];
  // One that waits for something else lets the younger ones pass.
  const ahead = activeMaintenancesIn(guest.tenant, fleet)
    .filter((other) => other.status?.phase === 'Queued' && oldestFirst(other, maintenance) < 0)
    .filter(({ status }) => (status?.blockers ?? []).every(({ reason }) => reason === 'TenantBudgetFull'))
    .sort(oldestFirst);
  const request = { tenant: guest.tenant, nodes: cluster?.nodes.list(), nodeName: guest.nodeName, ahead };
  return budgetObstacles(request, situation);
}
