import { expect, it } from 'vitest';
import { controllerOf, hasCondition, isDeleting } from '../../../src/api/object';
import { SURGE_ANNOTATION } from '../../../src/api/ours/labels';
import { Deployments, PodDisruptionBudgets } from '../../../src/api/upstream/kubernetes';
import { ResourceQuotas } from '../../lab/kinds';
import { killLeader } from '../production/helpers';
import { budget, deployment, eventually, outlastLag, statefulSet, type TestCluster, useLab } from '../support';
import { enforcePolicy } from '../support/admission-policy';
import { expectCleanRun } from '../support/maintenance';
import { eventOf, makeReady, runSlowStarters, subjectsOf, surged } from './support';

const lab = useLab({ plain: true });
const node = 'worker-a1';

const change = (guest: TestCluster, name: string, patch: object) =>
  guest.patch(Deployments, { namespace: 'default', name }, patch);

it('keeps lone replicas up, also under shut budgets, and says why it cannot for others', async () => {
  const { guest } = lab.worker('a1');
  const limits = { one: { minAvailable: 1 }, all: { minAvailable: '100%' }, none: { maxUnavailable: 0 } };
  await guest.run(
    ...Object.entries(limits).flatMap(([name, limit]) => [deployment({ name, node }), budget({ name }, limit)]),
    ...['recreated', 'opted-out'].map((name) => deployment({ name, node })),
    statefulSet({ name: 'ledger', node, claims: false }),
  );
  await change(guest, 'recreated', { spec: { strategy: { type: 'Recreate', rollingUpdate: null } } });
  await change(guest, 'opted-out', { metadata: { annotations: { [SURGE_ANNOTATION]: 'False' } } });
  await lab.setPolicy('tenant-a', { drain: { surge: 'WhenSafe' } });
  const [original] = await guest.podsOf('one');

  const request = await lab.worker('a1').maintain({ dryRun: true });
  const { warnings, blockers } = await request.shows('the plan', (status) => status.pods);
  expect([blockers, subjectsOf(warnings, 'Surged')]).toEqual([[], ['all', 'none', 'one']]);
  expect(subjectsOf(warnings, 'DownUntilReplaced')).toEqual(['ledger', 'opted-out', 'recreated']);
  expect(warnings!.flatMap(({ reason, detail }) => (reason === 'CannotSurge' ? detail : []))).toEqual([
    'NotADeployment',
    'OptedOut',
    'StrategyForbids',
  ]);

  await request.change({ dryRun: false });
  await request.reaches('Succeeded');
  await expectCleanRun(lab, ['worker-a1 stopped']);
  expect(
    lab
      .outages()
      .map(({ name }) => name)
      .sort(),
  ).toEqual(['ledger', 'opted-out', 'recreated']);
  await eventOf(guest, original!, 'GuestDrainSurge');
  expect((await guest.get(Deployments, { namespace: 'default', name: 'one' })).metadata.generation).toBe(1);
});

it('outlasts scaling, a rollout, a deletion and a killed leader, and gives the pod back when cancelled', async () => {
  const { guest } = lab.worker('a1');
  const names = ['scaled-up', 'scaled-away', 'rolled', 'deleted', 'never-ready'];
  await runSlowStarters(lab.worker('a1'), names);
  // Policy says Never, and each opts in.
  for (const name of names) await change(guest, name, { metadata: { annotations: { [SURGE_ANNOTATION]: 'true' } } });
  await outlastLag();
  const [original] = await guest.podsOf('never-ready');

  const request = await lab.worker('a1').maintain();
  await expect.poll(() => surged(guest)).toHaveLength(names.length);
  expect((await surged(guest)).map(({ metadata }) => metadata.ownerReferences)).toMatchObject(
    names.toSorted().map((name) => [{ kind: 'Deployment', name }]),
  );
  await killLeader(lab);
  await change(guest, 'scaled-up', { spec: { replicas: 3 } });
  await change(guest, 'scaled-away', { spec: { replicas: 0 } });
  await change(guest, 'rolled', {
    spec: { template: { metadata: { annotations: { 'lab.guestdrain.io/ready-after': '1s' } } } },
  });
  await guest.delete(Deployments, { namespace: 'default', name: 'deleted' });
  await expect.poll(() => guest.podsOf('scaled-up')).toHaveLength(4);
  await makeReady(guest, 'scaled-up');

  const { blockers } = await request.shows('one pod', ({ pods }) => pods?.remaining === 1);
  expect(blockers).toMatchObject([{ reason: 'SurgeStarting', object: { name: original!.metadata.name } }]);
  await request.end();

  const live = async () => (await guest.podsOf('never-ready')).filter((pod) => !isDeleting(pod));
  await expect
    .poll(live)
    .toMatchObject([{ metadata: { uid: original!.metadata.uid, labels: original!.metadata.labels } }]);
  expect(controllerOf((await live())[0]!)).toEqual(controllerOf(original!));
  await expectCleanRun(lab, []);
  expect(lab.outages()).toEqual([]);
});

