import fc from 'fast-check';
import { expect, it } from 'vitest';
import { withSharedParts } from './shared-parts';

it('changes no value, and keeps equal parts once', () => {
  fc.assert(
    fc.property(fc.jsonValue({ maxDepth: 2 }), fc.jsonValue({ maxDepth: 2 }), (part, other) => {
      const copy = () => ({ part: JSON.parse(JSON.stringify(part)) });
      const [first, second] = [withSharedParts(copy(), ['part'], { part: other }), withSharedParts(copy(), ['part'])];
      expect([first, second]).toEqual([copy(), copy()]);
      expect(withSharedParts(copy(), ['part']).part).toBe(second.part);
      const earlier = copy();
      expect(withSharedParts(copy(), ['part'], earlier).part).toBe(earlier.part);
    }),
    { seed: 1 },
  );
});
