import { screen, within } from '@testing-library/react';
import user from '@testing-library/user-event';
import { GATES_REMOVED_ANNOTATION, PROTECTED_LABEL } from '../../api/ours/labels';
import { at, budgetBlocker, guestMaintenance, namespace, restart, tenant, vm } from '../testing/fixtures';
import { cluster, httpError, k8sPatch, lastPatch, render } from '../testing/sdk';
import GuestTab from './GuestTab';

beforeAll(() => Promise.all([import('./ForceDialog'), import('./ExtendDialog')]), 180_000);

const draining = {
  phase: 'Draining',
  phaseTimes: { Queued: at(0), Draining: at(5) },
  pods: { total: 80, remaining: 60 },
  remainingPods: [{ namespace: 'shop', name: 'web-1', waitingFor: 'DisruptionBudget' }],
  blockers: [budgetBlocker],
};

const show = () => render(<GuestTab obj={vm} />).container;
const steps = () => [...screen.getByLabelText('Steps').children].map((step) => step.getAttribute('aria-label'));

test('a blocked drain shows its step, blocker, remedy and pods', () => {
  cluster.put(guestMaintenance(draining));
  const { textContent } = show();
  expect(steps()).toEqual([
    'Queued: Done',
    'Draining: Needs action',
    'Restarting: Not started',
    'Recovering: Not started',
    'Recovered: Not started',
  ]);
  expect(textContent).toContain("Tenant's PodDisruptionBudget shop/webholds pod web-1");
  expect(textContent).toContain('20 of 80 pods have left');
  expect(textContent).toContain('web-1shopA disruption budget');
  expect(textContent).toContain('and 59 more');
});

test('a drain-only hold has no step for moving, and a cancelled drain never looks recovered', () => {
  const treatment = { action: 'DrainOnly', reason: 'Requested', drainFirst: true };
  const phaseTimes = { ...draining.phaseTimes, Cancelled: new Date().toISOString() };
  cluster.put(guestMaintenance({ phase: 'Cancelled', treatment, phaseTimes }));
  show();
  expect(steps()).toEqual([
    'Queued: Done',
    'Draining: Ended here',
    'Held: Not started',
    'Recovering: Not started',
    'Recovered: Not started',
  ]);
});

test('a reason from a newer controller falls back on its message', () => {
  cluster.put(
    guestMaintenance({ ...draining, blockers: [{ ...budgetBlocker, reason: 'Eclipse', message: 'It is dark' }] }),
  );
  expect(show().textContent).toContain('It is dark');
});

test('forcing lists what will be lost and needs a reason', async () => {
  cluster.put(guestMaintenance(draining));
  show();
  await user.click(screen.getByText('Force'));
  const dialog = await screen.findByRole('dialog');
  expect(dialog.textContent).toContain('60 pods will be cut shortshop/web-1and 59 more');

  await user.type(within(dialog).getByLabelText(/Reason/), '  {Enter}');
  expect(k8sPatch).not.toHaveBeenCalled();
  await user.type(within(dialog).getByLabelText(/Reason/), 'Smoke{Enter}');
  expect(k8sPatch.mock.lastCall[0].data).toContainEqual({ op: 'add', path: '/spec/force', value: { reason: 'Smoke' } });
});

test('forcing never counts the pods of an unreachable guest as none', async () => {
  const blockers = [{ reason: 'TenantUnreachable', since: at(0), selfResolving: true }];
  cluster.put(guestMaintenance({ phase: 'Draining', pods: { total: 0, remaining: 0 }, blockers }));
  show();
  await user.click(screen.getByText('Force'));
  expect((await screen.findByRole('dialog')).textContent).toContain(
    'Every pod that is still on the guest will be cut short',
  );
});

test('forcing needs its own permission', () => {
  cluster.put(guestMaintenance(draining));
  cluster.deny('force', 'guestmaintenances');
  show();
  const isDisabled = (text) => screen.getByText(text).closest('button').getAttribute('aria-disabled') === 'true';
  expect([isDisabled('Force'), isDisabled('Cancel maintenance')]).toEqual([true, false]);
});

test.each([
  ['only drained', {}, { action: 'DrainOnly' }, ['Cancel maintenance']],
  ['ended', {}, { ended: true }, []],
  ['seen to end', { endedAt: at(9) }, {}, []],
])('a guest that is %s cannot be forced', (_case, status, spec, buttons) => {
  cluster.put(guestMaintenance({ ...draining, ...status }, spec));
  show();
  expect(['Force', 'Cancel maintenance'].filter((text) => screen.queryByText(text))).toEqual(buttons);
});

test.each([
  [[], 'The pods keep running while the VM migrates'],
  [[{ reason: 'UnsafeMigration' }], '60 pods will be cut short'],
])('forcing a migration threatens pods only if it is unsafe (%#)', async (warnings, text) => {
  cluster.put(guestMaintenance({ ...draining, treatment: { ...restart, action: 'LiveMigrate' }, warnings }));
  show();
  await user.click(screen.getByText('Force'));
  expect((await screen.findByRole('dialog')).textContent).toContain(text);
});

