import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { conditionOf } from '../../api/object';
import type { RolloutSpec } from '../../api/ours/rollouts';
import { update } from '../testing/simulation';
import { meta, T0 } from '../testing/objects';
import { Site } from '../testing/site';
import { at } from '../testing/workloads';

const [MINUTE_MS, YEAR_MS] = [60_000, 365 * 86_400_000];
const FIRST_IS_HANDED_OVER = ['host-1 HandedOver', 'host-2 Waiting', 'host-3 Waiting'];
const FIRST_IS_RETURNING = ['host-1 Returning', 'host-2 Waiting', 'host-3 Waiting'];
const SECOND_IS_HANDED_OVER = ['host-1 Done', 'host-2 HandedOver', 'host-3 Waiting'];
const VOTER = { metadata: { labels: { 'node-role.kubernetes.io/control-plane': '' } } };

function started(spec: Partial<RolloutSpec> = {}, arrange?: (site: Site) => unknown, layout = ['a', 'a', 'a']) {
  const site = new Site(layout);
  arrange?.(site);
  const rollout = site.rollOut(spec);
  site.run();
  return { site, ...rollout };
}

function reboot(site: Site, host: string) {
  site.powerOff(host);
  site.run(2);
  site.powerOn(host);
  site.run();
}

describe('a turn', () => {
  it('hands its host over only once that is empty', () => {
    const { site, request, phases, status, row } = started({}, ({ blocked }) => blocked.add('a1'));
    expect([phases()[0], conditionOf(request(), 'HandedOver')?.status]).toEqual(['host-1 Emptying', 'False']);
    expect(status().blockers).toMatchObject([{ reason: 'DisruptionBudgetUnsatisfiable', host: 'host-1' }]);
    site.blocked.clear();
    site.run();
    expect([phases(), conditionOf(request(), 'HandedOver')?.status]).toEqual([FIRST_IS_HANDED_OVER, 'True']);
    expect(status().message).toContain(`end HostMaintenance ${row('host-1').maintenance}.`);
  });

  it('outlasts two reboots under Manual', () => {
    const { site, phases, endTurn } = started();
    reboot(site, 'host-1');
    reboot(site, 'host-1');
    expect([phases(), site.closed()]).toEqual([FIRST_IS_HANDED_OVER, ['host-1']]);
    endTurn('host-1');
    site.run();
    expect(phases()).toEqual(SECOND_IS_HANDED_OVER);
  });

  it('ends with a reboot under Rebooted', () => {
    const { site, phases } = started({ endWhen: 'Rebooted' });
    expect(phases()).toEqual(FIRST_IS_HANDED_OVER);
    reboot(site, 'host-1');
    expect(phases()).toEqual(SECOND_IS_HANDED_OVER);
  });

  it.each([
    ['ended', true],
    ['ended', false],
    ['deleted', true],
    ['deleted', false],
  ])('that is %s with its host off lasts until the host is back (shows as off: %s)', (way, isNoticed) => {
    const { site, phases, endTurn, maintenance } = started({ skipBlockedAfter: '1m' });
    site.powerOff('host-1', { isNoticed });
    site.run(1);
    if (way === 'ended') endTurn('host-1');
    else update(site.management.hostMaintenances, maintenance('host-1'), { metadata: { deletionTimestamp: at(0) } });
    site.run();
    site.now += YEAR_MS;
    site.run();
    expect(phases()).toEqual(FIRST_IS_RETURNING);
    site.powerOn('host-1');
    site.run();
    expect(phases()).toEqual(SECOND_IS_HANDED_OVER);
  });

  it.each([
    ['no device devices.kubevirt.io/kvm', { status: { allocatable: { 'devices.kubevirt.io/kvm': '0' } } }],
    ['label kubevirt.io/schedulable is not true', { metadata: { labels: { 'kubevirt.io/schedulable': 'false' } } }],
    ['taint faulty', { spec: { taints: [{ key: 'faulty', effect: 'NoSchedule' }] } }],
  ])('lasts while its host has %s, unless it had before', (detail, patch) => {
    const { site, phases, endTurn, status } = started();
    site.changeHost('host-1', patch);
    endTurn('host-1');
    site.run();
    expect([phases(), status().blockers]).toMatchObject([
      FIRST_IS_RETURNING,
      [{ reason: 'HostCannotTakeVMs', detail }],
    ]);
    expect(started({}, (other) => other.changeHost('host-1', patch)).patchAll()).toHaveLength(3);
  });

  it.each<[string, (site: Site) => unknown]>([
    [
      'a medik8s NodeMaintenance',
      ({ management }) => management.nodeMaintenances.set({ metadata: meta('nm'), spec: { nodeName: 'host-1' } }),
    ],
    [
      'HostMaintenance disk',
      ({ management }) =>
        management.hostMaintenances.set({ metadata: meta('disk'), spec: { nodeName: 'host-1', dryRun: false } }),
    ],
  ])('names %s that its host has passed to', (detail, arrange) => {
    const { site, phases, endTurn, status } = started();
    arrange(site);
    endTurn('host-1');
    site.run();
    expect([phases(), status().blockers]).toMatchObject([
      FIRST_IS_RETURNING,
      [{ reason: 'HostClosed', detail, selfResolving: false }],
    ]);
  });

  it('lasts until its guests have recovered', () => {
    const { site, phases, endTurn, blockers } = started({}, ({ lost }) => lost.add('a1'));
    endTurn('host-1');
    site.run();
    expect([phases(), blockers()]).toEqual([FIRST_IS_RETURNING, ['GuestNotBack a1-0']]);
    site.lost.clear();
    site.run();
    expect(phases()).toEqual(SECOND_IS_HANDED_OVER);
  });
});

