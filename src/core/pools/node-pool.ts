import { isDeleting } from '../../api/object';
import type { Member } from '../../api/ours/pools';
import { type NodePool, NodePools } from '../../api/upstream/hypershift';
import { blockedBy, DONE } from '../requests/waits';
import { stallBlockers, stuckOn, waitFor } from './findings';
import { isBeingDrained, planLeftBehind } from './left-behind';
import { nodePoolFor } from './manifests';
import type { PoolSnapshot, PoolWait } from './snapshot';
import { nextOverdue } from './stages';

/** An AgentMachine that comes before its provider is ready is never looked at again. */
export const awaitProvider: PoolWait = ({ status: { provider }, providerFailure }) => {
  if (provider?.holds) return DONE;
  return providerFailure ? {} : { blockers: [waitFor('ProviderNotReady', undefined, provider?.message)] };
};

export function wantedCountOf({ spec: { replicas = 0, autoScaling } }: NodePool, members: Member[] = []): number {
  return autoScaling ? Math.max(autoScaling.min, members.length) : replicas;
}

/** Once the pool has all of its machines, a check that blocks only informs. */
export const mustGrow = ({ nodePool, status: { members = [] } }: PoolSnapshot): boolean =>
  !nodePool || members.length < wantedCountOf(nodePool, members);

export const createNodePool: PoolWait = ({ pool, tenant, nodePool }) =>
  tenant && !nodePool ? { steps: [{ do: 'Create', kind: NodePools, manifest: nodePoolFor(pool, tenant) }] } : DONE;

export const awaitStalledMembers: PoolWait = ({ pool, status: { members = [] } }) => ({
  ...blockedBy(members.flatMap((member) => stallBlockers(pool, member))),
  wakeAt: nextOverdue(members),
});

export const leavePodsBehind: PoolWait = ({ tenant, machines, retirement, withTenant, now }) => {
  const draining = machines.filter(isBeingDrained);
  if (!tenant || retirement === 'TenantDeleted' || draining.length === 0) return DONE;
  const steps = withTenant(tenant, (access) =>
    access.state === 'Connected'
      ? draining.flatMap((machine) => planLeftBehind(machine, access.cluster, now).relabellings)
      : [],
  );
  return { ...DONE, steps };
};

/** A pool that has lost its tenant or its NodePool cleans up, and then stays to say so. */
export const awaitDeletionByOwner: PoolWait = ({ retirement }) =>
  !retirement || retirement === 'Deleting' ? DONE : { blockers: [stuckOn(retirement)] };

export const deleteNodePool: PoolWait = ({ pool, nodePool, management }) => {
  const { metadata: ref } = pool;
  if (!isDeleting(pool)) return DONE;
  if (nodePool) return { steps: isDeleting(nodePool) ? [] : [{ do: 'DeleteIfOurs', kind: NodePools, ref }] };
  return { ...DONE, checks: [{ do: 'ConfirmUnchanged', kind: 'nodePools', ref, seen: management.nodePools.get(ref) }] };
};

export const awaitMachinesGone: PoolWait = ({ machines }) => ({ isDone: machines.length === 0 });

export const awaitMembersGone: PoolWait = ({ status }) => ({ isDone: !status.members?.length });
