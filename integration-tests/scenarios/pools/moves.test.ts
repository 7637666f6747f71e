import { expect, test } from 'vitest';
import { NodePools } from '../../../src/api/upstream/hypershift';
import { Pods } from '../../../src/api/upstream/kubernetes';
import { TENANT_LABEL } from '../../../src/api/ours/labels';
import { GuestMaintenances } from '../../../src/api/ours/maintenance';
import { controllerOf, isDeleting } from '../../../src/api/object';
import { NodePoolMoves } from '../../../src/api/ours/pools';
import { killLeader } from '../production/helpers';
import { deployment, useLab } from '../support';
import { inClusters, Pools, serverPool, vmPool } from './support';

const lab = useLab();
const pools = new Pools(lab);

test('capacity moves from servers to VMs across a pause, and back again', async () => {
  const guest = lab.guest('tenant-c');
  await pools.add(vmPool({ initialReplicas: 0 }));
  await pools.hasReady('vms', 0);
  const [first, second] = await pools.nodeNames('tenant-c');
  const letGo = await pools.linger('tenant-c', first);

  await pools.move('there', { from: 'metal', to: 'vms', nodes: 2, sourceNodes: [first] });
  await pools.moveWaitsFor('there', 'NodeLeaving');
  expect(await guest.isCordoned(second)).toBe(true);
  await pools.editMove('there', { paused: true });
  await letGo();

  const paused = await pools.moveWaitsFor('there', 'Paused');
  expect(paused.departures).toMatchObject([
    { node: first, stage: 'Removed' },
    { node: second, stage: 'Waiting' },
  ]);
  expect(await pools.replicas('metal', 'vms')).toEqual([1, 2]);

  await pools.editMove('there', { paused: false });
  await pools.moveReaches('there', 'Succeeded');
  expect(await pools.replicas('metal', 'vms')).toEqual([0, 2]);

  await pools.move('back', { from: 'vms', to: 'metal', nodes: 2 });
  await pools.moveReaches('back', 'Succeeded');
  await pools.hasReady('vms', 0);
  expect(await pools.replicas('metal', 'vms')).toEqual([2, 0]);
  expect(lab.ledger()).toMatchObject([
    { event: 'stopped', disrupted: [] },
    { event: 'stopped', disrupted: [] },
  ]);
  expect(await pools.leftovers()).toEqual([]);
});

test('drained servers wait for their release, and going back is an uncordon', async () => {
  const guest = lab.guest('tenant-c');
  await pools.add(vmPool());
  await pools.hasReady('vms', 1);
  const keep = { from: 'metal', to: 'vms', nodes: 1, addNodes: 0, sourceNodes: ['server-1'], release: 'Manual' };
  const shopPods = async () =>
    (await guest.list(Pods, { namespace: 'shop', fieldSelector: 'spec.nodeName=server-1' })).map(
      (pod) => controllerOf(pod)?.kind,
    );
  expect(await shopPods()).not.toEqual(['DaemonSet']);

  await pools.move('trial', keep);
  expect((await pools.moveReaches('trial', 'Held')).blockers).toEqual([]);
  expect([await guest.isCordoned('server-1'), await shopPods()]).toEqual([true, ['DaemonSet']]);
  await pools.editMove('trial', { ended: true });
  await pools.moveReaches('trial', 'Cancelled');
  expect([await guest.isCordoned('server-1'), await pools.replicas('metal')]).toEqual([false, [2]]);

  await pools.move('for-good', keep);
  await pools.moveReaches('for-good', 'Held');
  await pools.editMove('for-good', { release: 'Immediately' });
  await pools.moveReaches('for-good', 'Succeeded');
  expect(await pools.nodeNames('tenant-c')).not.toContain('server-1');
  expect([await pools.replicas('metal'), await pools.leftovers()]).toEqual([[1], []]);
});

