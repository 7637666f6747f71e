import type { HostedCluster, NodePool } from '../../api/upstream/hypershift';
import { type Condition, hasCondition, isDeleting } from '../../api/object';
import type { NodeState, Provider } from '../../api/ours/pool-reasons';
import { type Capacity, type HybridNodePool, POOL_UID_LABEL, type PoolReport } from '../../api/ours/pools';
import { belongsTo, isMismatched } from '../../core/pools/ownership';
import { isPaused } from '../../core/pools/preflight';
import { virtualSizeOf } from '../../core/pools/source';
import { parseQuantity } from '../../core/objects/units';

/** A row of the table. It has a NodePool, the HybridNodePool that will create one, or both. */
export interface Pool {
  key: string;
  name: string;
  /** Undefined on platforms other than Agent and KubeVirt. */
  provider?: Provider;
  nodePool?: NodePool;
  hybrid?: HybridNodePool;
  report?: PoolReport;
  isMismatched: boolean;
  /** A HybridNodePool backs it, whether or not the user may read that. */
  isMixed: boolean;
}

export type CreatedPool = Pool & { nodePool: NodePool };

export const isCreated = (pool: Pool): pool is CreatedPool => pool.nodePool !== undefined;

const NATIVE_PROVIDERS: Record<string, Provider> = { KubeVirt: 'KubeVirt', Agent: 'BareMetal' };

export const nativeProviderOf = ({ spec }: HostedCluster | NodePool): Provider | undefined =>
  NATIVE_PROVIDERS[spec.platform.type];

const OTHER_PROVIDERS: Record<string, Provider> = { KubeVirt: 'BareMetal', Agent: 'KubeVirt' };

/** The tenant's pools by name, from everything in its namespace. Only the NodePools have to be readable. */
export function poolsOf(
  tenant: HostedCluster,
  nodePools: NodePool[],
  hybrids: HybridNodePool[],
  reports: PoolReport[],
): Pool[] {
  const isTenants = ({ spec }: NodePool | HybridNodePool): boolean => spec.clusterName === tenant.metadata.name;
  const requested = hybrids.filter((hybrid) => isTenants(hybrid) && !hybrid.spec.dryRun);

  const created = nodePools.filter(isTenants).map((nodePool): Pool => {
    const { name, uid, labels } = nodePool.metadata;
    const hybrid = requested.find((candidate) => belongsTo(candidate, nodePool));
    const report = reports.find((candidate) => candidate.name === name);
    const isMixed = hybrid !== undefined || (report?.hybrid ?? labels?.[POOL_UID_LABEL] !== undefined);
    // A mixed pool's NodePool has the platform Agent, whatever its nodes run on.
    const apparent = isMixed ? OTHER_PROVIDERS[tenant.spec.platform.type] : nativeProviderOf(nodePool);
    return {
      key: hybrid?.metadata.uid ?? uid,
      name,
      provider: hybrid?.spec.provider ?? report?.provider ?? apparent,
      nodePool,
      hybrid,
      report,
      isMismatched: report ? report.problem === 'PlatformMismatch' : !isMixed && isMismatched(nodePool, tenant),
      isMixed,
    };
  });
  const awaited = requested
    .filter((hybrid) => !created.some((pool) => pool.hybrid === hybrid))
    .map((hybrid): Pool => {
      const { name, uid } = hybrid.metadata;
      return { key: uid, name, provider: hybrid.spec.provider, hybrid, isMismatched: false, isMixed: true };
    });
  return [...created, ...awaited].sort((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }));
}

export const readyNodesOf = ({ report, nodePool }: Pool): number =>
  report?.readyNodes ?? nodePool?.status?.replicas ?? 0;

/** True even of a mismatched pool, if the Agent provider that serves a mixed pool has given it servers. */
export const hasNodes = (pool: Pool): boolean =>
  readyNodesOf(pool) > 0 || (pool.report?.nodes ?? []).some(({ name }) => name !== undefined);

/** Its Machines in any of these states. The report lists only so many, and the rest are taken to be Ready. */
function countNodes(report: PoolReport, ...states: NodeState[]): number {
  const unlisted = states.includes('Ready') ? report.totalNodes - report.nodes.length : 0;
  return unlisted + report.nodes.filter(({ state }) => states.includes(state)).length;
}

