// Nothing keeps members for a native pool, so only those stalls are named that its Machines and Agents show by themselves.

import { isDeleting } from '../../api/object';
import type { Member } from '../../api/ours/pools';
import type { HostedCluster, Machine } from '../../api/upstream/hypershift';
import type { PoolsSnapshot } from './objects';
import { hasClaimed } from './ownership';
import { agentNamespaceOfPool, freeServersOf, type PoolSource } from './source';
import { agentTrouble, claimedStanding, type Standing, toProgress } from './stages';

export function nativeStallsOf(
  source: PoolSource,
  tenant: HostedCluster,
  snapshot: PoolsSnapshot,
): Map<Machine, Member['stall']> {
  const { pools, now } = snapshot;
  const takesServers = source.nodePool.spec.platform.type === 'Agent' && tenant.spec.platform.type === 'Agent';
  const agents = takesServers ? pools.agentsIn(agentNamespaceOfPool(source, tenant) ?? '') : [];
  let free = freeServersOf(source, tenant, snapshot).length;

  function standingOf(machine: Machine): Standing {
    if (isDeleting(machine)) return claimedStanding(machine, undefined, undefined);
    if (!takesServers || machine.spec.providerID) return { stage: 'Joining' };
    const agent = agents.find((one) => hasClaimed(machine, one));
    if (agent) return { stage: 'Installing', stall: agentTrouble(agent) };
    return { stage: 'Claiming', stall: free-- > 0 ? undefined : ['NoFreeServer'] };
  }

  const machines = source.machines.toSorted((a, b) => a.metadata.name.localeCompare(b.metadata.name));
  return new Map(
    machines.map((machine) => {
      const standing = standingOf(machine);
      const since = machine.metadata.deletionTimestamp;
      const previous = since && standing.stage === 'Draining' ? { stage: standing.stage, since } : undefined;
      return [machine, toProgress(standing, previous, now).stall];
    }),
  );
}
