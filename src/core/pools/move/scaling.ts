import type { NodePool } from '../../../api/upstream/hypershift';
import { isDeleting } from '../../../api/object';
import { MOVE_ANNOTATION, type NodePoolMove } from '../../../api/ours/pools';
import type { PoolSource } from '../source';

type Bounds = NonNullable<NodePool['spec']['autoScaling']>;

/** Stored on the NodePool in the same write as the change that it describes, so no crash can repeat or lose one. */
export interface Ledger {
  move: string;
  /** Nodes added; negative for nodes removed. */
  change: number;
  /** The Machine that the last reduction was for. */
  machine?: string;
  autoScaling?: Bounds;
}

export interface ScalePatch {
  metadata: { annotations: Record<string, string | null> };
  spec?: { replicas: number | null; autoScaling?: Bounds | null };
}

function storedOn({ metadata }: NodePool): Partial<Ledger> | undefined {
  try {
    return { ...(JSON.parse(metadata.annotations?.[MOVE_ANNOTATION] ?? '{}') as Partial<Ledger>) };
  } catch {
    return undefined;
  }
}

export function ledgerOf(nodePool: NodePool, move: NodePoolMove): Ledger | undefined {
  const stored = storedOn(nodePool);
  return stored?.move === move.metadata.uid
    ? { ...stored, move: stored.move, change: Number(stored.change) || 0 }
    : undefined;
}

export const liveCountOf = ({ machines }: PoolSource): number => machines.filter((one) => !isDeleting(one)).length;

export function sizeOf(pool: PoolSource): number {
  const { replicas = 0, autoScaling } = pool.nodePool.spec;
  return autoScaling ? Math.max(autoScaling.min, liveCountOf(pool)) : replicas;
}

/** Fixes the size, which also takes the pool out of the autoscaler's hands. */
export function scaleBy(pool: PoolSource, move: NodePoolMove, change: number, machine?: string): ScalePatch {
  const { nodePool } = pool;
  const ledger: Ledger = {
    move: move.metadata.uid,
    change: (ledgerOf(nodePool, move)?.change ?? 0) + change,
    machine,
    // An earlier move whose finalizer was removed by hand may have left the bounds here.
    autoScaling: nodePool.spec.autoScaling ?? storedOn(nodePool)?.autoScaling,
  };
  return {
    metadata: { annotations: { [MOVE_ANNOTATION]: JSON.stringify(ledger) } },
    spec: { replicas: sizeOf(pool) + change, autoScaling: null },
  };
}

/** Autoscaling returns with bounds that include the new size, or the autoscaler would undo the move at once. */
export function handBack({ spec }: NodePool, { autoScaling }: Ledger): ScalePatch {
  const metadata = { annotations: { [MOVE_ANNOTATION]: null } };
  if (spec.autoScaling) return { metadata };
  const size = spec.replicas ?? 0;
  // These platforms cannot autoscale from zero.
  if (!autoScaling || size === 0) return { metadata };
  const bounds = { min: Math.min(autoScaling.min, size), max: Math.max(autoScaling.max, size) };
  return { metadata, spec: { replicas: null, autoScaling: bounds } };
}
