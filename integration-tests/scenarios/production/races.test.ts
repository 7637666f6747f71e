// What is rare in the soak, made certain.

import { expect, it, onTestFinished } from 'vitest';
import { GATES } from '../../../src/api/ours/installation';
import { FINALIZER, MAINTENANCE_LABEL } from '../../../src/api/ours/labels';
import { GuestMaintenances } from '../../../src/api/ours/maintenance';
import { NodePoolMoves } from '../../../src/api/ours/pools';
import { Nodes, Pods, Webhooks } from '../../../src/api/upstream/kubernetes';
import { VirtualMachineInstances } from '../../../src/api/upstream/kubevirt';
import { NodeMaintenances } from '../../lab/kinds';
import { VIRT_HANDLER } from '../../lab/kubevirt/types';
import { inClusters, Pools, serverPool, vmPool } from '../pools/support';
import { budget, deployment, statefulSet, useLab, type Worker } from '../support';
import { enforcePolicy } from '../support/admission-policy';
import { expectCleanRun, isStuck } from '../support/maintenance';

const lab = useLab();

async function endInstance({ name, ref }: Worker, phase: string) {
  const asTheLabsHandler = [`--as=${VIRT_HANDLER}`, '--as-group=system:masters'];
  const patch = ['--type=merge', '-p', JSON.stringify({ status: { phase } })];
  await lab.management.kubectl('patch', 'vmi', name, '-n', ref.namespace, ...patch, ...asTheLabsHandler);
}

/** Holds the controller between switching a VM's run strategy and deleting its instance, as the death of a leader does. */
async function refuseDeletionWhileRunning({ name, ref }: Worker) {
  const { management } = lab;
  const resourceRules = [
    { apiGroups: ['kubevirt.io'], apiVersions: ['v1'], resources: ['virtualmachineinstances'], operations: ['DELETE'] },
  ];
  await enforcePolicy(management, 'no-deletion', {
    matchConstraints: { resourceRules },
    validations: [{ expression: "oldObject.status.phase != 'Running'" }],
  });
  const tryIt = () => management.kubectl('delete', 'vmi', name, '-n', ref.namespace, '--dry-run=server').catch(String);
  await expect.poll(tryIt).toContain('no-deletion');
}

it('keeps KubeVirt from marking a VM that is evicted as it starts', async () => {
  const a1 = lab.worker('a1');
  const crashed = (await a1.vmi())!.metadata.uid;
  await lab.lagWatches('2s', { cluster: 'management', kind: VirtualMachineInstances });
  await lab.management.fault(VirtualMachineInstances, a1.ref, { power: 'off' });
  await expect.poll(async () => (await a1.vmi())?.metadata.uid ?? crashed).not.toBe(crashed);

  const evictAndList = () =>
    a1.evict().then(
      () => 'evicted',
      () => a1.maintenances(),
    );
  await expect.poll(evictAndList).toMatchObject([{ status: { trigger: expect.any(String) } }]);
  expect((await a1.vmi())?.status?.evacuationNodeName).toBeUndefined();
  expect((await a1.reaches('Succeeded')).status?.trigger).toBe('Eviction');
});

it('leaves a VM running that its owner starts the moment that it has stopped', async () => {
  const a1 = lab.worker('a1');
  await lab.lagWatches('2s', { cluster: 'management', kind: VirtualMachineInstances });
  await a1.call('stop');
  await expect.poll(() => a1.vmi()).toBeUndefined();
  await a1.call('start');

  await a1.reaches('Succeeded');
  expect((await a1.vm()).spec.runStrategy).toBe('Always');
  await expectCleanRun(lab, ['worker-a1 stopped']);
});

it("gives a VM its owner's Halted back if it crashes just before it would be stopped", async () => {
  const a1 = lab.worker('a1');
  const strategy = async () => (await a1.vm()).spec.runStrategy;
  const lift = await a1.blockDrain();
  await a1.call('stop');
  await isStuck(a1);
  await refuseDeletionWhileRunning(a1);
  await lift();
  await expect.poll(strategy).toBe('Manual');
  await lab.management.fault(VirtualMachineInstances, a1.ref, { power: 'off' });

  await a1.reaches('Held');
  await expect.poll(async () => [await a1.vmi(), await strategy()]).toEqual([undefined, 'Halted']);
  expect((await a1.machine())?.status?.phase).not.toBe('Failed');
  await a1.call('start');
  await a1.reaches('Succeeded');
});

