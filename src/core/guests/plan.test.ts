import { expect, test } from 'vitest';
import { EVACUATION_ANNOTATION, MIGRATION_JOB_LABEL } from '../../api/upstream/kubevirt';
import { ruleInstanceDeletion, ruleMigrationTarget, rulePodRemoval } from '../gates/rulings';
import { operationMoving, unannouncedOperation } from '../gates/operations';
import { Model } from '../testing/model';
import { NAMESPACE, update } from '../testing/simulation';
import { meta, node, pod } from '../testing/objects';

function requested(model: Model, spec: object = {}) {
  model.request('m', { virtualMachineName: 'w1', ...spec });
  return () => model.maintenance('m').status!;
}

test("the management cluster's network counts as much as the tenant's", () => {
  const model = new Model({ network: 'OVNKubernetes' });
  update(model.management.networks, model.management.networks.list()[0]!, { status: { networkType: 'Cilium' } });
  const status = requested(model);
  model.pass();
  expect(status().treatment).toMatchObject({ action: 'Restart', reason: 'ManagementNetworkUnsafe', detail: 'Cilium' });
});

test('migratability is judged again once the drain has unplugged the volumes', () => {
  const model = new Model({ network: 'OVNKubernetes', policy: { whenCannotMigrate: 'Wait' } });
  const conditions = (status: string) => [{ type: 'LiveMigratable', status, reason: 'DisksNotLiveMigratable' }];
  update(model.management.vmis, model.vmi('w1'), {
    status: { conditions: conditions('False'), volumeStatus: [{ name: 'pvc', hotplugVolume: {} }] },
  });
  const status = requested(model);
  model.run(8);
  expect(status()).toMatchObject({
    phase: 'Draining',
    pods: { remaining: 0 },
    blockers: [{ reason: 'CannotMigrate' }],
  });

  update(model.management.vmis, model.vmi('w1'), { status: { conditions: conditions('True') } });
  model.runUntil('m', 'Succeeded');
  expect(model.ledger).toMatchObject([{ event: 'migrated' }]);
});

test('KubeVirt is nudged at once about a migration that we held, and about our own only when it is slow', () => {
  const nudgesAfter = (ms: number, { adopted }: { adopted: boolean }) => {
    const model = new Model({ network: 'OVNKubernetes' });
    const status = requested(model);
    model.runUntil('m', 'Moving');
    const metadata = { creationTimestamp: new Date(model.now).toISOString() };
    update(model.management.migrations, model.management.migrations.list()[0]!, { metadata });
    status().migrations![0]!.adopted = adopted;
    model.now += ms;
    return model.plan(model.maintenance('m')).steps.some((step) => step.do === 'SetNudge');
  };
  expect(nudgesAfter(0, { adopted: true })).toBe(true);
  expect([nudgesAfter(4999, { adopted: false }), nudgesAfter(5000, { adopted: false })]).toEqual([false, true]);
});

test('a deletion of the instance that no stop explains is looked into live before the trigger is settled', () => {
  const model = new Model();
  model.start(ruleInstanceDeletion(model.vmi('w1'), 'virt-controller', model.snapshot).start);
  expect(model.plan(model.maintenance('gated-0'))).toMatchObject({
    status: { phase: 'Draining', trigger: 'VMIDeletion' },
    checks: expect.arrayContaining([expect.objectContaining({ among: 'vms', seen: model.vm('w1') })]),
  });

  update(model.management.vms, model.vm('w1'), { spec: { runStrategy: 'Halted' } });
  expect(model.plan(model.maintenance('gated-0'))).toMatchObject({ status: { trigger: 'VMStop' }, checks: [] });
});

test('a drain whose cordon only the gate has seen is not cancelled without a live look at the host', () => {
  const model = new Model();
  const host = () => model.management.nodes.get({ name: 'host-1' })!;
  update(model.management.nodes, host(), { spec: { unschedulable: true } });
  model.start(rulePodRemoval({ pod: model.launcher('w1'), by: 'Eviction', user: 'u' }, model.snapshot).start);
  update(model.management.nodes, host(), { spec: { unschedulable: null } });
  expect(model.plan(model.maintenance('gated-0'))).toMatchObject({
    status: { phase: 'Cancelled' },
    checks: expect.arrayContaining([expect.objectContaining({ among: 'nodes', seen: host() })]),
  });
});

test('a guest leaves its load balancers for the configured time before its VM goes', () => {
  const model = new Model({ policy: { drain: { loadBalancerDelay: '20s' } } });
  const status = requested(model);
  model.runUntil('m', 'Moving');
  const { Draining = '', Moving = '' } = status().phaseTimes!;
  expect(Date.parse(Moving) - Date.parse(Draining)).toBeGreaterThanOrEqual(20_000);
});

test('room that disappears during the drain stops the restart', () => {
  const model = new Model();
  model.management.nodes.set(node('host-1', { unschedulable: true }));
  const status = requested(model);
  model.runUntil('m', 'Draining');
  for (const name of ['host-2', 'host-3']) model.management.nodes.set(node(name, { memory: '10Gi' }));
  model.run(8);
  expect([status().blockers, model.ledger]).toMatchObject([[{ reason: 'NoRoom', detail: 'host-2: memory 6Gi' }], []]);
});

