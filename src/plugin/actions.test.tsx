import { fireEvent, screen, waitFor, within } from '@testing-library/react';
import user from '@testing-library/user-event';
import { budgetBlocker, guestMaintenance, host, hostMaintenance, restart, tenant, vm } from './testing/fixtures';
import { cluster, httpError, k8sCreate, k8sDelete, k8sPatch, lastPatch, render } from './testing/sdk';
import { useHostActions, useVirtualMachineActions } from './actions';

// The first dialog is imported, with PatternFly, only when a test opens it.
beforeAll(
  () =>
    Promise.all([
      import('./host/MaintainHostDialog'),
      import('./guest/MaintainGuestDialog'),
      import('./maintenance/EndDialog'),
    ]),
  180_000,
);

function Menu({ useActions, object }) {
  const [actions, loaded] = useActions(object);
  return (
    loaded &&
    actions.map(({ id, label, cta, disabled, disabledTooltip }) => (
      <button key={id} onClick={cta} disabled={disabled} title={disabled ? disabledTooltip : undefined}>
        {label}
      </button>
    ))
  );
}

async function open(useActions, object, action = 'Maintain with guest drain') {
  render(<Menu useActions={useActions} object={object} />);
  await user.click(screen.getByText(action));
  return within(await screen.findByRole('dialog'));
}

const previewOf = (kind) =>
  waitFor(() => cluster.list(kind).find(({ spec }) => spec.dryRun) ?? expect.fail('no preview'));

test('the preview groups VMs by tenant, and closing the dialog leaves nothing behind', async () => {
  const dialog = await open(useHostActions, host);
  const guests = [{ virtualMachine: 'worker-a1', tenant, treatment: restart, blockers: [budgetBlocker] }];
  cluster.put({ ...(await previewOf('HostMaintenance')), status: { phase: 'Planned', guests } });

  const { textContent } = await dialog.findByRole('group', { name: 'tenant-a' });
  expect(textContent).toContain("RestartThe tenant's network may not survive a migration (Calico)");
  expect(textContent).toContain('In the tenant, add a replica or relax the budget.');

  await user.click(dialog.getByText('Cancel'));
  await waitFor(() => expect(cluster.list('HostMaintenance')).toEqual([]));
});

test('a preview that is still being created when the dialog closes is deleted too', async () => {
  let answer;
  k8sCreate.mockImplementationOnce(({ data }) => new Promise((resolve) => (answer = () => resolve(cluster.put(data)))));
  await user.click((await open(useHostActions, host)).getByText('Cancel'));
  answer();
  await waitFor(() => expect(cluster.list('HostMaintenance')).toEqual([]));
});

test('a preview that expires is replaced', async () => {
  const dialog = await open(useHostActions, host);
  const first = cluster.put({ ...(await previewOf('HostMaintenance')), status: { phase: 'Planned' } });
  await dialog.findByText(/No guest runs on this host/);
  await k8sDelete({ resource: first });
  expect((await previewOf('HostMaintenance')).metadata.uid).not.toBe(first.metadata.uid);
});

test('a refused start keeps the form and shows why; the retry leaves only the real request', async () => {
  const dialog = await open(useHostActions, host);
  await previewOf('HostMaintenance');
  k8sCreate.mockRejectedValueOnce(httpError(403, 'admission webhook "x" denied the request: you may not patch nodes'));
  await user.type(dialog.getByLabelText(/Reason/), ' Firmware ');
  await user.selectOptions(dialog.getByLabelText('The maintenance ends'), 'Rebooted');
  await user.click(dialog.getByText('Start maintenance'));
  await dialog.findByText('you may not patch nodes');

  await user.click(dialog.getByText('Start maintenance'));
  await waitFor(() =>
    expect(cluster.list('HostMaintenance').map(({ spec }) => spec)).toEqual([
      { nodeName: 'host-1', reason: 'Firmware', endWhen: 'Rebooted' },
    ]),
  );
});

