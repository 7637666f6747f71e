import { expect, it, onTestFinished } from 'vitest';
import { HostMaintenances } from '../../../src/api/ours/maintenance';
import { HostRollouts } from '../../../src/api/ours/rollouts';
import { ClusterRoleBindings, ClusterRoles } from '../../lab/kinds';
import { eventually, useLab } from '../support';
import { endTurn, phasesOf, taintedHosts, turnOf } from './support';

const lab = useLab({ plain: true });

it('a host that never comes back stops the rollout, and no way of ending it leaves a taint', async () => {
  const { management } = lab;
  const rollout = await lab.rollOut();
  const turn = await turnOf(rollout, 'host-1', 'HandedOver');
  await lab.reboot('host-1');

  // The second reboot of its firmware update is its last.
  await lab.powerOff('host-1');
  expect(await phasesOf(rollout)).toEqual(['host-1 HandedOver', 'host-2 Waiting', 'host-3 Waiting']);
  await endTurn(lab, turn);
  expect(await rollout.isBlockedBy('HostNotReady')).toMatchObject({ host: 'host-1' });
  expect(await taintedHosts(lab)).toEqual(['host-2', 'host-3']);

  await rollout.change({ ended: true });
  expect((await rollout.reaches('Ended')).message).toMatch(
    /^Ended by admin\. 0 of 3 hosts done\..* Not Ready: host-1\.$/,
  );
  expect([await taintedHosts(lab), await management.isCordoned('host-1')]).toEqual([[], true]);

  const held = await lab.rollOut();
  expect(await held.isBlockedBy('HostDown')).toMatchObject({ object: { name: 'host-1' } });
  expect(await management.list(HostMaintenances)).toHaveLength(1);

  // With room for a second host, the one that is off waits with a taint.
  await lab.worker('a2').blockDrain();
  await held.change({ maxConcurrent: 2 });
  await expect.poll(() => taintedHosts(lab)).toContain('host-1');
  await held.end();
  expect(await taintedHosts(lab)).toEqual([]);

  const orphaned = await lab.rollOut({ maxConcurrent: 3 });
  await expect.poll(() => taintedHosts(lab)).toContain('host-1');
  const { pid } = await lab.leader();
  process.kill(pid, 'SIGSTOP');
  try {
    await management.delete(HostRollouts, orphaned.ref);
    await management.patch(HostRollouts, orphaned.ref, { metadata: { finalizers: null } });
  } finally {
    process.kill(pid, 'SIGCONT');
  }
  await expect.poll(() => taintedHosts(lab)).toEqual([]);
  expect(lab.disrupted()).toEqual([]);
});

it('a bad rollout is refused with the cause, and so is one from a user who may not maintain its hosts', async () => {
  const { management } = lab;
  const window = { days: ['Sat'], start: '08:00', duration: '9h', timeZone: 'Europe/Berlin' };
  const refusals = [
    [{ windows: [{ ...window, timeZone: 'Europe/Berlim' }] }, 'timeZone "Europe/Berlim" is no IANA time zone'],
    [{ windows: [window, { ...window, start: '24:00' }] }, 'windows[1].start "24:00" is no time of day'],
    [{ windows: [{ ...window, days: ['Saturday'] }] }, 'supported values: "Mon"'],
    [{ windows: [{ ...window, duration: '8d' }] }, 'at most 7d'],
    [{ hostSelector: { rack: 'r1' } }, 'has no field "rack"'],
    [{ hostSelector: { matchLabels: { rack: 'r1' } } }, 'No host matches'],
    [{ hostSelector: { matchExpressions: [{ key: 'a b', operator: 'DoesNotExist' }] } }, "cannot be a label's key"],
    [{ hostSelector: { matchExpressions: [{ key: 'rack', operator: 'NotIn' }] } }, 'In and NotIn need values'],
    [{ skipHosts: ['host1'] }, '"host1", which is no selected host'],
    [{ maxConcurrent: 0 }, 'maxConcurrent'],
    [{ notBefore: 'tonight' }, 'notBefore'],
  ] as const;
  for (const [spec, cause] of refusals) await expect(lab.rollOut(spec)).rejects.toThrow(cause);
  await expect(lab.rollOut({}, 'n'.repeat(64))).rejects.toThrow('at most 63 characters');

  const metadata = { name: 'keeper-of-host-1' };
  const rules = [
    { apiGroups: ['guestdrain.io'], resources: ['hostrollouts'], verbs: ['*'] },
    { apiGroups: [''], resources: ['nodes'], resourceNames: ['host-1'], verbs: ['patch'] },
    { apiGroups: [''], resources: ['pods/eviction'], verbs: ['create'] },
  ];
  const binding = { roleRef: { kind: ClusterRoles.kind, ...metadata }, subjects: [{ kind: 'User', name: 'alice' }] };
  await management.create(ClusterRoles, { metadata, rules });
  await management.create(ClusterRoleBindings, { metadata, ...binding });
  onTestFinished(async () => {
    for (const kind of [ClusterRoles, ClusterRoleBindings]) await management.delete(kind, metadata);
  });
  const alice = management.as('alice');
  const spec = { hostSelector: { matchLabels: { 'kubernetes.io/hostname': 'host-1' } }, dryRun: true };
  const own = await eventually('her rights', () => alice.create(HostRollouts, { metadata: { name: 'own' }, spec }));
  const everyHost = { spec: { hostSelector: { matchLabels: null }, dryRun: false } };
  await expect(alice.patch(HostRollouts, own.metadata, everyHost)).rejects.toThrow('the right to patch nodes');

  const scheduled = await lab.rollOut({ notBefore: '2999-01-01T00:00:00Z', windows: [window] });
  expect(await scheduled.isBlockedBy('OutsideWindow')).toMatchObject({ detail: '2999-01-05T07:00:00.000Z' });
  await expect(scheduled.change({ ended: true }, alice)).rejects.toThrow('the right to patch nodes');
  await expect(scheduled.change({ skipHosts: ['host2'] })).rejects.toThrow('"host2", which is no selected host');
  await expect(scheduled.change({ hostSelector: spec.hostSelector })).rejects.toThrow('only in a dry run');
  expect(await taintedHosts(lab)).toEqual([]);
});
