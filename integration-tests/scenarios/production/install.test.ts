import { execFile, spawn } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, it, onTestFinished } from 'vitest';
import { HostedClusters, Machines, NodePools } from '../../../src/api/upstream/hypershift';
import { Leases, Namespaces, Nodes } from '../../../src/api/upstream/kubernetes';
import { Migrations, VirtualMachineInstances, VirtualMachines } from '../../../src/api/upstream/kubevirt';
import { GATES_REMOVED_ANNOTATION, POOL_LABEL, PROTECTED_LABEL, REACHABLE_LABEL } from '../../../src/api/ours/labels';
import { GuestMaintenances, MaintenancePolicies } from '../../../src/api/ours/maintenance';
import { conditionOf, hasCondition, type KubeObject, resource, type Resource } from '../../../src/api/object';
import { HybridNodePools } from '../../../src/api/ours/pools';
import { HostRollouts } from '../../../src/api/ours/rollouts';
import { spareOf } from '../../../src/core/spares/pool';
import { Definitions, minimalDefinition } from '../../lab/crds';
import { MutatingWebhooks } from '../../lab/kinds';
import { runSlowStarters } from '../services/support';
import { eventually, type TestCluster, useLab } from '../support';
import { expectCleanRun } from '../support/maintenance';
import { render, type Rendered } from './chart';
import { Release } from './release';

const lab = useLab({ plain: true });

const Consoles = resource<KubeObject & { spec: { plugins: string[] } }>('operator.openshift.io/v1', 'Console');
const listOf = (items: Rendered[]) => ({ apiVersion: 'v1', kind: 'List', items });

async function define(cluster: TestCluster, definitions: Parameters<TestCluster['create']>[1][]) {
  for (const definition of definitions) {
    const { metadata } = await cluster.create(Definitions, definition);
    onTestFinished(() => cluster.delete(Definitions, { name: metadata.name }));
  }
}

/** What the chart expects of OpenShift, besides what the lab always has. */
async function standInForOpenShift() {
  const { management } = lab;
  await define(management, [
    minimalDefinition(Consoles.apiVersion, Consoles.kind, { clusterScoped: true }),
    ...['ServiceMonitor', 'PrometheusRule'].map((kind) => minimalDefinition('monitoring.coreos.com/v1', kind, {})),
  ]);
  await eventually('the console operator', () =>
    management.create(Consoles, { metadata: { name: 'cluster' }, spec: { plugins: ['another'] } }),
  );
  const labels = {
    'pod-security.kubernetes.io/enforce': 'restricted',
    'pod-security.kubernetes.io/warn': 'restricted',
  };
  await management.patch(Namespaces, { name: 'guest-drain' }, { metadata: { labels } });
}

