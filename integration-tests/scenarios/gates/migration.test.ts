import { expect, it } from 'vitest';
import { isDeleting } from '../../../src/api/object';
import { Migrations } from '../../../src/api/upstream/kubevirt';
import { useLab } from '../support';
import { expectCleanRun, isStuck } from '../support/maintenance';

const lab = useLab({ plain: true });

it('lets a safe migration pass, and keeps an unsafe one Pending until the guest is drained', async () => {
  const [a1, b1] = [lab.worker('a1'), lab.worker('b1')];
  const lift = await a1.blockDrain();

  await Promise.all([a1.call('migrate'), b1.call('migrate')]);

  await isStuck(a1);
  await expect.poll(() => lab.moves()).toEqual(['worker-b1 migrated']);
  expect([await b1.maintenances(), await b1.isCordoned()]).toEqual([[], false]);
  const [pending] = await a1.migrations();
  expect(pending?.status?.phase ?? 'Pending').toBe('Pending');

  await lift();
  expect((await a1.reaches('Succeeded')).status).toMatchObject({
    trigger: 'Migration',
    migrations: [{ name: pending?.metadata.name, adopted: true }],
  });
  expect(lab.ledger().find(({ vm }) => vm === a1.name)).toMatchObject({ event: 'migrated', disrupted: [] });
  await expect.poll(() => lab.leftovers()).toEqual([]);
  expect(await a1.migrations()).toHaveLength(1);
});

it('drains before every migration under Always, and cancels when the migration is deleted', async () => {
  const [a1, b1] = [lab.worker('a1'), lab.worker('b1')];
  await Promise.all([lab.setPolicy('tenant-b', { drainBeforeMigration: 'Always' }), a1.blockDrain()]);

  await Promise.all([a1.call('migrate'), b1.call('migrate')]);

  await isStuck(a1);
  const { namespace, name } = (await a1.migrations())[0]!.metadata;
  await lab.management.delete(Migrations, { namespace, name });
  await Promise.all([a1.reaches('Cancelled'), b1.reaches('Succeeded')]);
  await expectCleanRun(lab, ['worker-b1 migrated']);
});

it('on a host drain, migrates without evicting under OnlyIfUnsafe, and leaves the guest alone under Wait', async () => {
  const [a1, b1] = [lab.worker('a1'), lab.worker('b1')];
  await lab.setPolicy('tenant-a', { whenCannotMigrate: 'Wait' });
  await lab.setPolicy('tenant-b', { drainBeforeMigration: 'OnlyIfUnsafe' });
  const pods = await b1.guest.podsOn(b1.name);

  lab.management.drain('host-1');

  expect(await a1.isBlockedBy('CannotMigrate')).toMatchObject({ selfResolving: false, detail: 'TenantNetworkUnsafe' });
  expect((await b1.reaches('Succeeded')).status?.treatment).toMatchObject({ action: 'LiveMigrate', drainFirst: false });
  expect([await b1.guest.podsOn(b1.name), await a1.isInService(), lab.moves()]).toEqual([
    pods,
    true,
    ['worker-b1 migrated'],
  ]);
});

it('keeps the guest closed when its maintenance ends during a migration that can no longer be aborted', async () => {
  const b1 = lab.worker('b1');
  await b1.fault({ 'migrate-after': 'never', migration: 'unstoppable' });
  await lab.setPolicy('tenant-b', { drainBeforeMigration: 'Always' });
  const request = await b1.maintain({ action: 'LiveMigrate' });
  await expect.poll(async () => (await b1.migrations())[0]?.status?.phase).toBe('Running');

  await request.change({ ended: true });

  await request.isBlockedBy('MigrationPending');
  await expect.poll(async () => (await b1.migrations()).map(isDeleting)).toEqual([true]);
  expect(await b1.isCordoned()).toBe(true);
  await b1.fault({ 'migrate-after': null });
  await expectCleanRun(lab, ['worker-b1 migrated']);
});

it("refuses a migration's target pod to a drain, and moves the VM on once it has arrived", async () => {
  const b1 = lab.worker('b1');
  await lab.management.cordon('host-3');
  await b1.fault({ 'migrate-after': 'never' });
  await b1.call('migrate');
  await expect.poll(async () => (await b1.migrations())[0]?.status?.phase).toBe('Running');
  await lab.management.cordon('host-3', false);

  const drain = lab.management.drain('host-2', '--pod-selector=vm.kubevirt.io/name=worker-b1');

  await expect.poll(() => drain.output()).toContain('is migrating; this pod is needed until that ends');
  await b1.fault({ 'migrate-after': null });
  expect(await drain.done).toMatchObject({ code: 0 });
  expect((await b1.reaches('Succeeded')).status?.fromHost).toBe('host-2');
  expect(lab.ledger().at(-1)).toMatchObject({ event: 'migrated', disrupted: [] });
});
