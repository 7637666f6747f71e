import { setTimeout } from 'node:timers/promises';
import { isDeleting, keyOf } from '../../api/object';
import { FINALIZER } from '../../api/ours/labels';
import { type HybridNodePool, NodePoolMoves } from '../../api/ours/pools';
import { isShedding } from '../../core/pools/lookups';
import { isFinished } from '../../core/pools/move/snapshot';
import { isLeaving } from '../../core/pools/stages';
import { hasFinalizer } from '../../core/requests/records';
import { ignoring, messageOf } from '../../kube/errors';
import { evenIfStale } from '../../kube/staleness';
import { setFinalizer } from '../../kube/writes';
import { awaitNone, CHECK_MS } from '../runtime/await-none';
import type { Context } from '../runtime/context';
import { PoolCaches } from './caches';
import type { PoolContext } from './context';
import { runHybridPools } from './hybrid-pools';
import { runMoves } from './moves';

/** Cluster API's drain can last for hours, and goes on without us. */
const SHEDDING_MS = 60_000;

/**
 * For uninstalling, once no replica leads. Moves are cancelled and give back what they changed. Pools only lose their
 * finalizer: their NodePools, VMs and provider keep running.
 */
export async function releasePools(shared: Context, deadline: number): Promise<void> {
  if (!shared.management.followsPools) return;
  const serving = new AbortController();
  const caches = new PoolCaches(shared);
  const context: PoolContext = { ...shared, caches, signal: AbortSignal.any([shared.signal, serving.signal]) };
  // A cancelled move leaves VMs to be removed, and only their pool does that.
  runHybridPools(context);
  runMoves(context);
  caches.start();

  await cancelMoves(context, deadline);
  await awaitShedding(context, Math.min(deadline, Date.now() + SHEDDING_MS));
  serving.abort();
  await dropFinalizers(shared, deadline);
}

function cancelMoves({ client, caches: { moves } }: PoolContext, deadline: number): Promise<void> {
  return awaitNone(deadline, async () => {
    if (!moves.healthy) return [`the list of moves (${messageOf(moves.error ?? 'no answer yet')})`];
    const open = moves.list().filter((move) => !move.spec.dryRun && (!isFinished(move) || hasFinalizer(move)));
    for (const { metadata } of open.filter((move) => !isDeleting(move) && !isFinished(move))) {
      await client.delete(NodePoolMoves, { ...metadata, resourceVersion: undefined });
    }
    return open.map(({ metadata, status }) => `${keyOf(metadata)} (${status?.message})`);
  });
}

async function awaitShedding({ management, log }: PoolContext, deadline: number): Promise<void> {
  const shedding = (): HybridNodePool[] =>
    evenIfStale(() => management.hybridPools.list().filter((pool) => isShedding(pool, management)));
  while (shedding().length > 0 && Date.now() < deadline) await setTimeout(CHECK_MS);
  for (const { metadata, status } of shedding()) {
    const vms = status?.members?.filter(isLeaving).flatMap(({ vm }) => (vm ? keyOf(vm) : []));
    log.warn({ pool: keyOf(metadata), vms }, 'machines are still leaving; delete their VMs once they have gone');
  }
}

function dropFinalizers({ management: { hybridPools } }: Context, deadline: number): Promise<void> {
  return awaitNone(deadline, async () => {
    const held = hybridPools.list().filter(hasFinalizer);
    for (const pool of held) await setFinalizer(hybridPools, pool, FINALIZER, false).catch(ignoring(404, 409));
    return held.map(({ metadata }) => `the finalizer of ${keyOf(metadata)}`);
  });
}
