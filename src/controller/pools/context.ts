import type { PoolsSnapshot } from '../../core/pools/objects';
import { evenIfStale } from '../../kube/staleness';
import { type Context, snapshotOf } from '../runtime/context';
import { RECHECK_MS } from '../runtime/loop';
import type { Deferral } from '../runtime/request-kind';
import type { PoolCaches } from './caches';

export interface PoolContext extends Context {
  caches: PoolCaches;
}

export const poolsSnapshotOf = (context: PoolContext): PoolsSnapshot => ({
  ...snapshotOf(context),
  pools: context.caches,
  chart: context.config.pools,
});

/** A cache that has not had its first answer would pass for a lost watch, or for an empty list. */
export const awaitCaches = ({ caches }: PoolContext): Deferral | undefined =>
  caches.hasStarted ? undefined : { deferUntil: Date.now() + RECHECK_MS };

/** So that a status says at once when a watch is lost, and not only at the next resync. */
export function onHealthChange({ management, caches, signal }: PoolContext, wake: () => void): void {
  for (const { health } of [management, caches]) health.addEventListener('change', () => evenIfStale(wake), { signal });
}
