import { isDeleting, keyOf, type Ref } from '../../api/object';
import type { HybridNodePool } from '../../api/ours/pools';
import type { Agent } from '../../api/upstream/agents';
import { type HostedCluster, type Machine, NODE_POOL_KEY, type NodePool } from '../../api/upstream/hypershift';
import type { ManagementCluster } from '../objects/cluster';
import { hasFinalizer } from '../requests/records';
import { isTenantGoing } from '../tenants/guest';
import { claimOf } from './agents';
import { agentNameOf, belongsTo, hasClaimed, machineNamespaceOf } from './ownership';
import { isLeaving } from './stages';

type Pool = HybridNodePool | NodePool;

export const tenantRefOf = ({ metadata, spec }: Pool): Ref => ({
  namespace: metadata.namespace,
  name: spec.clusterName,
});

export const tenantOfPool = (pool: Pool, management: ManagementCluster): HostedCluster | undefined =>
  management.tenants.get(tenantRefOf(pool));

export const machinesOf = (pool: Pool, management: ManagementCluster): Machine[] =>
  management
    .machinesIn(machineNamespaceOf(pool))
    .filter(({ metadata }) => metadata.annotations?.[NODE_POOL_KEY] === keyOf(pool.metadata));

export function ownNodePool(pool: HybridNodePool, management: ManagementCluster): NodePool | undefined {
  const namesake = management.nodePools.get(pool.metadata);
  return belongsTo(pool, namesake) ? namesake : undefined;
}

/** Machines outlast their NodePool for a moment, but those of someone else's NodePool are never ours. */
export const ownMachines = (pool: HybridNodePool, management: ManagementCluster): Machine[] =>
  management.nodePools.get(pool.metadata) === ownNodePool(pool, management) ? machinesOf(pool, management) : [];

/** Any pool of any tenant may have claimed the Agent. */
export function machineWith(
  name: string | undefined,
  agent: Agent | undefined,
  pool: Pool,
  management: ManagementCluster,
): Machine | undefined {
  const claimants = management.machinesIn((agent && claimOf(agent)?.namespace) ?? '');
  return (
    claimants.find((machine) => agent && hasClaimed(machine, agent)) ??
    management.machinesIn(machineNamespaceOf(pool)).find((machine) => name && agentNameOf(machine) === name)
  );
}

export type Retirement = 'Deleting' | 'TenantDeleted' | 'NodePoolDeleted';

/** Why the pool will never have nodes again, if that is so. */
export function retirementOf(pool: HybridNodePool, management: ManagementCluster): Retirement | undefined {
  if (isDeleting(pool)) return 'Deleting';
  if (isTenantGoing(tenantOfPool(pool, management), management)) return 'TenantDeleted';
  return pool.status?.nodePoolUID && !ownNodePool(pool, management) ? 'NodePoolDeleted' : undefined;
}

/** Whether something that the pool made is on its way out, and would be left behind without us. */
export function isShedding(pool: HybridNodePool, management: ManagementCluster): boolean {
  if (isDeleting(pool)) return hasFinalizer(pool);
  const vms = (pool.status?.members ?? []).filter(({ vm }) => vm);
  const staying = ownMachines(pool, management).filter((machine) => !isDeleting(machine));
  return vms.length > staying.length || vms.some(isLeaving);
}