it('Helm installs it as restricted pods, upgrades it under a running operation, and takes it away again', async () => {
  const { management } = lab;
  const [a1, a2, b1, b2] = [lab.worker('a1'), lab.worker('a2'), lab.worker('b1'), lab.worker('b2')];
  const plugins = async () => (await management.get(Consoles, { name: 'cluster' })).spec.plugins;
  const replicasAreNew = (old: number[]) =>
    eventually('new replicas', async () => {
      const { pids } = lab.file.controller;
      const answers = await Promise.all(
        lab.file.controller.replicas.map(({ metrics }) => fetch(new URL('/readyz', metrics))),
      );
      return pids.length === 2 && !pids.some((pid) => old.includes(pid)) && answers.every(({ ok }) => ok) && pids;
    });

  const release = await Release.prepare(lab);
  const labsReplicas = lab.file.controller.pids;
  await standInForOpenShift();
  const installed = render(lab.file.helm).filter(({ kind }) => kind !== Definitions.kind);
  await management.kubectl(
    'delete',
    `--filename=${release.write('installed.json', JSON.stringify(listOf(installed.reverse())))}`,
  );

  // The release's webhooks are edited to reach the lab, so only this shows that a cluster takes the chart as it is.
  const whole = render(lab.file.helm, '--no-hooks=false', '--api-versions=monitoring.coreos.com/v1');
  await management.applyText(
    listOf(whole),
    '--server-side',
    '--force-conflicts',
    '--dry-run=server',
    '--warnings-as-errors',
  );

  expect(await release.install()).toContain('guest-drain is installed');
  expect(await plugins()).toEqual(['another', 'guest-drain']);
  expect(await management.kubectl('get', 'servicemonitors,prometheusrules', '-A', '-oname')).toMatch(
    /monitor.*\n.*rule/,
  );
  await management.kubectl('rollout', 'status', 'deployment/guest-drain-plugin', '--namespace=guest-drain');
  const firstReplicas = await replicasAreNew(labsReplicas);

  const lift = await a1.blockDrain();
  await eventually('the gates', () => a1.maintain({ action: 'Restart' }));
  await a1.isBlockedBy('DisruptionBudgetUnsatisfiable');
  release.edit('files/crds/guestmaintenances.yaml', /name: Age$/m, 'name: Upgraded');
  await release.upgrade('--set=retention.records=2d');
  await replicasAreNew(firstReplicas);
  expect(await management.kubectl('get', 'guestmaintenances', '-A')).toContain('UPGRADED');
  expect(await a1.isCordoned()).toBe(true);
  await lift();
  await a1.reaches('Succeeded');

  await b1.maintain({ action: 'Stop' });
  await a2.blockDrain();
  await runSlowStarters(a2, ['cart']);
  await a2.guest.kubectl('annotate', 'deployment/cart', 'guestdrain.io/surge=true');
  await b1.reaches('Held');
  const hostSelector = { matchExpressions: [{ key: 'kubernetes.io/hostname', operator: 'NotIn', values: ['host-1'] }] };
  await lab.rollOut({ dryRun: true });
  const rollout = await lab.rollOut({ hostSelector });
  await Promise.all([a2.isBlockedBy('DisruptionBudgetUnsatisfiable'), b2.isBlockedBy('TenantBudgetFull')]);

  await a2.isBlockedBy('SurgeStarting');
  await management.create(
    NodePools,
    spareOf(await management.get(NodePools, { namespace: 'clusters', name: 'workers-a' })),
  );
  await eventually('the spare guest', async () =>
    hasCondition(await a2.guest.find(Nodes, { name: 'workers-a-spare-1' }), 'Ready'),
  );

  // Only now, so that its VM cannot land on the host that is being emptied.
  const pool = { namespace: 'clusters', name: 'vms' };
  const poolVMs = () => management.list(VirtualMachines, { labelSelector: POOL_LABEL });
  await management.create(HybridNodePools, {
    metadata: pool,
    spec: {
      clusterName: 'tenant-c',
      provider: 'KubeVirt',
      initialReplicas: 1,
      kubeVirt: { namespace: 'pool-vms', network: 'pool-vms/machine-net' },
    },
  });
  const [vm] = await eventually("the pool's VM", async () => (await poolVMs()).length > 0 && poolVMs());

  await release.uninstall();

  expect(await management.list(MutatingWebhooks, { labelSelector: 'app.kubernetes.io/name=guest-drain' })).toEqual([]);
  // HyperShift needs a moment to remove the spare, and nothing of ours.
  expect((await lab.leftovers()).filter((mark) => !mark.includes('spare'))).toEqual([]);
  await expectCleanRun(lab, ['worker-a1 stopped', 'worker-b1 stopped', 'workers-a-spare-1 stopped']);
  expect(await b1.isInService()).toBe(true);
  expect(await management.list(HostRollouts)).toMatchObject([
    { metadata: { name: rollout.name }, status: { phase: 'Ended' } },
  ]);
  expect(await management.list(Namespaces, { labelSelector: PROTECTED_LABEL })).toEqual([]);
  expect(await management.list(Namespaces, { labelSelector: REACHABLE_LABEL })).toEqual([]);
  expect(JSON.stringify(await management.list(Namespaces))).not.toContain(GATES_REMOVED_ANNOTATION);
  expect(await management.list(Leases, { namespace: 'guest-drain' })).toEqual([]);
  expect(await plugins()).toEqual(['another']);
  expect((await management.get(HybridNodePools, pool)).metadata.finalizers).toBeUndefined();
  expect((await management.get(NodePools, pool)).metadata.deletionTimestamp).toBeUndefined();
  expect(await poolVMs()).toMatchObject([{ metadata: { uid: vm!.metadata.uid } }]);

  await lab.install({});
  await eventually(
    'the pool to be taken up again',
    async () => (await management.get(HybridNodePools, pool)).metadata.finalizers,
  );
}, 600_000);

