import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseDuration } from './units';
import { parseCount, parseObjectName, parseTimeSpan } from './input';

test.each([
  ['90s', '90s'],
  [' 1H 30M ', '1h30m'],
  ['5 minutes', '5m'],
  ['1.5 hours', '1.5h'],
  ['２ｈ', '2h'],
  ['14 days', '14d'],
  ['0', '0s'],
  ['30', undefined],
  ['1 30m', undefined],
  ['500ms', undefined],
  ['-5m', undefined],
  ['soon', undefined],
])('the duration %j is stored as %j', (typed, stored) => expect(parseTimeSpan(typed)).toBe(stored));

test('a duration that the form accepts is one that the API accepts, and means the same', () => {
  const part = fc.tuple(
    fc.oneof(fc.nat(99), fc.nat(2_000_000)),
    fc.constantFrom('', ' '),
    fc.constantFrom('d', 'H', 'm', 's', 'ms', ''),
  );
  fc.assert(
    fc.property(fc.array(part, { minLength: 1, maxLength: 4 }), (parts) => {
      const typed = parts.flat().join('');
      const stored = parseTimeSpan(typed);
      fc.pre(stored !== undefined);
      expect(stored).toMatch(/^(?=.{1,32}$)([0-9]{1,6}([.][0-9]+)?[dhms])+$/);
      expect(parseDuration(stored)).toBe(parseDuration(typed));
    }),
  );
});

test('counts are whole, and within their range', () => {
  expect([' 2 ', '０', '5'].map((text) => parseCount(text, [0, 5]))).toEqual([2, 0, 5]);
  for (const text of ['', '6', '-1', '1.5', '1e0', '0x1']) expect(parseCount(text, [0, 5])).toBeUndefined();
});

test("an object's name is lower-cased, and each part between its dots is one that the API accepts", () => {
  expect(parseObjectName(' Ｈost-1.Fans ')).toBe('host-1.fans');
  for (const text of ['', 'a..b', 'a.-b', 'a b', 'a'.repeat(254)]) expect(parseObjectName(text)).toBeUndefined();
});