test("a time is taken in the browser's zone, and schedules the request", async () => {
  const dialog = await open(useVirtualMachineActions, vm);
  await user.type(dialog.getByLabelText(/Reason/), 'Kernel');
  fireEvent.change(dialog.getByLabelText('Not before'), { target: { value: '2099-01-09T08:00' } });
  await user.click(dialog.getByText('Schedule maintenance'));
  const times = () => cluster.list('GuestMaintenance').map(({ spec }) => Date.parse(spec.notBefore));
  await waitFor(() => expect(times()).toEqual([new Date(2099, 0, 9, 8).getTime()]));
});

test("a VM's preview follows the chosen action, and one that would fail cannot be started", async () => {
  const dialog = await open(useVirtualMachineActions, vm);
  await user.type(dialog.getByLabelText(/Reason/), 'Kernel');
  await user.selectOptions(dialog.getByLabelText('After the drain'), 'LiveMigrate');
  await waitFor(() => expect(cluster.list('GuestMaintenance').map(({ spec }) => spec.action)).toEqual(['LiveMigrate']));

  const outcome = { reason: 'NotMigratable', detail: 'HostDeviceNotLiveMigratable' };
  cluster.put({ ...(await previewOf('GuestMaintenance')), status: { phase: 'Planned', outcome } });
  await dialog.findByText('KubeVirt cannot migrate this VM (HostDeviceNotLiveMigratable)');
  expect(dialog.getByText('Start maintenance').closest('button').disabled).toBe(true);
});

test.each([
  [{ ...vm, metadata: { name: 'database' } }, 'not a worker'],
  [{ ...vm, cluster: 'edge-7' }, "its own cluster's console"],
])('the action is disabled, and says why, on a VM that is not ours to drain (%#)', (object, why) => {
  render(<Menu useActions={useVirtualMachineActions} object={object} />);
  expect(screen.getByRole('button')).toMatchObject({ disabled: true, title: expect.stringContaining(why) });
});

test('a watch that never loads does not hold up the menu', () => {
  cluster.failWatch('HostMaintenance', undefined);
  render(<Menu useActions={useHostActions} object={host} />);
  expect(screen.getByRole('button').textContent).toBe('Maintain with guest drain');
});

test('ending sets spec.ended on the request that was shown, and deletes nothing', async () => {
  const { metadata } = cluster.put(hostMaintenance({ phase: 'Succeeded' }));
  const dialog = await open(useHostActions, host, 'End maintenance');
  await user.click(dialog.getByText('End maintenance'));
  expect(k8sPatch.mock.lastCall[0].data).toEqual([
    { op: 'replace', path: '/metadata/resourceVersion', value: metadata.resourceVersion },
    { op: 'add', path: '/spec/ended', value: true },
  ]);
  expect(k8sDelete).not.toHaveBeenCalled();
});

test.each([
  ['patch', 'hostmaintenances', useHostActions, host],
  ['patch', 'nodes', useHostActions, host],
  ['create', 'pods/eviction', useHostActions, host],
  ['update', 'virtualmachines/migrate', useVirtualMachineActions, vm],
])('ending needs "%s" on %s', (verb, resource, useActions, object) => {
  cluster.put(hostMaintenance({ phase: 'Succeeded' }), guestMaintenance({ phase: 'Held' }));
  cluster.deny(verb, resource);
  render(<Menu useActions={useActions} object={object} />);
  expect(screen.getByText('End maintenance')).toMatchObject({
    disabled: true,
    title: `You need the permission "${verb}" on ${resource}.`,
  });
});

test('maintaining a host needs the right to drain it', () => {
  cluster.deny('patch', 'nodes');
  render(<Menu useActions={useHostActions} object={host} />);
  expect(screen.getByRole('button')).toMatchObject({
    disabled: true,
    title: 'You need the permission "patch" on nodes.',
  });
});

