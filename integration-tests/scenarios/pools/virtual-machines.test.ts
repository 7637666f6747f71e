import { expect, test } from 'vitest';
import { Agents, InfraEnvs } from '../../../src/api/upstream/agents';
import { Machines, NodePools } from '../../../src/api/upstream/hypershift';
import { Events, Nodes, PodDisruptionBudgets, Pods } from '../../../src/api/upstream/kubernetes';
import { VirtualMachineInstances, VirtualMachines } from '../../../src/api/upstream/kubevirt';
import { GuestMaintenances } from '../../../src/api/ours/maintenance';
import { isDeleting } from '../../../src/api/object';
import { HybridNodePools, NodePoolReports, POOL_UID_LABEL } from '../../../src/api/ours/pools';
import { agentFor, SERVERS } from '../../lab/agents/hosts';
import { killLeader } from '../production/helpers';
import { budget, deployment, eventually, useLab } from '../support';
import { inClusters, Pools, resultsOf, vmPool } from './support';

const lab = useLab();
const pools = new Pools(lab);
const vms = () => lab.management.list(VirtualMachines, { namespace: 'pool-vms' });

test('a pool of VMs follows its NodePool up and down, and a VM goes only after its drain', async () => {
  await pools.add(vmPool({ dryRun: true }));
  const preview = await pools.reaches('vms', ({ phase }) => phase === 'Planned');
  expect(resultsOf(preview)).toMatchObject({
    NetworkAttachment: 'Pass',
    SelectorOverlap: 'Pass',
    Reachability: 'Unknown',
  });
  expect(await pools.made()).toEqual([]);

  await lab.management.patch(HybridNodePools, inClusters('vms'), { spec: { dryRun: false } });
  const [repaired] = (await pools.hasReady('vms', 1)).members;
  await lab.management.delete(Machines, { namespace: 'clusters-tenant-c', name: repaired.machine });
  await pools.scale('vms', 2);
  await pools.reaches('vms', (status) => status.members.every(({ agent }) => agent !== repaired.agent));
  const { members } = await pools.hasReady('vms', 2);
  const [{ vm, node }] = members;
  const host = (await lab.management.get(VirtualMachineInstances, vm)).status!.nodeName;
  await expect
    .poll(() => pools.report('tenant-c', 'vms'))
    .toMatchObject({
      provider: 'KubeVirt',
      capacity: { cpu: 8, memory: 32 * 2 ** 30, gpus: 0 },
      nodes: expect.arrayContaining([
        expect.objectContaining({ name: node, vm: { namespace: 'pool-vms', name: vm.name }, host }),
      ]),
    });

  await lab.management.patch(NodePools, inClusters('metal'), {
    spec: { platform: { agent: { agentLabelSelector: null } } },
  });
  await pools.reaches('vms', (status) => resultsOf(status).SelectorOverlap === 'Warn');

  const guest = lab.guest('tenant-c');
  await guest.run(deployment({ name: 'api', node }), budget({ name: 'api' }, { minAvailable: 1 }));
  await pools.scale('vms', 0);
  await pools.reaches('vms', (status) => status.members.length === 1 && status.members[0].stage === 'Draining');
  expect((await vms()).map((one) => [one.metadata.name, isDeleting(one)])).toEqual([[vm.name, false]]);

  await guest.delete(PodDisruptionBudgets, { namespace: 'default', name: 'api' });
  await pools.hasReady('vms', 0);
  await pools.remove('vms');
  expect(await pools.made()).toEqual([]);
  expect(lab.moves()).toEqual([repaired, ...members].map((member) => `${member.vm.name} stopped`).sort());
  expect(lab.disrupted()).toEqual([]);
});

