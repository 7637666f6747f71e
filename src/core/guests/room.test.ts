import { expect, it } from 'vitest';
import { NODE_POOL_KEY } from '../../api/upstream/hypershift';
import { planRemoval } from '../spares/removal';
import { Model } from '../testing/model';
import { update } from '../testing/simulation';
import { meta, node } from '../testing/objects';
import { replicated } from '../testing/workloads';

/** A tenant with one open guest, which has one pod. */
function oneGuest(drain: object = {}, pool: object = {}, podOptions: object = {}) {
  const model = new Model({ policy: { maxUnavailable: 3, drain: { whenPodsDoNotFit: 'AddGuest', ...drain } } });
  model.addPool(pool);
  for (const one of model.tenant.pods.list()) model.tenant.pods.delete(one);
  for (const name of ['w2', 'w3']) update(model.tenant.nodes, model.guest(name), { spec: { unschedulable: true } });
  replicated(model.tenant, 'cart', ['w1'], podOptions);
  model.request('m', { virtualMachineName: 'w1' });
  const spare = () => model.management.nodePools.get({ namespace: 'clusters', name: 'pool-spare' })!;
  return { model, spare, status: () => model.maintenance('m').status! };
}

it("copies the guest's pool without its size, its pause or what Git owns, and drains once that has joined", () => {
  const { model, spare, status } = oneGuest(
    {},
    { autoScaling: { min: 1, max: 9 }, pausedUntil: 'true', arch: 'arm64' },
  );
  const [pool] = model.management.nodePools.list();
  update(model.management.nodePools, pool!, { metadata: { labels: { 'app.kubernetes.io/instance': 'argo' } } });
  model.run(3);
  expect(spare().spec).toEqual({ clusterName: 'shop', platform: { type: 'KubeVirt' }, arch: 'arm64', replicas: 1 });
  expect(spare().metadata.labels).toEqual({ 'guestdrain.io/spare': 'true' });

  const labels = { [NODE_POOL_KEY]: 'pool-spare' };
  const taints = [{ key: 'node.cloudprovider.kubernetes.io/uninitialized', effect: 'NoSchedule' }];
  model.tenant.nodes.set(node('s1', { labels, taints }));
  model.pass();
  expect([status().blockers, model.guest('w1').spec?.unschedulable]).toMatchObject([
    [{ reason: 'SpareJoining' }],
    undefined,
  ]);
  model.tenant.nodes.set(node('s1', { labels }));
  model.pass();
  expect(model.evicted()).toEqual(['cart-0']);
});

it.each<[string, (model: Model) => unknown]>([
  ['MixedPool', (model) => model.addPool({ platform: { type: 'Agent' } })],
  [
    'NameTaken',
    ({ management }) =>
      management.nodePools.set({ metadata: meta('clusters/pool-spare'), spec: { clusterName: 'shop' } }),
  ],
  [
    'NoRoomOnHosts',
    ({ management }) =>
      management.nodes.list().forEach(({ metadata }) => management.nodes.set(node(metadata.name, { memory: '12Gi' }))),
  ],
])('adds no spare, and closes nothing, for %s', (detail, arrange) => {
  const { model, spare, status } = oneGuest();
  arrange(model);
  model.run(3);
  expect(status().blockers).toMatchObject([{ reason: 'SpareUnavailable', detail, selfResolving: false }]);
  expect([spare()?.metadata.labels, model.guest('w1').spec?.unschedulable]).toEqual([undefined, undefined]);
});

it.each(['Wait', 'AddGuest'])(
  'does not wait under %s for a pod that no other guest could ever take',
  (whenPodsDoNotFit) => {
    const { model, spare } = oneGuest(
      { whenPodsDoNotFit },
      {},
      { spec: { nodeSelector: { 'kubernetes.io/hostname': 'w1' } } },
    );
    model.pass();
    expect([spare(), model.evicted()]).toEqual([undefined, ['cart-0']]);
  },
);

it('evicts before a deadline that forces, if the spare never joins, and then deletes that', () => {
  const { model, spare, status } = oneGuest({ timeout: '20s', onTimeout: 'Force' });
  model.run(5);
  expect(planRemoval(spare(), model.management).isEmpty).toBeUndefined();
  model.run(30);
  expect([status().forced, model.ledger]).toMatchObject([undefined, [{ disrupted: [] }]]);
  model.cancel(model.maintenance('m'));
  model.run(2);
  expect(planRemoval(spare(), model.management).isEmpty).toBe(true);
});

it('adds a spare for two cordoned guests that each lack room, and lets neither wait for the other', () => {
  const { model, spare } = oneGuest();
  for (const name of ['w2', 'w3']) update(model.tenant.nodes, model.guest(name), { spec: { unschedulable: null } });
  replicated(model.tenant, 'till', ['w2']);
  const job = { annotations: { 'karpenter.sh/do-not-disrupt': 'true' }, spec: { restartPolicy: 'Never' } };
  replicated(model.tenant, 'etl', ['w1', 'w2'], job);
  model.request('second', { virtualMachineName: 'w2' });
  model.run(3);
  expect(spare()).toBeUndefined();
  replicated(model.tenant, 'big', ['w3'], { memory: '64Gi' });
  model.run(3);
  expect(spare()).toBeDefined();
});

it.each([
  ['lacks room elsewhere', {}, true],
  ['is tied to it', { spec: { nodeSelector: { 'kubernetes.io/hostname': 'w1' } } }, null],
  ['has no controller', { ownerReferences: [] }, null],
])('keeps a spare with a pod that %s, and gives way to new work', (_, podOptions, unschedulable) => {
  const { model } = oneGuest({ whenPodsDoNotFit: 'Evict' }, {}, podOptions);
  update(model.tenant.nodes, model.guest('w2'), { spec: { unschedulable } });
  model.management.guestMaintenances.delete(model.maintenance('m'));
  const spare = {
    metadata: meta('clusters/pool-spare', { labels: { 'guestdrain.io/spare': 'true' } }),
    spec: model.management.nodePools.list()[0]!.spec,
  };
  model.management.nodePools.set(spare);
  update(model.management.machines, model.management.machines.list()[0]!, {
    metadata: { annotations: { [NODE_POOL_KEY]: 'clusters/pool-spare' } },
    spec: { infrastructureRef: { name: 'w1' } },
  });
  planRemoval(spare, model.management).operations.forEach((one) => model.start(one));
  model.run(5);
  const removal = () => model.maintenance('gated-0').status;
  expect([removal()?.blockers, model.evicted()]).toMatchObject([[{ reason: 'PodsDoNotFit' }], []]);
  expect(planRemoval(spare, model.management)).toEqual({ operations: [], isEmpty: false });

  model.request('next', { virtualMachineName: 'w2' });
  model.run(4);
  expect(removal()).toMatchObject({ phase: 'Cancelled', outcome: { reason: 'SpareNeededAgain' } });
});
