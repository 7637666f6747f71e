import { controlPlaneNamespaceOf, type HostedCluster, type Machine } from '../../api/upstream/hypershift';
import type { Node } from '../../api/upstream/kubernetes';
import type { GuestMaintenance } from '../../api/ours/maintenance';
import { isDeleting, keyOf } from '../../api/object';
import { MOVE_ANNOTATION } from '../../api/ours/pools';
import type { ManagementCluster, Snapshot } from '../objects/cluster';
import { about, type Blocker, stuckOn, waitFor } from '../requests/findings';
import { policyOf } from './guest';
import { isNodeReady, isSilent, isUpgrading } from '../objects/nodes';
import { countOf } from '../objects/units';
import { holdsSlot, isActive } from '../requests/records';

export const activeMaintenancesIn = (tenant: HostedCluster, management: ManagementCluster): GuestMaintenance[] =>
  management
    .unfinishedMaintenances()
    .filter(
      (other) => isActive(other) && other.status?.tenant && keyOf(other.status.tenant) === keyOf(tenant.metadata),
    );

const isDeparting = (machine: Machine): boolean =>
  isDeleting(machine) || machine.metadata.annotations?.[MOVE_ANNOTATION] !== undefined;

const nodeNamesOf = (machines: Machine[]): string[] => machines.flatMap(({ status }) => status?.nodeRef?.name ?? []);

/** How many of the tenant's nodes may be out at once. */
export function slotLimitOf(tenant: HostedCluster, nodes: Node[] = [], snapshot: Snapshot): number {
  const joined = nodeNamesOf(snapshot.management.machinesIn(controlPlaneNamespaceOf(tenant)));
  return countOf(
    policyOf(tenant, snapshot).maxUnavailable,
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
export function budgetBlockers({ tenant, nodes, nodeName, ahead = [] }: SlotRequest, snapshot: Snapshot): Blocker[] {
  const { management } = snapshot;
  const machines = management.machinesIn(controlPlaneNamespaceOf(tenant));
  const slotHolders = activeMaintenancesIn(tenant, management).filter(holdsSlot);
  const registered = new Set(nodes?.map(({ metadata }) => metadata.name));
  const joined = nodeNamesOf(machines);

  const down = [
    ...(nodes ?? []).filter((node) => !isNodeReady(node) || isUpgrading(node)).map(({ metadata }) => metadata.name),
    ...(nodes ? joined.filter((name) => !registered.has(name)) : []),
    ...nodeNamesOf(machines.filter(isDeparting)),
  ];
  const limit = slotLimitOf(tenant, nodes, snapshot);

  const users = new Map<string | undefined, Blocker>();
  for (const name of down) users.set(name, waitFor('TenantBudgetFull', about('Node', { name }, true), `${limit}`));
  for (const holder of slotHolders) {
    const report = holder.status?.phase === 'Held' ? stuckOn : waitFor;
    users.set(holder.status?.guestNode, report('TenantBudgetFull', about('GuestMaintenance', holder), `${limit}`));
  }

  // A guest that is out already costs nothing more, but the limit on operations still stands.
  const otherOperations = new Set(slotHolders.map(({ status }) => status?.guestNode));
  if (otherOperations.has(nodeName) || (users.has(nodeName) && otherOperations.size < limit)) return [];
  users.delete(nodeName);
  // Cluster API leaves a Node behind if its Machine is deleted while it joins.
  const strays = (nodes ?? []).filter((node) => isSilent(node) && !joined.includes(node.metadata.name));
  // The blocker asks for the Node's deletion, so it must never name one that a new Machine is about to claim.
  const isOneJoining = joined.length < machines.length;
  if (strays.length >= limit && !isOneJoining)
    return strays.map((node) => stuckOn('NodeWithoutMachine', about('Node', node, true)));
  if (users.size >= limit) return [...users.values()];

  const waiting = ahead.filter(({ status }) => status?.guestNode !== nodeName && !users.has(status?.guestNode));
  if (users.size + waiting.length < limit) return [];
  return waiting.slice(-1).map((other) => waitFor('TenantBudgetFull', about('GuestMaintenance', other), `${limit}`));
}
