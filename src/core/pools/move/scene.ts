import { type Agent, UNINITIALIZED_TAINT } from '../../../api/upstream/agents';
import type { HostedCluster, Machine } from '../../../api/upstream/hypershift';
import type { Node } from '../../../api/upstream/kubernetes';
import { isDeleting } from '../../../api/object';
import type { Departure, MoveStatus, NodePoolMove } from '../../../api/ours/pools';
import { activeMaintenancesIn } from '../../tenants/budget';
import type { Cluster, TenantCluster, Snapshot } from '../../objects/cluster';
import type { HoldPatch } from '../../objects/holds';
import { holderName } from '../../objects/holds';
import { isOpen } from '../../objects/nodes';
import type { Relabelling } from '../left-behind';
import type { PoolSource } from '../source';
import type { Hindrance } from './findings';
import type { ScalePatch } from './scaling';

/** A move whose pools exist and whose tenant answers. */
export interface Scene extends Snapshot {
  move: NodePoolMove;
  tenant: HostedCluster;
  source: PoolSource;
  target: PoolSource;
  cluster: TenantCluster;
  /** The Agents that the target could still take. */
  freeServers: Agent[];
}

export type MoveStep =
  | { do: 'Scale'; pool: PoolSource; patch: ScalePatch }
  | { do: 'MarkMachine'; machine: Machine; patch: HoldPatch }
  | { do: 'MarkNode'; node: Node; patch: HoldPatch }
  | ({ do: 'LabelPod' } & Relabelling);

/** What one pass makes of a move. Steps follow from the stored status, never from `changes`. */
export interface Turn {
  changes?: MoveStatus;
  steps?: MoveStep[];
  hindrances?: Hindrance[];
  wakeAt?: number;
  /** The tenant has not been read yet, so the lack of hindrances means nothing. */
  isConnecting?: boolean;
}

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

export const isNativeVM = ({ spec }: Node): boolean => spec?.providerID?.startsWith('kubevirt://') ?? false;

export const nodesOf = ({ machines }: PoolSource, cluster: Cluster): Node[] =>
  machines
    .filter((machine) => !isDeleting(machine))
    .flatMap((machine) => nodeNamed(machine.status?.nodeRef?.name, cluster) ?? []);

export const takesPods = (node: Node): boolean =>
  isOpen(node) && !node.spec?.taints?.some(({ key }) => key === UNINITIALIZED_TAINT);

/** The nodes that stay and take pods, or will again once their VM has restarted or migrated. */
export function stayingNodes({ tenant, management, cluster }: Scene, leaving: Node[]): Node[] {
  const returning = activeMaintenancesIn(tenant, management)
    .filter(({ status }) => status?.prior && ['Restart', 'LiveMigrate'].includes(status.treatment?.action ?? ''))
    .map(({ status }) => status?.guestNode);
  return cluster.nodes
    .list()
    .filter((node) => !leaving.includes(node) && (takesPods(node) || returning.includes(node.metadata.name)));
}