test("a pool's VM is drained first, for a request and for a plain drain of its host", async () => {
  await pools.add(vmPool({}, { pullSecretName: 'mistyped' }));
  await pools.reaches('vms', ({ message }) => message.includes('inventory/mistyped was not found'));
  await lab.management.patch(HybridNodePools, inClusters('vms'), {
    spec: { kubeVirt: { pullSecretName: 'pull-secret' } },
  });
  const [{ vm, node }] = (await pools.hasReady('vms', 1)).members;
  const guest = lab.guest('tenant-c');
  // A Node that has just turned Ready keeps its not-ready taint for a moment, so a pod may land elsewhere first.
  async function runOnTheVM(name: string) {
    await guest.run(deployment({ name, node, faults: { 'stop-after': '1s' } }));
    await eventually(`${name} to run on the VM`, async () => {
      const pod = (await guest.podsOf(name)).find(({ metadata, spec }) => spec.nodeName && !metadata.deletionTimestamp);
      if (pod && pod.spec.nodeName !== node) await guest.delete(Pods, pod.metadata);
      return pod?.spec.nodeName === node && pod?.status?.phase === 'Running';
    });
  }

  await runOnTheVM('first');
  const request = { namespace: vm.namespace, name: 'restart' };
  await lab.management.create(GuestMaintenances, {
    metadata: request,
    spec: { virtualMachineName: vm.name, action: 'Restart' },
  });
  await expect.poll(async () => (await lab.management.get(GuestMaintenances, request)).status?.phase).toBe('Succeeded');

  await runOnTheVM('second');
  const host = (await lab.management.get(VirtualMachineInstances, vm)).status!.nodeName!;
  const { code, output } = await lab.management.drain(host, `--pod-selector=${POOL_UID_LABEL}`).done;
  expect([code, output]).toEqual([0, expect.stringContaining('guest-drain')]);

  await pools.hasReady('vms', 1);
  expect((await lab.management.get(VirtualMachineInstances, vm)).status!.nodeName).not.toBe(host);
  expect(lab.ledger().filter((entry) => entry.vm === vm.name)).toHaveLength(2);
  expect(lab.disrupted()).toEqual([]);
});

test("impostors stay unapproved, the image's key stays hidden, and deletion midway leaves nothing", async () => {
  // The VM cannot start yet, so the impostor registers first.
  await pools.add(vmPool({}, { nodeSelector: { ready: 'yes' } }));
  const [member] = (await pools.reaches('vms', ({ members }) => members[0]?.vm.uid)).members;
  const [infraEnv] = await lab.management.list(InfraEnvs, { labelSelector: POOL_UID_LABEL });
  const names = [member.agent, '0badc0de-0000-4000-8000-000000000000'];
  for (const id of names) {
    const { status, ...agent } = agentFor({ ...SERVERS[0], id, hostname: member.vm.name }, infraEnv.metadata, false);
    const { metadata } = await lab.management.create(Agents, agent);
    await lab.management.patch(Agents, metadata, { status }, 'status');
  }
  await lab.management.patch(Nodes, { name: 'host-1' }, { metadata: { labels: { ready: 'yes' } } });

  const stalled = await pools.stalls('vms', 'AgentMismatch');
  expect(stalled).toMatchObject({ phase: 'Degraded', members: [{ stage: 'Approving', stall: { detail: 'serial' } }] });
  await killLeader(lab);
  for (const name of names)
    expect((await lab.management.get(Agents, { namespace: 'inventory', name })).spec.approved).toBe(false);

  // assisted-service and CDI quote addresses in their errors.
  const url = infraEnv.status!.isoDownloadURL!;
  const conditions = [
    { type: 'ImageCreated', status: 'False', reason: 'ImageCreationError', message: `cannot sign ${url}` },
  ];
  await lab.management.patch(InfraEnvs, infraEnv.metadata, { status: { conditions } }, 'status');
  await pools.scale('vms', 2);
  await pools.stalls('vms', 'ImageNotReady');
  const events = () => lab.management.list(Events, { fieldSelector: 'involvedObject.kind=HybridNodePool' });
  await eventually('its Event', async () => (await events()).some(({ reason }) => reason === 'ImageNotReady'));
  const shown = JSON.stringify([
    await lab.management.list(HybridNodePools),
    await lab.management.list(NodePoolReports),
    await events(),
    lab.logs(),
  ]);
  expect(shown).toContain('cannot sign');
  expect(shown).not.toContain(/byapikey\/(\w+)/.exec(url)![1]);

  await pools.remove('vms');
  expect(await pools.made()).toEqual([]);
  expect(await vms()).toEqual([]);
  expect(await lab.management.find(Agents, { namespace: 'inventory', name: names[1] })).toBeDefined();
});
