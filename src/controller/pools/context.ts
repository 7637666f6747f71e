import type { NodePool } from '../../api/upstream/hypershift';
import { machinesOf } from '../../core/pools/lookups';
import type { PoolSource } from '../../core/pools/source';
import { evenIfStale } from '../../kube/staleness';
import type { Context } from '../runtime/context';
import { type Loop, type Pass, RECHECK_MS, startLoop } from '../runtime/loop';
import type { PoolCaches } from './caches';

export interface PoolContext extends Context {
  caches: PoolCaches;
}

/** A loop that decides nothing before these caches have had their first answer. */
export const startPoolLoop = (
  context: PoolContext,
  name: string,
  reconcile: (pass: Pass) => Promise<number | undefined>,
): Loop =>
  startLoop(context, { name, keys: () => [] }, async (pass) =>
    context.caches.hasStarted ? reconcile(pass) : Date.now() + RECHECK_MS,
  );

/** So that a status says when a watch is lost, and not only at the next change. */
export function onHealthChange({ management, caches, signal }: PoolContext, wake: () => void): void {
  for (const { health } of [management, caches]) health.addEventListener('change', () => evenIfStale(wake), { signal });
}

export const sourceOf = (nodePool: NodePool, { management }: Context): PoolSource => ({
  nodePool,
  namesake: management.hybridPools.get(nodePool.metadata),
  machines: machinesOf(nodePool, management),
});
