import { DELETE_MACHINE_ANNOTATION } from '../../../api/upstream/agents';
import type { Machine } from '../../../api/upstream/hypershift';
import type { Node } from '../../../api/upstream/kubernetes';
import { isDeleting } from '../../../api/object';
import type { NodePoolMove } from '../../../api/ours/pools';
import { releaseHold, takeHold } from '../../objects/holds';
import type { PoolSource } from '../source';
import { handBack, ledgerOf, liveCountOf, scaleBy, sizeOf } from './scaling';
import { holderOf, type MoveStep } from './scene';

const unmark = (move: NodePoolMove, machines: Machine[]): MoveStep[] =>
  machines.flatMap((machine): MoveStep[] => {
    const patch = releaseHold(machine, holderOf(move));
    return patch ? [{ do: 'MarkMachine', machine, patch }] : [];
  });

/** Nodes that have joined may already run workloads, and stay. Only growth that came to nothing is undone. */
function restoreTarget(move: NodePoolMove, target: PoolSource, now: number): MoveStep[] {
  const { nodePool, machines } = target;
  const ledger = ledgerOf(nodePool, move);
  if (!ledger) return [];
  const unjoined = machines.filter((machine) => !isDeleting(machine) && !machine.status?.nodeRef);
  const missing = sizeOf(target) - (liveCountOf(target) - unjoined.length);
  const undo = move.status?.outcome !== 'Moved' && !nodePool.spec.autoScaling;
  const takeBack = undo ? Math.min(ledger.change, missing) : 0;
  if (takeBack <= 0)
    return [...unmark(move, machines), { do: 'Scale', pool: target, patch: handBack(nodePool, ledger) }];

  const surplus = unjoined
    .toSorted((a, b) => b.metadata.creationTimestamp.localeCompare(a.metadata.creationTimestamp))
    .slice(0, Math.max(0, liveCountOf(target) - (sizeOf(target) - takeBack)));
  const marks = surplus.flatMap((machine): MoveStep[] => {
    const patch = takeHold(machine, holderOf(move), { annotations: { [DELETE_MACHINE_ANNOTATION]: 'true' } }, now);
    return patch ? [{ do: 'MarkMachine', machine, patch }] : [];
  });
  // A pass that was cut short may have marked a Machine that has joined since.
  const kept = machines.filter((machine) => !surplus.includes(machine));
  return [...unmark(move, kept), ...marks, { do: 'Scale', pool: target, patch: scaleBy(target, move, -takeBack) }];
}

/**
 * True between our lowering of replicas and Cluster API's acting on it. Unmarking a Machine then would cost another
 * node, and turning autoscaling on would keep the old size.
 */
export const isShrinking = (move: NodePoolMove, pool: PoolSource): boolean =>
  ledgerOf(pool.nodePool, move) !== undefined && !isDeleting(pool.nodePool) && liveCountOf(pool) > sizeOf(pool);

export function restorePools(
  move: NodePoolMove,
  source: PoolSource | undefined,
  target: PoolSource | undefined,
  now: number,
): MoveStep[] {
  const steps = unmark(move, source?.machines ?? []);
  const ledger = source && ledgerOf(source.nodePool, move);
  if (source && ledger) steps.push({ do: 'Scale', pool: source, patch: handBack(source.nodePool, ledger) });
  return [...steps, ...(target ? restoreTarget(move, target, now) : [])];
}

/** A node that Cluster API is draining keeps its cordon. Its Machine can outlast its NodePool. */
export function restoreNodes(move: NodePoolMove, nodes: Node[], machines: Machine[]): MoveStep[] {
  const going = new Set(machines.filter(isDeleting).map(({ status }) => status?.nodeRef?.name));
  return nodes.flatMap((node): MoveStep[] => {
    const patch = releaseHold(node, holderOf(move), { keepCordon: going.has(node.metadata.name) });
    return patch ? [{ do: 'MarkNode', node, patch }] : [];
  });
}
