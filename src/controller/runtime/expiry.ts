import { keyOf, type KubeObject, refOf } from '../../api/object';
import { isKept } from '../../core/requests/expiry';
import type { Cache } from '../../kube/cache';
import type { Context } from './context';
import { startLoop } from './loop';

type Expiring = KubeObject & { status?: { phase?: string; expiresAt?: string; observedGeneration?: number } };

/** Deletes forgotten previews and old records at the time that their status announces. */
export function expire<T extends Expiring>(cache: Cache<T>, context: Context): void {
  const keys = (): string[] =>
    cache.list().flatMap(({ metadata, status }) => (status?.expiresAt ? keyOf(metadata) : []));
  const loop = startLoop(context, { name: `expire ${cache.resource.plural}`, keys }, async ({ key }) => {
    const object = cache.get(refOf(key));
    if (!object?.status?.expiresAt || isKept(object)) return undefined;
    const expiresAt = Date.parse(object.status.expiresAt);
    if (Date.now() < expiresAt) return expiresAt;

    // A preview that has just become real still carries its date, and deleting it would cancel it.
    const isBeingPromoted =
      object.status.phase === 'Planned' && object.status.observedGeneration !== object.metadata.generation;
    if (!isBeingPromoted) await cache.client.delete(cache.resource, object.metadata);
    return undefined;
  });

  cache.onChange((object, previous) => {
    if (object.status?.expiresAt ?? previous?.status?.expiresAt) loop.add(keyOf(object.metadata));
  });
}
