import type { Resource } from '../../../api/object';
import { HybridNodePools } from '../../../api/ours/pools';
import { type HostedCluster, NodePools } from '../../../api/upstream/hypershift';
import { serverSelector } from '../../../core/pools/agents';
import { type Draft, draftOf } from '../../shared/cluster/write';
import type { Settings } from './form';

/** What is empty is left out, so that the YAML holds only what was chosen. */
const unlessEmpty = <T extends object | string>(value: T): T | undefined =>
  Object.keys(value).length > 0 ? value : undefined;

const OTHER_ARCHITECTURES: Record<string, string> = { ARM64: 'arm64', PPC64LE: 'ppc64le', S390X: 's390x' };

function hybridSpec(tenant: HostedCluster, settings: Settings): object {
  const { provider, namespace, cores, memory, network, selector, taints } = settings;
  const common = {
    clusterName: tenant.metadata.name,
    provider,
    initialReplicas: settings.nodes,
    releaseImage: unlessEmpty(settings.releaseImage),
    nodeLabels: unlessEmpty(settings.nodeLabels),
  };
  if (provider === 'BareMetal') {
    const agentSelector = unlessEmpty(selector) && { matchLabels: selector };
    // An empty list is kept: without one, servers get the default taint.
    return { ...common, taints, bareMetal: { agentNamespace: namespace, agentSelector } };
  }
  const kubeVirt = {
    namespace,
    cores,
    memory,
    rootVolume: { size: settings.diskSize, storageClass: unlessEmpty(settings.storageClass) },
    network,
    nodeSelector: unlessEmpty(selector),
    pullSecretName: unlessEmpty(settings.pullSecretName),
  };
  return { ...common, taints: unlessEmpty(taints), kubeVirt };
}

function nativePlatform(settings: Settings): object {
  const { provider, namespace, cores, memory, network, selector } = settings;
  if (provider === 'BareMetal') {
    return { type: 'Agent', agent: { agentLabelSelector: serverSelector({ matchLabels: unlessEmpty(selector) }) } };
  }
  const persistent = { size: settings.diskSize, storageClass: unlessEmpty(settings.storageClass) };
  const kubevirt = {
    compute: { cores, memory },
    rootVolume: { type: 'Persistent', persistent },
    nodeSelector: unlessEmpty(selector),
    ...(network && {
      attachDefaultNetwork: settings.keepsPodNetwork,
      additionalNetworks: [{ name: network.includes('/') ? network : `${namespace}/${network}` }],
    }),
  };
  return { type: 'KubeVirt', kubevirt };
}

const nativeSpec = (tenant: HostedCluster, settings: Settings): object => ({
  clusterName: tenant.metadata.name,
  replicas: settings.nodes,
  arch: OTHER_ARCHITECTURES[tenant.status?.payloadArch ?? ''] ?? 'amd64',
  release: { image: settings.releaseImage || tenant.spec.release?.image },
  // Replacing a server would take a spare one.
  management: { upgradeType: settings.provider === 'BareMetal' ? 'InPlace' : 'Replace' },
  nodeLabels: unlessEmpty(settings.nodeLabels),
  taints: unlessEmpty(settings.taints),
  platform: nativePlatform(settings),
});

export const resourceFor = ({ isHybrid }: Settings): Resource => (isHybrid ? HybridNodePools : NodePools);

/** What the wizard creates, and shows for Git. */
export const manifestOf = (tenant: HostedCluster, settings: Settings): Draft =>
  draftOf(
    resourceFor(settings),
    { name: settings.name, namespace: tenant.metadata.namespace },
    (settings.isHybrid ? hybridSpec : nativeSpec)(tenant, settings),
  );
