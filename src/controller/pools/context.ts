import type { NodePool } from '../../api/hypershift';
import { machinesOf } from '../../core/pools/lookups';
import type { PoolSource } from '../../core/pools/source';
import type { Queue } from '../../kube/queue';
import type { Context } from '../context';
import { type Pass, RECHECK_MS, startLoop } from '../loop';
import type { PoolCaches } from './caches';

export interface PoolContext extends Context {
  caches: PoolCaches;
}

/** A loop that decides nothing while one of these caches may be stale. */
export const startPoolLoop = (
  context: PoolContext,
  name: string,
  reconcile: (pass: Pass) => Promise<number | undefined>,
): Queue =>
  startLoop(context, name, async (pass) => (context.caches.healthy ? reconcile(pass) : Date.now() + RECHECK_MS));

export const sourceOf = (nodePool: NodePool, { fleet }: Context): PoolSource => ({
  nodePool,
  namesake: fleet.hybridPools.get(nodePool.metadata),
  machines: machinesOf(nodePool, fleet),
});
