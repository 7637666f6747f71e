import { isDeepStrictEqual } from 'node:util';
import type { KubeObject } from '../api/object';
import type { Cache } from './cache';

/** The round trip drops undefined fields, as the server would. */
export const asStored = (value: object): object => JSON.parse(JSON.stringify(value)) as object;

export const isSameStatus = (stored: object | undefined, planned: object): boolean =>
  isDeepStrictEqual(stored, asStored(planned));

/** Writes only a change, and only if the object is still as we saw it. Returns the object as it now is. */
export async function saveStatus<T extends KubeObject & { status?: object }>(
  cache: Cache<T>,
  seen: T,
  status: NonNullable<T['status']>,
): Promise<T> {
  if (isSameStatus(seen.status, status)) return seen;
  return cache.absorb(await cache.client.replace(cache.resource, { ...seen, status }, 'status'));
}

export async function setFinalizer<T extends KubeObject>(
  cache: Cache<T>,
  seen: T,
  name: string,
  present: boolean,
): Promise<T> {
  const { finalizers = [] } = seen.metadata;
  if (finalizers.includes(name) === present) return seen;
  const next = present ? [...finalizers, name] : finalizers.filter((other) => other !== name);
  return cache.patch(seen, { metadata: { finalizers: next } });
}
