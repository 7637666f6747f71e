import { expect, it } from 'vitest';
import { Leases, Nodes, Pods } from '../../../src/api/upstream/kubernetes';
import { VirtualMachineInstances, VirtualMachines } from '../../../src/api/upstream/kubevirt';
import { HostMaintenances } from '../../../src/api/ours/maintenance';
import { conditionOf, hasCondition } from '../../../src/api/object';
import { microTime } from '../../../src/kube/lease';
import { budget, deployment, eventually, outlastLag, pod, useLab } from '../support';
import { allMaintenances, eventsOf, expectCleanRun, isStuck, reasonsOf } from '../support/maintenance';

const lab = useLab({ plain: true });

const MANIFEST = `
apiVersion: guestdrain.io/v1alpha1
kind: HostMaintenance
metadata: { name: firmware }
spec: { nodeName: host-1, reason: 'Firmware, CHG-1042' }`;

it('empties a host from kubectl apply: Calico restarts, OVN migrates, and ending it leaves nothing', async () => {
  const { management } = lab;
  const [a1, b1] = [lab.worker('a1'), lab.worker('b1')];
  const migratedUID = (await b1.vmi())?.metadata.uid;
  await management.run(deployment({ name: 'registry', node: 'host-1' }));

  await management.applyText(MANIFEST);
  await management.kubectl('wait', 'hm/firmware', '--for=condition=SafeToPowerOff', '--timeout=150s');
  await management.kubectl('wait', 'hm/firmware', '--for=condition=GuestsRecovered', '--timeout=150s');

  const request = await management.get(HostMaintenances, { name: 'firmware' });
  expect(request.status).toMatchObject({
    phase: 'Succeeded',
    drainProgress: 100,
    guests: [
      {
        virtualMachine: 'worker-a1',
        treatment: { action: 'Restart', reason: 'TenantNetworkUnsafe', detail: 'Calico' },
      },
      { virtualMachine: 'worker-b1', treatment: { action: 'LiveMigrate', reason: 'SafeToMigrate' } },
    ],
  });
  expect(await management.kubectl('get', 'hm')).toMatch(/firmware +host-1 +Succeeded +100 +True +Safe to power off/);
  expect(await management.podsOn('host-1')).toEqual([]);
  expect((await b1.vmi())?.metadata.uid).toBe(migratedUID);
  expect(await a1.migrations()).toEqual([]);
  const [record] = await a1.maintenances();
  expect(record?.status).toMatchObject({
    trigger: 'HostMaintenance',
    requester: request.status?.requester,
    fromHost: 'host-1',
    toHost: await a1.host(),
  });
  await expect
    .poll(async () => reasonsOf((await eventsOf(management, record!)).map(({ reason = '' }) => ({ reason }))))
    .toEqual(expect.arrayContaining(['Draining', 'Moving', 'Recovering', 'Succeeded']));
  expect(await management.get(Leases, { namespace: 'medik8s-leases', name: 'node-host-1' })).toMatchObject({
    spec: { holderIdentity: 'guest-drain' },
  });

  // Safe only for as long as it is true.
  await management.run(
    pod({ name: 'latecomer', node: 'host-1', labels: { 'cluster.x-k8s.io/drain': 'wait-completed' } }),
  );
  await management.kubectl('wait', 'hm/firmware', '--for=condition=SafeToPowerOff=False', '--timeout=150s');
  await management.delete(Pods, { namespace: 'default', name: 'latecomer' });
  await management.kubectl('wait', 'hm/firmware', '--for=condition=SafeToPowerOff', '--timeout=150s');

  await management.applyText(MANIFEST);
  await management.kubectl('delete', 'hm', 'firmware');
  await expectCleanRun(lab, ['worker-a1 stopped', 'worker-b1 migrated']);
});

