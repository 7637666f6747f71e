import { expect, it } from 'vitest';
import { Events } from '../../../src/api/upstream/kubernetes';
import { VirtualMachines } from '../../../src/api/upstream/kubevirt';
import { GuestMaintenances } from '../../../src/api/ours/maintenance';
import { hasCondition } from '../../../src/api/object';
import { eventually, useLab, type Worker } from '../support';
import { eventsOf, expectCleanRun, isStuck } from '../support/maintenance';

const lab = useLab({ plain: true });

it('restarts or migrates as asked, even against what Auto would choose', async () => {
  const [a1, b1] = [lab.worker('a1'), lab.worker('b1')];

  const migration = await a1.maintain({ action: 'LiveMigrate' });
  const restart = await b1.maintain({ action: 'Restart' });

  expect((await migration.reaches('Succeeded')).warnings).toContainEqual(
    expect.objectContaining({ reason: 'UnsafeMigration' }),
  );
  await lab.management.kubectl(
    'wait',
    '-n',
    b1.ref.namespace,
    `gm/${restart.ref.name}`,
    '--for=condition=Completed',
    '--timeout=150s',
  );
  await expectCleanRun(lab, ['worker-a1 migrated', 'worker-b1 stopped']);
});

it('holds Stop and DrainOnly until they are deleted, and tells the tenant why', async () => {
  await lab.removePlatform(['tenant-b']);
  const [a1, b1] = [lab.worker('a1'), lab.worker('b1')];
  const stop = await a1.maintain({ action: 'Stop' });
  const drainOnly = await b1.maintain({ action: 'DrainOnly', reason: 'Disk <check>\nCHG-7' });

  expect(hasCondition({ status: await drainOnly.reaches('Held') }, 'Drained')).toBe(true);
  const node = (await b1.node())!;
  expect(node.metadata.annotations?.['guestdrain.io/notice']).toMatch(
    /^Cordoned since 20\S+ for .*: Disk <check> CHG-7$/,
  );
  expect(node.metadata.labels).toHaveProperty(['node.kubernetes.io/exclude-from-external-load-balancers']);
  await expect
    .poll(async () => (await eventsOf(b1.guest, node)).map(({ message }) => message))
    .toContainEqual(expect.stringContaining('CHG-7'));
  expect(await b1.guest.podsOn(b1.name)).toEqual([expect.stringMatching(/^shop\/logs-/)]);

  // The owner may restart a guest that is held empty. It stays held.
  await b1.call('restart');
  await b1.reaches('Succeeded');
  expect([await b1.isCordoned(), (await drainOnly.status()).phase]).toEqual([true, 'Held']);

  await stop.reaches('Held');
  const next = await lab.worker('a2').maintain();
  expect(await next.isBlockedBy('TenantBudgetFull')).toMatchObject({
    selfResolving: false,
    object: { name: stop.ref.name },
  });
  await next.end();
  expect([await a1.vmi(), (await a1.machine())?.status?.failureReason]).toEqual([undefined, undefined]);

  await Promise.all([stop.end(), drainOnly.end()]);
  expect([await a1.isInService(), await b1.isInService(), (await a1.vm()).spec.runStrategy]).toEqual([
    true,
    true,
    'Always',
  ]);
  await expectCleanRun(lab, ['worker-a1 stopped', 'worker-b1 stopped']);
});

it('tries a failing migration a bounded number of times, then restarts, and keeps the attempts on record', async () => {
  const [a1, b1] = [lab.worker('a1'), lab.worker('b1')];
  await Promise.all([a1.fault({ migration: 'fail' }), b1.fault({ migration: 'fail' })]);
  await lab.setPolicy('tenant-a', { liveMigration: 'Safe', migrationAttempts: 1 });

  const asked = await a1.maintain({ action: 'LiveMigrate' });
  const auto = await b1.maintain();

  expect(await asked.reaches('Failed')).toMatchObject({
    outcome: { reason: 'MigrationFailed' },
    migrations: [{ phase: 'Failed' }],
  });
  await auto.reaches('Succeeded');
  await lab.management.kubectl('delete', Events.plural, '--all', '-n', b1.ref.namespace);
  expect(await auto.status()).toMatchObject({
    treatment: { action: 'Restart', reason: 'MigrationsFailed' },
    migrations: [{ phase: 'Failed' }, { phase: 'Failed' }, { phase: 'Failed' }],
  });
  await expectCleanRun(lab, ['worker-b1 stopped']);
});

