import fc from 'fast-check';
import { expect, it } from 'vitest';
import { about, describeBlockers, inTenantsName, nextImpatience, stuckOn, tidy, toBlockers, waitFor } from './findings';
import { T0 } from '../testing/objects';

const thing = (name: string) => about('Pod', { namespace: 'app', name });

it('never cuts a text inside a character, wherever the limit falls', () => {
  fc.assert(
    fc.property(fc.integer({ min: 290, max: 305 }), fc.string({ unit: 'grapheme', minLength: 8 }), (length, tail) => {
      const text = tidy(`${'x'.repeat(length)}😀${tail}`)!;
      expect(Buffer.from(text).toString()).toBe(text);
      expect(text.length).toBeLessThanOrEqual(300);
    }),
  );
});

it('calls a passing wait stuck once it has outlasted what is usual for it', () => {
  const found = [waitFor('AddressMismatch', thing('a')), waitFor('DisruptionBudgetClosed', thing('b'))];
  const first = toBlockers(found, [], T0);
  const passesAt = (now: number) => toBlockers(found, first, now).map(({ selfResolving }) => selfResolving);
  expect(nextImpatience(first)).toBe(T0 + 360_000);
  expect(passesAt(T0 + 359_999)).toEqual([true, true]);
  expect(passesAt(T0 + 360_000)).toEqual([false, true]);
});

it("puts the late guest's real blocker before its deadline, and keeps tenants' namesakes apart", () => {
  const [a, b] = ['a', 'b'].map((name) => ({ namespace: 'clusters', name }));
  const found = [
    inTenantsName(waitFor('PodMustComplete', thing('batch')), a),
    inTenantsName(waitFor('PodMustComplete', thing('batch')), b),
    inTenantsName(stuckOn('DeadlineExceeded', about('Node', { name: 'b1' })), b),
  ];
  const blockers = toBlockers(found, [], T0);
  expect(blockers).toHaveLength(3);
  expect(describeBlockers(blockers)).toMatch(
    /^In tenant clusters\/b: Waiting for pod app\/batch .* guest b1 is past its deadline/,
  );
});