test("a move from native VMs lists what cannot follow, shares the tenant's budget, and can be ended", async () => {
  const [b1, b2, b3] = (['b1', 'b2', 'b3'] as const).map((id) => lab.worker(id));
  // With one guest held and two leaving, the routers would have one node between them.
  await lab.removePlatform(['tenant-b']);
  await pools.add(serverPool({ initialReplicas: 0, taints: [] }));
  await b1.guest.run(deployment({ name: 'pinned', spec: { nodeSelector: { 'kubernetes.io/hostname': b1.name } } }));
  await pools.hasReady('servers', 0);

  await pools.move('out', {
    from: 'workers-b',
    to: 'servers',
    nodes: 2,
    addNodes: 1,
    sourceNodes: [b1.name, b2.name],
    dryRun: true,
  });
  const plan = await pools.moveWaitsFor('out', 'PodsStranded');
  expect(plan.cannotFollow[0]).toMatchObject({
    name: expect.stringContaining('pinned'),
    obstacle: 'NodeSelector',
    stranded: true,
  });
  expect(plan.capacity).toMatchObject({ removed: { cpu: 8 }, added: { cpu: 16 }, matchingAddNodes: 1 });
  expect(await pools.replicas('workers-b', 'servers')).toEqual([3, 0]);
  await b1.guest.kubectl('delete', 'deployment', 'pinned');

  const hold = { namespace: b3.ref.namespace, name: 'hold' };
  await lab.management.create(GuestMaintenances, {
    metadata: hold,
    spec: { virtualMachineName: b3.name, action: 'DrainOnly' },
  });
  await b3.reaches('Held');
  const lift = await b2.blockDrain();
  await pools.editMove('out', { dryRun: false });
  await pools.moveWaitsFor('out', 'TenantBudgetFull');
  expect([await b1.isCordoned(), await pools.replicas('workers-b', 'servers')]).toEqual([false, [3, 1]]);

  await lab.management.delete(GuestMaintenances, hold);
  const stuck = await pools.moveWaitsFor('out', 'DisruptionBudgetUnsatisfiable');
  expect(stuck.departures.map(({ stage }) => stage)).toEqual(['Waiting', 'Waiting']);
  expect(await b2.isCordoned()).toBe(true);

  const letGo = await pools.linger('tenant-b', b1.name);
  await lift();
  await pools.moveWaitsFor('out', 'NodeLeaving');
  await pools.editMove('out', { paused: true });
  await letGo();
  await pools.moveWaitsFor('out', 'Paused');
  await pools.editMove('out', { ended: true });
  expect(await pools.moveReaches('out', 'Cancelled')).toMatchObject({ outcome: 'RequestEnded', tenant: 'tenant-b' });
  await expect(pools.editMove('out', { ended: false })).rejects.toThrow('cannot be resumed');
  const labelSelector = `${TENANT_LABEL}=tenant-b`;
  expect(await lab.management.list(NodePoolMoves, { labelSelector })).toHaveLength(1);
  expect(await b2.isInService()).toBe(true);
  expect(await pools.replicas('workers-b', 'servers')).toEqual([2, 1]);
  expect(lab.ledger()).toMatchObject([{ vm: b1.name, event: 'stopped', disrupted: [] }]);
  expect(await pools.leftovers()).toEqual([]);
});

test('a node leaves although a pod keeps coming back to it, and not because its Machine cannot be read', async () => {
  const b1 = lab.worker('b1');
  await pools.add(serverPool({ initialReplicas: 0, taints: [] }));
  const preference = { matchExpressions: [{ key: 'kubernetes.io/hostname', operator: 'In', values: [b1.name] }] };
  const affinity = { nodeAffinity: { preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 100, preference }] } };
  const tolerations = [{ operator: 'Exists', effect: 'NoSchedule' }];
  await b1.guest.run(deployment({ name: 'homing', spec: { affinity, tolerations } }));
  const letGo = await pools.linger('tenant-b', b1.name);

  await pools.move('out', { from: 'workers-b', to: 'servers', nodes: 1, sourceNodes: [b1.name] });
  await pools.moveWaitsFor('out', 'NodeLeaving');
  await lab.serveClusterApi({ machines: 'withdrawn' });
  const blind = await pools.moveWaitsFor('out', 'WatchLost');
  expect([blind.departures[0].stage, await pools.replicas('workers-b', 'servers')]).toEqual(['Draining', [2, 1]]);
  await pools.reaches('servers', ({ message }) => message.includes('does not serve machines'));
  await lab.serveClusterApi();

  await letGo();
  await pools.moveReaches('out', 'Succeeded');
  const returned = expect.arrayContaining([expect.stringContaining('default/homing')]);
  expect(lab.ledger()).toMatchObject([{ vm: b1.name, event: 'stopped', disrupted: [], returned }]);
});