it('does not leave a VM down that crashed as its owner started it again', async () => {
  const a1 = lab.worker('a1');
  const catchUp = await lab.lagWatches('60s', { cluster: 'management', kind: VirtualMachineInstances });
  await a1.call('stop');
  await expect.poll(() => a1.vmi()).toBeUndefined();
  await a1.fault({ 'boot-after': '1h' });
  await a1.call('start');
  await expect.poll(async () => (await a1.vmi())?.status?.phase).toBe('Scheduling');
  await endInstance(a1, 'Failed');
  await a1.fault({ 'boot-after': null });
  await catchUp();

  await a1.reaches('Succeeded');
  expect((await a1.vm()).spec.runStrategy).toBe('Always');
  await expectCleanRun(lab, ['worker-a1 stopped']);
});

it("ends a restart though KubeVirt never heard that it had recorded the instance's end", async () => {
  const a1 = lab.worker('a1');
  await a1.fault({ 'shutdown-after': '1h' });
  await a1.call('restart');
  await expect.poll(() => lab.moves()).toEqual(['worker-a1 stopped']);
  await endInstance(a1, 'Succeeded');

  await a1.reaches('Succeeded');
  await expectCleanRun(lab, ['worker-a1 stopped']);
});

it('does not spend a budget on the strength of a pod whose VM is down', async () => {
  const [b1, b2] = [lab.worker('b1'), lab.worker('b2')];
  await lab.setPolicy('tenant-b', { maxUnavailable: 2 });
  await b1.guest.run(deployment({ name: 'trio', replicas: 3 }), budget({ name: 'trio' }, { minAvailable: 2 }));
  const pods = async () => (await b1.guest.podsOf('trio')).map(({ metadata }) => metadata.name);
  const before = await pods();

  await b1.fault({ 'shutdown-after': '1h' });
  await b1.maintain({ action: 'Restart', force: { reason: 'Hung' } });
  await b1.reaches('Moving');
  await b2.maintain({ action: 'DrainOnly' });
  await expect
    .poll(async () => (await b2.maintenances())[0].status?.blockers?.map(({ object }) => object?.name))
    .toContain('trio');
  expect(await pods()).toEqual(before);

  await b1.fault({ 'shutdown-after': null });
  await b2.reaches('Held');
});

it('has its finalizer on a request before a deletion can be in flight', async () => {
  const a1 = lab.worker('a1');
  const catchUp = await lab.lagWatches('30s', { cluster: 'management', kind: GuestMaintenances });
  const finalizersOf = async ({ ref }) => (await lab.management.get(GuestMaintenances, ref)).metadata.finalizers;
  const [real, preview] = [await a1.maintain(), await a1.maintain({ dryRun: true })];
  expect([await finalizersOf(real), await finalizersOf(preview)]).toEqual([[FINALIZER], undefined]);
  await preview.change({ dryRun: false });
  expect(await finalizersOf(preview)).toEqual([FINALIZER]);

  for (const { ref } of [real, preview]) await lab.management.delete(GuestMaintenances, ref);
  await catchUp();
  await expect.poll(() => a1.maintenances()).toEqual([]);
  await expect.poll(() => lab.leftovers()).toEqual([]);
});

it("plugs volumes into a guest whose host has medik8s' taint", async () => {
  const a1 = lab.worker('a1');
  await a1.blockDrain('stubborn');
  await lab.management.create(NodeMaintenances, { metadata: { name: 'firmware' }, spec: { nodeName: 'host-1' } });
  await a1.reaches('Draining');

  await a1.guest.run(statefulSet({ name: 'late', spec: { nodeName: a1.name } }));
  expect((await a1.guest.podsOf('late')).map(({ status }) => status?.phase)).toEqual(['Running']);
});

