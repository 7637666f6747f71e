import { expect, it } from 'vitest';
import { Pods } from '../../../src/api/upstream/kubernetes';
import { VirtualMachineInstances, VirtualMachines } from '../../../src/api/upstream/kubevirt';
import { budget, statefulSet, useLab } from '../support';
import { expectCleanRun, isStuck } from '../support/maintenance';

const lab = useLab();
const BOTH_STOPPED = ['worker-a1 stopped', 'worker-b1 stopped'];

it('drains before a stop or a restart, and reopens the guest when the VM is started again', async () => {
  const [a1, b1] = [lab.worker('a1'), lab.worker('b1')];

  await Promise.all([a1.call('stop'), b1.call('restart')]);

  expect((await a1.reaches('Held')).status).toMatchObject({
    trigger: 'VMStop',
    requester: expect.stringContaining('kubevirt-controller'),
  });
  await expect.poll(async () => (await a1.vm()).spec.runStrategy).toBe('Halted');
  await a1.call('start');
  await a1.reaches('Succeeded');
  expect((await b1.reaches('Succeeded')).status?.trigger).toBe('VMRestart');
  expect([await a1.isInService(), await b1.isInService()]).toEqual([true, true]);
  await expectCleanRun(lab, BOTH_STOPPED);
});

it('drains before the VMI or its launcher pod is deleted directly', async () => {
  const [a1, b1] = [lab.worker('a1'), lab.worker('b1')];
  const { namespace, name } = (await b1.launcher()).metadata;

  await expect(lab.management.delete(VirtualMachineInstances, a1.ref)).rejects.toThrow(
    "draining this VM's guest first",
  );
  await expect(lab.management.delete(Pods, { namespace, name }, { gracePeriodSeconds: 0 })).rejects.toThrow(
    'Starting to drain guest worker-b1',
  );

  expect((await a1.reaches('Succeeded')).status?.trigger).toBe('VMIDeletion');
  expect((await b1.reaches('Succeeded')).status?.trigger).toBe('LauncherDeletion');
  await expectCleanRun(lab, BOTH_STOPPED);
});

it('drains before a VM is deleted, in the background or the foreground', async () => {
  const [a1, b1] = [lab.worker('a1'), lab.worker('b1')];
  const remove = ({ ref }: typeof a1, cascade: string) =>
    lab.management.kubectl('delete', 'vm', ref.name, '-n', ref.namespace, `--cascade=${cascade}`, '--wait=false');

  await Promise.all([remove(a1, 'background'), remove(b1, 'foreground')]);

  for (const worker of [a1, b1]) {
    expect((await worker.reaches('Succeeded')).status).toMatchObject({
      trigger: 'VMDeletion',
      outcome: { reason: 'VirtualMachineDeleted' },
    });
  }
  await expectCleanRun(lab, BOTH_STOPPED);
});

it('cancels when a held stop is called off, and does not lose a stop that comes during a held restart', async () => {
  const [a1, b1] = [lab.worker('a1'), lab.worker('b1')];
  const [, lift] = await Promise.all([a1.blockDrain(), b1.blockDrain()]);
  await Promise.all([a1.call('stop'), b1.call('restart')]);
  await Promise.all([isStuck(a1), isStuck(b1)]);

  await lab.management.patch(VirtualMachines, a1.ref, { spec: { runStrategy: 'Always' } });
  await b1.call('stop');
  await lift();

  expect((await a1.reaches('Cancelled')).status?.outcome?.reason).toBe('CauseWithdrawn');
  await b1.reaches('Held');
  await expect
    .poll(() => b1.vm())
    .toMatchObject({ spec: { runStrategy: 'Halted' }, status: { printableStatus: 'Stopped' } });
  expect([await a1.isInService(), lab.moves(), lab.disrupted()]).toEqual([true, ['worker-b1 stopped'], []]);
});

it('lets a forced stop through and records its cost, but a template with no grace period forces nothing', async () => {
  const [a1, b1] = [lab.worker('a1'), lab.worker('b1')];
  await Promise.all([a1.blockDrain('stubborn'), b1.reshape({ terminationGracePeriodSeconds: 0 })]);

  await Promise.all([a1.call('stop', { gracePeriod: 0 }), b1.call('restart')]);

  const { status } = await a1.reaches('Held');
  expect(status?.forced?.pods).toContainEqual(expect.stringMatching(/^default\/stubborn-/));
  expect([status?.forced?.source, (await a1.machine())?.status?.failureReason]).toEqual(['Person', undefined]);
  await b1.reaches('Succeeded');
  expect(lab.ledger().find(({ vm }) => vm === b1.name)?.disrupted).toEqual([]);
});

it('says that a held restart keeps volumes from a budget that needs them, and a request then does the job', async () => {
  const a1 = lab.worker('a1');
  await a1.guest.run(
    statefulSet({ name: 'queue', node: a1.name, replicas: 2 }),
    budget({ name: 'queue' }, { maxUnavailable: 1 }),
  );

  await a1.call('restart');

  await a1.isBlockedBy('UnplugHeld');
  await lab.management.patch(VirtualMachines, a1.ref, { status: { stateChangeRequests: null } }, 'status');
  await a1.reaches('Cancelled');
  await (await a1.maintain({ action: 'Restart' })).reaches('Succeeded');
  await expectCleanRun(lab, ['worker-a1 stopped']);
});

it('keeps no last replica for replacements whose volumes a held restart keeps plugged in', async () => {
  const a1 = lab.worker('a1');
  // A replacement would be awaited for longer than this test may take.
  const containers = [
    { name: 'main', image: 'queue', readinessProbe: { tcpSocket: { port: 80 }, initialDelaySeconds: 600 } },
  ];
  await a1.guest.run(statefulSet({ name: 'queue', node: a1.name, replicas: 2, spec: { containers } }));

  await a1.call('restart');

  await a1.reaches('Succeeded');
  await expectCleanRun(lab, ['worker-a1 stopped']);
});
