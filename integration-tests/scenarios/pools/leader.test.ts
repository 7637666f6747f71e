import { expect, test } from 'vitest';
import { AgentClusters, Agents, DELETE_MACHINE_ANNOTATION } from '../../../src/api/upstream/agents';
import { Machines } from '../../../src/api/upstream/hypershift';
import { Deployments, PodDisruptionBudgets, Pods } from '../../../src/api/upstream/kubernetes';
import { VirtualMachines } from '../../../src/api/upstream/kubevirt';
import { HybridNodePools, NodePoolMoves, PROVIDER_LABEL } from '../../../src/api/ours/pools';
import type { Faults } from '../../lab/fixture/workloads';
import { HOOK_PREFIX } from '../../lab/hypershift/machines';
import { killLeader } from '../production/helpers';
import { budget, deployment, eventually, useLab } from '../support';
import { inClusters, Pools, serverPool, vmPool } from './support';

// A pool of VMs and one of servers go in step, and so do two moves into them. A fault holds them all in each stage
// until the leader has been killed in it. Other scenarios kill it while an Agent awaits approval, while a server is
// not Ready, and while a move takes back its growth.

const lab = useLab({ plain: true });
const pools = new Pools(lab);

const SIDES = [
  { pool: 'vms', tenant: 'tenant-c', leaving: 'server-1' },
  { pool: 'servers', tenant: 'tenant-b', leaving: 'worker-b1' },
];
const HOSTS = ['host-1', 'host-2', 'host-3'];
const HOOK = `${HOOK_PREFIX}/test`;

const onBothSides = <T>(act: (side: (typeof SIDES)[number]) => Promise<T>) => Promise.all(SIDES.map(act));
const vms = () => lab.management.list(VirtualMachines, { namespace: 'pool-vms' });
const agents = (labelSelector: string) => lab.management.list(Agents, { labelSelector });
const allAre = (pool: string, wanted: string) =>
  pools.reaches(pool, ({ members }) => members.length === 2 && members.every(({ stage }) => stage === wanted));
const oneIs = (pool: string, wanted: string) =>
  pools.reaches(pool, ({ members }) => members.some(({ stage }) => stage === wanted));

async function faultVMs(faults: Faults) {
  for (const { metadata } of await vms()) await lab.management.fault(VirtualMachines, metadata, faults);
}

async function faultAgents(selector: string, faults: Faults) {
  for (const { metadata } of await agents(selector)) await lab.management.fault(Agents, metadata, faults);
}

async function closeHosts(closed: boolean) {
  for (const host of HOSTS) await lab.management.cordon(host, closed);
}

async function create() {
  await closeHosts(true);
  await pools.add(vmPool({ initialReplicas: 0 }, { pullSecretName: 'mistyped' }));
  await pools.add(serverPool({ initialReplicas: 0, taints: [] }));
  await pools.move('vms', { from: 'metal', to: 'vms', nodes: 2, sourceNodes: ['server-1'], paused: true });
  await pools.move('servers', { from: 'workers-b', to: 'servers', nodes: 1, addNodes: 2, sourceNodes: ['worker-b1'] });
  await pools.reaches('vms', ({ message }) => message.includes('mistyped'));
  await pools.reaches('servers', ({ message }) => message.startsWith('Waiting for Deployment'));
  await onBothSides(({ pool }) => pools.moveReaches(pool, 'Pending'));
  await killLeader(lab);
}

async function provision() {
  const FREE = 'hardware,!agentMachineRef';
  await faultAgents(FREE, { power: 'off', 'boot-after': 'never' });
  const kubeVirt = { pullSecretName: 'pull-secret' };
  await lab.management.patch(HybridNodePools, inClusters('vms'), { spec: { kubeVirt } });
  await pools.hasReady('vms', 0);
  const agentLabelSelector = { matchLabels: { offered: 'yes' } };
  await lab.patchPool('vms', { spec: { platform: { agent: { agentLabelSelector } } } });
  await pools.editMove('vms', { paused: false });
  await pools.moveReaches('vms', 'Growing');
  await pools.reaches('vms', ({ members }) => members.filter(({ vm }) => vm.uid).length === 2);
  await allAre('vms', 'Creating');
  await killLeader(lab);

  await faultVMs({ 'boot-after': 'never' });
  await closeHosts(false);
  await allAre('vms', 'Booting');
  await killLeader(lab);

  await faultVMs({ 'boot-after': null });
  await onBothSides(({ pool }) => allAre(pool, 'Claiming'));
  await killLeader(lab);

  await faultAgents('!hardware', { 'boot-after': 'never' });
  for (const { metadata } of await agents('!hardware'))
    await lab.management.patch(Agents, metadata, { metadata: { labels: agentLabelSelector.matchLabels } });
  await faultAgents(FREE, { power: null });
  await onBothSides(({ pool }) => allAre(pool, 'Installing'));
  await killLeader(lab);

  await faultVMs({ 'boot-after': 'never' });
  await cutOff('tenant-b');
  await faultAgents('', { 'boot-after': null });
  await Promise.all([allAre('vms', 'Joining'), allAre('servers', 'Initializing')]);
  await killLeader(lab);

  await faultVMs({ 'boot-after': null });
  await lab.faultTenant('tenant-b', { api: null });
  await onBothSides(({ pool }) => pools.hasReady(pool, 2));
}

