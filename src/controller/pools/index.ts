import { arePoolsEnabled } from '../clusters/pools-in-use';
import type { Context } from '../runtime/context';
import { PoolCaches } from './caches';
import type { PoolContext } from './context';
import { runHybridPools } from './hybrid-pools';
import { runMoves } from './moves';
import { deleteReports, runReports } from './reports';

export { poolPermissions } from './permissions';
export { releasePools } from './release';

export function runPools(shared: Context): void {
  if (!shared.management.followsPools) return void deleteReports(shared);
  if (!arePoolsEnabled(shared.config))
    shared.log.warn('mixed pools are off, but are still followed: a pool or an unfinished move may exist');
  const context: PoolContext = { ...shared, caches: new PoolCaches(shared) };
  runReports(context);
  runHybridPools(context);
  runMoves(context);
  context.caches.start();
}
