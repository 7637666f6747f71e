import fc from 'fast-check';
import { expect, it, vi } from 'vitest';
import { matchesLabels } from '../core/objects/selectors';
import { labelSelector, splitArguments, timeAgo, timeAhead, window } from './arguments';

it.each([
  ['12h', '2027-01-08T20:00:00.000Z'],
  [' 1 Day ', '2027-01-08T08:00:00.000Z'],
  ['2027-01-02t03:04:05z', '2027-01-02T03:04:05.000Z'],
  ['2027-01-02 03:04+01:00', '2027-01-02T02:04:00.000Z'],
])('--since %s is %s', (typed, time) => {
  vi.setSystemTime('2027-01-09T08:00:00Z');
  expect(timeAgo(typed)).toBe(time);
  vi.useRealTimers();
});

it.each(['12', '', 'yesterday', '2027-01-09', '2027-01-09T08:00', '2027-02-30T08:00Z', '2027-01-09T25:00Z', '-1h'])(
  'refuses the time "%s"',
  (typed) => expect(() => timeAhead(typed)).toThrow('a time with its zone'),
);

it.each([
  ['Sat,Sun 22:00 8h Europe/Berlin', 'Sat,Sun 22:00 8h Europe/Berlin'],
  ['friday - MON 8:00 1 hour 30 min america/new_york', 'Mon,Fri,Sat,Sun 08:00 1h30m America/New_York'],
  ['02:30 90m utc', 'Mon,Tue,Wed,Thu,Fri,Sat,Sun 02:30 90m UTC'],
])('reads the window "%s"', (typed, read) => {
  expect(Object.values(window(typed)).join(' ')).toBe(read);
});

it.each([
  'Sat 22:00 8h',
  'S 22:00 8h UTC',
  'Sat 24:00 8h UTC',
  'Sat 22:00 8d UTC',
  'Sat 22:00 8h Mars/Base',
  'Sat, 22:00 8h UTC',
])('refuses the window "%s"', (typed) => expect(() => window(typed)).toThrow('Sat,Sun 22:00 8h Europe/Berlin'));

it.each(['', ' ', 'rack=r1,', 'rack r1', 'rack in r1', 'rack in ()', '=r1', 'rack>1'])(
  'refuses the selector "%s"',
  (typed) => {
    expect(() => labelSelector(typed)).toThrow('Give a label selector');
  },
);

it("selects what kubectl's selectors do, with any spacing", () => {
  const [key, value] = [fc.constantFrom('rack', 'example.com/zone', 'in'), fc.constantFrom('r1', 'r2', 'notin')];
  const term = fc.tuple(key, value, value, fc.constantFrom('', ' '), fc.nat(6)).map(([k, a, b, gap, form]) => {
    const forms: [string, (given?: string) => boolean][] = [
      [`${k}${gap}=${gap}${a}`, (given) => given === a],
      [`${k}==${a}`, (given) => given === a],
      [`${k}${gap}!=${a}`, (given) => given !== a],
      [`${k} in${gap}(${a},${gap}${b})`, (given) => given === a || given === b],
      [`${k} notin (${a},${b})`, (given) => given !== a && given !== b],
      [`${gap}${k}`, (given) => given !== undefined],
      [`!${gap}${k}`, (given) => given === undefined],
    ];
    return { text: forms[form]![0], holds: (labels) => forms[form]![1](labels[k]) };
  });
  fc.assert(
    fc.property(fc.array(term, { minLength: 1, maxLength: 3 }), fc.dictionary(key, value), (terms, labels) => {
      const selector = labelSelector(terms.map(({ text }) => text).join());
      expect(matchesLabels(selector, labels)).toBe(terms.every(({ holds }) => holds(labels)));
    }),
  );
});

it("respells kubectl's flags, and leaves a command's words as they are", () => {
  expect(splitArguments(['rollout', '-o=json', '-l=a=b', '--dry-run=server', '--', 'ssh', '-o=x', '--'])).toEqual({
    own: ['rollout', '-o', 'json', '-l', 'a=b', '--dry-run'],
    command: ['ssh', '-o=x', '--'],
  });
});
