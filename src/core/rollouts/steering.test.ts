import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Site } from '../testing/site';
import { withoutStrayTaints } from './steering';

const tenants = fc.array(fc.constantFrom('a', 'b', 'c'), { maxLength: 4 }).map((letters) => letters.join(''));
const layouts = fc.array(tenants, { minLength: 2, maxLength: 7 });
const SOME = { numRuns: 40 };

describe('moves', () => {
  it('are at most one for each VM and one more for those of the first host, as the preview says', () => {
    fc.assert(
      fc.property(layouts, (layout) => {
        const site = new Site(layout);
        const rollout = site.rollOut({ dryRun: true });
        site.run(3);
        const { moves, hosts } = rollout.status();
        rollout.change({ dryRun: false });
        expect(rollout.patchAll()).toEqual(hosts!.map(({ name }) => name));
        expect(site.moves.length).toBe(layout.join('').length + Math.min(...layout.map(({ length }) => length)));
        expect([moves, rollout.status().phase, site.tainted(), site.closed()]).toEqual([
          site.moves.length,
          'Succeeded',
          [],
          [],
        ]);
      }),
      SOME,
    );
  });

  it('take a tenant off no more hosts than the one that is out', () => {
    fc.assert(
      fc.property(layouts, (layout) => {
        const site = new Site(layout);
        const before = [...site.tenants.keys()].map((tenant) => [tenant, site.spreadOf(tenant)] as const);
        site.rollOut().patchAll(() => {
          for (const [tenant, spread] of before) expect(site.spreadOf(tenant)).toBeGreaterThanOrEqual(spread - 1);
        });
      }),
      SOME,
    );
  });

  it('go to a waiting host where the finished ones would gather a tenant', () => {
    // The first host takes no VMs, so the only finished host with room for a2 is the one that a1 runs on.
    const site = new Site(['', 'c', 'ac', 'cc'], 3);
    site.addHost('spare');
    site.addVM('a', 'spare');
    site.changeHost('host-1', { spec: { taints: [{ key: 'infra', effect: 'NoSchedule' }] } });
    const rollout = site.rollOut({ skipHosts: ['spare', 'host-2'] });
    site.changeHost('host-2', { status: { allocatable: { memory: '8Gi' } } });
    rollout.patchAll(() => rollout.row('host-4').phase === 'Waiting' && expect(site.spreadOf('a')).toBe(2));
    expect(site.moves).toContainEqual({ vm: 'a1', from: 'host-3', to: 'host-4' });
  });

  it('go to a waiting host when the finished ones are full, as the preview says', () => {
    const site = new Site(['a', 'aaa', 'aa'], 4);
    site.changeHost('host-1', { status: { allocatable: { memory: '16Gi' } } });
    const rollout = site.rollOut({ dryRun: true });
    site.run(1);
    const { moves } = rollout.status();
    rollout.change({ dryRun: false });
    expect(rollout.patchAll()).toEqual(['host-1', 'host-3', 'host-2']);
    expect([moves, site.moves.length]).toEqual([8, 8]);
  });

  it("keep to a VM's hard rule, as the preview says", () => {
    const site = new Site(['', '', '']);
    for (const host of ['host-2', 'host-3']) {
      site.changeHost(host, { metadata: { labels: { gpu: 'yes' } } });
      site.addVM('a', host, { nodeSelector: { gpu: 'yes' } });
    }
    const rollout = site.rollOut({ dryRun: true });
    site.run(1);
    expect(rollout.status().hosts!.map(({ moves, vmsAtEnd }) => [moves, vmsAtEnd])).toEqual([
      [0, 0],
      [1, 2],
      [2, 0],
    ]);
    rollout.change({ dryRun: false });
    rollout.patchAll();
    expect(site.moves.map(({ to }) => to)).toEqual(['host-3', 'host-2', 'host-2']);
  });
});

describe('the taint', () => {
  const theirs = { key: 'theirs', effect: 'PreferNoSchedule' };

  it('is only a preference, and is on before the first host is asked for', () => {
    const site = new Site(['a', 'a', 'a']);
    site.changeHost('host-2', { spec: { taints: [theirs] } });
    site.rollOut();
    const { steps } = site.plan();
    expect(steps.map((step) => step.do)).toEqual(['SetTaints', 'SetTaints', 'SetTaints', 'CreateMaintenance']);
    site.run();
    expect(site.host('host-2').spec?.taints).toEqual([
      theirs,
      { key: 'rollout.guestdrain.io/fw', effect: 'PreferNoSchedule' },
    ]);
  });

  it.each(['end', 'delete'] as const)('goes when someone %ss the rollout with hosts down', (way) => {
    const site = new Site(['a', 'a', 'a']);
    site.changeHost('host-2', { spec: { taints: [theirs] } });
    const rollout = site.rollOut();
    site.run();
    site.powerOff('host-1');
    site.powerOff('host-2');
    rollout[way]();
    site.run();
    expect([site.tainted(), site.host('host-2').spec?.taints]).toEqual([[], [theirs]]);
    expect(rollout.request()?.status?.phase).toBe(way === 'end' ? 'Ended' : undefined);
    expect(site.host('host-1').spec?.unschedulable).toBe(true);
  });

  it('is stray once its rollout has gone, and not before', () => {
    const site = new Site(['a', 'a', 'a']);
    site.changeHost('host-2', { spec: { taints: [theirs] } });
    const rollout = site.rollOut();
    site.run();
    expect(withoutStrayTaints(site.host('host-2'), site.management)).toBeUndefined();
    site.management.rollouts.delete(rollout.request());
    expect(withoutStrayTaints(site.host('host-2'), site.management)).toEqual([theirs]);
  });
});