it('has a hotplug pod made again that was created while its webhook was out of reach', async () => {
  const a1 = lab.worker('a1');
  const { webhooks } = await lab.management.get(Webhooks, GATES);
  const path = `/webhooks/${webhooks.findIndex(({ name }) => name.startsWith('hotplug'))}/objectSelector/matchLabels`;
  const select = (app: string) =>
    lab.management.patch(Webhooks, GATES, [{ op: 'replace', path, value: { 'kubevirt.io': app } }]);
  const waiting = () =>
    lab.management.list(Pods, { labelSelector: 'kubevirt.io=hotplug-disk', fieldSelector: 'spec.nodeName=' });

  await select('nothing');
  onTestFinished(() => select('hotplug-disk'));
  // Meanwhile the API server hears of that.
  await a1.guest.run(deployment({ name: 'early' }));
  await lab.management.cordon('host-1');
  const started = a1.guest.run(statefulSet({ name: 'late', spec: { nodeName: a1.name } }));
  await expect.poll(waiting).toMatchObject([{ status: { conditions: [{ reason: 'Unschedulable' }] } }]);

  await select('hotplug-disk');
  await started;
  expect(await waiting()).toEqual([]);
});

it('names a dead Node that has no Machine, and goes on once that is deleted', async () => {
  const a1 = lab.worker('a1');
  const status = { conditions: [{ type: 'Ready', status: 'Unknown' }] };
  const { metadata } = await a1.guest.create(Nodes, { metadata: { name: 'abandoned' }, status });
  const request = await a1.maintain({ action: 'DrainOnly', dryRun: true });
  expect(await a1.isBlockedBy('NodeWithoutMachine')).toMatchObject({
    object: { name: 'abandoned' },
    selfResolving: false,
  });

  await request.change({ dryRun: false });
  await request.reaches('Queued');
  await a1.guest.delete(Nodes, { name: metadata.name });
  await a1.reaches('Held');
});

it('asks for the deletion of no dead Node that a new Machine may yet claim', async () => {
  const [pools, b1] = [new Pools(lab), lab.worker('b1')];
  await pools.add(serverPool({}, { hardware: 'gpu' }));
  await pools.hasReady('servers', 1);
  await pools.scale('servers', 2);
  await pools.stalls('servers', 'NoFreeServer');
  const status = { conditions: [{ type: 'Ready', status: 'Unknown' }] };
  await b1.guest.create(Nodes, { metadata: { name: 'returning' }, status });

  const preview = await b1.maintain({ dryRun: true });
  const { blockers } = await preview.shows('a blocker', ({ blockers }) =>
    blockers?.some(({ object }) => object?.name === 'returning'),
  );
  expect(blockers).toMatchObject([{ reason: 'TenantBudgetFull', selfResolving: true }]);

  await pools.scale('servers', 1);
  await preview.isBlockedBy('NodeWithoutMachine');
});

it('leaves no notice on a guest whose planned work was called off while a move held it', async () => {
  const [pools, guest] = [new Pools(lab), lab.guest('tenant-c')];
  await pools.add(vmPool());
  const [{ vm, node }] = (await pools.hasReady('vms', 1)).members;
  const label = async () => (await guest.get(Nodes, { name: node })).metadata.labels?.[MAINTENANCE_LABEL];
  const [planned, move] = [{ namespace: vm.namespace, name: 'planned' }, inClusters('held')];

  const spec = { virtualMachineName: vm.name, action: 'Restart', notBefore: '2999-01-01T00:00:00Z' };
  await lab.management.create(GuestMaintenances, { metadata: planned, spec });
  await expect.poll(label).toBe('scheduled');
  await lab.management.create(NodePoolMoves, {
    metadata: move,
    spec: { from: 'vms', to: 'metal', nodes: 1, release: 'Manual' },
  });
  await expect.poll(() => guest.isCordoned(node)).toBe(true);
  await lab.management.delete(GuestMaintenances, planned);
  await expect.poll(label).toBeUndefined();
  await lab.management.delete(NodePoolMoves, move);

  await expect.poll(() => lab.leftovers()).toEqual([]);
});
