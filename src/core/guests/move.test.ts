import { expect, it } from 'vitest';
import { MIGRATION_JOB_LABEL } from '../../api/upstream/kubevirt';
import { rulePodRemoval } from '../gates/rulings';
import { Model } from '../testing/model';
import { NAMESPACE, update } from '../testing/simulation';
import { meta, pod } from '../testing/objects';

it.each([
  ['a retried migration', 3],
  ['the restart that follows the last migration', 1],
])('%s does not go ahead over a pod that the cache has yet to show', (_, migrationAttempts) => {
  const model = new Model({ network: 'OVNKubernetes', policy: { migrationAttempts }, lags: true });
  model.migrationsFail = true;
  model.request('m', { virtualMachineName: 'w1' });
  while (model.management.migrations.list()[0]?.status?.phase !== 'Failed') model.run(1);
  model.migrationsFail = false;
  model.catchUp();

  model.tenant.pods.set(pod('shop/late', 'w1'));
  model.pass();
  model.tick();
  expect(model.ledger).toEqual([]);

  model.run(15);
  expect(model.ledger).toMatchObject([{ disrupted: [] }]);
});

it.each<[string, (model: Model) => void]>([
  ['VirtualMachineNotStopping', () => undefined],
  [
    'MigrationNotFinishing',
    ({ management: { migrations }, now }) =>
      update(migrations, migrations.list()[0]!, {
        metadata: { creationTimestamp: new Date(now).toISOString() },
        status: { phase: 'Running' },
      }),
  ],
])('a VM that stays in Moving gets the blocker %s, which in the end needs a person', (reason, stall) => {
  const model = new Model({ network: reason === 'MigrationNotFinishing' ? 'OVNKubernetes' : 'Calico' });
  model.request('m', { virtualMachineName: 'w1' });
  model.runUntil('m', 'Moving');
  stall(model);
  const since = model.now;
  const next = () => {
    model.now = model.plan(model.maintenance('m')).wakeAt;
    model.pass();
    return { after: model.now - since, ...model.maintenance('m').status };
  };
  expect(next()).toMatchObject({ after: 30_000, phase: 'Moving', blockers: [{ reason, selfResolving: true }] });
  expect(next()).toMatchObject({ after: 600_000, phase: 'Moving', blockers: [{ reason, selfResolving: false }] });
});

it('a cancellation just after the release does not leave the VM down because the cache still shows it running', () => {
  const model = new Model({ runStrategy: 'Manual', lags: true });
  model.request('m', { virtualMachineName: 'w1' });
  while (model.ledger.length === 0) model.run(1);
  model.cancel(model.maintenance('m'));
  for (let pass = 0; pass < 3; pass++) model.pass();
  model.run(10);
  expect([model.maintenance('m').status!.phase, model.vmi('w1')?.status?.phase]).toEqual(['Succeeded', 'Running']);
});

it.each([
  ['Succeeded', true],
  ['Failed', false],
])(
  "the target pod of a migration that has %s is held while the instance's cache shows the old host: %s",
  (phase, isHeld) => {
    const model = new Model();
    const migration = { metadata: meta(`${NAMESPACE}/theirs`), spec: { vmiName: 'w1' }, status: { phase } };
    model.management.migrations.set(migration);
    const { ownerReferences } = model.launcher('w1').metadata;
    const target = pod(`${NAMESPACE}/target`, 'host-2', {
      ownerReferences,
      labels: { [MIGRATION_JOB_LABEL]: migration.metadata.uid },
    });
    model.management.pods.set(target);
    expect(rulePodRemoval({ pod: target, by: 'Eviction', user: 'u' }, model.snapshot).refusal !== undefined).toBe(
      isHeld,
    );
  },
);

it('lets go of a pod that the VM once migrated to, and has left since', () => {
  const model = new Model();
  const { ownerReferences } = model.launcher('w1').metadata;
  const source = pod(`${NAMESPACE}/source`, 'host-2', {
    ownerReferences,
    labels: { [MIGRATION_JOB_LABEL]: 'long-ago' },
  });
  model.management.pods.set(source);
  update(model.management.vmis, model.vmi('w1')!, { status: { migrationState: { sourcePod: 'source' } } });
  expect(rulePodRemoval({ pod: source, by: 'LauncherDeletion', user: 'u' }, model.snapshot)).toEqual({});
});
