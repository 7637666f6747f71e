import { expect, it } from 'vitest';
import { hasCondition, isDeleting } from '../../../src/api/object';
import { MachineDrainRules } from '../../../src/api/upstream/hypershift';
import { Jobs, Pods } from '../../../src/api/upstream/kubernetes';
import { deployment, eventually, job, outlastLag, statefulSet, useLab } from '../support';
import { expectCleanRun } from '../support/maintenance';
import { complete, drainConditionOf, eventOf, subjectsOf } from './support';

const lab = useLab({ plain: true });

it('awaits a marked Job, then keeps a replica Ready, and evicts what fits nowhere last', async () => {
  const a1 = lab.worker('a1');
  const { guest, name: node } = a1;
  const annotations = { 'cluster-autoscaler.kubernetes.io/safe-to-evict': 'false' };
  await guest.run(
    job({ name: 'report', node, annotations }),
    deployment({ name: 'pair', node, replicas: 2, annotations }),
    statefulSet({ name: 'quorum', node, replicas: 2, claims: false }),
    deployment({ name: 'slow', node, faults: { 'stop-after': 'never' } }),
    deployment({ name: 'tied', spec: { nodeSelector: { 'kubernetes.io/hostname': node } } }),
  );
  const before = await guest.podsOn(node);

  const request = await a1.maintain({ dryRun: true });
  const { blockers, warnings } = await request.meets('Blocked');
  expect(blockers).toMatchObject([{ reason: 'PodMustComplete', detail: Object.keys(annotations)[0] }]);
  expect(warnings!.slice(0, 2)).toMatchObject([
    { reason: 'DownUntilGuestBack', object: { name: 'tied' } },
    { reason: 'DownUntilReplaced', object: { name: 'slow' }, detail: expect.stringMatching(/^\d+s$/) },
  ]);
  expect([subjectsOf(warnings, 'MarkNotHonoured').length, subjectsOf(warnings, 'SurgeWouldHelp')]).toEqual([
    2,
    ['slow'],
  ]);

  await request.change({ dryRun: false });
  const [report] = await guest.podsOf('report');
  expect((await drainConditionOf(a1)).message).toContain(`${report!.metadata.name} to run to completion`);
  expect((await drainConditionOf(a1)).message).toContain(
    `${(await request.status()).deadline}. After it the drain keeps`,
  );
  await eventOf(guest, report!, 'GuestDrainBlocked');
  expect((await a1.node())!.metadata.labels).toMatchObject({ 'guestdrain.io/maintenance': 'active' });
  expect([await a1.isCordoned(), await guest.podsOn(node)]).toEqual([true, before]);

  await complete(guest, 'report');
  const { remainingPods } = await request.shows('two pods', ({ pods }) => pods?.remaining === 2);
  expect(remainingPods!.map(({ waitingFor }) => waitingFor)).toEqual(['Termination', 'EverythingElse']);
  await guest.fault(Pods, (await guest.podsOf('slow')).find(isDeleting)!.metadata, { 'stop-after': '0s' });

  await request.reaches('Succeeded');
  await expectCleanRun(lab, ['worker-a1 stopped']);
  expect(lab.outages().map(({ name }) => name)).toEqual(['slow', 'tied']);
  expect(hasCondition(await guest.get(Jobs, { namespace: 'default', name: 'report' }), 'Complete')).toBe(true);
});

it('keeps a last replica while its replacement waits for a guest to come back', async () => {
  const [a1, a2] = [lab.worker('a1'), lab.worker('a2')];
  const { guest } = a1;
  await lab.setPolicy('tenant-a', { maxUnavailable: 2 });
  await a2.fault({ 'shutdown-after': '1h' });
  await (await a2.maintain({ action: 'Restart' })).reaches('Moving');
  const matchExpressions = [{ key: 'kubernetes.io/hostname', operator: 'In', values: [a1.name, a2.name] }];
  const nodeAffinity = {
    requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [{ matchExpressions }] },
  };
  await guest.run(deployment({ name: 'pair', replicas: 2, spec: { affinity: { nodeAffinity } } }));

  const request = await a1.maintain({ action: 'DrainOnly' });
  await request.shows('one pod', ({ pods }) => pods?.remaining === 1);
  await request.isBlockedBy('LastReadyReplica');
  await a2.fault({ 'shutdown-after': null });

  await request.reaches('Held');
  expect(lab.outages()).toEqual([]);
});

it("follows Cluster API's MachineDrainRules, and awaits every Job under All", async () => {
  const a1 = lab.worker('a1');
  const { guest, name: node } = a1;
  const rule = (name: string, app: string, drain: object, machines?: object[]) =>
    lab.management.create(MachineDrainRules, {
      metadata: { namespace: a1.ref.namespace, name },
      spec: { drain, machines, pods: [{ selector: { matchLabels: { app } } }] },
    });
  await rule('a-elsewhere', 'first', { behavior: 'Skip' }, [{ clusterSelector: { matchLabels: { env: 'test' } } }]);
  await rule('b-stays', 'stays', { behavior: 'Skip' });
  await rule('c-last', 'last', { behavior: 'Drain', order: 100 });
  await rule('d-overruled', 'last', { behavior: 'Skip' });
  await lab.setPolicy('tenant-a', { drain: { awaitJobs: 'All' } });
  await guest.run(
    job({ name: 'unmarked', node }),
    deployment({ name: 'first', node, faults: { 'stop-after': 'never' } }),
    ...['stays', 'last'].map((name) => deployment({ name, node })),
  );
  await outlastLag();

  const request = await a1.maintain({ action: 'DrainOnly' });
  expect(await request.isBlockedBy('PodMustComplete')).toMatchObject({ detail: 'drain.awaitJobs: All' });
  await complete(guest, 'unmarked');
  const { remainingPods } = await request.shows('two pods', ({ pods }) => pods?.remaining === 2);
  expect(remainingPods!.map(({ waitingFor }) => waitingFor)).toEqual(['Termination', 'EarlierPods']);
  const first = await eventually('the eviction', async () => (await guest.podsOf('first')).find(isDeleting));
  await guest.fault(Pods, first.metadata, { 'stop-after': '0s' });

  await request.reaches('Held');
  expect((await guest.podsOn(node)).filter((key) => /^default\/(first|last|stays)/.test(key))).toEqual([
    expect.stringMatching(/^default\/stays-/),
  ]);
});
