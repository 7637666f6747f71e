import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { WEEKDAYS } from '../../api/ours/rollout-reasons';
import type { RolloutSpec, RolloutWindow } from '../../api/ours/rollouts';
import { whyInvalid } from './validation';
import { nextStart } from './windows';

const HOUR_MS = 3_600_000;
const BERLIN: RolloutWindow = { start: '08:00', duration: '2h', timeZone: 'Europe/Berlin' };

const specOf = (...windows: Partial<RolloutWindow>[]) =>
  ({ hostSelector: {}, windows: windows.map((window) => ({ ...BERLIN, ...window })) }) as RolloutSpec;

function opening(spec: RolloutSpec, time: string) {
  const { from, until } = nextStart(spec, Date.parse(`${time}Z`));
  return [from, until].map((ms) => new Date(ms).toISOString().slice(0, 16)).join(' to ');
}

// Berlin's clocks go forward at 02:00 on Sunday 28 March 2027, and back at 03:00 on Sunday 31 October.
describe('a window', () => {
  it.each([
    ['in winter', {}, '2027-03-27T00:00', '2027-03-27T07:00 to 2027-03-27T09:00'],
    ['on the first day of summer', {}, '2027-03-27T09:00', '2027-03-28T06:00 to 2027-03-28T08:00'],
    ['at a time that is skipped', { start: '02:30' }, '2027-03-27T12:00', '2027-03-28T01:30 to 2027-03-28T03:30'],
    ['at a time that comes twice', { start: '02:30' }, '2027-10-30T12:00', '2027-10-31T00:30 to 2027-10-31T02:30'],
    [
      'only the first time',
      { start: '2:30', duration: '10m' },
      '2027-10-31T00:40',
      '2027-11-01T01:30 to 2027-11-01T01:40',
    ],
    [
      'past midnight and a change of the clocks',
      { days: ['Sat'], start: '22:00', duration: '8h' },
      '2027-03-28T04:00',
      '2027-03-28T04:00 to 2027-03-28T05:00',
    ],
    [
      "on its zone's day, which is not UTC's",
      { days: ['Mon'], start: '00:00', timeZone: 'Pacific/Auckland' },
      '2027-01-05T00:00',
      '2027-01-10T11:00 to 2027-01-10T13:00',
    ],
    ['for a whole week', { days: ['Sat'], duration: '7d' }, '2027-01-09T06:59', '2027-01-09T06:59 to 2027-01-09T07:00'],
  ] as [string, Partial<RolloutWindow>, string, string][])('opens %s', (_, window, time, expected) => {
    expect(opening(specOf(window), time)).toBe(expected);
  });

  it('is the earliest of several, and none opens before notBefore', () => {
    const spec = specOf({ days: ['Sun'] }, { days: ['Sat'] });
    expect(opening(spec, '2027-01-05T00:00')).toBe('2027-01-09T07:00 to 2027-01-09T09:00');
    const after = (notBefore: string) => opening({ ...spec, notBefore }, '2027-01-05T00:00');
    expect(after('2027-01-09T09:30:00+01:00')).toBe('2027-01-09T08:30 to 2027-01-09T09:00');
    expect(after('2027-01-09T09:00:00Z')).toBe('2027-01-10T07:00 to 2027-01-10T09:00');
  });

  it("opens when the zone's own clocks say so, and passes over no opening", () => {
    const zones = ['UTC', 'Europe/Berlin', 'America/Santiago', 'Australia/Lord_Howe', 'Asia/Kathmandu'];
    const cases = fc.record({
      timeZone: fc.constantFrom(...zones),
      days: fc.subarray([...WEEKDAYS], { minLength: 1 }),
      // Clocks are changed earlier in the night, which the table above covers.
      hour: fc.integer({ min: 4, max: 22 }),
      hours: fc.integer({ min: 1, max: 60 }),
      quarter: fc.integer({ min: 0, max: 365 * 96 }),
    });
    fc.assert(
      fc.property(cases, ({ timeZone, days, hour, hours, quarter }) => {
        const start = `${String(hour).padStart(2, '0')}:15`;
        const clock = new Intl.DateTimeFormat('en-GB', {
          timeZone,
          weekday: 'short',
          hour: '2-digit',
          minute: '2-digit',
        });
        const opensAt = (ms: number) => days.some((day) => clock.format(ms).replace(',', '') === `${day} ${start}`);
        const time = Date.parse('2027-01-01T00:00Z') + (quarter * HOUR_MS) / 4;
        let expected = time - hours * HOUR_MS;
        do expected += HOUR_MS / 4;
        while (!opensAt(expected));
        expect(nextStart(specOf({ timeZone, days, start, duration: `${hours}h` }), time)).toEqual({
          from: Math.max(time, expected),
          until: expected + hours * HOUR_MS,
        });
      }),
      { numRuns: 60 },
    );
  });
});

describe('bad input', () => {
  it.each([
    [{ timeZone: 'Europe/Berlim' }, 'timeZone "Europe/Berlim" is no IANA time zone'],
    [{ timeZone: '' }, 'timeZone "" is no IANA'],
    // Intl takes this for Bangladesh.
    [{ timeZone: 'BST' }, 'timeZone "BST" is no IANA'],
    [{ timeZone: '+01:00' }, 'timeZone "+01:00" is no IANA'],
    [{ timeZone: '2027-01-01T00:00Z' }, 'timeZone "2027-01-01T00:00Z" is no IANA'],
    [{ start: '24:00' }, 'start "24:00" is no time of day'],
    [{ start: '8am' }, 'start "8am" is no time of day'],
    [{ duration: '9' }, 'duration "9" must have units'],
    [{ duration: '0s' }, 'duration "0s" must have units and be more than 0s'],
    [{ duration: '7d1s' }, 'duration "7d1s" must have units and be more than 0s and at most 7d'],
  ])('in a window is named: %j', (window, cause) => {
    expect(whyInvalid(specOf({}, window))).toContain(`spec.windows[1].${cause}`);
  });

  it.each([
    [{ rack: 'r1' }, 'has no field "rack"; labels go under matchLabels'],
    [{ matchLabels: { 'rack ': 'r1' } }, `names "rack ", which cannot be a label's key`],
    [{ matchExpressions: [{ key: 'a=b', operator: 'DoesNotExist' }] }, `names "a=b", which cannot be a label's key`],
    [
      { matchExpressions: [{ key: 'rack', operator: 'NotIn', values: ['r1,r2'] }] },
      `names "r1,r2", which cannot be a label's value`,
    ],
  ])('in a selector is named: %j', (hostSelector, cause) => {
    expect(whyInvalid({ hostSelector } as RolloutSpec)).toBe(`spec.hostSelector ${cause}`);
  });

  it("is not found in a role's empty label, or in any zone that there is", () => {
    const zones = [...Intl.supportedValuesOf('timeZone'), 'UTC', 'Etc/GMT+1', 'europe/berlin', 'Asia/Kolkata'];
    const hostSelector = { matchLabels: { 'node-role.kubernetes.io/worker': '' } };
    expect(whyInvalid({ ...specOf(...zones.map((timeZone) => ({ timeZone }))), hostSelector })).toBeUndefined();
  });
});
