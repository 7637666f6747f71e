import { expect, test } from 'vitest';
import { check } from './check-texts';
import { describePlan } from './pool-status';
import { connectionCheck } from './preflight';
import { NOW, serverPool, vmPool } from './testing/objects';
import { quote } from './text';

const routine = [check('Supported', 'Warn', ''), check('Reachability', 'Unknown', '')];
const lineOf = (...checks) => describePlan([...routine, ...checks]);

test("a preview's status line leads with what is peculiar to the pool, and names the rest", () => {
  expect(lineOf(check('FreeServers', 'Warn', '1/2'), check('LinkMtu', 'Warn', false))).toBe(
    'Warning: Too few matching servers are free: 1/2 (free/needed). More warnings: Supported, Reachability.',
  );
  expect(lineOf(check('ProviderImage', 'Block', ''), check('Hostnames', 'Block', 'a'))).toMatch(
    /provider's image\. More blockers: Hostnames\. Warning: Bare metal/,
  );
});

test.each([
  [{ state: 'Connecting', since: NOW }, /^Warning: .*still connecting/],
  [{ state: 'Unreachable', error: 'refused' }, /^Warning: .*cannot be reached: refused/],
])('a preview says first that it does not know the tenant: %j', (access, message) => {
  expect(lineOf(check('FreeServers', 'Warn', '1/2'), connectionCheck(serverPool(), access))).toMatch(message);
});

test("a tenant's size matters only to servers", () => {
  const access = { state: 'Unreachable', error: '32 MiB', tooLarge: true };
  expect([serverPool(), vmPool()].map((pool) => connectionCheck(pool, access).result)).toEqual(['Warn', 'Pass']);
});

test('a quotation is not cut in the middle of a character', () => {
  expect(quote(`${'a'.repeat(299)}😀`)).toBe('a'.repeat(299));
});
