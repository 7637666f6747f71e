import { controlPlaneNamespaceOf, type HostedCluster, type Machine } from '../api/hypershift';
import type { Node } from '../api/kubernetes';
import type { GuestMaintenance } from '../api/maintenance';
import { isDeleting, keyOf } from '../api/object';
import { MOVE_ANNOTATION } from '../api/pools';
import type { Fleet, World } from './cluster';
import { about, type Obstacle, stuckOn, waitFor } from './findings';
import { policyOf } from './guest';
import { isNodeReady, isUpgrading } from './nodes';
import { maxUnavailableOf } from './policy';
import { holdsSlot, isActive } from './records';

export const activeMaintenancesIn = (tenant: HostedCluster, fleet: Fleet): GuestMaintenance[] =>
  fleet
    .unfinishedMaintenances()
    .filter(
      (other) => isActive(other) && other.status?.tenant && keyOf(other.status.tenant) === keyOf(tenant.metadata),
    );

const isDeparting = (machine: Machine): boolean =>
  isDeleting(machine) || machine.metadata.annotations?.[MOVE_ANNOTATION] !== undefined;

const nodeNamesOf = (machines: Machine[]): string[] => machines.flatMap(({ status }) => status?.nodeRef?.name ?? []);

/** How many of the tenant's nodes may be out at once. */
export function slotLimitOf(tenant: HostedCluster, nodes: Node[] = [], world: World): number {
  const joined = nodeNamesOf(world.fleet.machinesIn(controlPlaneNamespaceOf(tenant)));
  return maxUnavailableOf(
    policyOf(tenant, world),
    new Set([...nodes.map(({ metadata }) => metadata.name), ...joined]).size,
  );
}

export interface SlotRequest {
  tenant: HostedCluster;
  /** Undefined if the tenant cannot be asked; then only what the management cluster knows counts. */
  nodes: Node[] | undefined;
  /** The guest that would go out. */
  nodeName: string;
  /** Requests that wait for a slot too, and come first. */
  ahead?: GuestMaintenance[];
}

/** Why the tenant cannot spare this guest now; empty if it can. Every cause counts, not only our own. */
export function budgetObstacles({ tenant, nodes, nodeName, ahead = [] }: SlotRequest, world: World): Obstacle[] {
  const { fleet } = world;
  const machines = fleet.machinesIn(controlPlaneNamespaceOf(tenant));
  const slotHolders = activeMaintenancesIn(tenant, fleet).filter(holdsSlot);
  const registered = new Set(nodes?.map(({ metadata }) => metadata.name));
  const joined = nodeNamesOf(machines);

  const down = [
    ...(nodes ?? []).filter((node) => !isNodeReady(node) || isUpgrading(node)).map(({ metadata }) => metadata.name),
    ...(nodes ? joined.filter((name) => !registered.has(name)) : []),
    ...nodeNamesOf(machines.filter(isDeparting)),
  ];
  const limit = slotLimitOf(tenant, nodes, world);

  const users = new Map<string | undefined, Obstacle>();
  for (const name of down) users.set(name, waitFor('TenantBudgetFull', about('Node', { name }, true), `${limit}`));
  for (const holder of slotHolders) {
    const report = holder.status?.phase === 'Held' ? stuckOn : waitFor;
    users.set(holder.status?.guestNode, report('TenantBudgetFull', about('GuestMaintenance', holder), `${limit}`));
  }

  // A guest that is out already costs nothing more, but the limit on operations still stands.
  const otherOperations = new Set(slotHolders.map(({ status }) => status?.guestNode));
  if (otherOperations.has(nodeName) || (users.has(nodeName) && otherOperations.size < limit)) return [];
  users.delete(nodeName);
  if (users.size >= limit) return [...users.values()];

  const waiting = ahead.filter(({ status }) => status?.guestNode !== nodeName && !users.has(status?.guestNode));
  if (users.size + waiting.length < limit) return [];
  return waiting.slice(-1).map((other) => waitFor('TenantBudgetFull', about('GuestMaintenance', other), `${limit}`));
}
