import { expect, test } from 'vitest';
import {
  AGENT_MACHINE_HOOK,
  AgentClusters,
  AgentMachines,
  UNINITIALIZED_TAINT,
} from '../../../src/api/upstream/agents';
import { HostedClusters, Machines, NodePools } from '../../../src/api/upstream/hypershift';
import { Deployments, Namespaces, Nodes } from '../../../src/api/upstream/kubernetes';
import { hasCondition } from '../../../src/api/object';
import { BARE_METAL_TAINT, HybridNodePools, NodePoolMoves } from '../../../src/api/ours/pools';
import { ignoring } from '../../../src/kube/errors';
import { killLeader } from '../production/helpers';
import { deployment, eventually, useLab } from '../support';
import { inClusters, Pools, resultsOf, serverPool } from './support';

const lab = useLab();
const pools = new Pools(lab);
const PROVIDER = { namespace: 'clusters-tenant-b', name: 'guest-drain-agent-provider' };

test('servers join a KubeVirt tenant, survive its cloud controller and leave without a trace', async () => {
  const guest = lab.guest('tenant-b');
  const server = () => guest.get(Nodes, { name: 'gpu-1' });
  const stranger = {
    metadata: { name: 'stranger' },
    spec: { providerID: 'agent://other', taints: [{ key: UNINITIALIZED_TAINT, effect: 'NoSchedule' }] },
  };
  await guest.create(Nodes, stranger);

  await pools.add(serverPool({}, { hardware: 'gpu' }));
  expect(resultsOf(await pools.hasReady('servers', 1))).toMatchObject({ Supported: 'Warn', RoutableNetwork: 'Pass' });
  await expect.poll(async () => (await server()).spec?.taints).toEqual([BARE_METAL_TAINT]);
  expect((await guest.get(Nodes, stranger.metadata)).spec?.taints).toContainEqual(stranger.spec.taints[0]);
  await expect
    .poll(() => pools.report('tenant-b', 'servers'))
    .toMatchObject({
      provider: 'BareMetal',
      capacity: { cpu: 32, gpus: 2 },
      nodes: [{ name: 'gpu-1', server: { namespace: 'inventory', hostname: 'gpu-1' } }],
    });

  // Other cloud controllers have deleted the Node of a server that went NotReady.
  const { uid } = (await server()).metadata;
  await guest.fault(Nodes, { name: 'gpu-1' }, { power: 'off', 'notice-after': '100ms' });
  await pools.stalls('servers', 'NodeNotReady');
  await killLeader(lab);
  await guest.fault(Nodes, { name: 'gpu-1' }, { power: null });
  await pools.hasReady('servers', 1);
  expect((await server()).metadata.uid).toBe(uid);
  const limits = { 'nvidia.com/gpu': '1' };
  const containers = [{ name: 'main', image: 'trainer', resources: { limits } }];
  await guest.run(deployment({ name: 'trainer', spec: { containers, tolerations: [BARE_METAL_TAINT] } }));
  expect(await guest.podsOn('gpu-1')).toContainEqual(expect.stringContaining('default/trainer'));

  await pools.scale('servers', 2);
  expect((await pools.stalls('servers', 'NoFreeServer')).message).toMatch(/is Claiming. No matching server is free/);

  await lab.management.kubectl(
    'set',
    'image',
    `deployment/${PROVIDER.name}`,
    '-n',
    PROVIDER.namespace,
    'manager=other',
  );
  await expect
    .poll(async () => JSON.stringify((await lab.management.get(Deployments, PROVIDER)).spec))
    .toContain('provider-agent:lab');
  await pools.scale('servers', 0);
  await pools.hasReady('servers', 0);

  // With the provider stopped, nothing but the controller can take the finalizer off its AgentCluster.
  await lab.management.patch(Deployments, PROVIDER, { spec: { replicas: 0 } });
  await pools.reaches('servers', ({ message }) => message.startsWith('Waiting for Deployment'));
  await pools.remove('servers');
  expect(await pools.made()).toEqual([]);
  expect(await pools.claimedServers()).toBe(2);
  expect(await pools.nodeNames('tenant-b')).not.toContain('gpu-1');
  expect(lab.ledger()).toEqual([]);
});

