import { expect, it } from 'vitest';
import { PodDisruptionBudgets, Pods } from '../../../src/api/upstream/kubernetes';
import { NOTICE_ANNOTATION } from '../../../src/api/ours/labels';
import type { Built } from '../../lab/fixture/workloads';
import { ValidatingWebhooks } from '../../lab/kinds';
import { budget, deployment, eventually, pod, statefulSet, type TestCluster, useLab } from '../support';
import { expectCleanRun, reasonsOf } from '../support/maintenance';

const lab = useLab();
const named = (name: string) => ({ namespace: 'default', name });
const tolerant = { tolerations: [{ operator: 'Exists', effect: 'NoSchedule' }] };

/** Every pod that the workload's ReplicaSet has ever made. */
async function podsMadeFor(guest: TestCluster, app: string) {
  const events = await guest.kubectl(
    'get',
    'events',
    '--field-selector=reason=SuccessfulCreate',
    '-o',
    'jsonpath={.items[*].message}',
  );
  return events.match(new RegExp(`pod: ${app}-`, 'g'))?.length;
}

it('evicts once what ignores the cordon, lets it stay when it is back, and holds the VM if its budget objects', async () => {
  const [a1, b1] = [lab.worker('a1'), lab.worker('b1')];
  const app = `clingy${Date.now()}`;
  await Promise.all([
    a1.guest.run(deployment({ name: app, node: a1.name, replicas: 2, spec: tolerant })),
    b1.guest.run(
      deployment({
        name: 'pair',
        replicas: 2,
        node: b1.name,
        spec: tolerant,
      }),
      budget({ name: 'pair' }, { minAvailable: 1 }),
      deployment({ name: 'named', spec: { nodeName: b1.name } }),
    ),
  ]);

  const [free, held] = [await a1.maintain(), await b1.maintain({ action: 'DrainOnly' })];

  expect(reasonsOf((await free.reaches('Succeeded')).warnings)).toContain('PodReturned');
  await expect.poll(() => podsMadeFor(a1.guest, app)).toBe(4);
  expect(lab.returned().filter((name) => name.includes(app))).toHaveLength(2);
  expect(await held.isBlockedBy('ReturnedPodsOverBudget')).toMatchObject({
    selfResolving: false,
    object: named('pair'),
  });

  await b1.guest.delete(PodDisruptionBudgets, named('pair'));
  await held.reaches('Held');
  expect(await b1.guest.podsOn(b1.name)).toContainEqual(expect.stringMatching(/^default\/named-/));
  await held.end();
  await expectCleanRun(lab, ['worker-a1 stopped']);
});

it("lets a critical pod go ahead of a helper whose budget waits for it, and keeps a completed pod's logs", async () => {
  const { guest, name: node } = lab.worker('a1');
  await guest.run(
    deployment({ name: 'storage', node }),
    budget({ name: 'storage' }, { minAvailable: 1 }),
    pod({ name: 'registry', node, spec: { priorityClassName: 'system-cluster-critical' } }),
    pod({ name: 'batch', node, labels: { 'cluster.x-k8s.io/drain': 'wait-completed' } }),
  );
  const reason = `${'x'.repeat(299)}🔧 and more`;

  const request = await lab.worker('a1').maintain({ action: 'DrainOnly', reason });

  await request.isBlockedBy('PodMustComplete');
  await guest.fault(Pods, named('batch'), { 'complete-after': '0s' });
  await eventually('the critical pod to go', async () => !(await guest.find(Pods, named('registry'))));
  await guest.delete(PodDisruptionBudgets, named('storage'));
  await request.reaches('Held');
  expect(await guest.podsOn(node)).toContain('default/batch');
  expect((await lab.worker('a1').node())?.metadata.annotations?.[NOTICE_ANNOTATION]).toMatch(/: x{299}$/);
});

it('holds the next guest while replacements cannot be created, and names their workloads', async () => {
  const [a1, a2] = [lab.worker('a1'), lab.worker('a2')];
  const { guest } = a1;
  const labels = { checked: 'true' };
  await guest.run(
    deployment({ name: 'api', node: a1.name, labels }),
    statefulSet({ name: 'queue', node: a1.name, labels }),
  );
  const webhook = {
    name: 'policy.example.com',
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    clientConfig: { service: { namespace: 'default', name: 'missing' } },
    objectSelector: { matchLabels: labels },
    rules: [{ apiGroups: [''], apiVersions: ['v1'], resources: ['pods'], operations: ['CREATE'] }],
  };
  await guest.create(ValidatingWebhooks, { metadata: { name: 'policy' }, webhooks: [webhook] });
  await expect
    .poll(() => guest.kubectl('run', 'probe', '--image=x', '--labels=checked=true', '--dry-run=server').catch(String))
    .toContain('policy.example.com');

  const [first, second] = [await a1.maintain(), await a2.maintain({ action: 'DrainOnly' })];

  await expect
    .poll(async () => (await first.status()).blockers?.filter(({ reason }) => reason === 'WorkloadShort'))
    .toMatchObject([
      {
        object: { kind: 'Deployment', name: 'api' },
        selfResolving: false,
        detail: expect.stringContaining('policy.example.com'),
      },
      { object: { kind: 'StatefulSet', name: 'queue' }, detail: '0 of 1' },
    ]);
  expect([(await second.status()).phase, await a2.isCordoned()]).toEqual(['Queued', false]);

  await guest.delete(ValidatingWebhooks, { name: 'policy' });
  await first.reaches('Succeeded');
  await second.reaches('Held');
});