test('an unreachable guest is never taken for empty, unless policy forces, and then the loss is unknown', () => {
  const model = new Model({ policy: { drain: { timeout: '10s', onTimeout: 'Force' } } });
  model.reachable = false;
  const status = requested(model);
  model.run(9);
  expect([status().blockers, model.ledger]).toMatchObject([[{ reason: 'TenantUnreachable' }], []]);
  model.runUntil('m', 'Moving');
  expect(status().forced).toEqual({
    source: 'Policy',
    reason: expect.stringContaining('10s'),
    time: expect.any(String),
    pods: [],
    volumes: [],
  });
});

test('slots go to the oldest request first', () => {
  const model = new Model();
  for (const name of ['w3', 'w1', 'w2']) {
    model.request(`for-${name}`, { virtualMachineName: name });
    model.run(1);
  }
  model.run(30);
  expect(model.ledger.map(({ vm }) => vm)).toEqual(['w3', 'w1', 'w2']);
});

test('the release is preceded by a look that bypasses the cache, and by nothing else in that pass', () => {
  const model = new Model();
  requested(model);
  for (let round = 0; round < 10 && model.plan(model.maintenance('m')).status.phase !== 'Moving'; round++) model.run(1);
  expect(model.plan(model.maintenance('m'))).toMatchObject({
    checks: [{ do: 'ConfirmEmpty', guest: 'w1', isRegistered: true }],
    steps: [{ do: 'DeleteInstance' }],
  });
});

test('a Node of the same name with another provider ID is not the guest', () => {
  const model = new Model();
  model.tenant.nodes.set(node('w1', { providerID: 'agent://somebody-else' }));
  requested(model);
  model.run(8);
  expect([model.guest('w1').spec?.unschedulable, model.ledger]).toEqual([undefined, []]);
});

function ownerStops(model: Model, patch: object = { spec: { runStrategy: 'Halted' } }) {
  update(model.management.vms, model.vm('w1'), patch);
  model.start(ruleInstanceDeletion(model.vmi('w1'), 'u', model.snapshot).start);
  return model.active().at(-1)!.metadata.name;
}

test('a stop waits for a migration that has its target pod, though that still says Pending', () => {
  const model = new Model();
  const metadata = meta(`${NAMESPACE}/theirs`);
  model.management.migrations.set({ metadata, spec: { vmiName: 'w1' }, status: { phase: 'Pending' } });
  model.management.pods.set(pod(`${NAMESPACE}/target`, 'host-2', { labels: { [MIGRATION_JOB_LABEL]: metadata.uid } }));
  const name = ownerStops(model);
  model.run(3);
  expect(model.maintenance(name).status).toMatchObject({ phase: 'Queued', blockers: [{ reason: 'MigrationPending' }] });
});

test('a stop that arrives while the VM shuts down for a restart never leaves it Halted with an instance', () => {
  const model = new Model();
  requested(model);
  model.runUntil('m', 'Moving');
  update(model.management.vms, model.vm('w1'), { spec: { runStrategy: 'Halted' } });
  model.pass();
  expect(model.vm('w1').spec.runStrategy).toBe('Manual');
  model.run(4);
  expect([model.vm('w1').spec.runStrategy, model.vmi('w1')]).toEqual(['Halted', undefined]);
});

test("deleting the record of its owner's stop does not start a RerunOnFailure VM", () => {
  const model = new Model({ runStrategy: 'RerunOnFailure' });
  const name = ownerStops(model, { status: { stateChangeRequests: [{ action: 'Stop' }] } });
  model.runUntil(name, 'Held');
  model.cancel(model.maintenance(name));
  model.runUntil(name, 'Cancelled');
  expect(model.vm('w1').spec.runStrategy).toBe('Halted');
});

test('a run strategy that has been given back is forgotten, so that it cannot undo a later stop', () => {
  const model = new Model();
  const name = ownerStops(model);
  model.runUntil(name, 'Held');
  model.run(2);
  expect(model.maintenance(name).status?.prior).not.toHaveProperty('runStrategy');
});

test("removing a drain taint also calls off KubeVirt's own pending evacuation", () => {
  const model = new Model({ policy: { whenCannotMigrate: 'Wait' } });
  model.management.nodes.set(node('host-1', { taints: [{ key: 'kubevirt.io/drain', effect: 'NoSchedule' }] }));
  const metadata = meta(`${NAMESPACE}/theirs`, { annotations: { [EVACUATION_ANNOTATION]: 'host-1' } });
  model.management.migrations.set({ metadata, spec: { vmiName: 'w1' } });
  model.start(unannouncedOperation(model.vmi('w1'), model.snapshot));
  model.run(2);
  model.management.nodes.set(node('host-1'));
  model.run(4);
  expect([model.management.migrations.list(), model.active(), model.ledger]).toEqual([[], [], []]);
});

