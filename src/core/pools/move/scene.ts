import { type Agent, UNINITIALIZED_TAINT } from '../../../api/agents';
import type { HostedCluster, Machine } from '../../../api/hypershift';
import type { Node } from '../../../api/kubernetes';
import { isDeleting } from '../../../api/object';
import type { Departure, MoveStatus, NodePoolMove } from '../../../api/pools';
import type { Cluster, World } from '../../cluster';
import type { HoldPatch } from '../../holds';
import { holderName } from '../../holds';
import { isOpen } from '../../nodes';
import type { PoolSource } from '../source';
import type { Hindrance } from './findings';
import type { ScalePatch } from './scaling';

/** A move whose pools exist and whose tenant answers. */
export interface Scene extends World {
  move: NodePoolMove;
  tenant: HostedCluster;
  source: PoolSource;
  target: PoolSource;
  cluster: Cluster;
  /** The Agents that the target could still take. */
  freeServers: Agent[];
}

export type MoveStep =
  | { do: 'Scale'; pool: PoolSource; patch: ScalePatch }
  | { do: 'MarkMachine'; machine: Machine; patch: HoldPatch }
  | { do: 'MarkNode'; node: Node; patch: HoldPatch };

/** What one pass makes of a move. Steps follow from the stored status, never from `changes`. */
export interface Turn {
  changes?: MoveStatus;
  steps?: MoveStep[];
  hindrances?: Hindrance[];
  wakeAt?: number;
}

export const holderOf = (move: NodePoolMove): string => holderName('NodePoolMove', move);

export const addedNodesOf = ({ spec }: NodePoolMove): number => spec.addNodes ?? spec.nodes;

export const machineOf = (pool: PoolSource | undefined, { machine }: Departure): Machine | undefined =>
  pool?.machines.find(({ metadata }) => metadata.name === machine);

export const nodeNamed = (name: string | undefined, cluster: Cluster): Node | undefined =>
  name === undefined ? undefined : cluster.nodes.get({ name });

export const leavingNodes = (departures: Departure[], cluster: Cluster): Node[] =>
  departures.flatMap(({ node }) => nodeNamed(node, cluster) ?? []);

export const isNativeVM = ({ spec }: Node): boolean => spec?.providerID?.startsWith('kubevirt://') ?? false;

export const nodesOf = ({ machines }: PoolSource, cluster: Cluster): Node[] =>
  machines
    .filter((machine) => !isDeleting(machine))
    .flatMap((machine) => nodeNamed(machine.status?.nodeRef?.name, cluster) ?? []);

export const takesPods = (node: Node): boolean =>
  isOpen(node) && !node.spec?.taints?.some(({ key }) => key === UNINITIALIZED_TAINT);
