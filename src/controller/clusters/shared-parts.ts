import { isDeepStrictEqual } from 'node:util';
import { LRUCache } from 'lru-cache';

/** By their JSON. A list comes sorted by name, so replicas follow each other and a short memory finds nearly all. */
const recent = new LRUCache<string, NonNullable<unknown>>({
  maxSize: 2 ** 19,
  sizeCalculation: (_part, json) => json.length,
});

function shared<T>(part: T): T {
  if (part === undefined || part === null) return part;
  const json = JSON.stringify(part);
  const known = recent.get(json);
  if (known === undefined) recent.set(json, part);
  return (known ?? part) as T;
}

/**
 * Replaces these parts of a new object with equal ones that are in memory already: its earlier version's, or those of a
 * similar object. That is safe because nothing changes a cached object.
 */
export function withSharedParts<T extends object>(object: T, keys: (keyof T)[], earlier?: T): T {
  for (const key of keys)
    object[key] = earlier && isDeepStrictEqual(earlier[key], object[key]) ? earlier[key] : shared(object[key]);
  return object;
}