describe('maxConcurrent', () => {
  const FIVE = ['a', 'a', 'a', 'a', 'a'];
  const upgrade = { 'machineconfiguration.openshift.io/desiredConfig': 'next' };
  const ABSENCES: [string, (site: Site) => unknown][] = [
    ['is not Ready', (site) => site.powerOff('host-5')],
    ['closed by an upgrade', (site) => site.changeHost('host-5', { metadata: { annotations: upgrade } })],
    ['closed by a cordon', (site) => site.changeHost('host-5', { spec: { unschedulable: true } })],
    [
      'closed by a drain taint',
      (site) => site.changeHost('host-5', { spec: { taints: [{ key: 'kubevirt.io/drain', effect: 'NoSchedule' }] } }),
    ],
    [
      'closed by a medik8s NodeMaintenance',
      ({ management }) => management.nodeMaintenances.set({ metadata: meta('nm'), spec: { nodeName: 'host-5' } }),
    ],
    [
      'closed by HostMaintenance disk',
      ({ management }) =>
        management.hostMaintenances.set({ metadata: meta('disk'), spec: { nodeName: 'host-5', dryRun: false } }),
    ],
    [
      'closed by HostRollout earlier',
      (site) => site.rollOut({ hostSelector: { matchLabels: { 'kubernetes.io/hostname': 'host-5' } } }, 'earlier'),
    ],
  ];

  it.each(ABSENCES)('counts a host that %s, selected or not', (cause, arrange) => {
    const others = [{ key: 'kubernetes.io/hostname', operator: 'NotIn' as const, values: ['host-5'] }];
    const { site, hostsIn, status, change } = started({ hostSelector: { matchExpressions: others } }, arrange, FIVE);
    expect([hostsIn('Waiting').length, status().message]).toEqual([4, expect.stringContaining(cause)]);
    change({ maxConcurrent: 2 });
    site.run();
    expect(hostsIn('HandedOver')).toHaveLength(1);
  });

  it.each([
    ['50%', 2],
    ['1%', 1],
    [3, 3],
  ])('of %s takes %i of five hosts', (maxConcurrent, count) => {
    expect(started({ maxConcurrent }, undefined, FIVE).hostsIn('HandedOver')).toHaveLength(count);
  });

  it('takes one host of the control plane at a time, and none while another is down', () => {
    const makeVoters = (site: Site) => ['host-1', 'host-2', 'host-3'].forEach((host) => site.changeHost(host, VOTER));
    const { site, hostsIn, endTurn, blockers } = started({ maxConcurrent: 3 }, makeVoters, FIVE);
    expect(hostsIn('HandedOver')).toEqual(['host-1', 'host-4', 'host-5']);
    site.powerOff('host-3');
    hostsIn('HandedOver').forEach(endTurn);
    site.run();
    expect([site.closed(), blockers()]).toEqual([['host-3'], ['ControlPlaneQuorum host-3']]);
  });
});

