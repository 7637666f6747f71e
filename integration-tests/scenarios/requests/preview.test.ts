import { expect, it } from 'vitest';
import { PersistentVolumeClaims, PersistentVolumes } from '../../../src/api/upstream/kubernetes';
import { GuestMaintenances, HostMaintenances } from '../../../src/api/ours/maintenance';
import { conditionOf } from '../../../src/api/object';
import { deployment, pod, useLab } from '../support';
import { allMaintenances, expectCleanRun, reasonsOf } from '../support/maintenance';

const lab = useLab();

it('publishes the plan through both layers, keeps it current, changes nothing, and then runs as planned', async () => {
  const a1 = lab.worker('a1');
  const { guest, name: node } = a1;
  const volume = { capacity: { storage: '1Gi' }, accessModes: ['ReadWriteOnce'], storageClassName: '' };
  const here = {
    nodeSelectorTerms: [{ matchExpressions: [{ key: 'kubernetes.io/hostname', operator: 'In', values: [node] }] }],
  };
  const claim = {
    accessModes: volume.accessModes,
    storageClassName: '',
    volumeName: 'nvme',
    resources: { requests: volume.capacity },
  };
  await guest.add(
    [
      PersistentVolumes,
      { metadata: { name: 'nvme' }, spec: { ...volume, local: { path: '/mnt' }, nodeAffinity: { required: here } } },
    ],
    [PersistentVolumeClaims, { metadata: { namespace: 'default', name: 'nvme' }, spec: claim }],
  );
  const volumes = [
    { name: 'tmp', emptyDir: {} },
    { name: 'data', persistentVolumeClaim: { claimName: 'nvme' } },
  ];
  const [lift] = await Promise.all([
    a1.blockDrain(),
    guest.run(
      pod({ name: 'scratch', node, spec: { volumes } }),
      deployment({ name: 'tied', spec: { nodeSelector: { 'kubernetes.io/hostname': node } } }),
    ),
  ]);
  await lab.faultTenant('tenant-b', { api: 'cut' });
  const podsBefore = await guest.podsOn(node);

  const preview = await lab.maintain('host-1', { dryRun: true });

  const plan = await preview.shows(
    'both tenants',
    ({ guests }) => guests?.filter(({ blockers }) => blockers?.length).length === 2,
  );
  const [calico, cutOff] = plan.guests!;
  expect(plan.phase).toBe('Planned');
  expect(conditionOf({ status: plan }, 'Blocked')?.status).toBe('True');
  expect(plan.message).toMatch(/In tenant clusters\/tenant-a: Disruption budget .* Warning: /);
  expect(calico).toMatchObject({
    treatment: { action: 'Restart', reason: 'TenantNetworkUnsafe' },
    pods: { total: 10 },
  });
  expect(calico?.blockers).toMatchObject([{ reason: 'DisruptionBudgetUnsatisfiable', selfResolving: false }]);
  expect(reasonsOf(calico?.warnings)).toEqual([
    'DownUntilGuestBack',
    'EmptyDirData',
    'LocalVolume',
    'PodDoesNotFit',
    'SingleReplica',
    'SurgeWouldHelp',
    'UnmanagedPod',
  ]);
  expect(cutOff).toMatchObject({ treatment: { action: 'LiveMigrate' }, blockers: [{ reason: 'TenantUnreachable' }] });
  expect(cutOff?.pods).toBeUndefined();

  await Promise.all([lift(), lab.faultTenant('tenant-b', { api: null })]);
  await preview.shows('no blockers', ({ guests }) => guests?.every(({ blockers, pods }) => pods && !blockers?.length));
  expect([await guest.podsOn(node), await lab.leftovers(), await allMaintenances(lab)]).toEqual([podsBefore, [], []]);

  await preview.change({ dryRun: false });
  const done = await preview.reaches('Succeeded');
  expect(done.guests?.map(({ treatment }) => treatment)).toEqual(plan.guests?.map(({ treatment }) => treatment));
  expect(done.expiresAt).toBeUndefined();
  await preview.end();
  await expectCleanRun(lab, ['worker-a1 stopped', 'worker-b1 migrated']);
});

it("previews one VM's action as it is changed, and deletes forgotten previews and old records", async () => {
  const { management } = lab;
  const b1 = lab.worker('b1');
  const preview = await b1.maintain({ dryRun: true });
  await preview.shows('a migration', ({ treatment, pods }) => treatment?.action === 'LiveMigrate' && pods?.total === 5);
  await preview.change({ action: 'Stop' });
  await preview.shows('a stop', ({ treatment }) => treatment?.action === 'Stop');
  await lab.maintain('host-1', { dryRun: true });

  await lab.install({ values: { retention: { previews: '1s', records: '1s' } } });
  const refused = { virtualMachineName: 'nothing' };
  await management.create(GuestMaintenances, { metadata: { namespace: 'default', name: 'old' }, spec: refused });
  await management.create(GuestMaintenances, {
    metadata: { namespace: 'default', name: 'kept', annotations: { 'guestdrain.io/keep': 'true' } },
    spec: refused,
  });

  await expect.poll(async () => (await allMaintenances(lab)).map(({ metadata }) => metadata.name)).toEqual(['kept']);
  await expect.poll(() => management.list(HostMaintenances)).toEqual([]);
  await expectCleanRun(lab, []);
});
