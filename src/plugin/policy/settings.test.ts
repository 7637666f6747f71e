import fc from 'fast-check';
import { parseDuration } from '../../core/units';
import { applyEdits, parseCountOrPercentage, parseDurationSetting, settingsOf } from './settings';

test.each([
  ['90s', '90s'],
  [' 1H 30M ', '1h30m'],
  ['5 minutes', '5m'],
  ['1.5 hours', '1.5h'],
  ['２ｈ', '2h'],
  ['0', '0s'],
  ['30', undefined],
  ['1 30m', undefined],
  ['500ms', undefined],
  ['-5m', undefined],
  ['soon', undefined],
])('the duration %j is stored as %j', (typed, stored) => expect(parseDurationSetting(typed)).toBe(stored));

test('a duration that the form accepts is one that the API accepts, and means the same', () => {
  const part = fc.tuple(
    fc.oneof(fc.nat(99), fc.nat(2_000_000)),
    fc.constantFrom('', ' '),
    fc.constantFrom('d', 'H', 'm', 's', 'ms', ''),
  );
  fc.assert(
    fc.property(fc.array(part, { minLength: 1, maxLength: 4 }), (parts) => {
      const typed = parts.flat().join('');
      const stored = parseDurationSetting(typed);
      fc.pre(stored !== undefined);
      expect(stored).toMatch(/^(?=.{1,32}$)([0-9]{1,6}([.][0-9]+)?[dhms])+$/);
      expect(parseDuration(stored)).toBe(parseDuration(typed));
    }),
  );
});

test.each([
  ['2', 2],
  [' 25 % ', '25%'],
  ['５０％', '50%'],
  ['0', undefined],
  ['101%', undefined],
  ['1.5', undefined],
  ['1 0', undefined],
])('the limit %j is stored as %j', (typed, stored) => expect(parseCountOrPercentage(typed)).toBe(stored));

test('edits change only their own settings, and an emptied one returns to the default', () => {
  const stored = { maxUnavailable: 2, liveMigration: 'Safe', drain: { timeout: '1h', emptyDir: 'Block' } };
  const edits = { maxUnavailable: ' ', 'drain.timeout': '90 S', migrationAttempts: '5' };
  expect(applyEdits(settingsOf(String), stored, edits)).toEqual({
    liveMigration: 'Safe',
    migrationAttempts: 5,
    drain: { timeout: '90s', emptyDir: 'Block' },
  });
  expect(stored.drain.timeout).toBe('1h');
});