it('names a replacement that the scheduler cannot place, and tells pods that were never Ready from an operator', async () => {
  const [a1, b1] = [lab.worker('a1'), lab.worker('b1')];
  const owner = { apiVersion: 'postgresql.example.com/v1', kind: 'Cluster', name: 'pg', uid: 'pg', controller: true };
  const primaryOn = (node: string): Built => {
    const [kind, primary] = pod({ name: 'pg', node });
    return [kind, { ...primary, metadata: { ...primary.metadata, name: `pg-${node}`, ownerReferences: [owner] } }];
  };
  const spec = { nodeSelector: { disk: 'fast' } };
  await a1.guest.kubectl('label', 'node', 'worker-a1', 'worker-a2', 'disk=fast');
  await Promise.all([
    a1.guest.run(
      deployment({ name: 'fussy', node: a1.name, replicas: 2, spec, faults: { 'stop-after': '0s' } }),
      budget({ name: 'fussy' }, { maxUnavailable: 1 }),
    ),
    b1.guest.run(primaryOn(b1.name), budget({ name: 'pg' }, { minAvailable: 1 })),
    b1.guest.add(
      deployment({ name: 'broken', node: b1.name, replicas: 2, faults: { 'ready-after': 'never' } }),
      budget({ name: 'broken' }, { maxUnavailable: 1 }),
    ),
  ]);
  // The room is there when the drain begins, and gone before its evictions get through.
  await lab.faultTenant('tenant-a', { api: 'throttle-evictions' });
  const unplaced = await a1.maintain();
  await unplaced.isBlockedBy('Throttled');
  await a1.guest.kubectl('label', 'node', 'worker-a2', 'disk-');
  await lab.faultTenant('tenant-a', { api: null });

  const blocker = await unplaced.isBlockedBy('ReplacementUnschedulable');
  const pending = (await a1.guest.podsOf('fussy')).filter(({ spec }) => !spec.nodeName);
  expect(blocker).toMatchObject({ selfResolving: false, object: { name: pending[0]?.metadata.name } });

  const preview = await b1.maintain({ dryRun: true });
  expect((await preview.isBlockedBy('UnreadyPodHeld')).message).toContain('unhealthyPodEvictionPolicy: AlwaysAllow');
  await preview.change({ dryRun: false });
  await preview.reaches('Draining');
  expect(await preview.isBlockedBy('AwaitingOperator')).toMatchObject({ selfResolving: true, detail: 'Cluster pg' });

  await b1.guest.add(primaryOn('worker-b2'));
  await b1.guest.patch(PodDisruptionBudgets, named('broken'), { spec: { unhealthyPodEvictionPolicy: 'AlwaysAllow' } });
  await a1.guest.kubectl('label', 'node', 'worker-a2', 'disk=fast');
  await Promise.all([unplaced.reaches('Succeeded'), preview.reaches('Succeeded')]);
  expect(lab.disrupted()).toEqual([]);
});

it('foresees that a hostname spread keeps a budget shut, and evicts nothing', async () => {
  const a1 = lab.worker('a1');
  const spread = {
    maxSkew: 1,
    topologyKey: 'kubernetes.io/hostname',
    whenUnsatisfiable: 'DoNotSchedule',
    labelSelector: { matchLabels: { app: 'even' } },
  };
  await a1.guest.run(
    deployment({ name: 'even', replicas: 9, spec: { topologySpreadConstraints: [spread] } }),
    budget({ name: 'even' }, { maxUnavailable: 1 }),
  );
  const before = await a1.guest.podsOn(a1.name);

  const request = await a1.maintain();

  expect(await request.isBlockedBy('DrainCannotFinish')).toMatchObject({
    selfResolving: false,
    object: named('even'),
    message: expect.stringMatching(/Unschedulable, such as even-.* \(topology spread\)/),
  });
  expect([await a1.guest.podsOn(a1.name), await a1.isCordoned()]).toEqual([before, false]);
  await a1.guest.patch(PodDisruptionBudgets, named('even'), { spec: { maxUnavailable: 3 } });
  await request.reaches('Succeeded');
  await expectCleanRun(lab, ['worker-a1 stopped']);
});