test('a VM that its owner starts before Halted has been put back is not stopped a second time', () => {
  const model = new Model();
  const name = ownerStops(model);
  model.runUntil(name, 'Moving');
  model.tick();
  update(model.management.vms, model.vm('w1'), { status: { stateChangeRequests: [{ action: 'Start' }] } });
  model.runUntil(name, 'Succeeded');
  expect(model.vm('w1').spec.runStrategy).toBe('Always');
});

test('nor is it when the controller has seen the start carried out, and not yet the new instance', () => {
  const model = new Model({ lags: true });
  const name = ownerStops(model);
  while (model.vmi('w1')) model.run(1);
  model.catchUp();
  update(model.management.vms, model.vm('w1'), { status: { stateChangeRequests: [{ action: 'Start' }] } });
  model.tick();
  model.catchUp('virtualmachines');
  model.pass();
  model.run(10);
  expect([model.vm('w1').spec.runStrategy, model.maintenance(name).status?.phase]).toEqual(['Always', 'Succeeded']);
});

test('a tenant that undoes every cordon cannot veto a force', () => {
  const model = new Model();
  const status = requested(model, { force: { reason: 'Now' } });
  const open = model.guest('w1');
  for (let round = 0; round < 6; round++) {
    model.pass();
    model.tenant.nodes.set(open);
  }
  expect(status()).toMatchObject({ phase: 'Moving', forced: { source: 'Person', podCount: 2 } });
});

test('after a force, no pod is listed as waiting', () => {
  const model = new Model();
  const status = requested(model, { force: { reason: 'Now' } });
  model.runUntil('m', 'Moving');
  expect([status().forced?.podCount, status().remainingPods ?? []]).toEqual([2, []]);
});

test('an operation that never had to queue keeps its place before a later one for the same VM', () => {
  const model = new Model();
  const status = requested(model);
  model.pass();
  expect(status().phaseTimes).toHaveProperty('Queued');
  const { uid } = model.vmi('w1').metadata;
  const cause = JSON.stringify({ trigger: 'VMIDeletion', vmiUID: uid, host: 'host-1' });
  model.request('a-later-one', { virtualMachineName: 'w1' }, { 'guestdrain.io/cause': cause });
  model.pass();
  expect(model.maintenance('a-later-one').status?.phase).toBe('Queued');
  expect(operationMoving(model.vmi('w1'), model.management)?.metadata.name).toBe('m');
});

test.each(['pods', 'vmis'] as const)('a launcher is held while the cache of %s has yet to show it', (kind) => {
  const model = new Model();
  const launcher = model.launcher('w1');
  if (kind === 'pods') model.management.pods.delete(launcher);
  else model.management.vmis.delete(model.vmi('w1'));
  expect(rulePodRemoval({ pod: launcher, by: 'Eviction', user: 'alice' }, model.snapshot)).toEqual({
    refusal: expect.stringContaining('has not seen this VM yet'),
  });
});

test.each([
  [null, 'Eviction', 0, true],
  ['Scheduling', 'Eviction', 0, true],
  ['Scheduled', 'Eviction', 599, true],
  ['Scheduled', 'Eviction', 600, false],
  ['Scheduled', 'LauncherDeletion', 0, false],
  ['Failed', 'Eviction', 0, false],
] as const)('a VM in the phase %s is held against an %s at the age of %i s: %s', (phase, by, age, isHeld) => {
  const model = new Model();
  const launcher = model.launcher('w1');
  update(model.management.vmis, model.vmi('w1'), {
    status: { phase, ...(phase !== 'Scheduled' && { nodeName: null }) },
  });
  model.now = Date.parse(launcher.metadata.creationTimestamp) + age * 1000;
  expect(rulePodRemoval({ pod: launcher, by, user: 'alice' }, model.snapshot)).toEqual(
    isHeld ? { refusal: expect.stringContaining('is starting') } : {},
  );
});

test("the tenant's own cordon is noted although the cache showed it late", () => {
  const model = new Model({ lags: true });
  update(model.tenant.nodes, model.guest('w1'), { spec: { unschedulable: true } });
  const status = requested(model);
  model.pass();
  model.run(2);
  expect(status()).toMatchObject({ prior: { cordoned: true }, warnings: [{ reason: 'AlreadyCordoned' }] });
});

test('an evacuation whose taint the caches show late is drained first all the same', () => {
  const model = new Model({ network: 'OVNKubernetes', lags: true });
  const metadata = meta(`${NAMESPACE}/theirs`, { annotations: { [EVACUATION_ANNOTATION]: 'host-1' } });
  model.management.migrations.set({ metadata, spec: { vmiName: 'w1' } });
  model.catchUp();
  model.management.nodes.set(node('host-1', { taints: [{ key: 'kubevirt.io/drain', effect: 'NoSchedule' }] }));
  const { ownerReferences } = model.launcher('w1').metadata;
  const target = pod(`${NAMESPACE}/target`, '', { ownerReferences, labels: { [MIGRATION_JOB_LABEL]: metadata.uid } });
  model.start(ruleMigrationTarget(target, 'virt-controller', model.snapshot).start);
  model.pass();
  model.run(15);
  expect(model.ledger).toMatchObject([{ event: 'migrated', disrupted: [], by: { status: { trigger: 'DrainTaint' } } }]);
});
