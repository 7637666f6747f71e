import { expect, it } from 'vitest';
import { Nodes } from '../../../src/api/upstream/kubernetes';
import { Migrations } from '../../../src/api/upstream/kubevirt';
import { budget, deployment, statefulSet, useLab } from '../support';
import { allMaintenances, expectCleanRun, reasonsOf } from '../support/maintenance';

const lab = useLab();
const HOSTS = ['host-1', 'host-2', 'host-3'];

it('ends a plain drain of each host in turn, with a clean ledger', { timeout: 400_000 }, async () => {
  for (const host of HOSTS) {
    expect(await lab.management.drain(host).done).toMatchObject({ code: 0 });
    await lab.management.cordon(host, false);
  }

  await expect
    .poll(async () => new Set((await allMaintenances(lab)).map(({ status }) => status?.phase)))
    .toEqual(new Set(['Succeeded']));
  await expectCleanRun(lab, lab.moves());
  expect(new Set(lab.ledger().map(({ vm }) => vm)).size).toBe(6);
  expect(lab.returned()).toContainEqual(expect.stringContaining('kas-connection-checker'));
});

it("migrates a tenant's last guest undrained where that is safe, and otherwise leaves it untouched", async () => {
  const [a1, b1] = [lab.worker('a1'), lab.worker('b1')];
  await Promise.all(
    [a1, b1].map(async ({ guest, name }) => {
      for (const other of [2, 3]) await guest.cordon(name.replace('1', `${other}`));
      await guest.run(deployment({ name: 'pair', replicas: 2 }), budget({ name: 'pair' }, { minAvailable: 1 }));
    }),
  );
  const before = await Promise.all([a1, b1].map(({ guest, name }) => guest.podsOn(name)));

  const drain = lab.management.drain('host-1');

  const { status } = await b1.reaches('Succeeded');
  expect(status).toMatchObject({ treatment: { action: 'LiveMigrate', drainFirst: false } });
  expect(reasonsOf(status?.warnings)).toEqual(['MigratesUndrained']);
  await expect.poll(() => drain.output()).toMatch(/worker-a1.*default\/pair would not let this drain finish/);
  expect(await Promise.all([a1, b1].map(({ guest, name }) => guest.podsOn(name)))).toEqual(before);
  expect(await a1.isCordoned()).toBe(false);

  for (const other of ['worker-a2', 'worker-a3']) await a1.guest.cordon(other, false);
  expect(await drain.done).toMatchObject({ code: 0 });
  expect(lab.ledger().find(({ vm }) => vm === a1.name)?.disrupted).toEqual([]);
});

it("moves a tenant's other VM before the one that is pinned to the drained host", async () => {
  const [a1, a2] = [lab.worker('a1'), lab.worker('a2')];
  await a2.reshape({}, 'host-1');
  await a1.pin();

  expect(await lab.management.drain('host-1').done).toMatchObject({ code: 0 });

  expect(
    lab
      .ledger()
      .map(({ vm }) => vm)
      .filter((vm) => vm !== 'worker-b1'),
  ).toEqual([a2.name, a1.name]);
  await lab.management.cordon('host-1', false);
  await a1.reaches('Succeeded');
  expect(lab.disrupted()).toEqual([]);
});

it('lets three requests that came together take turns', { timeout: 400_000 }, async () => {
  await lab.removePlatform(['tenant-a', 'tenant-b']);
  const requests = await Promise.all(HOSTS.map((host) => lab.maintain(host)));

  const started = async () =>
    (await Promise.all(requests.map((one) => one.status()))).map(({ startedAt }) => !!startedAt);
  await expect.poll(async () => (await started()).sort()).toEqual([false, true, true]);
  const last = (await started()).indexOf(false);
  const [one, other] = requests.toSpliced(last, 1);
  expect(await requests[last]!.isBlockedBy('WaitingForHost')).toMatchObject({ selfResolving: false });
  await Promise.all([one!.meets('SafeToPowerOff'), other!.meets('GuestsRecovered')]);
  expect((await lab.management.get(Nodes, { name: HOSTS[last]! })).spec?.unschedulable).toBeUndefined();

  await Promise.all([one!.end(), other!.end()]);
  await requests[last]!.meets('SafeToPowerOff');
  expect(lab.disrupted()).toEqual([]);
});

it("unplugs a guest's volumes one by one on a cordoned host, and does not take a migration's selectors for a pin", async () => {
  const [a1, b2] = [lab.worker('a1'), lab.worker('b2')];
  await a1.fault({ hotplug: 'on' });
  await a1.guest.run(
    statefulSet({ name: 'queue', node: a1.name, replicas: 2 }),
    budget({ name: 'queue' }, { maxUnavailable: 1 }),
  );
  const addedNodeSelector = { 'kubernetes.io/hostname': 'host-1' };
  await lab.management.create(Migrations, { metadata: b2.ref, spec: { vmiName: b2.name, addedNodeSelector } });
  await expect.poll(() => b2.host()).toBe('host-1');

  expect(await lab.management.drain('host-1').done).toMatchObject({ code: 0 });

  expect((await b2.reaches('Succeeded')).status?.treatment?.action).toBe('LiveMigrate');
  expect((await a1.reaches('Succeeded')).status?.forced).toBeUndefined();
});
