import { keyOf, type KubeObject, type Ref, type Resource } from '../../api/object';
import {
  type HybridNodePool,
  type NodePoolMove,
  NodePoolMoves,
  type NodePoolReport,
  NodePoolReports,
  PROVIDER_LABEL,
} from '../../api/ours/pools';
import {
  type Agent,
  type AgentCluster,
  AgentClusters,
  type AgentMachine,
  AgentMachines,
  Agents,
  type InfraEnv,
  InfraEnvs,
} from '../../api/upstream/agents';
import type { NodePool } from '../../api/upstream/hypershift';
import { RoleBindings, ServiceAccounts } from '../../api/upstream/infrastructure';
import { type Deployment, Deployments } from '../../api/upstream/kubernetes';
import { tenantRefOf } from '../../core/pools/lookups';
import type { PoolObjects } from '../../core/pools/objects';
import { Cache, type CacheOptions } from '../../kube/cache';
import { trimMetadata } from '../clusters/trim';
import type { Context } from '../runtime/context';

type AnyCache = Pick<Cache<KubeObject>, 'start' | 'synced' | 'error'>;

export interface ProviderCaches {
  agentClusters: Cache<AgentCluster>;
  agentMachines: Cache<AgentMachine>;
  deployments: Cache<Deployment>;
  serviceAccounts: Cache<KubeObject>;
  roleBindings: Cache<KubeObject>;
}

/** Drops the addresses in debugInfo, which carry keys, and the bulk of the inventory. */
function trimAgent(agent: Agent): Agent {
  const { metadata, spec, status: { conditions, validationsInfo, debugInfo, inventory } = {} } = trimMetadata(agent);
  const { hostname, cpu, memory, gpus, interfaces, systemVendor } = inventory ?? {};
  const lean = inventory && { hostname, cpu: { count: cpu?.count }, memory, gpus, interfaces, systemVendor };
  return {
    metadata,
    spec,
    status: { conditions, validationsInfo, debugInfo: { state: debugInfo?.state }, inventory: lean },
  };
}

/** What only the leader needs, and only as far as the chart grants it. */
export class PoolCaches implements PoolObjects {
  readonly hybridPools: Cache<HybridNodePool>;
  readonly agents: Cache<Agent>;
  readonly moves: Cache<NodePoolMove>;
  readonly reports: Cache<NodePoolReport>;
  /** By namespace. */
  readonly infraEnvs: Map<string | undefined, Cache<InfraEnv>>;
  readonly provider: ProviderCaches | undefined;
  readonly agentsIn: (namespace: string) => Agent[];
  readonly nodePoolsOf: (tenant: Ref) => NodePool[];
  /** Gets the event "change" when a watch is lost or back. */
  readonly health = new EventTarget();
  private readonly all: AnyCache[] = [];

  constructor(private readonly context: Context) {
    const { virtualMachines, bareMetal } = context.config.pools;
    this.hybridPools = context.management.hybridPools;
    const pools = (): HybridNodePool[] => this.hybridPools.list().filter(({ status }) => status?.nodePoolUID);
    // While a pool relies on a kind, a 404 for it does not mean that none are left.
    const forServers = { isNeeded: (): boolean => pools().some(({ spec }) => spec.bareMetal) };
    this.agents = this.cache(Agents, { trim: trimAgent, isNeeded: () => pools().length > 0 });
    this.moves = this.cache(NodePoolMoves);
    this.reports = this.cache(NodePoolReports);
    this.agentsIn = this.agents.index(({ metadata }) => metadata.namespace);
    const byTenant = context.management.nodePools.index((nodePool) => keyOf(tenantRefOf(nodePool)));
    this.nodePoolsOf = (tenant) => byTenant(keyOf(tenant));

    const inventories = new Set(virtualMachines.enabled ? virtualMachines.agentNamespaces : []);
    // A listed namespace that someone has deleted takes our Role with it. The preflight reports that, and machines still leave.
    this.infraEnvs = new Map(
      [...inventories].map((namespace) => [namespace, this.cache(InfraEnvs, { namespace, refusesStaleReads: false })]),
    );
    const ours = { labelSelector: PROVIDER_LABEL };
    if (!bareMetal.enabled) return;
    this.provider = {
      agentClusters: this.cache(AgentClusters, forServers),
      agentMachines: this.cache(AgentMachines, forServers),
      deployments: this.cache(Deployments, ours),
      serviceAccounts: this.cache(ServiceAccounts, ours),
      roleBindings: this.cache(RoleBindings, ours),
    };
  }

  /** Every kind has been listed, or has failed to be. Reading one that has failed throws WatchLostError. */
  get hasStarted(): boolean {
    return this.all.every(({ synced, error }) => synced || error !== undefined);
  }

  start(): void {
    for (const cache of this.all) void cache.start(this.context.signal);
  }

  private cache<T extends KubeObject>(resource: Resource<T>, options: CacheOptions<T> = {}): Cache<T> {
    const { client, log } = this.context;
    const onHealth = (): void => {
      if (cache.error) log.warn({ kind: resource.kind, error: String(cache.error) }, 'a watch for pools is broken');
      this.health.dispatchEvent(new Event('change'));
    };
    const cache: Cache<T> = new Cache(client, resource, {
      trim: trimMetadata,
      onHealth,
      refusesStaleReads: true,
      ...options,
    });
    this.all.push(cache);
    return cache;
  }
}