it('aborts its migration when cancelled, and brings back a VM that has already gone down', async () => {
  const [a1, b1] = [lab.worker('a1'), lab.worker('b1')];
  await Promise.all([a1.fault({ 'boot-after': '3s' }), b1.fault({ 'migrate-after': 'never' })]);
  const [restart, migration] = [await a1.maintain(), await b1.maintain()];

  await Promise.all([
    eventually('the VM to stop', () => lab.moves().length).then(() => restart.end()),
    migration
      .shows('a running migration', ({ migrations }) => migrations?.[0]?.phase === 'Running')
      .then(() => migration.end()),
  ]);

  expect([await a1.isInService(), await b1.isInService(), await b1.host()]).toEqual([true, true, 'host-1']);
  await expectCleanRun(lab, ['worker-a1 stopped']);
});

it('refuses what it cannot do, in plain words, and harms nothing', async () => {
  const { management } = lab;
  const [a1, b1] = [lab.worker('a1'), lab.worker('b1')];
  const outcomeOf = async (worker: Worker, spec: object = {}) =>
    (await (await worker.maintain(spec)).reaches('Failed')).outcome?.reason;

  // Its labels say that it is worker-a1, and it even lives beside it.
  const { metadata, spec } = await a1.vm();
  const impostor = { ref: { namespace: a1.ref.namespace, name: 'impostor' } };
  await management.create(VirtualMachines, {
    metadata: { ...impostor.ref, labels: metadata.labels },
    spec: { ...spec, dataVolumeTemplates: undefined, runStrategy: 'Halted' },
  });
  await b1.fault({ 'not-migratable': 'HostDeviceNotLiveMigratable' });
  await a1.blockDrain();
  const first = await a1.maintain();
  await isStuck(a1);

  expect(await outcomeOf(a1, { virtualMachineName: 'nothing' })).toBe('VirtualMachineNotFound');
  expect(await outcomeOf(a1, { virtualMachineName: impostor.ref.name })).toBe('NotAGuest');
  expect(await outcomeOf(a1)).toBe('AlreadyUnderMaintenance');
  expect(await outcomeOf(b1, { action: 'LiveMigrate' })).toBe('NotMigratable');
  await expect(a1.maintain({ virtualMachineName: 'Worker A' })).rejects.toThrow('lower-case letters');
  await expect(b1.maintain({ force: { reason: ' ' } })).rejects.toThrow('force needs a reason');
  await expect(first.change({ action: 'Stop' })).rejects.toThrow('action can be changed only during a dry run');
  expect(await management.kubectl('get', 'gm', '-n', a1.ref.namespace)).toMatch(
    /impostor .*Failed +The VM is not a hosted cluster's worker/,
  );
  await first.end();
  await management.delete(VirtualMachines, impostor.ref);
  await expectCleanRun(lab, []);
});

it('refuses a stopped VM, and waits for an unreachable tenant without touching it', async () => {
  const [a1, b1] = [lab.worker('a1'), lab.worker('b1')];
  await lab.faultTenant('tenant-a', { api: 'cut' });
  await b1.call('stop');
  await lab.management.delete(GuestMaintenances, { ...b1.ref, name: (await b1.reaches('Held')).metadata.name });
  await expect.poll(() => b1.maintenances()).toEqual([]);

  const [cutOff, stopped] = [await a1.maintain(), await b1.maintain()];

  expect((await stopped.reaches('Failed')).outcome?.reason).toBe('VirtualMachineNotRunning');
  expect(await cutOff.isBlockedBy('TenantUnreachable')).toMatchObject({
    selfResolving: true,
    object: { name: 'tenant-a' },
  });
  expect([(await cutOff.status()).phase, await a1.isInService()]).toEqual(['Queued', true]);

  await lab.faultTenant('tenant-a', { api: null });
  await cutOff.reaches('Succeeded');
  // Its Machine stays exempt from auto-repair until then.
  await b1.call('start');
  await expectCleanRun(lab, ['worker-a1 stopped', 'worker-b1 stopped']);
});
