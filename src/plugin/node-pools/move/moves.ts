import type { HostedCluster } from '../../../api/upstream/hypershift';
import type { MoveBlocker, NodePoolMove } from '../../../api/ours/pools';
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

export const isInMove = (pool: Pool, moves: NodePoolMove[]): boolean =>
  moves.some((move) => isUnderWay(move) && involves(move, pool));

export const removedNodesOf = ({ status }: NodePoolMove): number =>
  (status?.departures ?? []).filter(({ stage }) => stage === 'Removed').length;

export const canTakePartInMove = (pool: Pool): boolean => isCreated(pool) && !pool.isMismatched && !isGoing(pool);

/** A move takes a pool with nodes, and another to put them in. */
export function canMoveCapacity(pools: Pool[]): boolean {
  const candidates = pools.filter(canTakePartInMove);
  return candidates.length > 1 && candidates.some((pool) => desiredNodesOf(pool) > 0);
}

/** A pause is a choice, not a fault. */
export const faultsOf = ({ status }: NodePoolMove): MoveBlocker[] =>
  (status?.blockers ?? []).filter(({ reason, selfResolving }) => !selfResolving && reason !== 'Paused');
