import { screen, waitFor, within } from '@testing-library/react';
import user from '@testing-library/user-event';
import { isInRollout } from '../host/node-status';
import { at, budgetBlocker, controller, host, hostMaintenance, tenant } from '../testing/fixtures';
import { cluster, k8sCreate, k8sPatch, lastPatch, render } from '../testing/sdk';
import { receiptsToCsv } from './export';
import { RolloutPlan } from './RolloutPlan';
import { RolloutProgress } from './RolloutProgress';
import { newForm, specOf } from './start/form';
import StartDialog from './start/StartDialog';

const rolloutOf = (status, spec = {}) => ({
  kind: 'HostRollout',
  metadata: { name: 'fw', generation: 2 },
  spec: { reason: 'Firmware', maxConcurrent: 1, ...spec },
  status: { observedGeneration: 2, ...status },
});

const hosts = [
  { name: 'host-1', phase: 'Emptying', maintenance: 'firmware', startedAt: at(0) },
  { name: 'host-2', phase: 'Waiting' },
];
const emptying = hostMaintenance({ phase: 'Running' });
const safe = hostMaintenance({ safeAt: at(9), conditions: [{ type: 'SafeToPowerOff', status: 'True' }] });
const node = (name) => ({ kind: 'Node', metadata: { name, labels: { 'kubernetes.io/hostname': `${name}.example` } } });
const dialogButton = (name) => within(screen.getByRole('dialog')).getByText(name).closest('button');

function show(rollout, ...others) {
  return render(<RolloutProgress rollout={cluster.put(rollout, ...controller(), ...others)} />).container;
}

test("Done ends the host's own maintenance", async () => {
  expect(show(rolloutOf({ hosts }), safe).textContent).toContain('Safe to power off: host-1');
  await user.click(screen.getByLabelText('Done: host-1'));
  await user.click(dialogButton('Done'));
  expect(k8sPatch.mock.lastCall[0].resource.kind).toBe('HostMaintenance');
  expect(lastPatch()).toEqual({ '/spec/ended': true });
});

test('a host is not called safe on the word of the rollout alone, or of a watch that has failed', () => {
  const page = show(rolloutOf({ hosts: [{ ...hosts[0], phase: 'HandedOver' }] }), emptying);
  expect(page.textContent).not.toContain('Safe to power off');
  cluster.put(safe);
  cluster.failWatch('HostMaintenance', new Error('gone'), true);
  expect(page.textContent).not.toContain('Safe to power off');
});

test('a skip is refused once the host has become empty behind the dialog, since it would count as done', async () => {
  show(rolloutOf({ hosts }), emptying);
  await user.click(screen.getByLabelText('Skip: host-1'));
  expect(dialogButton('Skip').disabled).toBe(false);
  cluster.put(safe);
  expect(dialogButton('Skip').disabled).toBe(true);
});

test('a rollout that finishes behind the dialog is not ended', async () => {
  show(rolloutOf({ hosts }));
  await user.click(screen.getByText('End rollout'));
  cluster.put({ ...cluster.list('HostRollout')[0], status: { finishedAt: at(9) } });
  screen.getByText('The rollout is already ending or over');
  expect(dialogButton('End rollout').disabled).toBe(true);
});

test('skipping a waiting host keeps the skips of others', async () => {
  show(rolloutOf({ hosts }, { skipHosts: ['host-9'] }));
  await user.click(screen.getByLabelText('Skip: host-2'));
  await user.click(dialogButton('Skip'));
  expect(lastPatch()).toEqual({ '/spec/skipHosts': ['host-9', 'host-2'] });
});

