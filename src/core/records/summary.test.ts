import fc from 'fast-check';
import { expect, it } from 'vitest';
import type { GuestMaintenance } from '../../api/ours/maintenance';
import { GUEST_PHASES } from '../../api/ours/reasons';
import { meta, T0 } from '../testing/objects';
import { isSince, resultOf, RESULTS, summarise } from './summary';

const recordOf = (status: object, dryRun = false) =>
  ({
    metadata: meta('vms/one'),
    spec: { virtualMachineName: 'w1', action: 'Auto', dryRun },
    status,
  }) as GuestMaintenance;

it.each([
  ['graceful', { phase: 'Succeeded', treatment: { action: 'Restart' } }],
  ['graceful', { phase: 'Held', treatment: { action: 'Stop' } }],
  ['graceful', { phase: 'Cancelled', phaseTimes: { Held: 'then' } }],
  ['migrated', { phase: 'Succeeded', treatment: { action: 'LiveMigrate' } }],
  ['forced', { phase: 'Succeeded', treatment: { action: 'LiveMigrate' }, forced: { podCount: 0 } }],
  ['forced', { phase: 'Cancelled', forced: { source: 'Outside' } }],
  ['observed', { phase: 'Observed', treatment: { action: 'Restart' } }],
  ['failed', { phase: 'Failed' }],
  ['cancelled', { phase: 'Cancelled' }],
  ['unfinished', { phase: 'Recovering', treatment: { action: 'Restart' } }],
  ['unfinished', undefined],
])('a record is %s with the status %j', (result, status) => {
  expect(resultOf(status as GuestMaintenance['status'])).toBe(result);
});

it('a period has what finished in it and what is still under way, and no dry run', () => {
  const finished = (ms: number) =>
    recordOf({ phase: 'Succeeded', phaseTimes: { Succeeded: new Date(ms).toISOString() } });
  const records = [finished(T0 + 10), finished(T0 + 9), recordOf({ phase: 'Draining' }), recordOf({}, true)];
  expect(records.map((record) => isSince(record, T0 + 10))).toEqual([true, false, true, false]);
});

it('counts each record once by tenant and once by host, and an unknown loss never as none', () => {
  const loss = fc.record({ podCount: fc.option(fc.nat(9), { nil: undefined }) });
  const status = fc.record(
    {
      phase: fc.constantFrom(...GUEST_PHASES),
      tenant: fc.record({ namespace: fc.constantFrom('a', 'b'), name: fc.constantFrom('x', 'y') }),
      fromHost: fc.constantFrom('host-1', 'host-2'),
      forced: loss,
    },
    { requiredKeys: [] },
  );
  fc.assert(
    fc.property(fc.array(status), (statuses) => {
      const { total, byTenant, byHost } = summarise(statuses.map((one) => recordOf(one)));
      for (const groups of [[total], byTenant, byHost]) {
        const sum = (keys) => groups.flatMap((group) => keys.map((key) => group[key])).reduce((a, b) => a + b, 0);
        expect(sum(RESULTS)).toBe(statuses.length);
        expect(sum(['pods'])).toBe(statuses.reduce((pods, { forced }) => pods + (forced?.podCount ?? 0), 0));
        expect(sum(['uncounted'])).toBe(
          statuses.filter(({ forced }) => forced && forced.podCount === undefined).length,
        );
      }
    }),
  );
});
