import { describe, expect, it } from 'vitest';
import { conditionOf } from '../../api/object';
import type { RolloutSpec } from '../../api/ours/rollouts';
import { answeredAtOnce } from '../requests/inquiries';
import { settings } from '../testing/objects';
import { Site } from '../testing/site';
import { at, guard, replicated } from '../testing/workloads';
import { planRollout } from './plan';

const MINUTE = 60;
const THREE = ['ab', 'ab', 'ab'];

function preview(site: Site, spec: Partial<RolloutSpec> = {}) {
  const rollout = site.rollOut({ dryRun: true, ...spec }, 'preview');
  site.run(3);
  const verdicts = () => rollout.status().tenants!.map(({ name, verdict }) => `${name} ${verdict}`);
  return { ...rollout, verdicts, blocked: () => conditionOf(rollout.request(), 'Blocked')?.status };
}

/** Gives the guest a pod whose budget never lets it go. */
function shut(site: Site, tenant: string, guest: string, name = 'db') {
  replicated(site.tenants.get(tenant)!, name, [guest]);
  guard(site.tenants.get(tenant)!, name, 1);
}

describe('a preview', () => {
  it("gives the order and each tenant's moves, and changes nothing", () => {
    const site = new Site(['aab', 'b', 'ab']);
    const { status, blocked } = preview(site);
    expect(status().hosts!.map(({ name }) => name)).toEqual(['host-2', 'host-3', 'host-1']);
    expect(status().tenants).toMatchObject([
      { name: 'a', verdict: 'Clear', restarts: 3, migrations: 0, hosts: 2, hostsAtEnd: 2 },
      { name: 'b', verdict: 'Clear', restarts: 0, migrations: 4, hosts: 3, hostsAtEnd: 2 },
    ]);
    expect([blocked(), site.plan('preview').steps]).toEqual(['False', []]);
  });

  it('names the step at which the other hosts cannot hold everything', () => {
    const site = new Site(['a', 'a', 'aaa'], 2);
    site.changeHost('host-3', { status: { allocatable: { memory: '64Gi' } } });
    const { status, verdicts } = preview(site);
    expect(status().hosts!.map(({ fits }) => fits)).toEqual([true, true, false]);
    expect([status().blockers, verdicts()]).toMatchObject([[{ reason: 'NoRoom', host: 'host-3' }], ['a Blocked']]);
  });

  it.each([
    [{ state: 'Unreachable', error: 'no route' }, 'True'],
    [{ state: 'Connecting', since: Infinity }, 'Unknown'],
  ] as const)('calls a tenant Unknown, and the whole not clear, while it is %j', (access, verdict) => {
    const site = new Site(THREE);
    const { verdicts, blocked } = preview(site);
    site.access.set('b', access);
    site.run(1);
    expect([verdicts()[1], blocked()]).toEqual(['b Unknown', 'Unknown']);
    site.run(30);
    expect([verdicts()[1], blocked()]).toEqual(['b Unknown', verdict]);
    site.access.clear();
    site.run(30);
    expect([verdicts(), blocked()]).toEqual([['a Clear', 'b Clear'], 'False']);
  });

  it('lists the blocker of every tenant, however many share its reason and its host', () => {
    const site = new Site(['acdefghi', 'acdefghi', 'acdefghi']);
    for (const tenant of site.tenants.keys()) shut(site, tenant, `${tenant}2`);
    const { verdicts, row } = preview(site);
    expect(verdicts().filter((verdict) => !verdict.endsWith('Blocked'))).toEqual([]);
    expect(new Set(row('host-2').blockers!.map(({ tenant }) => tenant?.name)).size).toBe(8);
  });

  it('calls no tenant clear whose blockers it has no room to list', () => {
    const site = new Site(['acdefghi', ...Array.from({ length: 199 }, () => '')]);
    for (const tenant of site.tenants.keys()) shut(site, tenant, `${tenant}1`);
    const { verdicts, row } = preview(site);
    site.run(10);
    expect([row('host-1').blockers!.length, row('host-1').unlisted! > 0]).toEqual([5, true]);
    expect(verdicts().filter((verdict) => verdict.endsWith('Clear'))).toEqual([]);
  });

  it('is blocked by a host that is down', () => {
    const site = new Site(THREE);
    site.addHost('dead');
    site.powerOff('dead');
    expect(preview(site).blockers()).toContain('HostDown dead');
  });

  it('warns when all guests of a tenant, or all replicas of a workload, would share a host', () => {
    const warningsFor = (layout: string[]) => {
      const site = new Site(layout);
      replicated(site.tenants.get('a')!, 'web', ['a1', 'a2']);
      const { warnings } = preview(site).status();
      return warnings!.flatMap(({ reason, object }) =>
        reason.endsWith('ShareHost') ? `${reason} ${object?.name}` : [],
      );
    };
    expect(warningsFor(['a', 'a'])).toEqual(['GuestsShareHost a']);
    expect(warningsFor(['a', 'a', 'a'])).toEqual(['ReplicasShareHost web']);
    expect(warningsFor(['a', 'a', 'a', 'a'])).toEqual([]);
  });

  it('does not call a tenant clear while it has yet to learn where its replicas would run', () => {
    const site = new Site(['a', 'a', 'a']);
    expect(preview(site).verdicts()).toEqual(['a Clear']);
    const atOnce = answeredAtOnce(site.withTenant);
    const ofTenant = (tenant, topic, work) =>
      topic.startsWith('replicas') ? undefined : atOnce.ofTenant(tenant, topic, work);
    const { status } = planRollout(
      site.management.rollouts.list()[0]!,
      { management: site.management, settings, now: site.now },
      { inquiries: { ...atOnce, ofTenant }, attempts: new Map() },
    );
    expect(status.tenants).toMatchObject([{ verdict: 'Unknown' }]);
  });

  it('that is kept follows the site', () => {
    const site = new Site(THREE);
    const { verdicts, hostsIn } = preview(site);
    site.addHost('host-4');
    shut(site, 'a', 'a3');
    site.run(30);
    expect([verdicts(), hostsIn('Waiting').length]).toEqual([['a Blocked', 'b Clear'], 4]);
  });

  it.each([
    [3, 8],
    [20, 15],
  ])('that is kept over %i hosts writes at most %i times a minute', (hosts, limit) => {
    const site = new Site(Array.from({ length: hosts }, () => 'acdefghijk'));
    shut(site, 'a', 'a1');
    const { status } = preview(site);
    // Each write starts another pass at once.
    function settle() {
      const before = JSON.stringify(status());
      site.passRollouts();
      return before === JSON.stringify(status()) ? 0 : 1 + settle();
    }
    settle();
    const until = site.now + MINUTE * 1000;
    let writes = 0;
    while ((site.now = site.plan('preview').wakeAt) < until) writes += settle();
    expect(writes).toBeGreaterThan(0);
    expect(writes).toBeLessThanOrEqual(limit);
  });
});

