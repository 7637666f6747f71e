import { AgentClusters, Agents, InfraEnvs, VIRTUAL_HOST_LABEL } from '../../../src/api/upstream/agents';
import { HostedClusters, NodePools } from '../../../src/api/upstream/hypershift';
import { NetworkAttachments, StorageProfiles } from '../../../src/api/upstream/infrastructure';
import { ConfigMaps, Namespaces, Secrets } from '../../../src/api/upstream/kubernetes';
import type { Cluster } from '../cluster';
import { FAULT_PREFIX } from '../faults';
import { until } from '../wait';
import type { Tenant } from '../world';
import { stateOf } from './assisted-service';
import { agentFor, INVENTORY, SERVERS } from './hosts';

const VM_NAMESPACE = 'pool-vms';
const SERVERS_IMAGE = { namespace: INVENTORY, name: 'servers' };

export async function createInventory(management: Cluster): Promise<void> {
  for (const name of [INVENTORY, VM_NAMESPACE, 'openshift-config-managed']) {
    await management.apply(Namespaces, { metadata: { name } });
  }
  await management.apply(Secrets, {
    metadata: { namespace: INVENTORY, name: 'pull-secret' },
    type: 'kubernetes.io/dockerconfigjson',
    stringData: { '.dockerconfigjson': '{"auths":{}}' },
  });
  await Promise.all([
    management.apply(InfraEnvs, { metadata: SERVERS_IMAGE, spec: { pullSecretRef: { name: 'pull-secret' } } }),
    management.apply(NetworkAttachments, {
      metadata: { namespace: VM_NAMESPACE, name: 'machine-net' },
      spec: {
        config: JSON.stringify({ cniVersion: '0.4.0', name: 'machine-net', type: 'bridge', bridge: 'br-machines' }),
      },
    }),
    management.apply(ConfigMaps, {
      metadata: { namespace: 'openshift-config-managed', name: 'default-ingress-cert' },
      data: { 'ca-bundle.crt': management.connection.tls.ca },
    }),
    management.apply(StorageProfiles, {
      metadata: { name: 'standard' },
      spec: {},
      status: { claimPropertySets: [{ accessModes: ['ReadWriteMany'], volumeMode: 'Block' }] },
    }),
    ...SERVERS.map((server) => management.apply(Agents, agentFor(server, SERVERS_IMAGE, true))),
  ]);
}

export async function createMetalPool(management: Cluster, { name, namespace }: Tenant): Promise<void> {
  const tenant = await management.client.get(HostedClusters, { namespace: 'clusters', name });
  const [agentClusters, agents] = [management.cache(AgentClusters), management.cache(Agents)];
  await until('the inventory', () => {
    const known = agents.list().filter((agent) => stateOf(agent) === 'known-unbound');
    return agentClusters.get({ namespace, name })?.status?.ready && known.length === SERVERS.length;
  });
  await management.apply(NodePools, {
    metadata: { namespace: 'clusters', name: 'metal' },
    spec: {
      clusterName: name,
      replicas: 2,
      release: tenant.spec.release,
      management: { upgradeType: 'InPlace' },
      nodeDrainTimeout: '0s',
      nodeVolumeDetachTimeout: '0s',
      platform: { type: 'Agent', agent: { agentLabelSelector: { matchLabels: { [VIRTUAL_HOST_LABEL]: 'false' } } } },
    },
  });
}

/** Clears faults from the servers, and removes Agents that no machine stands behind. */
export async function restoreInventory(management: Cluster): Promise<void> {
  for (const agent of await management.client.list(Agents, { namespace: INVENTORY })) {
    if (SERVERS.some(({ id }) => id === agent.metadata.name)) {
      const faults = Object.keys(agent.metadata.annotations ?? {}).filter((key) => key.startsWith(FAULT_PREFIX));
      const metadata = { annotations: Object.fromEntries(faults.map((key) => [key, null])) };
      await management.update(Agents, agent, { metadata, spec: { approved: true, hostname: null } });
    } else if (!agent.spec.approved) {
      await management.client.delete(Agents, { namespace: INVENTORY, name: agent.metadata.name });
    }
  }
}
