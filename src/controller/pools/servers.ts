import { UNINITIALIZED_TAINT } from '../../api/upstream/agents';
import type { TenantAccess } from '../../core/objects/cluster';
import { machineNamespaceOf } from '../../core/pools/ownership';
import { needsGuest, planServerMembers, type ServerPlan } from '../../core/pools/server-members';
import type { TenantCaches } from '../clusters/tenant';
import type { Pass } from '../runtime/loop';
import type { Backing, PoolView } from './backing';
import type { PoolContext } from './context';
import type { AgentProviders } from './providers';

export function backWithServers(
  view: PoolView,
  pass: Pass,
  providers: AgentProviders,
  { caches }: PoolContext,
): Backing {
  const { pool, tenant, nodePool, machines, retired } = view;
  const state = { pool, machines, nodePool, agents: caches.agentsIn(view.agentNamespace) };
  const plan = (access?: TenantAccess<TenantCaches>): ServerPlan & { nodes?: TenantCaches['nodes'] } => {
    const nodes = access?.state === 'Connected' ? access.cluster.nodes : undefined;
    const unreachable = access?.state === 'Unreachable' ? access.error : undefined;
    return { ...planServerMembers({ ...state, nodes: nodes?.list(), unreachable }, Date.now()), nodes };
  };
  const { members, initialize, nodes } = tenant && needsGuest(pool, machines) ? pass.withTenant(tenant, plan) : plan();

  const namespace = machineNamespaceOf(pool);
  async function act(): Promise<boolean> {
    for (const node of initialize) {
      await nodes?.patch(node, {
        spec: { taints: node.spec?.taints?.filter(({ key }) => key !== UNINITIALIZED_TAINT) },
      });
    }
    return retired && members.length === 0 && !providers.isLeftOver(namespace);
  }
  return { members, provider: providers.verdict(namespace), act };
}
