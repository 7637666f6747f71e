import { screen, within } from '@testing-library/react';
import user from '@testing-library/user-event';
import {
  at,
  budgetBlocker,
  controller,
  endedHost,
  guestMaintenance,
  host,
  hostMaintenance,
  namespace,
  tenant,
} from '../testing/fixtures';
import { cluster, k8sPatch, render } from '../testing/sdk';
import HostTab from './HostTab';
import { hasBusyGuests, isBlocked, isEmptying, isReopening, isSafe } from './node-status';

const conditions = [{ type: 'SafeToPowerOff', status: 'True' }];
const empty = hostMaintenance({ phase: 'Running', conditions });
const ending = { ...empty, metadata: { ...empty.metadata, deletionTimestamp: at(9) } };
const scheduled = hostMaintenance(
  { phase: 'Planned', blockers: [{ reason: 'NotYetDue', since: at(0), selfResolving: true }] },
  { notBefore: at(3600) },
);

test('"Safe to power off" is apart from recovery, and goes as soon as the maintenance is ended', () => {
  cluster.put(empty, ...controller());
  render(<HostTab obj={host} />);
  expect(screen.getByRole('status').textContent).toMatch(/^Safe to power off.*Guests not recovered yet/);
  cluster.put(ending);
  expect(screen.getByRole('status').textContent).toMatch(/^Do not power off/);
});

test('an ended host that is off says that it stays cordoned', () => {
  const blockers = [{ reason: 'HostNotReady', since: at(9), selfResolving: true }];
  cluster.put(hostMaintenance({ phase: 'Ending', blockers }, { ended: true }));
  const { textContent } = render(<HostTab obj={host} />).container;
  expect(textContent).toMatch(/^MaintenanceEnding.*It stays cordoned until it is/);
  expect(textContent).not.toMatch(/End maintenance|power off/);
});

test('an ended maintenance is history, with who ended it and who forced what', () => {
  cluster.put(endedHost);
  const { textContent } = render(<HostTab obj={host} />).container;
  expect(textContent).toContain('This host is not under maintenance');
  expect(screen.getByLabelText('History').textContent).toContain('Forcedworker-a1: Forced by aliceEnded by bob');
});

test('a scheduled maintenance is listed apart, and can be started now', async () => {
  cluster.put(scheduled);
  expect(render(<HostTab obj={host} />).container.textContent).toContain('This host is not under maintenance');
  await user.click(within(screen.getByLabelText('Scheduled')).getByText('Start now'));
  expect(k8sPatch.mock.lastCall[0].data[1]).toEqual({ op: 'remove', path: '/spec/notBefore' });
});

test("a warning about a tenant's workload names the tenant and the host", () => {
  const object = { kind: 'Deployment', namespace: 'shop', name: 'web', inTenant: true };
  cluster.put(
    hostMaintenance({
      phase: 'Running',
      warnings: [{ reason: 'ReplicasShareHost', tenant, object, detail: 'host-2' }],
    }),
  );
  render(<HostTab obj={host} />);
  expect(screen.getByText('shop/web').closest('li').textContent).toMatch(
    /^tenant-aTenant's Deployment shop\/web.*host-2$/,
  );
});

test("the timeline sizes each of a VM's phases by its length", () => {
  const phaseTimes = { Queued: at(0), Draining: at(10), Moving: at(60), Recovering: at(80), Succeeded: at(100) };
  const guests = [{ namespace, virtualMachine: 'worker-a1', maintenance: 'kernel', phase: 'Succeeded' }];
  cluster.put(hostMaintenance({ phase: 'Succeeded', guests }), guestMaintenance({ phase: 'Succeeded', phaseTimes }));
  render(<HostTab obj={host} />);
  const bars = [...screen.getByLabelText('Queued 10s, Draining 50s, Moving 20s, Recovering 20s').children];
  expect(bars.map(({ style }) => `${style.left}+${style.width}`)).toEqual(['0%+10%', '10%+50%', '60%+20%', '80%+20%']);
});

test("a guest's blocker is shown once, with its VM", () => {
  const guests = [{ namespace, virtualMachine: 'worker-a1', maintenance: 'kernel', phase: 'Draining' }];
  const blockers = [budgetBlocker];
  cluster.put(
    hostMaintenance({ phase: 'Running', guests, blockers }),
    guestMaintenance({ phase: 'Draining', blockers }),
  );
  render(<HostTab obj={host} />);
  expect(screen.getByText('shop/web').closest('li').textContent).toMatch(/^worker-a1Tenant's PodDisruptionBudget/);
});

test('a blocker that several guests share counts the objects of them all', () => {
  const status = { phase: 'Draining', trigger: 'HostDrain', blockers: [{ ...budgetBlocker, count: 8 }] };
  cluster.put(guestMaintenance(status), guestMaintenance(status, { virtualMachineName: 'worker-a2' }, 'other'));
  expect(render(<HostTab obj={host} />).container.textContent).toContain('and 14 more');
});

test('a drain from the command line shows its guests, and never that the host is safe', () => {
  cluster.put(guestMaintenance({ phase: 'Draining', trigger: 'HostDrain' }));
  const { textContent } = render(<HostTab obj={host} />).container;
  expect(textContent).toContain('worker-a1tenant-aDraining');
  expect(textContent).not.toContain('Safe to power off');
});

test.each([
  ['an empty host', [empty], [], ['isSafe']],
  ['a deleted maintenance', [ending], [], ['isReopening']],
  ['an ended one', [hostMaintenance({ conditions }, { ended: true })], [], ['isReopening']],
  ['one that ended itself', [hostMaintenance({ conditions, endedAt: at(9) })], [], ['isReopening']],
  ['one that follows an ending one', [ending, hostMaintenance({ phase: 'Running' })], [], ['isEmptying']],
  ['a scheduled one', [scheduled], [], []],
  ['its record', [hostMaintenance({ phase: 'Ended', conditions })], [], []],
  ['a blocked one', [hostMaintenance({ blockers: [budgetBlocker] })], [], ['isBlocked']],
  ['a dry run', [hostMaintenance({ conditions }, { dryRun: true })], [], []],
  ['another host', [hostMaintenance({ conditions }, { nodeName: 'host-2' })], [], []],
  ['a draining guest', [], [guestMaintenance({ phase: 'Draining' })], ['hasBusyGuests']],
  ['an old record', [], [guestMaintenance({ phase: 'Failed', blockers: [budgetBlocker] })], []],
])("the Node list's status for %s", (_case, hosts, guests, expected) => {
  const resources = { hosts: { data: hosts, loaded: true }, guests: { data: guests, loaded: true } };
  const active = [isSafe, isBlocked, isEmptying, isReopening, hasBusyGuests].filter((isActive) =>
    isActive(host, resources),
  );
  expect(active.map(({ name }) => name)).toEqual(expected);
});

test('the Node list never says "safe" of an open host, or from a watch that has failed', () => {
  expect(isSafe({ ...host, spec: {} }, { hosts: { data: [empty], loaded: true } })).toBe(false);
  expect(isSafe(host, { hosts: { data: [empty], loaded: true, loadError: new Error('gone') } })).toBe(false);
});
