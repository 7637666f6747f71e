import { isDeleting, keyOf, type Ref } from '../../../api/object';
import type { Departure, MoveStatus, NodePoolMove } from '../../../api/ours/pools';
import { type Agent, UNINITIALIZED_TAINT } from '../../../api/upstream/agents';
import type { HostedCluster, Machine } from '../../../api/upstream/hypershift';
import type { Node } from '../../../api/upstream/kubernetes';
import type { Attempt, Eviction } from '../../drain/evictions';
import type { Cluster, ManagementCluster, Snapshot, TenantAccess, TenantCluster } from '../../objects/cluster';
import { holderName, type HoldPatch } from '../../objects/holds';
import { isOpen } from '../../objects/nodes';
import { isEnded } from '../../requests/records';
import type { Progress } from '../../requests/waits';
import { activeMaintenancesIn } from '../../tenants/budget';
import type { Relabelling } from '../left-behind';
import type { PoolsSnapshot } from '../objects';
import { freeServersOf, type PoolSource, sourceOf } from '../source';
import type { ScalePatch } from './scaling';

export type MoveStep =
  | { do: 'Scale'; pool: PoolSource; patch: ScalePatch }
  | { do: 'MarkMachine'; machine: Machine; patch: HoldPatch }
  | { do: 'MarkNode'; node: Node; patch: HoldPatch }
  | { do: 'Evict'; evictions: Eviction[] }
  | Relabelling;

/** One NodePoolMove and everything around it, as it is now. */
export interface MoveSnapshot extends Snapshot {
  move: NodePoolMove;
  status: MoveStatus;
  tenant?: HostedCluster;
  source?: PoolSource;
  target?: PoolSource;
  /** Present if `needsTenant` asked for it. */
  access?: TenantAccess;
  /** The tenant's last answers to our evictions, by pod UID. */
  attempts?: ReadonlyMap<string, Attempt>;
  /** The Agents that the target could still take. */
  freeServers: Agent[];
  /** Every move of the tenant. */
  moves: NodePoolMove[];
}

/** Both pools exist, and the tenant answers. */
export interface ConnectedSnapshot extends MoveSnapshot {
  tenant: HostedCluster;
  source: PoolSource;
  target: PoolSource;
  cluster: TenantCluster;
}

export type MoveWait<Seen extends MoveSnapshot = ConnectedSnapshot> = (
  snapshot: Seen,
) => Progress<MoveStatus, MoveStep>;

export const tenantOfMove = (
  { metadata: { namespace }, spec, status }: NodePoolMove,
  management: ManagementCluster,
): Ref => ({
  namespace,
  name: status?.tenant ?? management.nodePools.get({ namespace, name: spec.from })?.spec.clusterName ?? '',
});

export function observeMove(move: NodePoolMove, base: PoolsSnapshot): MoveSnapshot {
  const { management, pools } = base;
  const [source, target] = [move.spec.from, move.spec.to].map((name) => {
    const nodePool = management.nodePools.get({ namespace: move.metadata.namespace, name });
    return nodePool && sourceOf(nodePool, base);
  });
  const tenantRef = tenantOfMove(move, management);
  const tenant = management.tenants.get(tenantRef);
  return {
    ...base,
    move,
    status: move.status ?? {},
    tenant,
    source,
    target,
    freeServers: tenant && target ? freeServersOf(target, tenant, base) : [],
    moves: pools.moves.list().filter((other) => keyOf(tenantOfMove(other, management)) === keyOf(tenantRef)),
  };
}

export const isFinished = ({ status }: NodePoolMove): boolean => status?.finishedAt !== undefined;

/** Nothing in the tenant is changed before the target has grown, so until then an ending needs no connection. */
export const needsTenant = (move: NodePoolMove): boolean =>
  ['Draining', 'Held'].includes(move.status?.phase ?? '') || !(move.status?.outcome ?? isEnded(move));

export const keepsNodes = ({ move }: MoveSnapshot): boolean => move.spec.release === 'Manual';

export const holderOf = (move: NodePoolMove): string => holderName('NodePoolMove', move);

export const addedNodesOf = ({ spec }: NodePoolMove): number => spec.addNodes ?? spec.nodes;

export const machineOf = (pool: PoolSource | undefined, { machine }: Departure): Machine | undefined =>
  pool?.machines.find(({ metadata }) => metadata.name === machine);

export const nodeNamed = (name: string | undefined, cluster: Cluster): Node | undefined =>
  name === undefined ? undefined : cluster.nodes.get({ name });

export const leavingNodes = (departures: Departure[], cluster: Cluster): Node[] =>
  departures.flatMap(({ node }) => nodeNamed(node, cluster) ?? []);

/** The cluster once these nodes have been deleted. Until then even a cordoned one counts for topology spread. */
export function without(gone: Node[], cluster: Cluster): Cluster {
  const names = new Set(gone.map(({ metadata }) => metadata.name));
  const nodes = cluster.nodes.list().filter(({ metadata }) => !names.has(metadata.name));
  return {
    ...cluster,
    nodes: { list: () => nodes, get: (ref) => (names.has(ref.name) ? undefined : cluster.nodes.get(ref)) },
  };
}

/** The cluster in which the pods of these nodes have to find a place. */
export const afterDraining = (drained: Node[], snapshot: ConnectedSnapshot): Cluster =>
  keepsNodes(snapshot) ? snapshot.cluster : without(drained, snapshot.cluster);

export const isNativeVM = ({ spec }: Node): boolean => spec?.providerID?.startsWith('kubevirt://') ?? false;

export const nodesOf = ({ machines }: PoolSource, cluster: Cluster): Node[] =>
  machines
    .filter((machine) => !isDeleting(machine))
    .flatMap((machine) => nodeNamed(machine.status?.nodeRef?.name, cluster) ?? []);

export const takesPods = (node: Node): boolean =>
  isOpen(node) && !node.spec?.taints?.some(({ key }) => key === UNINITIALIZED_TAINT);

/** The nodes that stay and take pods, or will again once their VM has restarted or migrated. */
export function stayingNodes({ tenant, management, cluster }: ConnectedSnapshot, leaving: Node[]): Node[] {
  const returning = activeMaintenancesIn(tenant, management)
    .filter(({ status }) => status?.prior && ['Restart', 'LiveMigrate'].includes(status.treatment?.action ?? ''))
    .map(({ status }) => status?.guestNode);
  return cluster.nodes
    .list()
    .filter((node) => !leaving.includes(node) && (takesPods(node) || returning.includes(node.metadata.name)));
}
