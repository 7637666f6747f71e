import { describe, expect, test } from 'vitest';
import { MIGRATION_JOB_LABEL } from '../../api/upstream/kubevirt';
import { CAUSE_ANNOTATION } from '../../api/ours/labels';
import { ruleInstanceDeletion, ruleMigrationTarget, rulePodRemoval, type Ruling } from '../gates/rulings';
import { unannouncedOperation } from '../gates/operations';
import { Model } from '../testing/model';
import { NAMESPACE, update } from '../testing/simulation';
import { meta, patched } from '../testing/objects';

const host = (model: Model, spec: object) =>
  update(model.management.nodes, model.management.nodes.get({ name: 'host-1' })!, { spec });

function held(model: Model, { refusal, start }: Ruling) {
  expect(refusal).toBeDefined();
  model.start(start);
}

const removePod = (model: Model, by: 'Eviction' | 'LauncherDeletion') =>
  held(model, rulePodRemoval({ pod: model.launcher('w1'), by, user: 'u' }, model.snapshot));

function deleteInstance(model: Model, vmPatch: object) {
  update(model.management.vms, model.vm('w1'), vmPatch);
  held(model, ruleInstanceDeletion(model.vmi('w1'), 'u', model.snapshot));
}

/** For each trigger, how it arrives, and whether it leaves the choice of treatment to us. */
const TRIGGERS: Record<string, [arrive: (model: Model) => void, outcome: 'auto' | 'stopped' | 'migrated']> = {
  Request: [(model) => model.request('asked', { virtualMachineName: 'w1' }), 'auto'],
  HostMaintenance: [
    (model) => {
      model.management.hostMaintenances.set({
        metadata: meta('firmware'),
        spec: { nodeName: 'host-1', dryRun: false },
      });
      host(model, { unschedulable: true });
      const cause = { trigger: 'HostMaintenance', vmiUID: model.vmi('w1').metadata.uid, host: 'host-1' };
      model.request('ours', { virtualMachineName: 'w1' }, { [CAUSE_ANNOTATION]: JSON.stringify(cause) });
    },
    'auto',
  ],
  HostDrain: [
    (model) => {
      host(model, { unschedulable: true });
      removePod(model, 'Eviction');
    },
    'auto',
  ],
  DrainTaint: [
    (model) => {
      host(model, { taints: [{ key: 'kubevirt.io/drain', effect: 'NoSchedule' }] });
      model.start(unannouncedOperation(model.vmi('w1'), model.snapshot));
    },
    'auto',
  ],
  Evacuation: [
    (model) => {
      update(model.management.vmis, model.vmi('w1'), { status: { evacuationNodeName: 'host-1' } });
      model.start(unannouncedOperation(model.vmi('w1'), model.snapshot));
    },
    'auto',
  ],
  Eviction: [(model) => removePod(model, 'Eviction'), 'auto'],
  LauncherDeletion: [(model) => removePod(model, 'LauncherDeletion'), 'stopped'],
  VMIDeletion: [(model) => deleteInstance(model, {}), 'stopped'],
  VMStop: [(model) => deleteInstance(model, { spec: { runStrategy: 'Halted' } }), 'stopped'],
  VMRestart: [
    (model) => deleteInstance(model, { status: { stateChangeRequests: [{ action: 'Stop' }, { action: 'Start' }] } }),
    'stopped',
  ],
  VMDeletion: [(model) => deleteInstance(model, { metadata: { deletionTimestamp: 'now' } }), 'stopped'],
  Migration: [
    (model) => {
      const metadata = meta(`${NAMESPACE}/theirs`);
      model.management.migrations.set({ metadata, spec: { vmiName: 'w1' } });
      const target = patched(model.launcher('w1'), { metadata: { labels: { [MIGRATION_JOB_LABEL]: metadata.uid } } });
      held(model, ruleMigrationTarget(target, 'u', model.snapshot));
    },
    'migrated',
  ],
};

describe.each(Object.entries(TRIGGERS))('%s', (trigger, [arrive, outcome]) => {
  const cases = (['None', 'LiveMigrate', 'LiveMigrateIfPossible', 'External'] as const).flatMap((evictionStrategy) =>
    ['OVNKubernetes', 'Calico', 'Other'].map((network) => ({ evictionStrategy, network })),
  );

  test.each(cases)('drains first with $evictionStrategy on $network', (options) => {
    const model = new Model({ ...options, policy: trigger === 'Migration' ? { drainBeforeMigration: 'Always' } : {} });
    arrive(model);
    model.run(12);

    const migrates = options.network === 'OVNKubernetes' && options.evictionStrategy !== 'None';
    const event = outcome === 'auto' ? (migrates ? 'migrated' : 'stopped') : outcome;
    expect(model.ledger).toMatchObject([{ vm: 'w1', event, disrupted: [], by: { status: { trigger } } }]);
  });
});
