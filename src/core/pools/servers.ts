import type { TenantAccess } from '../objects/cluster';
import { blockedBy, DONE } from '../requests/waits';
import { stuckOn } from './findings';
import { machineNamespaceOf } from './ownership';
import { isProviderLeftOver, providerLacks } from './provider';
import { needsGuest, planServerMembers, type ServerPlan } from './server-members';
import type { PoolWait } from './snapshot';
import { quote } from './text';

export const noteProvider: PoolWait = (snapshot) => {
  const { pool, providerFailure } = snapshot;
  const failed =
    providerFailure === undefined ? undefined : stuckOn('ProviderFailed', undefined, quote(providerFailure));
  const lack = failed?.message ?? providerLacks(machineNamespaceOf(pool), snapshot);
  const provider = lack
    ? { holds: false, reason: 'ProviderNotReady', message: lack }
    : { holds: true, reason: 'ProviderRunning', message: 'The Agent provider is running' };
  return { ...blockedBy(failed ? [failed] : []), notes: { provider } };
};

export const tendServers: PoolWait = ({ pool, status, tenant, nodePool, machines, pools, withTenant, now }) => {
  const state = { pool, machines, nodePool, agents: pools.agentsIn(status.agentNamespace ?? '') };
  const plan = (access?: TenantAccess): ServerPlan => {
    const nodes = access?.state === 'Connected' ? access.cluster.nodes.list() : undefined;
    const unreachable = access?.state === 'Unreachable' ? access.error : undefined;
    return planServerMembers({ ...state, nodes, unreachable }, now);
  };
  const { members, initialize } = tenant && needsGuest(pool, machines) ? withTenant(tenant, plan) : plan();
  return { ...DONE, notes: { members }, steps: initialize.map((node) => ({ do: 'LiftCloudTaint', node })) };
};

export const awaitProviderGone: PoolWait = (snapshot) => ({
  isDone: !isProviderLeftOver(machineNamespaceOf(snapshot.pool), snapshot),
});