it('evicts, as kubectl would, where a quota or an admission rule stands in the way of a surge', async () => {
  const { guest } = lab.worker('a1');
  const tight = { name: 'tight', namespace: 'tight', node };
  await guest.run(deployment(tight), budget(tight, { maxUnavailable: 1 }), deployment({ name: 'guarded', node }));
  const hard = { pods: '1' };
  const quota = await guest.create(ResourceQuotas, { metadata: { namespace: 'tight', name: 'one' }, spec: { hard } });
  // The lab runs no quota controller.
  await guest.patch(ResourceQuotas, quota.metadata, { status: { hard, used: hard } }, 'status');
  await enforcePolicy(guest, 'fixed-labels', {
    matchConstraints: {
      objectSelector: { matchLabels: { app: 'guarded' } },
      resourceRules: [{ apiGroups: [''], apiVersions: ['v1'], resources: ['pods'], operations: ['UPDATE'] }],
    },
    validations: [{ expression: 'object.metadata.labels == oldObject.metadata.labels' }],
  });
  const relabel = () => guest.kubectl('label', 'pods', '-lapp=guarded', 'try=1', '--dry-run=server').catch(String);
  await expect.poll(relabel).toContain('denied');
  await lab.setPolicy('tenant-a', { drain: { surge: 'WhenSafe' } });

  const { warnings } = await (await lab.worker('a1').maintain({ action: 'DrainOnly' })).reaches('Held');
  expect(warnings!.filter(({ reason }) => reason === 'CannotSurge')).toMatchObject([
    { detail: 'Refused' },
    { detail: 'Refused' },
  ]);
  expect(await surged(guest)).toEqual([]);
});

it("surges a replacement in its turn, if its guest's drain begins before the first pod has gone", async () => {
  const { guest } = lab.worker('a1');
  await guest.run(deployment({ name: 'till', node }), budget({ name: 'till' }, { minAvailable: 3 }));
  await lab.setPolicy('tenant-a', { maxUnavailable: 2, drain: { surge: 'WhenSafe' } });

  const first = await lab.worker('a1').maintain({ action: 'DrainOnly' });
  const replacement = await eventually('a Ready replacement', async () =>
    (await guest.podsOf('till')).find((pod) => pod.spec.nodeName !== node && hasCondition(pod, 'Ready')),
  );
  const second = await lab
    .worker(replacement.spec.nodeName === 'worker-a2' ? 'a2' : 'a3')
    .maintain({ action: 'DrainOnly' });
  await expect.poll(() => surged(guest)).toHaveLength(2);
  await guest.delete(PodDisruptionBudgets, { namespace: 'default', name: 'till' });

  await Promise.all([first.reaches('Held'), second.reaches('Held')]);
  expect(lab.outages().filter(({ name }) => name === 'till')).toEqual([]);
});

it("leaves a later drain's surge and run strategy alone while it waits for its own workloads", async () => {
  const a1 = lab.worker('a1');
  await lab.setPolicy('tenant-a', { maxUnavailable: 2 });
  await runSlowStarters(a1, ['slow']);
  await a1.call('stop');
  await a1.reaches('Held');
  await a1.call('start');
  await a1.isBlockedBy('WorkloadsRecovering');

  await a1.guest.run(deployment({ name: 'till', node, faults: { 'ready-after': '2s' } }));
  await lab.setPolicy('tenant-a', { maxUnavailable: 2, drain: { surge: 'WhenSafe' } });
  await outlastLag();
  await a1.call('stop');

  await expect.poll(() => a1.vmi()).toBeUndefined();
  expect(lab.outages().filter(({ name }) => name === 'till')).toEqual([]);
  await expect.poll(async () => (await a1.vm()).spec.runStrategy).toBe('Halted');
});
