import { screen, within } from '@testing-library/react';
import { expect, test } from 'vitest';
import { cluster, httpError, k8sDelete, k8sPatch } from '../testing/sdk';
import {
  button,
  chooseAction,
  dialog,
  fill,
  nodePool,
  openTab,
  PATIENTLY,
  press,
  putMixedTenant,
  report,
  user,
  vmPool,
} from './testing/site';

const rowOf = (name) => screen.getByLabelText(`Actions for ${name}`).closest('tr')!;
const cellsOf = (row) => [...row.cells].map((cell) => cell.textContent.trim()).filter(Boolean);
const operations = () => k8sPatch.mock.lastCall![0].data.slice(1);

test('both providers share one table and the capacity bars, and rows open to their machines', async () => {
  putMixedTenant();
  openTab();
  expect(['metal', 'vms'].map((name) => cellsOf(rowOf(name)))).toEqual([
    ['metal', 'Ready', 'Bare metal', '2 of 2 ready', '4.22.3', '32 cores, 128 GiB, 1 GPU', 'Off'],
    ['vms', 'Ready', 'Virtual machines', '1 of 1 ready', '4.22.3', '4 cores, 16 GiB', 'Off'],
  ]);
  expect(screen.getByLabelText('Memory').textContent).toBe('Memory272 GiBVirtual machines16 GiBBare metal256 GiB');

  for (const name of ['metal', 'vms']) await user.click(rowOf(name).querySelector('button')!);
  expect(cellsOf(screen.getByText('metal-1').closest('tr')).slice(1, 4)).toEqual(['Ready', 'rack-1', 'Acme R1']);
  expect(cellsOf(screen.getByText('vms-0').closest('tr')).slice(1, 4)).toEqual(['Ready', 'vms-abc', 'host-2']);
});