describe('an estimate', () => {
  it('is a guess on a new site, with tenants side by side and their guests in turn', () => {
    const { estimate } = preview(new Site(THREE)).status();
    // Tenant a restarts one guest, then two, then one.
    expect(estimate?.seconds).toBe((4 * 8 + 3 * 30) * MINUTE);
    expect(estimate?.message).toBe(
      'About 2h2m, if nothing blocks and it takes 4m to drain and migrate a guest (a guess), ' +
        '8m to drain and restart one (a guess), 30m for your work on a host (a guess).',
    );
  });

  it('comes from past records', () => {
    const site = new Site(THREE);
    const earlier = site.rollOut();
    earlier.patchAll(() => earlier.hostsIn('HandedOver').length > 0 && (site.now += 600_000));
    const { assumptions } = preview(site).status().estimate!;
    expect(assumptions.map(({ records, seconds }) => [records, Math.round(seconds / MINUTE)])).toEqual([
      [4, 0],
      [4, 0],
      [3, 10],
    ]);
  });

  it('allows for the waits for a window', () => {
    const windows = [{ start: '01:00', duration: '40m', timeZone: 'UTC' }];
    const { estimate, nextStartAt } = preview(new Site(THREE), { windows }).status();
    // The second host starts at 01:38, and the third on the next day.
    expect([nextStartAt, estimate?.finishAt]).toEqual([at(3_600_000), '2026-01-02T01:38:00.000Z']);
  });

  it('takes hosts together as the rollout would, and so those of the control plane in turn', () => {
    const minutesFor = (labels: object) => {
      const site = new Site(['', '', '']);
      for (const host of ['host-1', 'host-2', 'host-3']) site.changeHost(host, { metadata: { labels } });
      return preview(site, { maxConcurrent: 3 }).status().estimate!.seconds / MINUTE;
    };
    expect([minutesFor({}), minutesFor({ 'node-role.kubernetes.io/master': '' })]).toEqual([30, 90]);
  });
});