test("a VM's dialog asks for the rights of the chosen action", async () => {
  cluster.deny('update', 'virtualmachines/stop');
  const dialog = await open(useVirtualMachineActions, vm);
  const isRefused = () =>
    dialog.getByText('Start maintenance').closest('button').getAttribute('aria-disabled') === 'true';
  await user.type(dialog.getByLabelText(/Reason/), 'Kernel');
  expect(isRefused()).toBe(false);
  await user.selectOptions(dialog.getByLabelText('After the drain'), 'Stop');
  expect(isRefused()).toBe(true);
  dialog.getByText('You need the permission "update" on virtualmachines/stop.');

  await user.type(dialog.getByLabelText(/Reason/), '{Enter}');
  expect(cluster.list('GuestMaintenance').filter(({ spec }) => !spec.dryRun)).toEqual([]);
});

test.each(['Ending', 'Ended'])('a host whose maintenance is %s can be maintained again', (phase) => {
  cluster.put(hostMaintenance({ phase }, { ended: true }));
  render(<Menu useActions={useHostActions} object={host} />);
  expect(screen.getByRole('button')).toMatchObject({ textContent: 'Maintain with guest drain', disabled: false });
});

test('a migration can be sent to another open host, and no other action names one', async () => {
  const status = { conditions: [{ type: 'Ready', status: 'True' }] };
  cluster.put(
    ...[10, 1, 2].map((n) => ({
      kind: 'Node',
      metadata: { name: `host-${n}` },
      spec: { unschedulable: n === 10 },
      status,
    })),
    { ...vm, kind: 'VirtualMachineInstance', status: { nodeName: 'host-1' } },
  );
  const dialog = await open(useVirtualMachineActions, vm);
  const choices = [...dialog.getByLabelText('Migrate to').options].map(({ value, disabled }) => [value, disabled]);
  expect(choices).toEqual([
    ['', false],
    ['host-2', false],
    ['host-10', true],
  ]);
  const previewed = () => cluster.list('GuestMaintenance').map(({ spec }) => [spec.action, spec.targetHost]);
  await user.selectOptions(dialog.getByLabelText('Migrate to'), 'host-2');
  await waitFor(() => expect(previewed()).toEqual([['Auto', 'host-2']]));
  await user.selectOptions(dialog.getByLabelText('After the drain'), 'Stop');
  await waitFor(() => expect(previewed()).toEqual([['Stop', undefined]]));
});

test('ending a drain that something else started says how to stop that first', async () => {
  cluster.put(guestMaintenance({ phase: 'Draining', trigger: 'HostDrain' }));
  const dialog = await open(useVirtualMachineActions, vm, 'Cancel maintenance');
  dialog.getByText('Cancel the maintenance of worker-a1?');
  dialog.getByText('First stop the drain and mark the host as schedulable.');
});

const ownStop = { trigger: 'VMStop', treatment: { action: 'Stop', reason: 'StopRequested' } };

test.each([
  [{ runStrategy: 'Halted' }, { '/spec/runStrategy': 'Always' }],
  [{ running: false }, { '/spec/running': true }],
])('a stop that waits for its drain is cancelled on the VM: %j', async (spec, change) => {
  cluster.put({ ...vm, spec }, guestMaintenance({ ...ownStop, phase: 'Draining' }));
  await user.click((await open(useVirtualMachineActions, vm, 'Cancel maintenance')).getByText('Cancel the stop'));
  expect([k8sPatch.mock.lastCall[0].resource.kind, lastPatch()]).toEqual(['VirtualMachine', change]);
});

test('ending the hold of a VM that its owner stopped does not promise to start it', async () => {
  cluster.put(guestMaintenance({ ...ownStop, phase: 'Held' }));
  await open(useVirtualMachineActions, vm, 'End maintenance');
  const { textContent } = screen.getByRole('dialog');
  expect(textContent).toContain('The VM stays stopped');
  expect(textContent).not.toMatch(/VM starts|start it again/);
});
