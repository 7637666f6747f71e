import { BARE_METAL_TAINT, type BareMetalSettings, type Check } from '../../api/ours/pools';
import type { Agent } from '../../api/upstream/agents';
import type { HostedCluster } from '../../api/upstream/hypershift';
import { freeAgents, serverNameOf, serverSelector } from './agents';
import { check } from './check-texts';
import { isOnPodNetwork } from './networks';
import { hasStarted } from './ownership';
import type { CheckInputs } from './survey';
import { listOf } from './text';

const ETHERNET_MTU = 1500;

export const supplyCheck = (free: number, wanted: number): Check =>
  check('FreeServers', 'Warn', free < wanted && `${free}/${wanted}`);

const hasSmallLink = (agent: Agent): boolean =>
  (agent.status?.inventory?.interfaces ?? []).some(({ mtu = ETHERNET_MTU, ipV4Addresses }) =>
    Boolean(ipV4Addresses?.length && mtu < ETHERNET_MTU),
  );

function addressFamilyCheck({ spec }: HostedCluster): Check {
  const isIPv6 = (spec.networking?.clusterNetwork ?? []).map(({ cidr }) => cidr.includes(':'));
  if (!isIPv6.includes(true)) return check('AddressFamily', 'Block', false);
  return isIPv6.includes(false) ? check('AddressFamily', 'Warn', 'DualStack') : check('AddressFamily', 'Block', 'IPv6');
}

function otherProvider(
  { agentNamespace }: BareMetalSettings,
  { survey, hybridPools }: CheckInputs,
): string | undefined {
  if (survey.foreignAgentCluster) return `AgentCluster ${survey.foreignAgentCluster}`;
  const rival = hybridPools.find((other) => hasStarted(other) && other.status?.agentNamespace !== agentNamespace);
  return rival && `HybridNodePool ${rival.metadata.name}`;
}

export function serverChecks(settings: BareMetalSettings, inputs: CheckInputs): Check[] {
  const { pool, tenant, survey, wanted, agents, nodePools, virtualMachineNames } = inputs;
  const free = freeAgents(agents, serverSelector(settings.agentSelector));
  const namesOf = (servers: Agent[]): string[] => servers.map(serverNameOf);
  const nodePool = nodePools.find(({ metadata }) => metadata.uid === pool.status?.nodePoolUID);
  const taints = nodePool ? (nodePool.spec.taints ?? []) : (pool.spec.taints ?? [BARE_METAL_TAINT]);
  return [
    check('RoutableNetwork', 'Block', listOf(nodePools.filter(isOnPodNetwork).map(({ metadata }) => metadata.name))),
    check('ProviderImage', 'Block', !survey.providerImage && ''),
    check('SingleProvider', 'Block', otherProvider(settings, inputs)),
    check('Hostnames', 'Block', listOf(namesOf(free).filter((name) => virtualMachineNames.includes(name)))),
    addressFamilyCheck(tenant),
    check('Supported', 'Warn', ''),
    supplyCheck(free.length, wanted),
    check('LinkMtu', 'Warn', listOf(namesOf(free.filter(hasSmallLink)))),
    check('KubeVirtVolumes', 'Warn', tenant.spec.platform.kubevirt?.storageDriver?.type !== 'None' && ''),
    check('RouterPlacement', 'Warn', taints.every(({ effect }) => effect === 'PreferNoSchedule') && ''),
  ];
}
