import { expect, it } from 'vitest';
import { NodePools } from '../../../src/api/upstream/hypershift';
import {
  Nodes,
  PersistentVolumeClaims,
  PodDisruptionBudgets,
  Pods,
  VolumeAttachments,
} from '../../../src/api/upstream/kubernetes';
import { hasCondition, isDeleting } from '../../../src/api/object';
import { Evictor } from '../../../src/controller/clusters/evictor';
import { Cache } from '../../../src/kube/cache';
import { budget, daemonSet, deployment, eventually, pod, statefulSet, useLab } from '../support';
import { expectCleanRun, reasonsOf } from '../support/maintenance';

const lab = useLab({ plain: true });
const named = (name: string) => ({ namespace: 'default', name });

it('treats every kind of pod as kubectl and Cluster API do, and critical ones last', async () => {
  await lab.removePlatform(['tenant-a']);
  const a1 = lab.worker('a1');
  const { guest, name: node } = a1;
  await guest.run(
    pod({ name: 'bare', node }),
    pod({ name: 'mirror', node, annotations: { 'kubernetes.io/config.mirror': 'x' } }),
    pod({ name: 'skipped', node, labels: { 'cluster.x-k8s.io/drain': 'skip' } }),
    pod({ name: 'batch', node, labels: { 'cluster.x-k8s.io/drain': 'wait-completed' } }),
    pod({ name: 'slow', node, faults: { 'stop-after': 'never' } }),
    pod({ name: 'helper', node, spec: { priorityClassName: 'system-cluster-critical' } }),
    deployment({ name: 'cache', node, spec: { volumes: [{ name: 'tmp', emptyDir: {} }] } }),
  );

  const request = await a1.maintain({ action: 'DrainOnly' });

  const status = await request.shows('three pods', ({ pods }) => pods?.remaining === 3);
  expect(status.remainingPods).toEqual([
    { ...named('batch'), waitingFor: 'Completion' },
    { ...named('helper'), waitingFor: 'EarlierPods' },
    { ...named('slow'), waitingFor: 'Termination' },
  ]);
  expect(reasonsOf(status.warnings)).toEqual(['EmptyDirData', 'SingleReplica', 'UnmanagedPod']);

  await guest.fault(Pods, named('batch'), { 'complete-after': '0s' });
  await request.shows('two pods', ({ pods }) => pods?.remaining === 2);
  expect(isDeleting(await guest.get(Pods, named('helper')))).toBe(false);

  await guest.fault(Pods, named('slow'), { 'stop-after': '0s' });
  await request.reaches('Held');
  expect(await guest.podsOn(node)).toEqual([
    'default/batch',
    'default/mirror',
    'default/skipped',
    expect.stringMatching(/^shop\/logs-/),
  ]);
});

it('tells a budget that will open from those that never will, and edits none', async () => {
  const [a1, b1] = [lab.worker('a1'), lab.worker('b1')];
  const [kind, twin] = budget({ name: 'twice' }, { maxUnavailable: 1 });
  await Promise.all([
    a1.guest.run(
      deployment({ name: 'paced', node: a1.name, replicas: 3, faults: { 'ready-after': '2s' } }),
      budget({ name: 'paced' }, { maxUnavailable: 1 }),
    ),
    b1.guest.run(deployment({ name: 'twice', node: b1.name }), [kind, twin]),
    b1.blockDrain('lonely'),
  ]);
  await b1.guest.add([kind, { ...twin, metadata: named('again') }]);
  const [paced, stuck] = [await a1.maintain(), await b1.maintain()];

  expect(await paced.isBlockedBy('DisruptionBudgetClosed')).toMatchObject({
    selfResolving: true,
    object: named('paced'),
  });
  expect(await stuck.isBlockedBy('DisruptionBudgetUnsatisfiable')).toMatchObject({
    selfResolving: false,
    object: named('lonely'),
    message: expect.stringContaining('Add a replica'),
  });
  expect(await stuck.isBlockedBy('OverlappingBudgets')).toMatchObject({ selfResolving: false, detail: 'again, twice' });

  await b1.guest.kubectl('scale', 'deployment/lonely', '--replicas=2');
  await b1.guest.delete(PodDisruptionBudgets, named('again'));
  await Promise.all([paced.reaches('Succeeded'), stuck.reaches('Succeeded')]);
  expect((await b1.guest.get(PodDisruptionBudgets, named('lonely'))).metadata.generation).toBe(1);
  await expectCleanRun(lab, ['worker-a1 stopped', 'worker-b1 migrated']);
});

it("outlives a volume's detach, but not a DaemonSet's, and the next guest waits until it is in use again", async () => {
  const [a1, a2] = [lab.worker('a1'), lab.worker('a2')];
  const { guest } = a1;
  const spec = { accessModes: ['ReadWriteMany'], resources: { requests: { storage: '1Gi' } } };
  await guest.add([PersistentVolumeClaims, { metadata: named('spool'), spec }]);
  await guest.run(
    daemonSet({
      name: 'spooler',
      spec: { volumes: [{ name: 'spool', persistentVolumeClaim: { claimName: 'spool' } }] },
    }),
    statefulSet({ name: 'queue', node: a1.name }),
  );
  const claim = await guest.fault(PersistentVolumeClaims, named('data-queue-0'), {
    'detach-after': 'never',
    'attach-after': 'never',
  });

  const first = await a1.maintain();
  const second = await a2.maintain({ action: 'DrainOnly' });

  const waitsOnlyForIt = ({ blockers }: { blockers?: { object?: { name: string } }[] }) =>
    blockers?.map(({ object }) => object?.name).join() === claim.spec?.volumeName;
  await first.shows('only that volume', waitsOnlyForIt);
  expect(lab.moves()).toEqual([]);

  await guest.fault(PersistentVolumeClaims, named('data-queue-0'), { 'detach-after': null });
  await first.shows('the pod that waits for its disk', ({ blockers }) =>
    blockers?.some(({ object }) => object?.name === 'queue-0'),
  );
  expect([(await second.status()).phase, await a1.isInService()]).toEqual(['Queued', true]);

  await guest.fault(PersistentVolumeClaims, named('data-queue-0'), { 'attach-after': null });
  await first.reaches('Succeeded');
  await second.reaches('Held');
  expect(lab.disrupted()).toEqual([]);
});