/** The nodes that have joined and are not yet leaving. Only these would have to be drained. */
export const joinedNodesOf = (pool: Pool): number =>
  pool.report ? countNodes(pool.report, 'Ready', 'NotReady') : readyNodesOf(pool);

/** How many free servers the pool would take to have this many nodes. */
export const serversNeededFor = ({ report }: Pool, nodes: number): number =>
  nodes -
  (report ? report.totalNodes - report.nodes.filter(({ server, state }) => !server || state === 'Deleting').length : 0);

export const isDraining = ({ report }: Pool): boolean => report?.nodes.some(({ drain }) => drain) ?? false;

const hasStalled = ({ report }: Pool): boolean => report?.nodes.some(({ stall }) => stall) ?? false;

/** An autoscaler's wish shows only in the number of Machines. */
export function desiredNodesOf(pool: Pool): number {
  if (!pool.nodePool) return pool.hybrid?.spec.initialReplicas ?? 0;
  const { replicas = 0, autoScaling } = pool.nodePool.spec;
  if (!autoScaling) return replicas;
  const machines = joinedNodesOf(pool) + (pool.report ? countNodes(pool.report, 'Provisioning') : 0);
  return Math.min(autoScaling.max, Math.max(autoScaling.min, machines));
}

/** One size for VMs, which is the next one's; each different size for servers. */
export function sizesOf({ nodePool, hybrid, report }: Pool): Capacity[] {
  const settings = hybrid?.spec.kubeVirt;
  if (settings) return [{ cpu: settings.cores, memory: parseQuantity(settings.memory) ?? 0, gpus: 0 }];
  const size = nodePool && virtualSizeOf({ nodePool, machines: [] });
  if (size) return [size];
  const sizes = (report?.nodes ?? []).flatMap(({ capacity }) => capacity ?? []);
  return [...new Map(sizes.map((one) => [`${one.cpu} ${one.memory} ${one.gpus}`, one])).values()];
}

/** What HyperShift rejects in the NodePool. The payload is left out: every new pool waits for its own. */
export const rejectionsOf = ({ nodePool }: Pool): Condition[] =>
  (nodePool?.status?.conditions ?? []).filter(
    ({ type, status }) => type.startsWith('Valid') && type !== 'ValidGeneratedPayload' && status === 'False',
  );

export const isGoing = ({ nodePool, hybrid }: Pool): boolean => isDeleting(nodePool) || isDeleting(hybrid);

export type Health =
  | 'Deleting'
  | 'Stuck'
  | 'Blocked'
  | 'Degraded'
  | 'Pending'
  | 'Paused'
  | 'Unmanaged'
  | 'Updating'
  | 'Scaling'
  | 'NotReady'
  | 'Empty'
  | 'Ready';

const ROLLOUTS = ['UpdatingVersion', 'UpdatingConfig', 'UpdatingPlatformMachineTemplate'];

/** The one thing to know about a pool. */
export function healthOf(pool: Pool, now: number): Health {
  const { nodePool, hybrid, report } = pool;
  const phase = hybrid?.status?.phase;
  if (isGoing(pool)) return 'Deleting';
  if (pool.isMismatched) return 'Stuck';
  if (phase === 'Blocked' || phase === 'Degraded') return phase;
  if (!nodePool) return 'Pending';
  if (rejectionsOf(pool).length > 0 || hasStalled(pool)) return 'Degraded';
  if (isPaused(nodePool, now)) return 'Paused';
  if (nodePool.spec.platform.type === 'None') return 'Unmanaged';
  // HyperShift reports a new pool's first rollout as an update too.
  if (nodePool.status?.version && ROLLOUTS.some((type) => hasCondition(nodePool, type))) return 'Updating';
  if (report?.nodes.some(({ state }) => state === 'NotReady')) return 'NotReady';
  const [ready, desired] = [readyNodesOf(pool), desiredNodesOf(pool)];
  if (ready !== desired || (report?.totalNodes ?? ready) !== desired) return 'Scaling';
  return desired === 0 ? 'Empty' : 'Ready';
}
