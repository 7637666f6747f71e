import { FINALIZER } from '../../api/labels';
import type { KubeObject } from '../../api/object';
import { isFinished } from '../../core/pools/move/plan';
import { pause } from '../../kube/backoff';
import type { Cache } from '../../kube/cache';
import { setFinalizer } from '../../kube/writes';
import type { Context } from '../context';
import { expire } from '../expiry';
import { isStaleView } from '../loop';
import { PoolCaches, type PoolContext } from './caches';
import { runHybridPools } from './hybrid-pools';
import { runMoves } from './moves';
import { runReports } from './reports';

export { poolPermissions } from './permissions';

const GIVE_BACK_MS = 60_000;

export function runPools(shared: Context): void {
  const context: PoolContext = { ...shared, caches: new PoolCaches(shared) };
  runReports(context);
  runHybridPools(context);
  runMoves(context);
  expire(context.fleet.hybridPools, context);
  expire(context.caches.moves, context);
  context.caches.start();
}

const holdsFinalizer = ({ metadata }: KubeObject): boolean => metadata.finalizers?.includes(FINALIZER) ?? false;

async function dropFinalizers<T extends KubeObject>(cache: Cache<T>, signal: AbortSignal): Promise<void> {
  for (let held; (held = cache.list().find(holdsFinalizer)) && !signal.aborted;) {
    await setFinalizer(cache, held, FINALIZER, false).catch(async (error: unknown) => {
      if (!isStaleView(error)) throw error;
      await pause(100, signal);
    });
  }
}

/**
 * For uninstalling, once no replica leads. Moves are cancelled and give back what they changed. Pools only lose their
 * finalizer: their NodePools, VMs and provider keep running.
 */
export async function releasePools(shared: Context): Promise<void> {
  const context: PoolContext = { ...shared, caches: new PoolCaches(shared) };
  const { client, fleet, caches, signal, log } = context;
  const deadline = Date.now() + GIVE_BACK_MS;
  const waitWhile = async (pending: () => boolean): Promise<void> => {
    while (pending() && Date.now() < deadline && !signal.aborted) await pause(100, signal);
  };
  caches.start();
  await waitWhile(() => !caches.healthy);

  for (const { metadata } of caches.moves.list().filter((move) => !move.spec.dryRun && !isFinished(move))) {
    await client.delete(caches.moves.resource, { ...metadata, resourceVersion: undefined });
  }
  runMoves(context);
  await waitWhile(() => caches.moves.list().some(holdsFinalizer));
  for (const { metadata, status } of caches.moves.list().filter(holdsFinalizer)) {
    log.warn({ move: metadata.name, why: status?.message }, 'a move could not give everything back; check for cordons');
  }
  await dropFinalizers(caches.moves, signal);
  await dropFinalizers(fleet.hybridPools, signal);
}
