import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { changes, patchBetween } from './merge-patch';

const leaf = fc.oneof(fc.nat(2), fc.boolean(), fc.array(fc.nat(1), { minLength: 1, maxLength: 2 }));
const recordOf = (value) => fc.dictionary(fc.constantFrom('a', 'b', 'c'), value, { minKeys: 1, noNullPrototype: true });
const object = recordOf(fc.oneof(leaf, recordOf(leaf)));

/** RFC 7386. */
function merge(target, patch) {
  if (typeof patch !== 'object' || Array.isArray(patch)) return patch;
  const base = typeof target === 'object' && !Array.isArray(target) ? target : {};
  const entries = Object.entries({ ...base, ...patch }).filter(([, value]) => value !== null);
  return Object.fromEntries(entries.map(([key, value]) => [key, key in patch ? merge(base[key], value) : value]));
}

describe('merge patches', () => {
  it('lead from any object to any other, and change nothing the second time', () => {
    fc.assert(
      fc.property(object, object, (current, wanted) => {
        const patch = patchBetween(current, wanted);
        expect(merge(current, patch ?? {})).toEqual(wanted);
        expect(changes(patch, current)).toBe(patch !== undefined);
        expect(changes(patch, wanted)).toBe(false);
      }),
    );
  });

  it('take an empty list for an absent one, as the API server does', () => {
    expect(changes({ taints: [] }, {})).toBe(false);
  });
});
