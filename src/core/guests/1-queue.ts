import type { GuestMaintenance, GuestStatus, Treatment, Warning } from '../../api/maintenance';
import { activeMaintenancesIn, budgetObstacles } from '../budget';
import { planEvictions } from '../drain/evictions';
import { about, type Obstacle, waitFor, warn } from '../findings';
import { isUpgrading } from '../nodes';
import { oldestFirst, vmOf } from '../records';
import { parseDuration, toTimestamp } from '../units';
import { isLauncher, isRunning, migrationUnderWay } from '../vms';
import type { Decision } from './decision';
import { destinationObstacles } from './destination';
import { earlierMaintenances } from './endings';
import { type Situation, theGuest, theVM, unreachable } from './situation';
import { chooseTreatment, drainMayUnblockMigration, whyMigrationIsUnsafe } from './treatment';

/** Waits until there is somewhere to go and a slot in the tenant's budget. Nothing has been changed yet. */
export function queue(situation: Situation): Decision {
  const { guest, vmi, cause, policy, access, now } = situation;
  const treatment = chooseTreatment(situation);
  const notes: GuestStatus = { ...identify(situation), treatment };
  const obstacles = obstaclesToStarting(situation, treatment);
  const vmiUID = cause.vmiUID ?? (isRunning(vmi) ? vmi?.metadata.uid : undefined);
  if (obstacles.length > 0 || access.state === 'Connecting' || !guest || !vmiUID)
    return { phase: 'Queued', notes, obstacles };

  const timeout = parseDuration(policy.drain.timeout);
  return {
    phase: 'Draining',
    notes: {
      ...notes,
      prior: { vmiUID, providerID: guest.providerID },
      deadline: timeout ? toTimestamp(now + timeout) : undefined,
    },
    warnings: cautions(situation, treatment),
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

export function cautions(situation: Situation, treatment: Treatment): Warning[] {
  const { tenant, policy, fleet } = situation;
  const unsafe = treatment.action === 'LiveMigrate' && whyMigrationIsUnsafe(tenant, policy, fleet);
  return [
    ...(unsafe ? [warn('UnsafeMigration', theVM(situation), unsafe.reason)] : []),
    ...stuckControlPlane(situation),
  ];
}

/** These never pass through a gate, but they stall the host's drain all the same. */
function stuckControlPlane({ host, hostIsClosed, guest, fleet, now }: Situation): Warning[] {
  if (!host || !hostIsClosed) return [];
  const { namespace } = guest?.machine.metadata ?? {};
  const pods = fleet
    .podsOn(host.metadata.name)
    .filter((pod) => pod.metadata.namespace === namespace && !isLauncher(pod));
  const rules = { emptyDir: 'Delete', unmanagedPods: 'Delete' } as const;
  const { obstacles } = planEvictions({
    cluster: fleet,
    inTenant: false,
    node: host,
    pods,
    rules,
    attempts: new Map(),
    now,
  });
  return obstacles.flatMap(({ reason, object, detail }) =>
    reason === 'DisruptionBudgetUnsatisfiable' && object ? [warn('ControlPlaneCannotLeave', object, detail)] : [],
  );
}
