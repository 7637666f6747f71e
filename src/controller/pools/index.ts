import type { Context } from '../runtime/context';
import { expire } from '../runtime/expiry';
import { PoolCaches } from './caches';
import type { PoolContext } from './context';
import { runHybridPools } from './hybrid-pools';
import { runMoves } from './moves';
import { runReports } from './reports';

export { poolPermissions } from './permissions';
export { releasePools } from './release';

export function runPools(shared: Context): void {
  const context: PoolContext = { ...shared, caches: new PoolCaches(shared) };
  runReports(context);
  runHybridPools(context);
  runMoves(context);
  expire(context.management.hybridPools, context);
  expire(context.caches.moves, context);
  context.caches.start();
}
