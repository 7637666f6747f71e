import type { Provider } from '../../api/ours/pool-reasons';
import type { Capacity, HybridNodePool } from '../../api/ours/pools';
import type { Agent } from '../../api/upstream/agents';
import type { HostedCluster, Machine, NodePool } from '../../api/upstream/hypershift';
import { parseQuantity } from '../objects/units';
import { freeAgents } from './agents';
import { machinesOf } from './lookups';
import type { PoolsSnapshot } from './objects';
import { agentNamespaceOf, belongsTo } from './ownership';

/** Any NodePool, native or mixed, with what stands behind it. */
export interface PoolSource {
  nodePool: NodePool;
  /** The HybridNodePool of the same name, whether or not it backs this one. */
  namesake?: HybridNodePool;
  machines: Machine[];
}

export const sourceOf = (nodePool: NodePool, { management, pools }: PoolsSnapshot): PoolSource => ({
  nodePool,
  namesake: pools.hybridPools.get(nodePool.metadata),
  machines: machinesOf(nodePool, management),
});

export const totalOf = (sizes: (Capacity | undefined)[]): Capacity => ({
  cpu: sizes.reduce((sum, size) => sum + (size?.cpu ?? 0), 0),
  memory: sizes.reduce((sum, size) => sum + (size?.memory ?? 0), 0),
  gpus: sizes.reduce((sum, size) => sum + (size?.gpus ?? 0), 0),
});

const bytesOf = (quantity: string | number): number => Math.round(parseQuantity(String(quantity)) ?? 0);

export const backingOf = ({ nodePool, namesake }: PoolSource): HybridNodePool | undefined =>
  belongsTo(namesake, nodePool) ? namesake : undefined;

export const providerOf = (source: PoolSource): Provider =>
  backingOf(source)?.spec.provider ?? (source.nodePool.spec.platform.type === 'KubeVirt' ? 'KubeVirt' : 'BareMetal');

/** The size of the next VM that the pool makes. Servers have no one size. */
export function virtualSizeOf(source: PoolSource): Capacity | undefined {
  const hybrid = backingOf(source)?.spec.kubeVirt;
  if (hybrid) return { cpu: hybrid.cores, memory: bytesOf(hybrid.memory), gpus: 0 };
  const { type, kubevirt: { compute, hostDevices = [] } = {} } = source.nodePool.spec.platform;
  if (type !== 'KubeVirt') return undefined;
  const gpus = hostDevices.reduce((sum, { count = 1 }) => sum + count, 0);
  return { cpu: compute?.cores ?? 2, memory: bytesOf(compute?.memory ?? '8Gi'), gpus };
}

export function agentNamespaceOfPool(source: PoolSource, tenant: HostedCluster): string | undefined {
  const backing = backingOf(source);
  return backing ? agentNamespaceOf(backing, tenant) : tenant.spec.platform.agent?.agentNamespace;
}

/** The Agents that the pool could still take. */
export function freeServersOf(source: PoolSource, tenant: HostedCluster, { pools }: PoolsSnapshot): Agent[] {
  const { type, agent } = source.nodePool.spec.platform;
  const inventory = type === 'Agent' && agentNamespaceOfPool(source, tenant);
  return freeAgents(inventory ? pools.agentsIn(inventory) : [], agent?.agentLabelSelector);
}
