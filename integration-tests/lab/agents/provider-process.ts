import { AgentClusters, AgentMachines, Agents, Clusters } from '../../../src/api/upstream/agents';
import { Machines } from '../../../src/api/upstream/hypershift';
import { type Deployment, Deployments } from '../../../src/api/upstream/kubernetes';
import { isDeleting } from '../../../src/api/object';
import type { Client } from '../../../src/kube/client';
import { tenantIn, type World } from '../world';
import { INVENTORY } from './hosts';

/** A running copy of cluster-api-provider-agent. */
export interface Provider {
  client: Client;
  agentNamespace: string;
}

export type FindProvider = (namespace: string | undefined) => Promise<Provider | undefined>;

function flagOf({ spec }: Deployment, flag: string): string | undefined {
  const { command, args = [] } = spec?.template.spec?.containers[0] ?? {};
  return command?.[0] === '/manager' && args.includes(flag) ? args[args.indexOf(flag) + 1] : undefined;
}

/**
 * HyperShift runs one for an Agent tenant. Any other tenant has one only while someone's Deployment runs it, and
 * that one has no rights but its ServiceAccount's.
 */
export function providerFinder(world: World): FindProvider {
  const { management } = world;
  const deployments = management.cache(Deployments);
  const clients = new Map<string, Client>();
  const started = new Set<string>();

  function clientAs(user: string): Client {
    const client = clients.get(user) ?? management.connect({ 'impersonate-user': user });
    clients.set(user, client);
    return client;
  }

  return async (namespace) => {
    if (tenantIn(world, namespace)?.platform === 'Agent')
      return { client: management.client, agentNamespace: INVENTORY };
    const deployment = deployments
      .list()
      .find((one) => one.metadata.namespace === namespace && flagOf(one, '--namespace') === namespace);
    const agentNamespace = deployment && flagOf(deployment, '--agent-namespace');
    if (!agentNamespace || !deployment.status?.availableReplicas || isDeleting(deployment)) return undefined;

    const client = clientAs(`system:serviceaccount:${namespace}:${deployment.spec?.template.spec?.serviceAccountName}`);
    if (!started.has(deployment.metadata.uid)) {
      // It does nothing until its informers have synced.
      for (const kind of [AgentClusters, AgentMachines, Clusters]) await client.list(kind, { namespace });
      await Promise.all([client.list(Machines, { namespace }), client.list(Agents, { namespace: agentNamespace })]);
      started.add(deployment.metadata.uid);
    }
    return { client, agentNamespace };
  };
}
