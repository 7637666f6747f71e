import { screen, waitFor } from '@testing-library/react';
import { expect, test } from 'vitest';
import { BARE_METAL_TAINT, POOL_UID_LABEL } from '../../../api/ours/pools';
import { spec as hybridSchema } from '../../../api/ours/schemas/hybrid-node-pool';
import { holds } from '../../../core/pools/testing/objects';
import { cluster, httpError, k8sCreate } from '../../testing/sdk';
import {
  button,
  created,
  dialog,
  dryRuns,
  fill,
  GiB,
  nodePool,
  openTab,
  PATIENTLY,
  press,
  putMixedTenant,
  report,
  user,
} from '../testing/site';

const SERVERS_ON = { provider: 'BareMetal', enabled: true, namespaces: ['inventory'] };

const network = (namespace, name) => ({ kind: 'NetworkAttachmentDefinition', metadata: { namespace, name } });

const server = (name, hardware, gpus = [], spec = {}) => ({
  kind: 'Agent',
  metadata: { namespace: 'inventory', name, labels: { hardware } },
  spec: { approved: true, hostname: name, ...spec },
  status: {
    conditions: holds('Connected', 'Validated'),
    inventory: { cpu: { count: 8 }, memory: { physicalBytes: 64 * GiB }, gpus },
  },
});

async function begin(platform, name, provider) {
  openTab(platform);
  await press('Add NodePool');
  await fill('Name', name);
  await user.click(dialog().getByLabelText(provider));
  await press('Next');
}

async function review() {
  await press('Next');
  await press('Next');
}

async function answerPreflight(...checks) {
  await waitFor(() => expect(dryRuns('HybridNodePool')).toHaveLength(1), PATIENTLY);
  cluster.put({ ...dryRuns('HybridNodePool')[0], status: { checks } });
}

const dryRunsAreGone = () => waitFor(() => expect(dryRuns('HybridNodePool')).toEqual([]), PATIENTLY);

test('VMs for an Agent tenant wait for a preflight that passes, and the dry run goes afterwards', async () => {
  putMixedTenant();
  cluster.put(network('pool-vms', 'fast'), network('default', 'shared'), network('elsewhere', 'hidden'));
  await begin('Agent', ' Extra ', 'Virtual machines');
  const picker = dialog().getByLabelText<HTMLSelectElement>(/^Network/);
  expect([...picker.options].map(({ value }) => value)).toEqual(['', 'pool-vms/fast', 'default/shared', 'net']);
  await user.selectOptions(picker, 'pool-vms/fast');
  await fill('Memory', '32');
  expect(button('Next').disabled).toBe(true);
  await fill('Memory', '32 gib');
  await review();

  expect(button('Create').disabled).toBe(true);
  await answerPreflight({ id: 'Operators', result: 'Block', detail: 'InfraEnv' });
  dialog().getByText('An operator is missing: this cluster has no InfraEnv API');
  expect(button('Create').disabled).toBe(true);
  await answerPreflight({ id: 'Operators', result: 'Pass' });
  await press('Create');

  const [{ kind, metadata, spec }] = created();
  expect([kind, metadata]).toEqual(['HybridNodePool', { namespace: 'clusters', name: 'extra' }]);
  expect(spec.kubeVirt).toMatchObject({ namespace: 'pool-vms', memory: '32Gi', network: 'pool-vms/fast' });
  expect(hybridSchema.parse(spec)).toMatchObject(spec);
  await dryRunsAreGone();
});

test('a blocked provider is explained on the first step, and cancelling leaves nothing', async () => {
  cluster.put(nodePool('workers', 'KubeVirt'), report([], SERVERS_ON));
  openTab('KubeVirt');
  await press('Add NodePool');
  await user.click(await screen.findByLabelText(/^Bare metal/, {}, PATIENTLY));
  await answerPreflight({ id: 'RoutableNetwork', result: 'Block', detail: 'workers' });
  dialog().getByText('Servers cannot reach the VMs of workers, which are on the pod network');
  await press('Cancel');
  await dryRunsAreGone();
  expect(created()).toEqual([]);
});

