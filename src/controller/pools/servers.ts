import { UNINITIALIZED_TAINT } from '../../api/agents';
import { machineNamespaceOf } from '../../core/pools/ownership';
import { needsGuest, planServerMembers } from '../../core/pools/server-members';
import type { Pass } from '../loop';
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
  const access = tenant && needsGuest(pool, machines) ? pass.accessTo(tenant) : undefined;
  const nodes = access?.state === 'Connected' ? access.cluster.nodes : undefined;
  const { members, initialize } = planServerMembers(
    {
      pool,
      machines,
      agents: caches.agentsIn(view.agentNamespace),
      nodePool,
      nodes: nodes?.list(),
      unreachable: access?.state === 'Unreachable' ? access.error : undefined,
    },
    Date.now(),
  );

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
