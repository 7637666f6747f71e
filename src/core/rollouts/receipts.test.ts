import { expect, it } from 'vitest';
import type { GuestStatus } from '../../api/ours/maintenance';
import { meta } from '../testing/objects';
import { Site } from '../testing/site';
import { at } from '../testing/workloads';

const FORCED = { source: 'Person', by: 'anna', reason: 'CHG-1', time: at(9000), podCount: 2 } as const;

function record(site: Site, vm: string, status: GuestStatus) {
  site.management.guestMaintenances.set({
    metadata: meta(`clusters-a/${vm}`),
    spec: { virtualMachineName: vm, action: 'Auto', dryRun: false },
    status: {
      phase: 'Succeeded',
      phaseTimes: { Draining: at(5000), Moving: at(9000), Succeeded: at(12_000) },
      outcome: { reason: 'GuestRecovered' },
      tenant: { namespace: 'clusters', name: 'a' },
      treatment: { action: 'Restart', reason: 'Requested', drainFirst: true },
      fromHost: 'host-1',
      toHost: 'host-2',
      ...status,
    },
  });
}

function withFirstHostOut() {
  const site = new Site(['', '', '']);
  const { status } = site.rollOut();
  site.run();
  return { site, status };
}

it("each tenant's receipt has its moves, and outlives their records", () => {
  const site = new Site(['ab', 'ab', 'a']);
  const { guestMaintenances } = site.management;
  const { patchAll, status, hostsIn } = site.rollOut();
  patchAll(() => {
    for (const one of guestMaintenances.list())
      if (hostsIn('Done').includes(one.status!.fromHost!)) guestMaintenances.delete(one);
  });
  expect(guestMaintenances.size).toBe(0);
  expect(status().receipts).toMatchObject(
    Object.entries({ a: 'Restart', b: 'LiveMigrate' }).map(([name, action]) => ({
      tenant: { name },
      moves: site.moves.filter(({ vm }) => vm.startsWith(name)).map((move) => ({ ...move, action, seconds: 3 })),
    })),
  );
});

it('a receipt says who forced what, and has nothing from before the turn or from another host', () => {
  const { site, status } = withFirstHostOut();
  record(site, 'forced', { forced: { ...FORCED, pods: ['shop/db-0', 'shop/db-1'] } });
  record(site, 'earlier', { phaseTimes: { Draining: at(-9000), Moving: at(-5000) } });
  record(site, 'elsewhere', { fromHost: 'host-3' });
  record(site, 'stayed', { phase: 'Cancelled', phaseTimes: { Draining: at(5000) } });
  site.run(1);
  const move = { vm: 'forced', action: 'Restart', from: 'host-1', to: 'host-2', startedAt: at(5000), seconds: 7 };
  expect(status().receipts![0]!.moves).toEqual([{ ...move, forced: FORCED }]);
  expect(status().message).toContain('Forced or undrained: 1 guest.');
});

it.each([
  ['during its drain', { Queued: at(1000), Draining: at(5000), Recovering: at(9000) }],
  ['in the queue', { Queued: at(1000), Cancelled: at(9000) }],
])('a receipt has a VM that went down %s, and so was never released', (_, phaseTimes) => {
  const { site, status } = withFirstHostOut();
  record(site, 'crashed', { phaseTimes, forced: { ...FORCED, source: 'Outside' } });
  site.run(1);
  expect(status().receipts).toMatchObject([{ moves: [{ vm: 'crashed', forced: { source: 'Outside' } }] }]);
});

// etcd refuses an object of 1.5 MiB, and a rollout that cannot store its status cannot go on.
it.each([false, true])('receipts stay small, and say that they are cut short (all forced: %s)', (areForced) => {
  const { site, status } = withFirstHostOut();
  const forced = { ...FORCED, reason: '理'.repeat(1024) };
  for (let index = 0; index < 4000; index++)
    record(site, `${index}-`.padEnd(63, 'x'), { forced: areForced ? forced : undefined });
  site.passRollouts();
  record(site, 'last', { forced: FORCED });
  site.passRollouts();
  const [{ moves, incomplete }] = status().receipts!;
  expect(Buffer.byteLength(JSON.stringify(status()))).toBeLessThan(2 ** 20);
  expect(incomplete).toBe(true);
  if (!areForced) expect(moves.filter((move) => move.forced)).toMatchObject([{ vm: 'last' }]);
});
