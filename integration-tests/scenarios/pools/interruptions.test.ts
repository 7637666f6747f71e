import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { HostedClusters } from '../../../src/api/upstream/hypershift';
import { ConfigMaps } from '../../../src/api/upstream/kubernetes';
import { VirtualMachines } from '../../../src/api/upstream/kubevirt';
import { HybridNodePools, NodePoolMoves } from '../../../src/api/ours/pools';
import { useLab } from '../support';
import { inClusters, Pools, serverPool, vmPool } from './support';

const lab = useLab({ plain: true });
const pools = new Pools(lab);
const vms = async () =>
  (await lab.management.list(VirtualMachines, { namespace: 'pool-vms' })).map(({ metadata }) => metadata.name);

/** The command of Helm's pre-delete hook. */
async function uninstall(timeout: string) {
  const folder = mkdtempSync(join(tmpdir(), 'guest-drain-uninstall-'));
  const config = join(folder, 'config.yaml');
  const { data } = await lab.management.get(ConfigMaps, { namespace: 'guest-drain', name: 'guest-drain-settings' });
  writeFileSync(config, data['config.yaml']);
  const flags = ['--namespace=guest-drain', `--kubeconfig=${lab.file.management}`, `--config=${config}`];
  return new Promise((resolve) => {
    const child = execFile(
      process.execPath,
      ['dist/controller.cjs', 'uninstall', ...flags, `--timeout=${timeout}`],
      (error, _, stderr) => resolve({ code: error?.code ?? 0, stderr }),
    );
    onTestFinished(() => {
      child.kill('SIGKILL');
      rmSync(folder, { recursive: true });
    });
  });
}

test('uninstalling gives back what moves hold, keeps the machines that joined, and names what it cannot undo', async () => {
  const [b1, b2] = [lab.worker('b1'), lab.worker('b2')];
  const autoScaling = { min: 2, max: 4 };
  await pools.add(vmPool());
  await pools.add(serverPool({ initialReplicas: 0, taints: [] }));
  await lab.patchPool('workers-b', { spec: { replicas: null, autoScaling } });
  const letGo = await pools.linger('tenant-b', b1.name);
  await pools.move('draining', {
    from: 'workers-b',
    to: 'servers',
    nodes: 2,
    addNodes: 1,
    sourceNodes: [b1.name, b2.name],
  });

  const [joined] = (await pools.hasReady('vms', 1)).members;
  const kubeVirt = { nodeSelector: { host: 'none' } };
  await lab.management.patch(HybridNodePools, inClusters('vms'), { spec: { kubeVirt } });
  await pools.move('growing', { from: 'metal', to: 'vms', nodes: 1 });
  await expect.poll(vms).toHaveLength(2);
  await pools.moveWaitsFor('draining', 'NodeLeaving');

  await lab.faultTenant('tenant-b', { api: 'cut' });
  // On a busy machine a short limit runs out before the command has reached the moves.
  let seconds = 1;
  await expect
    .poll(() => uninstall(`${(seconds *= 2)}s`))
    .toEqual({ code: 1, stderr: expect.stringContaining('clusters/draining') });
  expect(await b2.isCordoned()).toBe(true);
  await lab.faultTenant('tenant-b', { api: null });
  expect(await uninstall('2m')).toEqual({ code: 0, stderr: '' });

  expect(await lab.management.list(NodePoolMoves)).toEqual([]);
  expect((await lab.management.list(HybridNodePools)).map(({ metadata }) => metadata.finalizers)).toEqual([
    undefined,
    undefined,
  ]);
  expect(await vms()).toEqual([joined.vm.name]);
  expect(await pools.replicas('metal', 'vms', 'servers')).toEqual([2, 1, 1]);
  expect((await pools.nodePool('workers-b')).spec.autoScaling).toEqual(autoScaling);
  // Cluster API is still draining that one, and finishes without us.
  expect(await pools.leftovers()).toEqual([`Node ${b1.name}: cordon`]);
  await letGo();
  await expect.poll(() => pools.leftovers()).toEqual([]);
  expect(await pools.nodeNames('tenant-b')).toEqual(['server-3', b2.name, 'worker-b3']);
  expect(lab.ledger()).toMatchObject([{ vm: b1.name, disrupted: [] }]);

  // A reset deletes the pools, which must have their finalizers again by then.
  await lab.install({});
  for (const name of ['vms', 'servers'])
    await expect
      .poll(async () => (await lab.management.get(HybridNodePools, inClusters(name))).metadata.finalizers)
      .toBeDefined();
}, 400_000);

test('a move ends and gives everything back when its target is deleted, or its source, or its tenant', async () => {
  const guest = lab.guest('tenant-c');
  const fails = async (move: string) => {
    expect((await pools.moveReaches(move, 'Failed')).outcome).toBe('PoolDeleted');
    await pools.remove(move, NodePoolMoves);
  };
  const addPool = (name: string, initialReplicas: number) =>
    pools.add({ ...vmPool({ initialReplicas }), metadata: inClusters(name) });
  await Promise.all([addPool('target', 0), addPool('source', 2), addPool('last', 0)]);

  const letGo = await pools.linger('tenant-c', 'server-1');
  await pools.move('first', { from: 'metal', to: 'target', nodes: 2, addNodes: 1, sourceNodes: ['server-1'] });
  await pools.moveWaitsFor('first', 'NodeLeaving');
  expect(await guest.isCordoned('server-2')).toBe(true);
  await lab.management.delete(HybridNodePools, inClusters('target'));
  await fails('first');
  expect([await guest.isCordoned('server-1'), await guest.isCordoned('server-2')]).toEqual([true, false]);
  await letGo();
  await pools.remove('target');

  const [{ node }] = (await pools.hasReady('source', 2)).members;
  const release = await pools.linger('tenant-c', node);
  await pools.move('second', { from: 'source', to: 'last', nodes: 2, addNodes: 1, sourceNodes: [node] });
  await pools.moveWaitsFor('second', 'NodeLeaving');
  await lab.management.delete(HybridNodePools, inClusters('source'));
  await fails('second');
  await release();
  await pools.remove('source');
  expect(await pools.replicas('metal', 'last')).toEqual([1, 1]);
  expect(await pools.leftovers()).toEqual([]);
  expect(lab.ledger()).toMatchObject(Array(3).fill({ event: 'stopped', disrupted: [] }));

  await pools.linger('tenant-c', 'server-2');
  await pools.move('third', { from: 'metal', to: 'last', nodes: 1, addNodes: 0 });
  await pools.moveWaitsFor('third', 'NodeLeaving');
  await lab.management.delete(HostedClusters, inClusters('tenant-c'));
  await fails('third');
  await expect.poll(() => pools.made()).toEqual([]);
  await expect.poll(() => lab.management.find(HostedClusters, inClusters('tenant-c'))).toBeUndefined();
}, 400_000);
