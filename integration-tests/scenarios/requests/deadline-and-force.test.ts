import { expect, it } from 'vitest';
import { NodePools } from '../../../src/api/upstream/hypershift';
import { VirtualMachineInstances } from '../../../src/api/upstream/kubevirt';
import { GuestMaintenances, HostMaintenances } from '../../../src/api/ours/maintenance';
import { eventually, pod, statefulSet, useLab } from '../support';
import { eventsOf, isStuck, reasonsOf } from '../support/maintenance';

const lab = useLab({ plain: true });

it('keeps waiting at the deadline by default, and forces only where policy says so', async () => {
  const [a1, b1] = [lab.worker('a1'), lab.worker('b1')];
  await Promise.all([a1.blockDrain('stubborn'), b1.blockDrain('stubborn')]);
  await lab.management.patch(
    NodePools,
    { namespace: 'clusters', name: 'workers-a' },
    { spec: { nodeDrainTimeout: '2s' } },
  );
  await lab.setPolicy('tenant-b', { drain: { timeout: '4 S', onTimeout: 'Force' } });
  await expect(lab.setPolicy('tenant-a', { drain: { timeout: '30' } })).rejects.toThrow('such as 90s or 1h30m');

  const [waiting, forced] = [await a1.maintain(), await b1.maintain({ action: 'Restart' })];

  expect(await waiting.isBlockedBy('DeadlineExceeded')).toMatchObject({ selfResolving: false });
  const status = await forced.reaches('Succeeded');
  expect(status.forced).toMatchObject({
    source: 'Policy',
    pods: expect.arrayContaining([expect.stringMatching(/^default\/stubborn-/)]),
  });
  expect(Date.parse(status.forced!.time)).toBeGreaterThanOrEqual(Date.parse(status.deadline!));
  expect(status.forced?.pods).toEqual(expect.arrayContaining(lab.disrupted()));
  expect(lab.moves()).toEqual(['worker-b1 stopped']);
  const metrics = await (await fetch((await lab.leader()).metrics)).text();
  expect(metrics).toMatch(
    /^guestdrain_blockers\{reason="DeadlineExceeded",self_resolving="false",tenant="tenant-a",.*\} 1$/m,
  );
});

it('follows a timeout that changes, and past it still names the tenant and the pod that is slow to stop', async () => {
  const a1 = lab.worker('a1');
  const spec = { terminationGracePeriodSeconds: 36_000 };
  await a1.guest.run(pod({ name: 'slow', node: a1.name, spec, faults: { 'stop-after': 'never' } }));
  await lab.setPolicy('tenant-a', { drain: { timeout: '1h', onTimeout: 'Force' } });
  const request = await lab.maintain('host-1');
  await a1.reaches('Draining');
  const allowance = async () => {
    const { deadline, phaseTimes } = (await a1.maintenances())[0]!.status!;
    return Date.parse(deadline!) - Date.parse(phaseTimes!.Draining!);
  };

  await lab.setPolicy('tenant-a', { drain: { timeout: '3h', onTimeout: 'Force' } });
  await expect.poll(allowance).toBe(3 * 3_600_000);
  await lab.setPolicy('tenant-a', { drain: { timeout: '1s' } });

  await expect
    .poll(() => lab.management.kubectl('get', 'hm', request.name))
    .toMatch(/In tenant clusters\/tenant-a: Pod default\/slow is still shutting down.*past its deadline/);
  expect(reasonsOf((await a1.maintenances())[0]?.status?.warnings)).toContain('GraceOutlastsDeadline');
});

it('gives a drain its full time, once: queueing does not spend it and a new leader does not renew it', async () => {
  const [a1, a2] = [lab.worker('a1'), lab.worker('a2')];
  await a2.blockDrain();
  await lab.setPolicy('tenant-a', { drain: { timeout: '1h30m' } });
  const ahead = await a1.maintain({ action: 'DrainOnly' });
  const request = await a2.maintain();
  await ahead.reaches('Held');
  expect((await request.reaches('Queued')).deadline).toBeUndefined();

  await ahead.end();
  const { deadline, phaseTimes } = await request.reaches('Draining');
  expect(Date.parse(deadline!) - Date.parse(phaseTimes!.Draining!)).toBe(90 * 60_000);

  process.kill((await lab.leader()).pid, 'SIGTERM');
  await eventually('the old leader to go', () => Object.values(lab.logs()).some((log) => log.includes('"leading"')));
  await request.change({ reason: 'seen by the new leader' });
  expect((await request.shows('generation 2', ({ observedGeneration }) => observedGeneration === 2)).deadline).toBe(
    deadline,
  );
});

