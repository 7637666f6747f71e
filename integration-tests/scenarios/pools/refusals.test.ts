import { expect, test } from 'vitest';
import { RoleBindings } from '../../../src/api/upstream/infrastructure';
import { HybridNodePools, NodePoolMoves, NodePoolReports } from '../../../src/api/ours/pools';
import { scrape } from '../production/helpers';
import { useLab } from '../support';
import { inClusters, Pools, serverPool, vmPool } from './support';

const lab = useLab({ plain: true });
const pools = new Pools(lab);

const binding = (namespace: string, name: string, role: string, subject: object) => ({
  metadata: { namespace, name },
  roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: role },
  subjects: [subject],
});

test('bad input, missing rights and unlisted namespaces are refused by name, and create nothing', async () => {
  const create = (manifest) => lab.management.create(HybridNodePools, manifest);
  await expect(create(vmPool({}, { memory: '16 GB' }))).rejects.toThrow('such as 16Gi or 16G');
  await expect(create(vmPool({ provider: 'BareMetal' }))).rejects.toThrow('set bareMetal if');
  await expect(pools.move('loop', { from: 'metal', to: 'metal', nodes: 1 })).rejects.toThrow('must be different');

  const user = { kind: 'User', name: 'owner' };
  const grant = (namespace: string, role: string) =>
    lab.management.create(RoleBindings, binding(namespace, role, role, user));
  const owner = lab.management.as(user.name);
  await grant('clusters', 'guest-drain-operator');
  await expect.poll(() => owner.list(NodePoolReports, { namespace: 'clusters' }).catch(() => [])).toHaveLength(3);
  const move = { metadata: inClusters('move'), spec: { from: 'metal', to: 'vms', nodes: 1 } };
  await expect(owner.create(NodePoolMoves, move)).rejects.toThrow('patch nodepools');

  await grant('clusters', 'cluster-admin');
  const refusal = (manifest) => owner.create(HybridNodePools, manifest).catch(({ message }) => message);
  await expect.poll(() => refusal(serverPool())).toMatch(/the right to patch agents\S* in inventory$/);
  expect(await refusal(vmPool({ dryRun: true }))).toMatch(/create virtualmachines\S* in pool-vms and create infraenvs/);
  owner.close();

  await create(vmPool({}, { namespace: 'default' }));
  const { checks } = await pools.reaches('vms', ({ phase }) => phase === 'Blocked');
  expect(checks[0]).toMatchObject({ id: 'NamespaceAllowed', result: 'Block', detail: 'default' });
  await expect(
    lab.management.patch(HybridNodePools, inClusters('vms'), { spec: { kubeVirt: { namespace: 'pool-vms' } } }),
  ).rejects.toThrow('only during a dry run');
  expect(await pools.made()).toEqual([]);

  // The controller's own rights for the provider reach no further than the provider.
  const controller = lab.management.as('system:serviceaccount:guest-drain:guest-drain-controller');
  const role = 'guest-drain-agent-provider';
  const provider = { kind: 'ServiceAccount', namespace: 'default', name: role };
  await expect(controller.create(RoleBindings, binding('default', role, role, provider))).rejects.toThrow(
    'only in a control-plane namespace',
  );
  await expect(controller.create(RoleBindings, binding('clusters-tenant-b', role, role, user))).rejects.toThrow(
    'only the Agent provider',
  );
  controller.close();
});

test('while bare metal is off its pools are blocked and its rights withheld, and forgotten previews expire', async () => {
  // The lab applies the chart but, unlike Helm, removes nothing.
  await lab.management.kubectl('delete', 'clusterrolebinding', 'guest-drain-pools-bare-metal');
  await lab.install({ values: { pools: { bareMetal: { enabled: false } }, retention: { previews: '1s' } } });
  await pools.add(serverPool());
  const { checks, blockers } = await pools.reaches('servers', ({ phase }) => phase === 'Blocked');
  expect(blockers).toMatchObject([{ reason: 'ProviderEnabled', selfResolving: false }]);
  expect(checks[0]).toMatchObject({ id: 'ProviderEnabled', detail: 'pools.bareMetal.enabled' });
  const controller = '--as=system:serviceaccount:guest-drain:guest-drain-controller';
  const { stdout } = await lab.management.background('auth', 'can-i', 'create', 'deployments', '-A', controller).done;
  expect(stdout.trim()).toBe('no');

  await pools.add(vmPool({ dryRun: true }));
  await pools.move('preview', { from: 'metal', to: 'vms', nodes: 1, dryRun: true });
  await expect.poll(() => lab.management.list(NodePoolMoves)).toEqual([]);
  await expect.poll(() => lab.management.list(HybridNodePools)).toMatchObject([{ metadata: { name: 'servers' } }]);
  expect(await pools.made()).toEqual([]);
});

test('with both providers off no pool is watched or accepted, and a guest is still drained', async () => {
  await lab.install({ values: { pools: { virtualMachines: { enabled: false }, bareMetal: { enabled: false } } } });
  await expect.poll(() => lab.management.list(NodePoolReports)).toEqual([]);
  const metrics = await scrape(await lab.leader());
  expect([metrics.includes('"nodepools"'), metrics.includes('"hybridnodepools"')]).toEqual([true, false]);
  await expect(pools.add(vmPool())).rejects.toThrow('switched off');
  await expect(pools.move('late', { from: 'metal', to: 'vms', nodes: 1 })).rejects.toThrow('switched off');

  const a1 = lab.worker('a1');
  await a1.call('restart');
  await a1.reaches('Succeeded');
  expect(lab.ledger()).toMatchObject([{ vm: a1.name, disrupted: [] }]);
});