test('the STATUS column of a preview shows its warnings, and a tenant that cannot be reached', async () => {
  const statusOf = async (kind) => JSON.stringify(await lab.management.kubectl('get', kind, '-n', 'clusters'));
  await pools.add(serverPool({ initialReplicas: 2, dryRun: true }, { hardware: 'gpu' }));
  await pools.add(vmPool({ initialReplicas: 0 }));
  await pools.move('shrink', { from: 'metal', to: 'vms', nodes: 2, dryRun: true });
  await expect
    .poll(() => statusOf('hybridnodepools'))
    .toMatch(/Warning: Too few matching servers are free: 1\/2.* It would take these servers: gpu-1/);
  await expect.poll(() => statusOf('nodepoolmoves')).toMatch(/Warning: .* cpu 8 for 32/);

  for (const tenant of ['tenant-b', 'tenant-c']) await lab.faultTenant(tenant, { api: 'cut' });
  await expect.poll(() => statusOf('hybridnodepools')).toMatch(/cannot be reached/);
  await expect.poll(() => statusOf('nodepoolmoves')).toMatch(/cannot be reached/);
});

test('a target that never comes up leaves the source untouched and gets its autoscaling back', async () => {
  await pools.add(serverPool({ initialReplicas: 1, taints: [] }, { hardware: 'gpu' }));
  await pools.hasReady('servers', 1);
  const autoScaling = { min: 1, max: 3 };
  await lab.management.patch(NodePools, inClusters('servers'), { spec: { replicas: null, autoScaling } });
  const { generation } = (await pools.nodePool('workers-b')).metadata;

  await pools.move('never', { from: 'workers-b', to: 'servers', nodes: 1, dryRun: true });
  await expect
    .poll(async () => (await pools.moveReaches('never', 'Planned')).warnings.map(({ reason }) => reason))
    .toEqual(expect.arrayContaining(['FreeServers', 'AutoscalingSuspended']));
  await pools.editMove('never', { dryRun: false });
  const waiting = await pools.moveWaitsFor('never', 'TargetNotReady');
  expect(waiting.warnings.map(({ reason }) => reason)).toEqual(
    expect.arrayContaining(['FreeServers', 'AutoscalingSuspended']),
  );
  await pools.stalls('servers', 'NoFreeServer');
  expect((await pools.nodePool('servers')).spec.autoScaling).toBeUndefined();

  // A paused pool does not shrink, which holds the move in its ending.
  await lab.patchPool('servers', { spec: { pausedUntil: 'true' } });
  await pools.editMove('never', { targetTimeout: '1s' });
  await pools.moveWaitsFor('never', 'PoolBusy');
  await killLeader(lab);
  await lab.patchPool('servers', { spec: { pausedUntil: null } });
  expect((await pools.moveReaches('never', 'Failed')).outcome).toBe('TargetTimedOut');
  expect((await pools.nodePool('servers')).spec.autoScaling).toEqual(autoScaling);
  await expect
    .poll(async () => (await pools.machinesOf('servers')).map(({ status }) => status?.nodeRef?.name))
    .toEqual(['gpu-1']);
  expect((await pools.nodePool('workers-b')).metadata.generation).toBe(generation);
  expect((await pools.machinesOf('workers-b')).filter(isDeleting)).toEqual([]);
  expect([lab.ledger(), await pools.leftovers()]).toEqual([[], []]);
});