it('lets only those with the right do what they could do by hand, force only with its own, and records who', async () => {
  const { management } = lab;
  const a1 = lab.worker('a1');
  const { namespace } = a1.ref;
  const alice = management.as('alice');
  const bind = (role: string, kind = 'clusterrole') =>
    management.kubectl('create', 'rolebinding', `alice-${role}`, `--${kind}=${role}`, '--user=alice', '-n', namespace);
  const forged = { 'guestdrain.io/requester': 'bob', 'guestdrain.io/cause': '{"trigger":"HostDrain"}' };
  const ref = { namespace, name: 'by-alice' };
  const ask = (action: string) =>
    alice.create(GuestMaintenances, {
      metadata: { ...ref, annotations: forged },
      spec: { virtualMachineName: a1.name, action },
    });
  const refusal = (attempt: Promise<unknown>) =>
    attempt.then(
      () => 'accepted',
      ({ message }) => message,
    );
  await a1.blockDrain('stubborn');
  await a1.guest.run(statefulSet({ name: 'queue', node: a1.name, faults: { 'stop-after': 'never' } }));

  await bind('guest-drain-operator');
  await expect
    .poll(() => refusal(ask('Restart')))
    .toContain('without the right to update virtualmachines.subresources.kubevirt.io/restart');
  const rules = [
    { apiGroups: ['subresources.kubevirt.io'], resources: ['virtualmachines/restart'], verbs: ['update'] },
  ];
  await management.applyText({
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind: 'Role',
    metadata: { namespace, name: 'restart' },
    rules,
  });
  await bind('restart', 'role');
  expect(await refusal(ask('Stop'))).toContain('virtualmachines.subresources.kubevirt.io/stop');
  expect(
    await refusal(alice.create(HostMaintenances, { metadata: { name: 'x' }, spec: { nodeName: 'host-1' } })),
  ).toContain('forbidden');
  await expect.poll(() => refusal(ask('Restart'))).toBe('accepted');
  await isStuck(a1);

  const force = () =>
    alice.patch(GuestMaintenances, ref, {
      metadata: { annotations: forged },
      spec: { force: { reason: 'Window closes' } },
    });
  expect(await refusal(force())).toContain('without the right to force guestmaintenances');
  await bind('guest-drain-force');
  await expect.poll(() => refusal(force())).toBe('accepted');

  const record = await eventually('the loss on record', async () =>
    (await a1.maintenances()).find(({ status }) => status?.phase === 'Recovering'),
  );
  expect(record.status).toMatchObject({
    trigger: 'Request',
    requester: 'alice',
    forced: { source: 'Person', by: 'alice', reason: 'Window closes' },
  });
  expect(record.status?.forced?.volumes).not.toEqual([]);
  expect(record.status?.forced?.pods).toEqual(expect.arrayContaining([...lab.disrupted(), 'default/queue-0']));
  await expect
    .poll(async () => (await eventsOf(management, record)).find(({ reason }) => reason === 'Forced')?.message)
    .toMatch(/^Forced by alice: \d+ pods cut short/);
});

it('puts a VM that dies during its drain on record, and still gives everything back', async () => {
  const a1 = lab.worker('a1');
  await a1.blockDrain('stubborn');
  const request = await a1.maintain();
  await isStuck(a1);

  await lab.management.fault(VirtualMachineInstances, a1.ref, { power: 'off' });

  const { forced } = await request.reaches('Succeeded');
  expect(forced).toMatchObject({
    source: 'Outside',
    pods: expect.arrayContaining([expect.stringMatching(/^default\/stubborn-/)]),
  });
  await expect.poll(() => lab.leftovers()).toEqual([]);
  expect(lab.moves()).toEqual(['worker-a1 stopped']);
});
