import type { Agent } from '../../api/agents';
import { type HostedCluster, type Machine, NODE_POOL_KEY, type NodePool } from '../../api/hypershift';
import { isDeleting, keyOf, type Ref } from '../../api/object';
import type { HybridNodePool } from '../../api/pools';
import type { Fleet } from '../cluster';
import { isTenantGoing } from '../guest';
import { hasFinalizer } from '../records';
import { claimOf } from './agents';
import { agentNameOf, belongsTo, hasClaimed, machineNamespaceOf } from './ownership';
import { isLeaving } from './stages';

type Pool = HybridNodePool | NodePool;

export const tenantRefOf = ({ metadata, spec }: Pool): Ref => ({
  namespace: metadata.namespace,
  name: spec.clusterName,
});

export const tenantOfPool = (pool: Pool, fleet: Fleet): HostedCluster | undefined =>
  fleet.tenants.get(tenantRefOf(pool));

export const machinesOf = (pool: Pool, fleet: Fleet): Machine[] =>
  fleet
    .machinesIn(machineNamespaceOf(pool))
    .filter(({ metadata }) => metadata.annotations?.[NODE_POOL_KEY] === keyOf(pool.metadata));

export function ownNodePool(pool: HybridNodePool, fleet: Fleet): NodePool | undefined {
  const namesake = fleet.nodePools.get(pool.metadata);
  return belongsTo(pool, namesake) ? namesake : undefined;
}

/** Machines outlast their NodePool for a moment, but those of someone else's NodePool are never ours. */
export const ownMachines = (pool: HybridNodePool, fleet: Fleet): Machine[] =>
  fleet.nodePools.get(pool.metadata) === ownNodePool(pool, fleet) ? machinesOf(pool, fleet) : [];

/** Any pool of any tenant may have claimed the Agent. */
export function machineWith(
  name: string | undefined,
  agent: Agent | undefined,
  pool: Pool,
  fleet: Fleet,
): Machine | undefined {
  const claimants = fleet.machinesIn((agent && claimOf(agent)?.namespace) ?? '');
  return (
    claimants.find((machine) => agent && hasClaimed(machine, agent)) ??
    fleet.machinesIn(machineNamespaceOf(pool)).find((machine) => name && agentNameOf(machine) === name)
  );
}

/** Why the pool will never have nodes again, if that is so. */
export function retirementOf(
  pool: HybridNodePool,
  fleet: Fleet,
): 'Deleting' | 'TenantDeleted' | 'NodePoolDeleted' | undefined {
  if (isDeleting(pool)) return 'Deleting';
  if (isTenantGoing(tenantOfPool(pool, fleet), fleet)) return 'TenantDeleted';
  return pool.status?.nodePoolUID && !ownNodePool(pool, fleet) ? 'NodePoolDeleted' : undefined;
}

/** Whether something that the pool made is on its way out, and would be left behind without us. */
export function isShedding(pool: HybridNodePool, fleet: Fleet): boolean {
  if (isDeleting(pool)) return hasFinalizer(pool);
  const vms = (pool.status?.members ?? []).filter(({ vm }) => vm);
  const staying = ownMachines(pool, fleet).filter((machine) => !isDeleting(machine));
  return vms.length > staying.length || vms.some(isLeaving);
}
