import { expect, it } from 'vitest';
import { ANNOUNCEMENT_ANNOTATION } from '../../api/ours/labels';
import { update } from '../testing/simulation';
import { meta } from '../testing/objects';
import { Site } from '../testing/site';

function announced(notice: object) {
  const site = new Site(['a', 'aa', 'aaa']);
  site.management.policies.set({ metadata: meta('clusters/a'), spec: { notice } });
  function announce(vm: string, facts: object = {}) {
    const text = JSON.stringify({ work: 'HostRollout fw', since: site.now, ...facts });
    const machine = site.management.machines.get({ namespace: 'clusters-a', name: vm })!;
    update(site.management.machines, machine, { metadata: { annotations: { [ANNOUNCEMENT_ANNOTATION]: text } } });
  }
  return { site, announce, rollout: site.rollOut() };
}

it('closes no host until its guests have had their notice, and keeps its order though the notices end apart', () => {
  const { site, announce, rollout } = announced({ lead: '20s' });
  site.run(30);
  for (const vm of ['a2', 'a3', 'a4', 'a5', 'a6']) announce(vm);
  site.run(2);
  announce('a1');
  site.run(19);
  expect([site.closed(), rollout.blockers()]).toEqual([[], ['NoticePeriod a1']]);
  site.run(5);
  expect(site.closed()).toEqual(['host-1']);
});

it('gives a host back whose queued guest is postponed, and comes back to it', () => {
  const { site, announce, rollout } = announced({ maxPostpone: '1h' });
  site.blocked.add('a1');
  site.run(5);
  announce('a1', { postponedFrom: site.now, postponedUntil: site.now + 100_000 });
  const blockers = [{ reason: 'Postponed', since: new Date(site.now).toISOString() }];
  update(site.management.hostMaintenances, rollout.maintenance('host-1'), { status: { blockers } });
  site.passRollouts();
  site.blocked.clear();
  expect(rollout.patchAll()).toEqual(['host-2', 'host-3', 'host-1']);
});

it('does not wait for a notice that nobody gives, because another request holds the guest', () => {
  const { site, rollout } = announced({ lead: '1h' });
  const spec = { virtualMachineName: 'a1', action: 'DrainOnly', dryRun: false } as const;
  site.management.guestMaintenances.set({ metadata: meta('clusters-a/held'), spec, status: { phase: 'Held' } });
  site.passRollouts();
  expect(rollout.hostsIn('Starting')).toEqual(['host-1']);
});