test('a pool whose AgentMachines are deleted first goes, and keeps its provider while a Machine has the hook', async () => {
  await lab.serveClusterApi({ versions: ['v1beta2', 'v1beta1'] });
  await pools.add(serverPool({}, { hardware: 'gpu' }));
  await pools.hasReady('servers', 1);
  const [agentCluster] = await lab.management.list(AgentClusters, { namespace: PROVIDER.namespace });
  expect(agentCluster.metadata.ownerReferences).toMatchObject([{ apiVersion: 'cluster.x-k8s.io/v1beta1' }]);
  await pools.scale('servers', 2);
  const [other, hooked] = await eventually('both Machines to have the hook', async () => {
    const machines = (await pools.machinesOf('servers')).filter(
      ({ metadata }) => AGENT_MACHINE_HOOK in metadata.annotations,
    );
    return machines.length === 2 && machines.sort((a, b) => Number(!a.spec.providerID) - Number(!b.spec.providerID));
  });
  const agentMachineOf = ({ metadata, spec }) => ({ namespace: metadata.namespace, name: spec.infrastructureRef.name });
  for (const machine of [hooked, other]) await lab.management.delete(AgentMachines, agentMachineOf(machine));
  // The state that a provider leaves if it drops its finalizer before its hook.
  await lab.management
    .patch(AgentMachines, agentMachineOf(hooked), { metadata: { finalizers: null } })
    .catch(ignoring(404));

  await lab.management.delete(HybridNodePools, inClusters('servers'));
  await expect.poll(() => lab.management.list(AgentMachines, { namespace: PROVIDER.namespace })).toEqual([]);
  // A new leader has looked at the provider by the time that it has looked at the pool.
  await killLeader(lab);
  await lab.management.patch(HybridNodePools, inClusters('servers'), { spec: { nodeLabels: { seen: 'again' } } });
  const status = await pools.reaches('servers', ({ members }) => members.length === 1);
  expect(status.conditions).toContainEqual(expect.objectContaining({ type: 'ProviderReady', status: 'True' }));

  await lab.management.patch(Machines, hooked.metadata, { metadata: { annotations: { [AGENT_MACHINE_HOOK]: null } } });
  await pools.remove('servers');
  expect(await pools.made()).toEqual([]);
});

test('a mismatched NodePool hangs and is flagged, and a tenant on the pod network is told what to change', async () => {
  const { release } = (await pools.nodePool('workers-a')).spec;
  const spec = {
    clusterName: 'tenant-a',
    replicas: 1,
    release,
    management: { upgradeType: 'InPlace' },
    platform: { type: 'Agent' },
  };
  await lab.management.create(NodePools, { metadata: inClusters('servers'), spec });
  await expect
    .poll(() => pools.report('tenant-a', 'servers'))
    .toMatchObject({ problem: 'PlatformMismatch', totalNodes: 1 });

  await pools.add(serverPool({ clusterName: 'tenant-a' }));
  const { checks } = await pools.reaches('servers', ({ phase }) => phase === 'Blocked');
  expect(checks.filter(({ result }) => result === 'Block')).toMatchObject([
    { id: 'NameFree' },
    { id: 'RoutableNetwork', detail: 'workers-a', remedy: expect.stringContaining('attachDefaultNetwork: false') },
  ]);
  expect(await pools.made()).toEqual([]);

  await pools.remove('servers');
  const [agentMachine] = await lab.management.list(AgentMachines, { namespace: 'clusters-tenant-a' });
  expect(agentMachine.status?.agentRef).toBeUndefined();
  expect((await pools.nodePool('servers')).metadata.deletionTimestamp).toBeUndefined();
});

test('deleting the tenant in the middle of a move does not hang, even if the provider goes first', async () => {
  await pools.add(serverPool({ initialReplicas: 0, taints: [] }));
  await pools.linger('tenant-b', 'worker-b1');
  await pools.move('out', { from: 'workers-b', to: 'servers', nodes: 2, addNodes: 1, sourceNodes: ['worker-b1'] });
  await pools.moveWaitsFor('out', 'NodeLeaving');
  expect(hasCondition(await lab.guest('tenant-b').get(Nodes, { name: 'server-3' }), 'Ready')).toBe(true);

  await lab.management.delete(HostedClusters, inClusters('tenant-b'));
  await lab.management.delete(Deployments, PROVIDER);
  await eventually(
    'the namespace to go',
    async () => !(await lab.management.find(Namespaces, { name: 'clusters-tenant-b' })),
  );
  await expect.poll(() => pools.made()).toEqual([]);
  expect(await pools.claimedServers()).toBe(2);
  expect((await pools.reaches('servers', ({ phase }) => phase === 'Degraded')).message).toMatch(
    /tenant has been deleted/,
  );
  expect((await pools.moveReaches('out', 'Failed')).outcome).toBe('PoolDeleted');
  await pools.remove('out', NodePoolMoves);
  await pools.remove('servers');
});
