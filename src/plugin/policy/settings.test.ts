import { parseCountOrPercentage } from '../../core/objects/input';
import { applyEdits, settingsOf } from './settings';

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
