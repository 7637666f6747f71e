import { expect, it } from 'vitest';
import { registerGauges } from './gauges';
import { Metrics } from './metrics';

const tenant = { namespace: 'clusters', name: 'shop' };
const SHOP = 'tenant="shop",tenant_namespace="clusters"';
const hoursAgo = (hours: number) => new Date(Date.now() - hours * 3_600_000).toISOString();
const forced = (podCount?: number) => ({ tenant, forced: { source: 'Person', time: hoursAgo(0), podCount } });

function site({ hosts = [], guests = [], labels = {} } = {}) {
  const metrics = new Metrics();
  const tenants = [{ metadata: tenant, spec: { platform: { type: 'Agent' } } }];
  const listing = (items) => ({ list: () => items, get: () => undefined });
  const management = {
    all: [],
    tenants: listing(tenants),
    hostMaintenances: listing(hosts.map((host) => ({ metadata: {}, ...host }))),
    guestMaintenances: listing(guests.map((status) => ({ metadata: {}, spec: {}, status }))),
    unfinishedMaintenances: () => [],
    vmis: listing([]),
    policies: listing([]),
    namespaces: { get: () => ({ metadata: { labels } }) },
  };
  const context = { metrics, management, tenants: { size: 0 }, config: { policyDefaults: { drain: {} } } };
  registerGauges(context, { isThrown: () => false }, { isReady: () => true, isLeading: () => true });
  const series = async (name: string) =>
    (await metrics.scrape()).split('\n').flatMap((line) => line.match(`^guestdrain_${name}({.*)`)?.[1] ?? []);
  return { metrics, tenants, series };
}

it("starts a tenant's counters at 0, and drops them with the tenant", async () => {
  const { metrics, tenants, series } = site();
  expect(await series('forced_total')).toContain(`{source="Person",${SHOP}} 0`);
  const succeeded = `{trigger="Request",phase="Succeeded",${SHOP}}`;
  metrics.countGuest({}, { tenant, trigger: 'Request', phase: 'Queued' });
  expect(await series('guest_maintenances_finished_total')).toContain(`${succeeded} 0`);
  metrics.countGuest({}, { tenant, trigger: 'Request', phase: 'Succeeded' });
  expect(await series('guest_maintenances_finished_total')).toContain(`${succeeded} 1`);

  tenants.pop();
  expect(await metrics.scrape()).not.toContain('shop');
  expect(await series('forced_total')).toContain('{source="Person"} 0');
});

it.each([
  ['a safe migration', [forced(0)], 0],
  ['pods that were cut short, once', [forced(2), forced(2)], 1],
  ['a guest that could not be asked', [forced(undefined)], 1],
  ['a safe migration that ends in a restart', [forced(0), forced(3)], 1],
])('forcing counts only if it may have cut pods short: %s', async (_, statuses, count) => {
  const { metrics, series } = site({ guests: [{ ...statuses.at(-1), fromHost: 'host-1' }] });
  statuses.forEach((status, index) => metrics.countGuest(statuses[index - 1] ?? {}, status));
  expect(await series('forced_total')).toContain(`{source="Person",${SHOP}} ${count}`);
  expect(await series('recently_forced')).toEqual(count ? [`{source="Person",${SHOP},host="host-1"} 1`] : []);
});

it('counts no record as a host under maintenance, and times only those that nobody has ended', async () => {
  const startedAt = hoursAgo(30);
  const hosts = [
    { spec: { nodeName: 'closed' }, status: { phase: 'Succeeded', startedAt } },
    { spec: { nodeName: 'off' }, status: { phase: 'Ending', startedAt, endedAt: hoursAgo(1) } },
    { spec: { nodeName: 'back' }, status: { phase: 'Ended', startedAt, endedAt: hoursAgo(1) } },
    { spec: { nodeName: 'later', notBefore: hoursAgo(-1) }, status: { phase: 'Planned' } },
    { spec: { nodeName: 'preview', dryRun: true }, status: { phase: 'Planned' } },
  ];
  const { series } = site({ hosts });
  expect(await series('host_maintenances')).toEqual([
    '{phase="Succeeded",host="closed"} 1',
    '{phase="Ending",host="off"} 1',
  ]);
  expect(await series('host_maintenance_seconds')).toEqual([expect.stringMatching(/^{host="closed"} 1080\d\d$/)]);
});

it('reports the blockers of any kind that is driven, until the term ends', async () => {
  const { metrics, series } = site();
  const term = new AbortController();
  const status = { tenant: 'shop', blockers: [{ reason: 'PoolBusy', since: hoursAgo(1) }] };
  metrics.follow('NodePoolMove', () => [{ metadata: { namespace: 'clusters' }, spec: {}, status }], term.signal);
  expect(await series('stalled_seconds')).toEqual([
    expect.stringContaining(`"PoolBusy",kind="NodePoolMove",${SHOP}} 36`),
  ]);
  term.abort();
  expect(await series('stalled_seconds')).toEqual([]);
});

it.each([
  [{ 'guestdrain.io/reachable': 'false' }, [`{${SHOP}} 0`]],
  [{ 'guestdrain.io/reachable': 'true' }, [`{${SHOP}} 1`]],
  [{}, []],
])(
  'reports a tenant as its last probe found it, and one that is not probed not at all: %j',
  async (labels, expected) => {
    expect(await site({ labels }).series('tenant_reachable')).toEqual(expected);
  },
);