test.each([
  [undefined, [BARE_METAL_TAINT]],
  [' ', []],
])('servers for a KubeVirt tenant with the taints %j get %j', async (typed, taints) => {
  cluster.put(nodePool('workers', 'KubeVirt'), report([], SERVERS_ON));
  await begin('KubeVirt', 'gpu', /^Bare metal/);
  await press('Next');
  if (typed) await fill('Taints', typed);
  await press('Next');
  await waitFor(() => expect(dryRuns('HybridNodePool').map(({ spec }) => spec.taints)).toEqual([taints]), PATIENTLY);
  await answerPreflight({ id: 'Supported', result: 'Warn' });
  await press('Create');
  expect(created()[0].spec).toMatchObject({ taints, bareMetal: { agentNamespace: 'inventory' } });
});

test("native servers are picked by label, and can never take another pool's VMs", async () => {
  putMixedTenant();
  const gpu = { name: 'L40S', vendorID: '10de' };
  cluster.put(
    server('big', 'gpu', [gpu, gpu]),
    server('plain', 'general'),
    server('new', 'gpu', [], { approved: false }),
  );
  await begin('Agent', 'gpus', 'Bare metal');
  dialog().getByText('2 free servers match');
  await press('hardware=gpu');
  dialog().getByText('1 free server matches');
  dialog().getByText('2 × L40S');
  await review();
  await press('Create');
  expect(created()[0].spec.platform.agent.agentLabelSelector).toEqual({
    matchLabels: { hardware: 'gpu' },
    matchExpressions: [{ key: POOL_UID_LABEL, operator: 'DoesNotExist' }],
  });
});

test("native VMs join their siblings' network, take a typed storage class, and survive a refusal", async () => {
  const routable = { attachDefaultNetwork: false, additionalNetworks: [{ name: 'default/machines' }] };
  cluster.put(nodePool('workers', 'KubeVirt', { platform: { type: 'KubeVirt', kubevirt: routable } }));
  cluster.failWatch('StorageClass', httpError(403, 'no'));
  await begin('KubeVirt', 'more', 'Virtual machines');
  await fill('Storage class', 'Fast');
  await fill('Disk size', '50 GB');
  await review();
  k8sCreate.mockRejectedValueOnce(httpError(403, 'Over quota'));
  await press('Create');
  await dialog().findByText('Over quota', {}, PATIENTLY);
  expect(created()[0].spec).toEqual({
    clusterName: 'shop',
    replicas: 1,
    arch: 'amd64',
    release: { image: 'registry.example/release:4.22.3-multi' },
    management: { upgradeType: 'Replace' },
    platform: {
      type: 'KubeVirt',
      kubevirt: {
        compute: { cores: 4, memory: '16Gi' },
        rootVolume: { type: 'Persistent', persistent: { size: '50G', storageClass: 'fast' } },
        ...routable,
      },
    },
  });
});

test('a preflight that is refused says why before the last step', async () => {
  putMixedTenant();
  k8sCreate.mockRejectedValue(httpError(403, 'You may not create hybridnodepools'));
  await begin('Agent', 'extra', 'Virtual machines');
  await dialog().findByText('You may not create hybridnodepools', {}, PATIENTLY);
});

test("another tenant's pool name is refused, and a provider that is off says how to turn it on", async () => {
  cluster.put(nodePool('theirs', 'KubeVirt', { clusterName: 'bank' }), report([], { ...SERVERS_ON, enabled: false }));
  openTab('KubeVirt');
  await press('Add NodePool');
  await fill('Name', 'Theirs');
  dialog().getByText('A pool in this namespace already has this name.');
  expect(button('Next').disabled).toBe(true);
  dialog().getByText(/enable pools.bareMetal in the guest-drain chart/);
  expect(dialog().getByLabelText<HTMLInputElement>(/^Bare metal/).disabled).toBe(true);
});

test('a native pool gets the checks of a mixed one, and a warning if it leaves the pod network alone', async () => {
  cluster.put(nodePool('workers', 'KubeVirt'), network('default', 'machines'));
  cluster.failWatch('StorageClass', httpError(403, 'no'));
  await begin('KubeVirt', 'more', 'Virtual machines');
  await fill('Memory', '16 MB');
  dialog().getByText('The VMs are too small for a worker: Memory');
  await fill('Memory', '16 GiB');
  await user.selectOptions(dialog().getByLabelText(/^Network/), 'default/machines');
  await press('Next');
  await fill('Taints', 'a=1:NoSchedule, a=2:NoSchedule');
  await press('Next');
  dialog().getByText('These taints are given twice: a:NoSchedule');
  dialog().getByText('The new VMs and those of workers may not reach each other');
  expect(button('Create').disabled).toBe(true);
});