test("a guest's blocker is shown with its host, tenant and remedy", () => {
  const page = show(rolloutOf({ hosts, blockers: [{ ...budgetBlocker, host: 'host-1', tenant }] }), emptying);
  expect(screen.getByText('shop/web').closest('li').textContent).toMatch(/^host-1tenant-aTenant's PodDisruptionBudget/);
  expect(page.textContent).toMatch(/^RolloutNeeds action.*add a replica or relax the budget/);
});

const checked = hosts.map(({ name }) => ({ name, checkedAt: at(0) }));
const blocked = (status) => [{ type: 'Blocked', status }];

test.each([
  ['Nothing is in the way', { hosts: checked, conditions: blocked('False') }],
  ['Hosts checked: 2 of 2', { hosts: checked, conditions: blocked('False'), observedGeneration: 1 }],
  ['Hosts checked: 1 of 2', { hosts: [checked[0], hosts[1]], conditions: blocked('Unknown') }],
  [
    'A tenant cannot be reached',
    { hosts: checked, conditions: blocked('Unknown'), tenants: [{ ...tenant, verdict: 'Unknown' }] },
  ],
  ['Something would hold it up', { hosts: checked, conditions: blocked('True') }],
])('a preview says "%s"', (verdict, status) => {
  render(<RolloutPlan rollout={rolloutOf(status, { dryRun: true })} />);
  expect(screen.getByRole('status').textContent).toContain(verdict);
});

test('the dialog previews the chosen hosts and the window, and starts the same', async () => {
  cluster.put(node('host-1'), node('host-2'), node('host-3'));
  render(<StartDialog host="host-1" closeOverlay={() => undefined} />);
  await user.click(screen.getByLabelText('host-3'));
  await user.click(screen.getByLabelText(/^Start hosts only in a window/));
  await user.clear(screen.getByLabelText('Time zone'));
  await user.paste('america/new york');
  const spec = {
    hostSelector: { matchExpressions: [{ operator: 'In', values: ['host-1.example', 'host-3.example'] }] },
    windows: [{ days: ['Sat'], start: '08:00', duration: '8h', timeZone: 'America/New_York' }],
  };
  await waitFor(() => expect(cluster.list('HostRollout')).toMatchObject([{ spec: { ...spec, dryRun: true } }]));

  await user.type(screen.getByLabelText(/^Reason/), 'BIOS');
  await user.click(dialogButton('Start rollout'));
  expect(k8sCreate.mock.lastCall[0].data.spec).toMatchObject({ ...spec, reason: 'BIOS' });
  expect(k8sCreate.mock.lastCall[0].data.spec.dryRun).toBeUndefined();
});

test.each([
  { scope: 'labels', labels: ' ' },
  { scope: 'labels', labels: 'rack=r 1' },
  { scope: 'chosen', chosen: ['gone'] },
  { hasWindow: true, days: [] },
  { hasWindow: true, start: '24:00' },
  { hasWindow: true, duration: '8d' },
  { hasWindow: true, timeZone: 'Mars/Olympus' },
  { maxConcurrent: '0' },
])('a mistake gives no rollout, never a wider one: %j', (mistake) => {
  expect(specOf({ ...newForm(), hasWindow: true }, [])).toBeDefined();
  expect(specOf({ ...newForm(), ...mistake }, [node('host-1')])).toBeUndefined();
});

test('the Node list shows a host as waiting only while a real rollout will come to it', () => {
  const waits = (spec) => {
    const data = [rolloutOf({ hosts: [{ name: 'host-1', phase: 'Waiting' }] }, spec)];
    return isInRollout(host, { rollouts: { data, loaded: true } });
  };
  expect([{}, { dryRun: true }, { ended: true }, { skipHosts: ['host-1'] }].map(waits)).toEqual([
    true,
    false,
    false,
    false,
  ]);
});

test('a receipt names who forced a move, and no cell is a formula', () => {
  const forced = { source: 'Person', by: 'alice', reason: '=late', podCount: 2 };
  const move = {
    vm: 'worker-a1',
    action: 'Restart',
    from: 'host-1',
    to: 'host-2',
    startedAt: at(0),
    seconds: 40,
    forced,
  };
  expect(receiptsToCsv(rolloutOf({}), [{ tenant, moves: [move] }]).split('\n')[1]).toBe(
    `"fw","Firmware","clusters/tenant-a","worker-a1","Restart","host-1","host-2","${at(0)}",40,"GuestRecovered","Person","alice","'=late",2,`,
  );
});
