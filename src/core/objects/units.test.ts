import fc from 'fast-check';
import { expect, test } from 'vitest';
import { countOf, formatBytes, parseDuration, parseQuantity } from './units';

test('a duration is the sum of its parts, in any letter case and spacing', () => {
  const space = fc.constantFrom('', ' ', '  ');
  fc.assert(
    fc.property(fc.nat(99), fc.nat(999), fc.nat(999), space, fc.boolean(), (h, m, s, gap, upper) => {
      const text = ['', h, 'h', m, 'm', s, 's', ''].join(gap);
      expect(parseDuration(upper ? text.toUpperCase() : text)).toBe(((h * 60 + m) * 60 + s) * 1000);
    }),
  );
  expect(['1.5h', '250ms', '7d', '0'].map(parseDuration)).toEqual([5_400_000, 250, 604_800_000, 0]);
});

test.each(['', '30', '-5m', '5 minutes', '1h30', 'm', '1,5h'])('"%s" is no duration', (text) => {
  expect(parseDuration(text)).toBeUndefined();
});

test('quantities follow Kubernetes', () => {
  expect(['16Gi', '16G', '500m', '1e3', '2', '.5Ki'].map(parseQuantity)).toEqual([2 ** 34, 16e9, 0.5, 1000, 2, 512]);
  expect(['16GB', '16gi', '', 'Gi'].map(parseQuantity)).toEqual([undefined, undefined, undefined, undefined]);
});

test('a formatted size reads back to within its rounding', () => {
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 2 ** 50 }), (bytes) => {
      expect(Math.abs(parseQuantity(formatBytes(bytes))! - bytes) / bytes).toBeLessThanOrEqual(0.05);
    }),
  );
});

test('a percentage never allows more than it says, nor fewer than one', () => {
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 100 }), fc.nat(500), (percent, nodes) => {
      const limit = countOf(` ${percent} %`, nodes);
      expect(limit).toBeGreaterThanOrEqual(1);
      expect(limit).toBeLessThanOrEqual(Math.max(1, (nodes * percent) / 100));
      expect(limit + 1).toBeGreaterThan((nodes * percent) / 100);
    }),
  );
});