it('the controller starts on a cluster that has none of its kinds, and takes them up as they appear', async () => {
  // A tenant's control plane serves as a bare cluster.
  const bare = lab.guest('tenant-c');
  const flags = [`--kubeconfig=${bare.kubeconfig}`, '--namespace=default', '--metrics-port=0'];
  const controller = spawn(process.execPath, ['dist/controller.cjs', ...flags]);
  let log = '';
  for (const stream of [controller.stdout, controller.stderr]) stream.on('data', (chunk) => (log += chunk));
  onTestFinished(async () => {
    controller.kill('SIGKILL');
    await bare.delete(Leases, { namespace: 'default', name: 'guest-drain' });
  });
  await expect.poll(() => log).toContain('"msg":"leading"');
  expect(log).toMatch(/"notInstalled":\[.*"hostedclusters".*"virtualmachines"/);

  const standIns = (...kinds: Resource[]) =>
    kinds.map(({ apiVersion, kind }) => minimalDefinition(apiVersion, kind, {}));
  const ours = render(lab.file.helm).filter(({ kind }) => kind === Definitions.kind);
  await define(bare, [...ours, ...standIns(HostedClusters, VirtualMachines)]);
  const metadata = { namespace: 'default', name: 'late' };
  await eventually('policies', () => bare.create(MaintenancePolicies, { metadata, spec: {} }));
  await eventually('tenants', () =>
    bare.create(HostedClusters, { metadata, spec: { platform: { type: 'KubeVirt' } } }),
  );
  await eventually('VMs', () => bare.create(VirtualMachines, { metadata, spec: { template: { spec: {} } } }));
  const spec = { virtualMachineName: metadata.name, dryRun: true };
  await eventually('requests', () => bare.create(GuestMaintenances, { metadata, spec }));

  // Without the tenant in view, this would be TenantNotFound.
  await expect
    .poll(async () => conditionOf(await bare.get(MaintenancePolicies, metadata), 'Protected')?.reason)
    .toBe('GatesRemoved');
  // A tenant has Machines, so their absence is no proof that the VM is not a guest.
  await expect
    .poll(async () => (await bare.get(GuestMaintenances, metadata)).status?.blockers)
    .toMatchObject([{ reason: 'WatchLost' }]);
  await define(bare, standIns(Machines, NodePools, VirtualMachineInstances, Migrations));
  // Without the VM in view, this would be VirtualMachineNotFound.
  await expect
    .poll(async () => (await bare.get(GuestMaintenances, metadata)).status?.outcome?.reason)
    .toBe('NotAGuest');
  expect(controller.exitCode).toBeNull();
});

it('uninstalling by hand refuses the wrong namespace, and gives up in time with what it waited for', async () => {
  const bare = lab.guest('tenant-c');
  const args = ['uninstall', `--kubeconfig=${bare.kubeconfig}`, '--namespace=absent', '--timeout=3s'];
  const uninstall = () => promisify(execFile)(process.execPath, ['dist/controller.cjs', ...args]);
  const gates = render(lab.file.helm).find(({ metadata }) => metadata.name === 'guest-drain-gates')!;
  await bare.create(MutatingWebhooks, gates);
  onTestFinished(() => bare.delete(MutatingWebhooks, gates.metadata));

  await expect(uninstall()).rejects.toThrow('pass --namespace=guest-drain');
  expect(await bare.find(MutatingWebhooks, gates.metadata)).toBeDefined();

  // No Lease can be made in a namespace that does not exist.
  await bare.delete(MutatingWebhooks, gates.metadata);
  await expect(uninstall()).rejects.toThrow('gave up waiting for');
});