describe('the schedule', () => {
  // T0 is a Thursday's midnight in UTC.
  const window = { days: ['Thu' as const], start: '01:00', duration: '10m', timeZone: 'Europe/Berlin' };

  it('changes nothing before notBefore, and wakes for it', () => {
    const { site, status, phases, blockers } = started({ notBefore: at(60 * MINUTE_MS) });
    expect([status().phase, blockers(), site.plan().wakeAt]).toEqual(['Pending', ['NotYetDue'], T0 + 60 * MINUTE_MS]);
    expect([site.tainted(), site.closed()]).toEqual([[], []]);
    site.now = site.plan().wakeAt;
    site.run();
    expect(phases()).toEqual(FIRST_IS_HANDED_OVER);
  });

  it.each([
    ['a pause', ({ change }) => change({ paused: true }), ({ change }) => change({ paused: false })],
    [
      "a window's close",
      ({ site }) => (site.now += 10 * MINUTE_MS),
      ({ site, status }) => (site.now = Date.parse(status().nextStartAt)),
    ],
  ])('lets a turn finish after %s, and starts no other', (_, stop, resume) => {
    const scene = started({ windows: [window] }, ({ blocked }) => blocked.add('a1'));
    const { site, phases, patchAll } = scene;
    stop(scene);
    site.run();
    site.blocked.clear();
    expect(patchAll(undefined, 60)).toEqual(['host-1']);
    expect([phases(), site.tainted()]).toEqual([['host-1 Done', 'host-2 Waiting', 'host-3 Waiting'], []]);
    resume(scene);
    expect(patchAll()).toEqual(['host-2', 'host-3']);
  });

  it('takes back a host that is not cordoned yet when the window closes', () => {
    const { site, phases, status } = started({ windows: [window] }, ({ management, now }) => {
      const spec = { holderIdentity: 'other', renewTime: new Date(now).toISOString(), leaseDurationSeconds: 3600 };
      management.nodeLeases.set({ metadata: meta('medik8s-leases/node-host-1'), spec });
    });
    expect([phases()[0], site.plan().wakeAt]).toEqual(['host-1 Starting', T0 + 10 * MINUTE_MS]);
    site.now = site.plan().wakeAt;
    site.run();
    site.now += 60 * MINUTE_MS;
    site.run();
    expect([phases()[0], site.closed(), status().nextStartAt]).toEqual([
      'host-1 Waiting',
      [],
      '2026-01-08T00:00:00.000Z',
    ]);
  });

  it('starts nothing under a bad zone that got past admission, and holds up no other rollout', () => {
    const { site, blockers } = started({ windows: [{ ...window, timeZone: 'PST' }] });
    expect([blockers(), site.closed()]).toEqual([['InvalidSpec'], []]);
    expect(site.rollOut({}, 'later').patchAll()).toHaveLength(3);
  });
});

describe('a host is skipped', () => {
  it('when it is ended before it was safe', () => {
    const { site, endTurn, phases, patchAll, request } = started({}, ({ blocked }) => blocked.add('a1'));
    endTurn('host-1');
    expect(patchAll()).toEqual(['host-2', 'host-3']);
    expect([phases()[0], site.closed()]).toEqual(['host-1 Skipped EndedEarly', []]);
    expect(conditionOf(request(), 'Completed')).toMatchObject({ status: 'True', reason: 'HostsSkipped' });
  });

  it('when it is listed, unless it has been handed over', () => {
    const { site, change, phases, endTurn } = started();
    change({ skipHosts: ['host-1', 'host-3'] });
    site.run();
    expect(phases()).toEqual(['host-1 HandedOver', 'host-2 Waiting', 'host-3 Skipped Listed']);
    site.blocked.add('a2');
    endTurn('host-1');
    site.run();
    change({ skipHosts: ['host-1', 'host-2', 'host-3'] });
    site.run();
    expect([phases(), site.closed()]).toEqual([['host-1 Done', 'host-2 Skipped Listed', 'host-3 Skipped Listed'], []]);
  });

  it('when its Node is deleted, and one that is added is left out with a warning', () => {
    const { site, patchAll, phases, status } = started({}, undefined, ['', '', 'a', 'a']);
    for (const host of ['host-1', 'host-2']) site.management.nodes.delete(site.host(host));
    site.addHost('host-5');
    site.run(2);
    expect(patchAll()).toEqual(['host-3', 'host-4']);
    expect(phases().slice(0, 2)).toEqual(['host-1 Skipped HostDeleted', 'host-2 Skipped HostDeleted']);
    expect(status().warnings).toMatchObject([{ reason: 'HostNotIncluded', object: { name: 'host-5' } }]);
  });

  it('when the rollout is ended, which names who did', () => {
    const { site, end, status, maintenance, request } = started();
    end();
    site.run();
    expect(status().message).toBe('Ended by anna. 0 of 3 hosts done. Skipped: host-1, host-2, host-3.');
    expect([maintenance('host-1').status?.endedBy, site.closed()]).toEqual(['anna', []]);
    expect(['Completed', 'HandedOver'].map((type) => conditionOf(request(), type)?.status)).toEqual(['False', 'True']);
  });
});

