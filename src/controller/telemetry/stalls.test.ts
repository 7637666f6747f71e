import { expect, it } from 'vitest';
import { stallsOf } from './stalls';

const NOW = Date.parse('2026-01-01T12:00:00Z');
const minutesAgo = (minutes: number) => new Date(NOW - minutes * 60_000).toISOString();
const blocker = (reason: string, minutes: number) => ({ reason, message: reason, since: minutesAgo(minutes) });
const request = (status: object, spec = {}) => ({ metadata: { namespace: 'clusters' }, spec, status });
const ages = (...requests: object[]) =>
  Object.fromEntries(stallsOf('Kind', requests, NOW).map(([{ reason }, age]) => [reason, age]));

it('gives the oldest blocker of each reason, tenant and host', () => {
  const queued = (name: string, minutes: number) =>
    request({ tenant: { namespace: 'clusters', name }, fromHost: 'host-1', blockers: [blocker('NoRoom', minutes)] });
  const labels = { reason: 'NoRoom', kind: 'GuestMaintenance', tenant_namespace: 'clusters', host: 'host-1' };
  expect(stallsOf('GuestMaintenance', [queued('a', 5), queued('a', 40), queued('a', 9), queued('b', 2)], NOW)).toEqual([
    [{ ...labels, tenant: 'a' }, 2400],
    [{ ...labels, tenant: 'b' }, 120],
  ]);
});

it("names a host's own blocker by its host, and a move's by its tenant", () => {
  const blockers = [blocker('NoProgress', 1)];
  const requests = [request({ blockers }, { nodeName: 'host-2' }), request({ tenant: 'shop', blockers })];
  expect(stallsOf('Kind', requests, NOW).map(([labels]) => labels)).toEqual([
    { reason: 'NoProgress', kind: 'Kind', host: 'host-2' },
    { reason: 'NoProgress', kind: 'Kind', tenant: 'shop', tenant_namespace: 'clusters' },
  ]);
});

it('leaves out previews, never minds a schedule, and gives a pause a day', () => {
  expect(ages(request({ blockers: [blocker('NotYetDue', 100_000)] }))).toEqual({});
  expect(ages(request({ blockers: [blocker('NoRoom', 60)] }, { dryRun: true }))).toEqual({});
  expect(ages(request({ blockers: [blocker('Paused', 60)] }))).toEqual({});
  expect(ages(request({ blockers: [blocker('Paused', 25 * 60)] }))).toEqual({ Paused: 3600 });
});

it.each([
  ['within its deadline', minutesAgo(-10), [], {}],
  ['reported as overdue', minutesAgo(10), [blocker('DeadlineExceeded', 10)], {}],
  ['with no deadline', undefined, [], { NoRoom: 3600 }],
  ['that policy would force and cannot', minutesAgo(10), [], { NoRoom: 3600 }],
])('counts a drain %s, and its host, only if no other alert will', (_, deadline, more, expected) => {
  const blockers = [blocker('NoRoom', 60), ...more];
  const repeated = blockers.map((one) => ({ ...one, tenant: { namespace: 'clusters', name: 'shop' } }));
  expect(ages(request({ blockers: repeated }), request({ phase: 'Draining', deadline, blockers }))).toEqual(expected);
});
