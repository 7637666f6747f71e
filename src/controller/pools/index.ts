import type { Context } from '../context';
import { expire } from '../expiry';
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
  expire(context.fleet.hybridPools, context);
  expire(context.caches.moves, context);
  context.caches.start();
}
