import { type HostedCluster, NodePools } from '../../../api/upstream/hypershift';
import type { DepartureStage } from '../../../api/ours/pool-reasons';
import { MOVE_ANNOTATION, type MoveBlocker, type NodePoolMove, NodePoolMoves } from '../../../api/ours/pools';
import { accessTo, type Rights } from '../../shared/cluster/permissions';
import { desiredNodesOf, isCreated, isGoing, type Pool } from '../pools';

/** A move names only pools until the controller has seen it, and its record outlives them. */
export function movesOf(tenant: HostedCluster, pools: Pool[], moves: NodePoolMove[]): NodePoolMove[] {
  const isTenants = (move: NodePoolMove): boolean =>
    move.status?.tenant ? move.status.tenant === tenant.metadata.name : pools.some((pool) => involves(move, pool));
  return moves
    .filter((move) => !move.spec.dryRun && isTenants(move))
    .sort((a, b) => b.metadata.creationTimestamp.localeCompare(a.metadata.creationTimestamp));
}

const involves = ({ spec }: NodePoolMove, { name }: Pool): boolean => spec.from === name || spec.to === name;

export const isUnderWay = ({ status }: NodePoolMove): boolean => status?.finishedAt === undefined;

/** Someone who may not list moves can still see the mark that one has put on the NodePool. */
export const isInMove = (
  pool: Pool,
  { moves, canSeeMoves }: { moves: NodePoolMove[]; canSeeMoves: boolean },
): boolean =>
  canSeeMoves
    ? moves.some((move) => isUnderWay(move) && involves(move, pool))
    : pool.nodePool?.metadata.annotations?.[MOVE_ANNOTATION] !== undefined;

export const nodesAt = ({ status }: NodePoolMove, ...stages: DepartureStage[]): string[] =>
  (status?.departures ?? []).filter(({ stage }) => stages.includes(stage)).map(({ node, machine }) => node ?? machine);

export const removedNodesOf = (move: NodePoolMove): number => nodesAt(move, 'Removed').length;

export const canTakePartInMove = (pool: Pool): boolean => isCreated(pool) && !pool.isMismatched && !isGoing(pool);

/** A move takes a pool with nodes, and another to put them in. */
export function canMoveCapacity(pools: Pool[]): boolean {
  const candidates = pools.filter(canTakePartInMove);
  return candidates.length > 1 && candidates.some((pool) => desiredNodesOf(pool) > 0);
}

/** A pause is a choice, not a fault. */
export const faultsOf = ({ status }: NodePoolMove): MoveBlocker[] =>
  (status?.blockers ?? []).filter(({ reason, selfResolving }) => !selfResolving && reason !== 'Paused');

/** The webhook asks for the right to scale both pools by hand. */
export const rightsOverMove = (
  verb: 'create' | 'patch',
  { namespace, name }: { namespace?: string; name?: string },
  { from, to }: { from: string; to: string },
): Rights => [
  accessTo(verb, NodePoolMoves, namespace, name),
  ...[from, to].map((pool) => accessTo('patch', NodePools, namespace, pool)),
];