it("gives up on a volume at the NodePool's detach timeout, and says so", async () => {
  const a1 = lab.worker('a1');
  await lab.management.patch(
    NodePools,
    { namespace: 'clusters', name: 'workers-a' },
    { spec: { nodeVolumeDetachTimeout: '1s' } },
  );
  await a1.guest.run(statefulSet({ name: 'queue', node: a1.name, volumeFaults: { 'detach-after': 'never' } }));

  const status = await (await a1.maintain({ action: 'DrainOnly' })).reaches('Held');

  expect(reasonsOf(status.warnings)).toContain('VolumeNotDetached');
  expect((await a1.guest.list(VolumeAttachments)).some(({ spec }) => spec.nodeName === a1.name)).toBe(true);
  await a1.guest.fault(PersistentVolumeClaims, named('data-queue-0'), { 'detach-after': null });
});

it('does not wait for a dead kubelet, keeps to budgets all the same, and records that nothing was confirmed', async () => {
  const a1 = lab.worker('a1');
  await a1.guest.run(deployment({ name: 'patient', node: a1.name, spec: { terminationGracePeriodSeconds: 3600 } }));
  const lift = await a1.blockDrain();
  await a1.guest.fault(Nodes, { name: a1.name }, { kubelet: 'silent', 'notice-after': '0s' });
  await eventually('the guest to be unknown', async () => !hasCondition(await a1.node(), 'Ready'));

  const request = await a1.maintain();

  await request.isBlockedBy('DisruptionBudgetUnsatisfiable');
  await lift();
  expect(reasonsOf((await request.reaches('Succeeded')).warnings)).toContain('ShutdownUnconfirmed');
  expect([lab.moves(), await a1.isInService()]).toEqual([['worker-a1 stopped'], true]);
});

it('cordons again after someone reopens the guest, and drains what arrived meanwhile', async () => {
  const a1 = lab.worker('a1');
  const lift = await a1.blockDrain();
  const request = await a1.maintain();
  await request.isBlockedBy('DisruptionBudgetUnsatisfiable');

  await a1.guest.cordon(a1.name, false);
  await a1.guest.add(pod({ name: 'latecomer', node: a1.name }));
  await expect.poll(() => a1.isCordoned()).toBe(true);
  await lift();

  await request.reaches('Succeeded');
  await expectCleanRun(lab, ['worker-a1 stopped']);
});

it('keeps pods with emptyDir data or no controller when policy says Block, and does not take throttling for a budget', async () => {
  const [a1, b1] = [lab.worker('a1'), lab.worker('b1')];
  // Prometheus has emptyDir too, and must not count.
  await lab.setPolicy('tenant-a', { drain: { emptyDir: 'Block', unmanagedPods: 'Block' } });
  await a1.guest.run(
    pod({ name: 'bare', node: a1.name }),
    deployment({ name: 'cache', node: a1.name, spec: { volumes: [{ name: 'tmp', emptyDir: {} }] } }),
  );
  await lab.faultTenant('tenant-b', { api: 'throttle-evictions' });

  const [blocked, throttled] = [await a1.maintain(), await b1.maintain()];

  await expect
    .poll(async () => (await blocked.status()).blockers)
    .toMatchObject([
      { reason: 'EmptyDirData', object: { namespace: 'default' } },
      { reason: 'UnmanagedPod', object: named('bare') },
    ]);
  expect(await throttled.isBlockedBy('Throttled')).toMatchObject({ selfResolving: true });
  expect(reasonsOf((await throttled.status()).blockers)).toEqual(['Throttled']);

  await lab.faultTenant('tenant-b', { api: null });
  await lab.setPolicy('tenant-a', {});
  await Promise.all([blocked.reaches('Succeeded'), throttled.reaches('Succeeded')]);
  await expectCleanRun(lab, ['worker-a1 stopped', 'worker-b1 migrated']);
});

it("a late eviction does not hit a pod's successor of the same name", async () => {
  const { guest, name: node } = lab.worker('a1');
  await guest.run(pod({ name: 'db-0', node }));
  const listed = await guest.get(Pods, named('db-0'));
  await guest.delete(Pods, named('db-0'), { gracePeriodSeconds: 0 });
  await guest.run(pod({ name: 'db-0', node: 'worker-a2' }));

  // The controller's own evictor, called by hand: nothing outside it can make it this late.
  const pods = new Cache(guest, Pods);
  pods.set(listed);
  const evictor = new Evictor(pods);
  await evictor.evict([{ pod: listed, basis: '' }]);

  expect(evictor.attempts.get(listed.metadata.uid)?.answer).toBe('Accepted');
  expect(isDeleting(await guest.get(Pods, named('db-0')))).toBe(false);
});