it('skipBlockedAfter gives a host back and tries it last, once', () => {
  const { site, patchAll, phases } = started({ skipBlockedAfter: '20m' }, ({ blocked }) => blocked.add('a1'));
  site.now = site.plan().wakeAt - 5000;
  site.run(4);
  expect(phases()[0]).toBe('host-1 Emptying');
  expect(patchAll(undefined, 80)).toEqual(['host-2', 'host-3']);
  site.now += YEAR_MS;
  site.run();
  expect(phases()).toEqual(['host-2 Done', 'host-3 Done', 'host-1 Emptying']);
  site.blocked.clear();
  expect(patchAll()).toEqual(['host-1']);
});

describe('of two rollouts over the same hosts', () => {
  it('the later waits for the earlier, whatever room it has', () => {
    const earlier = started();
    const later = earlier.site.rollOut({ maxConcurrent: 2 }, 'bios');
    earlier.site.run();
    expect(later.blockers()).toEqual(['EarlierRollout fw']);
    expect(
      earlier.patchAll(() => earlier.status().finishedAt ?? expect(later.status().phase).toBe('Pending')),
    ).toHaveLength(3);
    expect(later.patchAll()).toHaveLength(3);
  });

  it('the later goes first while the earlier is paused', () => {
    const { site } = started({ paused: true });
    expect(site.rollOut({}, 'bios').patchAll()).toHaveLength(3);
  });
});

it('through crashes, pauses and outages, no host is closed beyond the limit or twice, and nothing is left', () => {
  const host = fc.integer({ min: 1, max: 5 }).map((index) => `host-${index}`);
  const event = fc.record({
    kind: fc.constantFrom('crash', 'recover', 'pause', 'resume', 'off', 'on', 'done', 'done', 'done'),
    host,
    count: fc.nat(4),
  });
  const events = fc.array(event, { minLength: 10, maxLength: 40 });
  fc.assert(
    fc.property(events, fc.integer({ min: 1, max: 3 }), (history, maxConcurrent) => {
      const site = new Site(['a', 'ab', 'b', '', 'ab']);
      const rollout = site.rollOut({ maxConcurrent });
      const underWay = () =>
        (rollout.status()?.hosts ?? []).filter(({ startedAt, finishedAt }) => startedAt && !finishedAt);
      let known = new Set<string>();
      site.management.rollouts.onChange(() => {
        const turns = underWay().map(({ name }) => name);
        if (turns.some((name) => !known.has(name))) {
          expect(new Set([...turns, ...site.closed()]).size).toBeLessThanOrEqual(maxConcurrent);
          expect(rollout.request().spec.paused).toBe(false);
        }
        known = new Set(turns);
      });

      site.stepsBeforeCrash = 0;
      site.run(1);
      for (const { kind, host, count } of history) {
        if (kind === 'crash' || kind === 'recover') site.stepsBeforeCrash = kind === 'crash' ? count : Infinity;
        if (kind === 'pause' || kind === 'resume') rollout.change({ paused: kind === 'pause' });
        if (kind === 'off') site.powerOff(host);
        if (kind === 'on') site.powerOn(host);
        if (kind === 'done') rollout.hostsIn('HandedOver').forEach(rollout.endTurn);
        site.run(count + 1);
      }
      site.stepsBeforeCrash = Infinity;
      rollout.change({ paused: false });
      for (const name of site.closed()) site.powerOn(name);
      rollout.patchAll();

      const handedOver = site.management.hostMaintenances.list().filter(({ status }) => status?.safeAt);
      expect([rollout.hostsIn('Done').length, handedOver.length]).toEqual([5, 5]);
      expect([site.tainted(), site.closed()]).toEqual([[], []]);
    }),
    { numRuns: 60 },
  );
});
