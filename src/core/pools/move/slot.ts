// A move's slot in the tenant's budget is the mark on a Machine. Guests' maintenances count that Machine as out.

import { type Departure, MOVE_ANNOTATION, type NodePoolMove } from '../../../api/ours/pools';
import { DELETE_MACHINE_ANNOTATION } from '../../../api/upstream/agents';
import type { Machine } from '../../../api/upstream/hypershift';
import type { ManagementCluster } from '../../objects/cluster';
import { type HoldPatch, holdOn, releaseHold, takeHold } from '../../objects/holds';
import { about } from '../../requests/findings';
import { holdsSlot } from '../../requests/records';
import { activeMaintenancesIn, budgetBlockers } from '../../tenants/budget';
import { fromDrain, type MoveBlocker, waitFor } from './findings';
import { type ConnectedSnapshot, holderOf, machineOf, type MoveStep } from './snapshot';

/** The stages in which a departure takes the slot. Only a Machine that is about to go is offered to Cluster API. */
export type SlotStage = 'Evicting' | 'Draining';

export function markOf({ move, now }: ConnectedSnapshot, machine: Machine, stage: SlotStage): HoldPatch | undefined {
  const annotations = {
    ...(stage === 'Draining' && { [DELETE_MACHINE_ANNOTATION]: 'true' }),
    [MOVE_ANNOTATION]: move.metadata.name,
  };
  return takeHold(machine, holderOf(move), { annotations }, now);
}

export const unmark = (move: NodePoolMove, machines: Machine[]): MoveStep[] =>
  machines.flatMap((machine): MoveStep[] => {
    const patch = releaseHold(machine, holderOf(move));
    return patch ? [{ do: 'MarkMachine', machine, patch }] : [];
  });

/** The budget lets any node go that is out already, and our own mark must not earn that for a node that still works. */
function withoutMark(machine: Machine | undefined, management: ManagementCluster): ManagementCluster {
  const unmarked = (one: Machine): Machine =>
    one === machine ? { ...one, metadata: { ...one.metadata, annotations: {} } } : one;
  const machinesIn = (namespace: string): Machine[] => management.machinesIn(namespace).map(unmarked);
  return Object.assign(Object.create(management) as ManagementCluster, { machinesIn });
}

/** Why the tenant's maxUnavailable has no slot for this departure. */
export function slotBlockers(snapshot: ConnectedSnapshot, departure: Departure): MoveBlocker[] {
  const { move, tenant, source, cluster, management } = snapshot;
  const { node } = departure;
  if (node === undefined) return [];
  const machine = machineOf(source, departure);
  const hasSlot = machine && holdOn(machine)?.holders.includes(holderOf(move));
  const maintenances = activeMaintenancesIn(tenant, management);
  // Guests that wait for nothing but a slot go first. Once we have ours, they wait for us.
  const ahead = maintenances.filter(
    (other) =>
      !hasSlot &&
      !holdsSlot(other) &&
      (other.status?.blockers ?? []).every(({ reason }) => reason === 'TenantBudgetFull'),
  );
  const onThisNode = maintenances.filter((other) => holdsSlot(other) && other.status?.guestNode === node);
  const request = { tenant, nodes: cluster.nodes.list(), nodeName: node, ahead };
  return [
    ...onThisNode.map((other) => waitFor('TenantBudgetFull', about('GuestMaintenance', other), '1')),
    ...fromDrain(budgetBlockers(request, { ...snapshot, management: withoutMark(machine, management) })),
  ];
}