it('takes one guest per tenant at a time across hosts, tenants in parallel, and recovers each before the next', async () => {
  const [a1, a2] = [lab.worker('a1'), lab.worker('a2')];
  await a1.guest.run(deployment({ name: 'slow', node: a1.name, faults: { 'ready-after': '4s' } }));
  const lift = await a1.blockDrain();

  const first = await lab.maintain('host-1');
  await isStuck(a1);
  const second = await lab.maintain('host-2');

  expect(await a2.isBlockedBy('TenantBudgetFull')).toMatchObject({
    selfResolving: true,
    object: { kind: 'GuestMaintenance' },
  });
  await lab.worker('b2').reaches('Succeeded');
  expect(await a2.isCordoned()).toBe(false);

  await lift();
  const [one, two] = [await a1.reaches('Succeeded'), await a2.reaches('Succeeded')];
  expect(two.status!.phaseTimes!.Draining! >= one.status!.phaseTimes!.Succeeded!).toBe(true);
  await Promise.all([first.end(), second.end()]);
  await expect.poll(() => lab.leftovers()).toEqual([]);
  expect(lab.disrupted()).toEqual([]);
});

it("gives back exactly what it changed when cancelled, and never lifts someone else's cordon", async () => {
  const [a1, b1] = [lab.worker('a1'), lab.worker('b1')];
  await Promise.all([a1.blockDrain(), b1.blockDrain()]);
  await lab.management.kubectl('cordon', 'host-1');
  await b1.guest.kubectl('cordon', b1.name);
  const annotations = { 'cluster-autoscaler.kubernetes.io/scale-down-disabled': 'false' };
  const before = await a1.guest.patch(Nodes, { name: a1.name }, { metadata: { annotations } });

  const request = await lab.maintain('host-1');
  await Promise.all([isStuck(a1), isStuck(b1)]);
  expect(await request.isBlockedBy('DisruptionBudgetUnsatisfiable')).toMatchObject({ selfResolving: false });
  expect((await request.status()).warnings).toMatchObject([
    { reason: 'AlreadyCordoned', detail: expect.stringContaining('kubectl') },
  ]);
  await request.end();

  expect((await a1.reaches('Cancelled')).status?.outcome?.reason).toBe('HostReturned');
  const after = await a1.node();
  expect([after?.metadata.labels, after?.metadata.annotations, after?.spec]).toEqual([
    before.metadata.labels,
    before.metadata.annotations,
    before.spec,
  ]);
  expect((await lab.leftovers()).sort()).toEqual([
    'Node host-1: cordon',
    'Node worker-a1: cluster-autoscaler.kubernetes.io/scale-down-disabled',
    'Node worker-b1: cordon',
  ]);
  expect(lab.moves()).toEqual([]);
});

it('stops a VM that can run nowhere else, and brings it back with the host', async () => {
  const a1 = lab.worker('a1');
  await a1.pin();

  const request = await lab.maintain('host-1');
  const status = await request.reaches('Succeeded');

  expect(status.guests?.[0]).toMatchObject({ phase: 'Held', treatment: { action: 'Stop', reason: 'PinnedToHost' } });
  expect([hasCondition({ status }, 'SafeToPowerOff'), hasCondition({ status }, 'GuestsRecovered')]).toEqual([
    true,
    false,
  ]);
  await eventually('the cloud controller to delete the Node', async () => !(await a1.node()));

  await request.end();
  await a1.reaches('Succeeded');
  expect([await a1.host(), await a1.isInService()]).toEqual(['host-1', true]);
  await expectCleanRun(lab, ['worker-a1 stopped', 'worker-b1 migrated']);
});

it('names the VM that fits nowhere, and by how much, before any eviction', async () => {
  const { management } = lab;
  await management.cordon('host-2');
  await management.run(pod({ name: 'hog', node: 'host-3', requests: { memory: '100Gi' } }));

  const request = await lab.maintain('host-1');

  // There is room for one of the two, and they must not both count on it.
  const blocker = await request.isBlockedBy('NoRoom');
  expect(blocker).toMatchObject({ selfResolving: false, detail: expect.stringMatching(/^host-3: memory [\d.]+Gi$/) });
  await expect.poll(() => lab.moves()).toHaveLength(1);
  const waiting = (await allMaintenances(lab)).filter(({ status }) => status?.phase === 'Queued');
  expect(waiting).toHaveLength(1);
  expect(waiting[0]?.status?.pods).toBeUndefined();

  await management.cordon('host-2', false);
  await request.reaches('Succeeded');
  expect(lab.disrupted()).toEqual([]);
});