async function cutOff(tenant: string) {
  await lab.faultTenant(tenant, { api: 'cut' });
  await expect.poll(() => lab.connections()).toMatchObject({ [tenant]: 0 });
}

const SLOW = { namespace: 'default', name: 'slow' };

/** First its budget holds this pod, then it does not stop, and then its replacement does not start. */
async function runSlowPod({ tenant, leaving }: (typeof SIDES)[number]) {
  const guest = lab.guest(tenant);
  await guest.add(deployment({ ...SLOW, node: leaving, faults: { 'ready-after': 'never' } }));
  const { metadata } = await eventually('the slow pod', async () => (await guest.podsOf(SLOW.name))[0]);
  await guest.fault(Pods, metadata, { 'ready-after': '0s', 'stop-after': 'never' });
  await guest.run(budget(SLOW, { minAvailable: 1 }));
}

async function emptySources() {
  await onBothSides(({ pool }) => pools.moveWaitsFor(pool, 'DisruptionBudgetUnsatisfiable'));
  await killLeader(lab);
  expect(await pools.replicas('metal', 'workers-b')).toEqual([2, 3]);

  await onBothSides(({ tenant }) => lab.guest(tenant).delete(PodDisruptionBudgets, SLOW));
  await onBothSides(({ pool }) => pools.moveWaitsFor(pool, 'NodeLeaving'));
  await killLeader(lab);

  await onBothSides(async ({ tenant }) => {
    const guest = lab.guest(tenant);
    for (const { metadata } of await guest.podsOf(SLOW.name)) await guest.fault(Pods, metadata, { 'stop-after': null });
  });
  await onBothSides(({ pool }) => pools.moveWaitsFor(pool, 'WorkloadsRecovering'));
  await killLeader(lab);

  // One move is cancelled with its second node cordoned, and the other succeeds.
  await cutOff('tenant-c');
  await lab.management.delete(NodePoolMoves, inClusters('vms'));
  await pools.moveWaitsFor('vms', 'TenantUnreachable');
  await killLeader(lab);
  expect(await lab.guest('tenant-c').isCordoned('server-2')).toBe(true);

  await onBothSides(({ tenant }) => lab.guest(tenant).delete(Deployments, SLOW));
  await lab.faultTenant('tenant-c', { api: null });
  await Promise.all([pools.remove('vms', NodePoolMoves), pools.moveReaches('servers', 'Succeeded')]);
}

/** Sees one member of each pool out. */
async function shrink(size: number, begin: (pool: string) => Promise<unknown>) {
  const holds = await onBothSides(async ({ pool, tenant }) => {
    const [{ machine: name, node }] = (await pools.hasReady(pool, size)).members;
    const annotate = (annotations: object) =>
      lab.management.patch(Machines, { namespace: `clusters-${tenant}`, name }, { metadata: { annotations } });
    await annotate({ [HOOK]: '', [DELETE_MACHINE_ANNOTATION]: 'true' });
    return { letGo: await pools.linger(tenant, node), unhook: () => annotate({ [HOOK]: null }) };
  });
  await faultVMs({ 'shutdown-after': 'never' });
  await onBothSides(({ pool }) => begin(pool).then(() => oneIs(pool, 'Draining')));
  await killLeader(lab);

  for (const { letGo } of holds) await letGo();
  await onBothSides(({ pool }) => oneIs(pool, 'Releasing'));
  await killLeader(lab);

  for (const { unhook } of holds) await unhook();
  await oneIs('vms', 'Removing');
  await killLeader(lab);
  await faultVMs({ 'shutdown-after': '0s' });
}

test('the leader can be killed in every stage of a pool and of a move', async () => {
  const { management } = lab;
  await onBothSides(runSlowPod);
  await create();
  await provision();
  const names = (await vms()).map(({ metadata }) => metadata.name);

  await emptySources();
  expect(await pools.replicas('metal', 'vms', 'workers-b', 'servers')).toEqual([1, 2, 2, 2]);
  expect(await pools.leftovers()).toEqual([]);

  await shrink(2, (pool) => pools.scale(pool, 1));

  // The last kill finds the provider half removed.
  const [{ metadata }] = await management.list(AgentClusters, { labelSelector: PROVIDER_LABEL });
  await management.patch(AgentClusters, metadata, [{ op: 'add', path: '/metadata/finalizers/-', value: 'test/hold' }]);
  await shrink(1, (pool) => management.delete(HybridNodePools, inClusters(pool)));
  await eventually(
    'only the hold',
    async () => (await management.get(AgentClusters, metadata)).metadata.finalizers.length === 1,
  );
  await killLeader(lab);
  await management.patch(AgentClusters, metadata, { metadata: { finalizers: null } });

  await onBothSides(({ pool }) => pools.remove(pool));
  expect([await pools.made(), await pools.leftovers(), await pools.claimedServers()]).toEqual([[], [], 1]);
  expect(lab.moves()).toEqual([...names, 'worker-b1'].map((name) => `${name} stopped`).sort());
  expect(lab.disrupted()).toEqual([]);
}, 600_000);
