import {
  AGENT_CLUSTER_FINALIZER,
  type AgentCluster,
  AgentClusterInstalls,
  AgentClusters,
  ClusterDeployments,
  Clusters,
} from '../../../src/api/upstream/agents';
import { Deployments } from '../../../src/api/upstream/kubernetes';
import { isDeleting, ownerReferenceTo } from '../../../src/api/object';
import type { Client } from '../../../src/kube/client';
import type { Cluster } from '../cluster';
import { tenantIn, type World } from '../world';
import type { FindProvider } from './provider-process';

interface Endpoints {
  controlPlaneEndpoint?: object;
  ignitionEndpoint?: { url?: string };
}

const endpointsOf = (agentCluster: AgentCluster): Endpoints => (agentCluster as { spec?: Endpoints }).spec ?? {};

async function createInstall(client: Client, agentCluster: AgentCluster): Promise<void> {
  const { namespace, name } = agentCluster.metadata;
  const deployment =
    (await client.find(ClusterDeployments, { namespace, name })) ??
    (await client.create(ClusterDeployments, {
      metadata: { namespace, name, ownerReferences: [ownerReferenceTo(AgentClusters, agentCluster)] },
      spec: {
        baseDomain: 'lab.invalid',
        clusterName: name,
        installed: true,
        platform: { agentBareMetal: { agentSelector: {} } },
      },
    }));
  if (await client.find(AgentClusterInstalls, { namespace, name })) return;
  const url = endpointsOf(agentCluster).ignitionEndpoint?.url?.replace(/\/ignition$/, '');
  await client.create(AgentClusterInstalls, {
    metadata: { namespace, name, ownerReferences: [ownerReferenceTo(ClusterDeployments, deployment)] },
    spec: {
      clusterDeploymentRef: { name },
      networking: { userManagedNetworking: true },
      provisionRequirements: { controlPlaneAgents: 3 },
      ignitionEndpoint: url && { url },
    },
  });
}

/** HyperShift makes one for an Agent tenant, and for no other. */
export function startNativeAgentClusters(world: World): void {
  const { management } = world;
  management.control('native agent-clusters', Clusters, async (cluster) => {
    const tenant = tenantIn(world, cluster.metadata.namespace);
    if (tenant?.platform !== 'Agent' || isDeleting(cluster)) return;
    await management.apply(AgentClusters, {
      metadata: {
        namespace: tenant.namespace,
        name: tenant.name,
        ownerReferences: [ownerReferenceTo(Clusters, cluster)],
      },
      spec: { controlPlaneEndpoint: { host: `api.${tenant.name}.lab.invalid`, port: 6443 } },
    });
  });
}

/** Its finalizer stays for ever once the provider has gone. */
export function startAgentClusters(management: Cluster, providerIn: FindProvider): void {
  management
    .control('agent-clusters', AgentClusters, async (seen) => {
      const { namespace, name, ownerReferences = [] } = seen.metadata;
      const { client } = (await providerIn(namespace)) ?? {};
      if (!client) return;
      const wanted = !isDeleting(seen);
      const agentCluster = await management.setFinalizer(AgentClusters, seen, AGENT_CLUSTER_FINALIZER, wanted, client);
      const owned = ownerReferences.some(
        ({ apiVersion, kind }) => apiVersion === Clusters.apiVersion && kind === Clusters.kind,
      );
      if (!wanted || !owned || agentCluster.status?.ready) return;

      await createInstall(client, agentCluster);
      const ready = endpointsOf(agentCluster).controlPlaneEndpoint !== undefined;
      await management.setStatus(
        AgentClusters,
        agentCluster,
        { ready, clusterDeploymentReference: { namespace, name } },
        client,
      );
    })
    .on(Deployments);
}
