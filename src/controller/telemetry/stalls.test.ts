import { expect, it } from 'vitest';
import { stallsOf } from './stalls';

const NOW = Date.parse('2026-01-01T12:00:00Z');
const minutesAgo = (minutes: number) => new Date(NOW - minutes * 60_000).toISOString();
const blocker = (reason: string, minutes: number) => ({ reason, message: reason, since: minutesAgo(minutes) });
const stalls = (hosts: object[], guests: object[]) =>
  Object.fromEntries(stallsOf(...[hosts, guests].map((all) => all.map((status) => ({ status }))), NOW));

it("gives the oldest blocker of each reason, a host's own among them", () => {
  const queued = [40, 5].map((minutes) => ({ phase: 'Queued', blockers: [blocker('TenantBudgetFull', minutes)] }));
  const host = { blockers: [blocker('VirtualMachineCannotMove', 2)] };
  expect(stalls([host], queued)).toEqual({ TenantBudgetFull: 2400, VirtualMachineCannotMove: 120 });
});

it.each([
  ['within its deadline', minutesAgo(-10), [], {}],
  ['reported as overdue', minutesAgo(10), [blocker('DeadlineExceeded', 10)], {}],
  ['with no deadline', undefined, [], { NoRoom: 3600 }],
  ['that policy would force and cannot', minutesAgo(10), [], { NoRoom: 3600 }],
])('counts a drain %s, and its host, only if no other alert will', (_, deadline, more, expected) => {
  const blockers = [blocker('NoRoom', 60), ...more];
  const repeated = blockers.map((one) => ({ ...one, tenant: { namespace: 'clusters', name: 'shop' } }));
  expect(stalls([{ blockers: repeated }], [{ phase: 'Draining', deadline, blockers }])).toEqual(expected);
});
