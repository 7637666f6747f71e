import type { KubeObject, Ref } from '../../api/object';
import type { HybridNodePool, NodePoolMove } from '../../api/ours/pools';
import type { Agent, AgentCluster, AgentMachine, InfraEnv } from '../../api/upstream/agents';
import type { NodePool } from '../../api/upstream/hypershift';
import type { Deployment } from '../../api/upstream/kubernetes';
import type { Lookup, Snapshot } from '../objects/cluster';

/** The chart's values. */
export interface PoolSettings {
  virtualMachines: { enabled: boolean; namespaces: string[]; agentNamespaces: string[] };
  bareMetal: { enabled: boolean; agentNamespaces: string[]; providerImage: string };
}

/** What we make for the Agent provider, and its AgentMachines. */
export interface ProviderObjects {
  agentClusters: Lookup<AgentCluster>;
  agentMachines: Lookup<AgentMachine>;
  deployments: Lookup<Deployment>;
  serviceAccounts: Lookup<KubeObject>;
  roleBindings: Lookup<KubeObject>;
}

/** The objects of the management cluster that only pools read. */
export interface PoolObjects {
  hybridPools: Lookup<HybridNodePool>;
  moves: Lookup<NodePoolMove>;
  agents: Lookup<Agent>;
  /** By namespace, for those that the chart lists. */
  infraEnvs: ReadonlyMap<string | undefined, Lookup<InfraEnv>>;
  /** Absent while bare metal is off. */
  provider?: ProviderObjects;
  agentsIn(namespace: string): Agent[];
  nodePoolsOf(tenant: Ref): NodePool[];
}

/** What pools, moves, providers and reports are all planned from. */
export interface PoolsSnapshot extends Snapshot {
  pools: PoolObjects;
  chart: PoolSettings;
}