test('a mismatched pool, a blocked one and a stalled member each show their cause and remedy unasked', () => {
  const stall = { reason: 'ValidationsFailing', detail: 'ntp-synced', message: 'unused', remedy: 'unused' };
  const members = [{ vm: { name: 'vms-abc' }, stage: 'Claiming', since: '2026-03-01T11:00:00Z', stall }];
  const checks = [{ id: 'StorageClass', result: 'Block', detail: 'fast', message: 'unused' }];
  const [blocked] = vmPool(0, { phase: 'Blocked', checks });
  cluster.put(nodePool('by-hand', 'KubeVirt'), ...vmPool(1, { phase: 'Degraded', members }), {
    ...blocked,
    metadata: { namespace: 'clusters', name: 'waiting' },
  });
  openTab();
  expect(['by-hand', 'vms', 'waiting'].map((name) => cellsOf(rowOf(name))[1])).toEqual([
    'Stuck',
    'Degraded',
    'Blocked',
  ]);
  screen.getByText(/Its platform is KubeVirt and the tenant's is Agent/);
  screen.getByText('The Agent fails validation (ntp-synced)');
  screen.getByText('Storage class fast does not exist');
  screen.getByText('Choose a storage class that exists.');
  expect(screen.getByText('Open its YAML').getAttribute('href')).toMatch(/HybridNodePool\/waiting\/yaml$/);
  expect(document.body.textContent).not.toContain('unused');
});

test.each([
  [() => cluster.uninstall('NodePoolReport'), /Install or upgrade the guest-drain Helm chart/],
  [() => cluster.failWatch('HybridNodePool', httpError(403, 'no')), /list and watch hybridnodepools/],
  [() => undefined, /controller has not reported on this tenant/],
])('NodePools are still listed when the rest is missing: %#', (breakIt, explanation) => {
  cluster.put(nodePool('metal', 'Agent', { replicas: 2 }, { replicas: 2 }));
  breakIt();
  openTab();
  screen.getByText(explanation);
  expect(cellsOf(rowOf('metal'))).toContain('2 of 2 ready');
});

test('a reader can open no dialog', async () => {
  putMixedTenant();
  for (const verb of ['create', 'patch', 'delete']) cluster.deny(verb, 'nodepools');
  cluster.deny('create', 'nodepoolmoves');
  openTab();
  await press('Add NodePool');
  await user.click(screen.getByLabelText('Actions for metal'));
  const items = within(await screen.findByRole('menu', {}, PATIENTLY)).getAllByRole('menuitem');
  expect(items.map((item) => item.getAttribute('aria-disabled'))).toEqual(Array(5).fill('true'));
  for (const item of items) await user.click(item);
  expect(document.querySelector('[role=dialog]')).toBeNull();
});

test('scaling down warns, and a refusal keeps the form', async () => {
  putMixedTenant();
  openTab();
  await chooseAction('metal', 'Scale');
  await fill('Nodes', '1.5');
  expect(button('Save').disabled).toBe(true);
  await fill('Nodes', '1');
  dialog().getByText('1 node will be drained and removed');
  k8sPatch.mockRejectedValueOnce(httpError(403, 'Not today'));
  await press('Save');
  await dialog().findByText('Not today', {}, PATIENTLY);
  expect(operations()).toContainEqual({ op: 'add', path: '/spec/replicas', value: 1 });
  expect(operations().at(-1)).toEqual({ op: 'remove', path: '/spec/autoScaling' });
});

test('autoscaling takes the place of the fixed count', async () => {
  putMixedTenant();
  openTab();
  await chooseAction('vms', 'Set autoscaling');
  await fill('Minimum nodes', '3');
  dialog().getByText('The maximum cannot be below the minimum.');
  expect(button('Save').disabled).toBe(true);
  await fill('Maximum nodes', '5');
  await press('Save');
  expect(operations()).toContainEqual({ op: 'add', path: '/spec/autoScaling', value: { min: 3, max: 5 } });
  expect(operations().at(-1)).toEqual({ op: 'remove', path: '/spec/replicas' });
});

test("an upgrade offers the control plane's release, and refuses a newer one", async () => {
  const old = nodePool(
    'metal',
    'Agent',
    { release: { image: 'registry.example/release:4.21.0' } },
    { version: '4.21.0' },
  );
  cluster.put(old, report([]));
  openTab();
  await chooseAction('metal', 'Upgrade');
  await user.click(dialog().getByLabelText('Another release'));
  for (const text of ['4.21.5', 'https://foo/bar']) {
    await fill('Release image', text);
    expect(button('Upgrade').disabled).toBe(true);
  }
  await fill('Release image', 'registry.example/release:4.23.0');
  dialog().getByText('Release 4.23.0 does not suit a control plane at 4.22.3');
  expect(button('Upgrade').disabled).toBe(true);
  await fill('Release image', 'registry.example/release:4.20.9');
  dialog().getByText('This release is older than the current one');

  await user.click(dialog().getByLabelText("The control plane's release, 4.22.3"));
  await press('Upgrade');
  expect(operations()).toEqual([
    { op: 'add', path: '/spec/release/image', value: 'registry.example/release:4.22.3-multi' },
  ]);
});

test.each([
  ['metal', 'NodePool'],
  ['vms', 'HybridNodePool'],
])('deleting %s takes its typed name, and deletes only the %s', async (name, kind) => {
  putMixedTenant();
  openTab();
  await chooseAction(name, 'Delete NodePool');
  await fill('To confirm', name.slice(1));
  await user.keyboard('{Enter}');
  await press('Delete');
  expect(k8sDelete).not.toHaveBeenCalled();
  await fill('To confirm', name);
  await press('Delete');
  expect(k8sDelete.mock.calls.map(([{ resource }]) => [resource.kind, resource.metadata.name])).toEqual([[kind, name]]);
});

test("a mismatched pool that has taken a server from another pool's provider is not called empty", async () => {
  cluster.put(nodePool('by-hand', 'Agent', { replicas: 1 }, { replicas: 1 }));
  openTab('KubeVirt');
  screen.getByText("This pool's servers cannot take workloads");
  await chooseAction('by-hand', 'Delete NodePool');
  dialog().getByText(/Its nodes are drained/);
});

test('deleting the last pool with nodes says that every workload stops', async () => {
  cluster.put(nodePool('metal', 'Agent', { replicas: 2 }, { replicas: 2 }), nodePool('spare', 'Agent'));
  openTab();
  await chooseAction('metal', 'Delete NodePool');
  dialog().getByText(/every workload will stop/);
});

test('Scale follows a pool that someone else scales, and saves only once that has been seen', async () => {
  const sized = (replicas) => {
    const pool = nodePool('metal', 'Agent', { replicas }, { replicas });
    return { ...pool, metadata: { ...pool.metadata, generation: replicas } };
  };
  cluster.put(sized(3));
  openTab();
  await chooseAction('metal', 'Scale');
  await fill('Nodes', '4');
  cluster.put(sized(5));
  dialog().getByText('It is now set to 5 nodes.');
  dialog().getByText('1 node will be drained and removed');
  expect(button('Save').disabled).toBe(true);
  await press('I have checked');
  await press('Save');
  expect(operations()).toContainEqual({ op: 'add', path: '/spec/replicas', value: 4 });
});

test('a pool with too few servers says so, and Scale counts only the nodes that have joined', async () => {
  const nodes = [
    { machine: 'a', name: 'a', state: 'Ready', server: { name: 'a' } },
    ...['b', 'c'].map((machine) => ({ machine, state: 'Provisioning', stall: { reason: 'NoFreeServer' } })),
  ];
  cluster.put(
    nodePool('metal', 'Agent', { replicas: 3 }),
    report([{ name: 'metal', readyNodes: 1, totalNodes: 3, freeServers: 0, nodes }]),
  );
  openTab();
  expect(screen.getAllByText('No matching server is free')).toHaveLength(2);
  await chooseAction('metal', 'Scale');
  dialog().getByText('Too few matching servers: 0 free, 2 needed');
  await fill('Nodes', '1');
  expect(dialog().queryByText(/will be drained|Too few/)).toBeNull();
  await fill('Nodes', '0');
  dialog().getByText('1 node will be drained and removed');
});

test('a pool that is being deleted shows what its drain waits for', () => {
  const pool = nodePool('metal', 'Agent', { replicas: 1 });
  const since = (pool.metadata.deletionTimestamp = '2026-03-01T11:00:00Z');
  const nodes = [{ machine: 'a', name: 'a', state: 'Deleting', drain: { since, message: 'The budget is shut' } }];
  cluster.put(pool, report([{ name: 'metal', readyNodes: 0, totalNodes: 1, nodes }]));
  openTab();
  screen.getByText('The budget is shut');
});

test('a pool that has just been scaled down never has more nodes ready than it wants', () => {
  cluster.put(nodePool('metal', 'Agent', { replicas: 1 }, { replicas: 2 }));
  openTab();
  expect(cellsOf(rowOf('metal'))).toContain('1 of 1 ready1 leaving');
});

test('scaling the last VMs to zero warns of ingress, as deleting them does', async () => {
  const [, servers] = vmPool(1);
  cluster.put(nodePool('workers', 'KubeVirt', { replicas: 2 }, { replicas: 2 }), {
    ...servers,
    status: { replicas: 1 },
  });
  openTab('KubeVirt');
  await chooseAction('workers', 'Scale');
  await fill('Nodes', '1');
  expect(dialog().queryByText(/no VM left/)).toBeNull();
  await fill('Nodes', '0');
  dialog().getByText(/no VM left/);
});

test('without the viewer role a pool of VMs is still one, and a move still guards it', async () => {
  const [, pool] = vmPool(1);
  cluster.put(pool);
  for (const kind of ['HybridNodePool', 'NodePoolReport', 'NodePoolMove'])
    cluster.failWatch(kind, httpError(403, 'no'));
  openTab();
  expect(cellsOf(rowOf('vms'))).toContain('Virtual machines');
  cluster.put({ ...pool, metadata: { ...pool.metadata, annotations: { 'guestdrain.io/move': '{}' } } });
  await chooseAction('vms', 'Delete NodePool');
  dialog().getByText(/their VMs are deleted/);
  dialog().getByText('The move that uses this pool will fail');
});