it('evicts other VMs as KubeVirt would, and reports what cannot leave', async () => {
  const { management } = lab;
  const { spec } = await lab.worker('b1').vm();
  const template = spec.template as { spec: object };
  const addVM = (name: string, evictionStrategy: string) =>
    management.create(VirtualMachines, {
      metadata: { namespace: 'default', name },
      spec: { runStrategy: 'Always', template: { spec: { ...template.spec, evictionStrategy } } },
    });
  await Promise.all([management.cordon('host-2'), management.cordon('host-3')]);
  await Promise.all([addVM('mover', 'LiveMigrate'), addVM('sitter', 'External')]);
  await management.run(deployment({ name: 'etcd', node: 'host-1' }), budget({ name: 'etcd' }, { minAvailable: 1 }));
  const hostOf = async (name: string) =>
    (await management.find(VirtualMachineInstances, { namespace: 'default', name }))?.status;
  await eventually(
    'both to run',
    async () => (await hostOf('mover'))?.phase === 'Running' && (await hostOf('sitter'))?.phase === 'Running',
  );
  await Promise.all([management.cordon('host-2', false), management.cordon('host-3', false)]);

  const request = await lab.maintain('host-1');

  await eventually('the other VM to migrate', async () => (await hostOf('mover'))?.nodeName !== 'host-1');
  const status = await request.status();
  expect(reasonsOf(status.blockers?.filter(({ selfResolving }) => !selfResolving))).toEqual([
    'DisruptionBudgetUnsatisfiable',
    'VirtualMachineCannotMove',
  ]);
  expect(conditionOf({ status }, 'SafeToPowerOff')?.status).toBe('False');
  expect((await allMaintenances(lab)).map(({ spec }) => spec.virtualMachineName).sort()).toEqual([
    'worker-a1',
    'worker-b1',
  ]);
});

it("waits for medik8s' Lease and for control-plane quorum, and refuses a wrong or repeated host", async () => {
  const { management } = lab;
  await Promise.all([lab.worker('a1').blockDrain(), lab.worker('b1').blockDrain()]);
  const labels = { 'node-role.kubernetes.io/control-plane': '' };
  for (const name of ['host-1', 'host-2', 'host-3']) await management.patch(Nodes, { name }, { metadata: { labels } });
  const lease = { namespace: 'medik8s-leases', name: 'node-host-1' };
  const spec = { holderIdentity: 'node-maintenance', leaseDurationSeconds: 3600, renewTime: microTime(Date.now()) };
  await management.create(Leases, { metadata: lease, spec });

  const first = await lab.maintain('host-1');
  expect(await first.isBlockedBy('NodeLeaseHeld')).toMatchObject({ detail: 'node-maintenance', selfResolving: true });
  await expect.poll(() => lab.leftovers()).toEqual(['Lease node-host-1']);
  await management.delete(Leases, lease);
  await first.reaches('Running');
  await outlastLag();

  const second = await lab.maintain('host-2');
  expect(await second.isBlockedBy('ControlPlaneQuorum')).toMatchObject({ object: { name: 'host-1' } });
  expect(await management.isCordoned('host-2')).toBe(false);
  await expect(lab.maintain('host-1')).rejects.toThrow(
    `The earlier maintenance ${first.ref.name} is for the same host or VM`,
  );
  await expect(lab.maintain('host-9')).rejects.toThrow('There is no host named host-9');
  await expect(first.change({ nodeName: 'host-3' })).rejects.toThrow('nodeName cannot be changed');
  await expect(first.change({ dryRun: true })).rejects.toThrow('cannot become a dry run');

  await second.end();
  await first.end();
  await expectCleanRun(lab, []);
});
