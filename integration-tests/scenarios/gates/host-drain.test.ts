import { expect, it } from 'vitest';
import { Nodes, Pods } from '../../../src/api/upstream/kubernetes';
import { deployment, useLab } from '../support';
import { allMaintenances, expectCleanRun, isStuck } from '../support/maintenance';

const lab = useLab();
const BOTH = ['worker-a1 stopped', 'worker-b1 migrated'];

it('holds a plain kubectl drain, which prints the blocker and then exits 0', async () => {
  const a1 = lab.worker('a1');
  await a1.guest.run(deployment({ name: 'graceful', node: a1.name, faults: { 'stop-after': '2s' } }));
  const lift = await a1.blockDrain('ledger');

  const drain = lab.management.drain('host-1');

  await expect
    .poll(() => drain.output())
    .toMatch(/Draining guest worker-a1: \d of 9 pods left\. Disruption budget default\/ledger will never/);
  expect((await a1.vmi())?.status?.evacuationNodeName).toBeUndefined();
  await lift();
  expect(await drain.done).toMatchObject({ code: 0 });

  const { status } = await a1.reaches('Succeeded');
  const whoami = JSON.parse(await lab.management.kubectl('auth', 'whoami', '-o', 'json'));
  expect(status).toMatchObject({ trigger: 'HostDrain', requester: whoami.status.userInfo.username });
  await lab.worker('b1').reaches('Succeeded');
  await lab.management.cordon('host-1', false);
  await expectCleanRun(lab, BOTH);
});

it('holds kubectl drain --disable-eviction, which exits 0 too', async () => {
  expect(await lab.management.drain('host-1', '--disable-eviction').done).toMatchObject({ code: 0 });

  for (const id of ['a1', 'b1'] as const)
    expect((await lab.worker(id).reaches('Succeeded')).status?.trigger).toBe('HostDrain');
  await lab.management.cordon('host-1', false);
  await expectCleanRun(lab, BOTH);
});

it('shares one operation per VM between a request and a manual drain, and cancels when the host is reopened', async () => {
  const [a1, b1] = [lab.worker('a1'), lab.worker('b1')];
  await Promise.all([a1.blockDrain(), b1.blockDrain()]);
  const drain = lab.management.drain('host-1');
  await Promise.all([isStuck(a1), isStuck(b1)]);

  const request = await lab.maintain('host-1');
  const { guests } = await request.shows(
    'both linked',
    ({ guests }) => guests?.filter(({ maintenance }) => maintenance).length === 2,
  );
  expect((await allMaintenances(lab)).map(({ metadata }) => metadata.name)).toEqual(
    guests?.map(({ maintenance }) => maintenance),
  );

  await request.end();
  drain.interrupt();
  await drain.done;
  expect([await lab.management.isCordoned('host-1'), await a1.isCordoned()]).toEqual([true, true]);

  await lab.management.kubectl('uncordon', 'host-1');
  for (const worker of [a1, b1])
    expect((await worker.reaches('Cancelled')).status?.outcome?.reason).toBe('HostReturned');
  await expectCleanRun(lab, []);
});

it('starts nothing for a cordon or a dry run', async () => {
  const { management } = lab;
  const [a1, b1] = [lab.worker('a1'), lab.worker('b1')];
  // With any other strategy KubeVirt itself refuses a dry run for ever.
  await Promise.all([a1.reshape({ evictionStrategy: 'None' }), b1.reshape({ evictionStrategy: 'None' })]);
  const { namespace } = a1.ref;

  await management.cordon('host-1');
  const drain = await management.drain('host-1', '--dry-run=server').done;
  await management.kubectl('delete', 'vmi', a1.name, '-n', namespace, '--dry-run=server');
  await management.kubectl('delete', 'pod', (await a1.launcher()).metadata.name, '-n', namespace, '--dry-run=server');

  expect(drain).toMatchObject({ code: 0, output: expect.stringContaining('guest-drain would hold this') });
  // The controller has had its turn once it has answered a later request.
  await (await lab.maintain('host-2', { dryRun: true })).reaches('Planned');
  expect(await allMaintenances(lab)).toEqual([]);
  await management.cordon('host-1', false);
  await expectCleanRun(lab, []);
});

it('leaves an unprotected tenant as if it were not installed, and so does the off switch', async () => {
  const { management } = lab;
  const [a1, b1] = [lab.worker('a1'), lab.worker('b1')];
  const policy = await lab.setPolicy('tenant-a', { protection: 'Disabled' });
  expect(policy.status?.conditions).toMatchObject([{ type: 'Protected', status: 'False', reason: 'Disabled' }]);
  await expect
    .poll(() => management.kubectl('get', 'ns', '-l', 'guestdrain.io/protected', '-o', 'name'))
    .not.toContain('tenant-a');

  await a1.call('restart');
  await expect.poll(() => lab.moves()).toEqual(['worker-a1 stopped']);

  // With no controller the gates fail closed, until they are deleted.
  await management.kubectl('scale', '-n', 'guest-drain', 'deployment/guest-drain-controller', '--replicas=0');
  await expect.poll(() => lab.file.controller.pids).toEqual([]);
  const { namespace, name } = (await b1.launcher()).metadata;
  const remove = () =>
    management.delete(Pods, { namespace, name }).then(
      () => 'deleted',
      ({ message }) => message,
    );
  expect(await remove()).toContain('failed calling webhook');
  await management.kubectl('delete', 'mutatingwebhookconfiguration', 'guest-drain-gates');
  await expect.poll(remove).toBe('deleted');
  expect(await allMaintenances(lab)).toEqual([]);
});

const triggers = {
  HostDrain: async () => void lab.management.drain('host-1'),
  HostMaintenance: () => lab.maintain('host-1'),
  DrainTaint: () =>
    lab.management.patch(
      Nodes,
      { name: 'host-1' },
      { spec: { taints: [{ key: 'kubevirt.io/drain', effect: 'NoSchedule' }] } },
    ),
};

it.each(Object.entries(triggers))(
  '%s drains first under every eviction strategy and on either network',
  async (trigger, start) => {
    const strategies =
      trigger === 'DrainTaint' ? ['None', 'LiveMigrate', 'External'] : ['None', 'LiveMigrate', 'LiveMigrateIfPossible'];
    const workers = (['a1', 'a2', 'a3', 'b1', 'b2', 'b3'] as const).map((id) => lab.worker(id));
    await Promise.all(
      workers.map((worker, index) => worker.reshape({ evictionStrategy: strategies[index % 3] }, 'host-1')),
    );

    await start();

    for (const worker of workers) expect((await worker.reaches('Succeeded')).status?.trigger).toBe(trigger);
    expect(lab.moves()).toEqual([
      'worker-a1 stopped',
      'worker-a2 stopped',
      'worker-a3 stopped',
      'worker-b1 stopped',
      'worker-b2 migrated',
      'worker-b3 migrated',
    ]);
    expect(lab.disrupted()).toEqual([]);
    expect(await allMaintenances(lab)).toHaveLength(6);
  },
);