test.each([
  [{ source: 'Person', by: 'alice', podCount: 2 }, 'Forced', 'Warning:Forced by alice2 pods were cut short.'],
  [{ source: 'Person', by: 'alice', podCount: 0 }, 'Forced', 'Note:Forced by aliceNo pod was cut short.'],
  [
    { source: 'Outside' },
    'Cut short',
    'Warning:The VM went down or moved before its guest was drainedThe tenant could not',
  ],
])('a forced operation never reads as a plain success (%#)', (forced, label, text) => {
  const phaseTimes = { Succeeded: new Date().toISOString() };
  const outcome = { reason: 'GuestRecovered' };
  cluster.put(
    guestMaintenance({ phase: 'Succeeded', phaseTimes, outcome, forced: { pods: [], volumes: [], ...forced } }),
  );
  const { textContent } = show();
  expect(textContent).toContain(`Last maintenance${label}`);
  expect(textContent).toContain(text);
  expect(textContent).not.toMatch(/Success:|Succeeded/);
});

test.each([
  ['adds to an earlier extension', 600_000, '1h', /^1h45m$/],
  ['counts from now once the deadline has passed', -7_200_000, undefined, /^2h4[56]m(\d+s)?$/],
])('extending a deadline %s', async (_case, leftMs, extendBy, expected) => {
  cluster.put(guestMaintenance({ ...draining, deadline: new Date(Date.now() + leftMs).toISOString() }, { extendBy }));
  show();
  await user.click(screen.getByText('Extend deadline'));
  const field = await screen.findByLabelText(/More time/);
  await user.clear(field);
  await user.type(field, '45{Enter}');
  expect(k8sPatch).not.toHaveBeenCalled();
  await user.type(field, ' min{Enter}');
  expect(lastPatch()['/spec/extendBy']).toMatch(expected);
});

test('an idle VM is called protected only while its namespace is gated', () => {
  const pools = [{ name: 'workers-a', nodes: [{ name: 'guest-1', vm: { namespace, name: 'worker-a1' } }] }];
  cluster.put({ kind: 'NodePoolReport', metadata: tenant, status: { pools } });
  const tab = show();
  expect(tab.textContent).toContain('Tenanttenant-aGuest nodeguest-1NodePoolworkers-a');
  expect(tab.textContent).toContain('ProtectionNot protected');

  const metadata = { name: namespace, labels: { [PROTECTED_LABEL]: 'true' } };
  cluster.put({ kind: 'Namespace', metadata });
  expect(tab.textContent).toContain('ProtectionProtected');
  cluster.put({ kind: 'Namespace', metadata: { ...metadata, annotations: { [GATES_REMOVED_ANNOTATION]: 'true' } } });
  expect(tab.textContent).toContain('ProtectionNot protected');
  cluster.failWatch('Namespace', httpError(403, 'no'));
  expect(tab.textContent).toContain('ProtectionUnknown');
});

test.each([
  ['forbidden', () => cluster.failWatch('GuestMaintenance', httpError(403, 'no')), 'Ask a cluster administrator'],
  ['not installed', () => cluster.uninstall('GuestMaintenance'), 'Install or upgrade the guest-drain Helm chart'],
  ['failing', () => cluster.failWatch('GuestMaintenance', httpError(500, 'etcd is away')), 'etcd is away'],
  ['stale', () => cluster.failWatch('GuestMaintenance', httpError(502, 'gone'), true), 'This may be out of date'],
])('when the API is %s, the tab says what to do', (_state, arrange, advice) => {
  arrange();
  expect(show().textContent).toContain(advice);
});

test('no permission is said to be missing while the answer is on its way', () => {
  cluster.failWatch('Namespace', undefined);
  expect(show().textContent).toMatch(/ProtectionLoading(?!.*permission)/);
});

test('a stopped VM is not shown under an earlier recovery', () => {
  const phaseTimes = { Succeeded: new Date().toISOString() };
  cluster.put(guestMaintenance({ phase: 'Succeeded', phaseTimes, outcome: { reason: 'GuestRecovered' } }));
  const { container, rerender } = render(<GuestTab obj={vm} />);
  expect(container.textContent).toContain('back in service');
  const halted = (printableStatus) => ({ ...vm, spec: { runStrategy: 'Halted' }, status: { printableStatus } });
  rerender(<GuestTab obj={halted('Running')} />);
  expect(container.textContent).not.toContain('The VM is stopped');
  rerender(<GuestTab obj={halted('Stopping')} />);
  expect(container.textContent).toContain('The VM is stopped');
  expect(container.textContent).not.toContain('back in service');
});

test('a force that has become harmful behind the dialog must be looked at again', async () => {
  const record = cluster.put(guestMaintenance({ ...draining, treatment: { ...restart, action: 'LiveMigrate' } }));
  show();
  await user.click(screen.getByText('Force'));
  const reason = await screen.findByLabelText(/Reason/);
  cluster.put({ ...record, status: { ...record.status, treatment: restart } });
  await user.type(reason, 'Smoke{Enter}');
  expect(screen.getByRole('dialog').textContent).toMatch(/60 pods will be cut short.*This changed/);
  expect(k8sPatch).not.toHaveBeenCalled();
});

test('the tab waits for a VM that has not loaded', () => {
  expect(render(<GuestTab />).container.textContent).toBe('');
});
