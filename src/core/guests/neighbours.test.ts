import { describe, expect, it } from 'vitest';
import { MIGRATION_JOB_LABEL } from '../../api/upstream/kubevirt';
import { ruleInstanceDeletion, rulePodRemoval } from '../gates/rulings';
import { unannouncedOperation } from '../gates/operations';
import { Model } from '../testing/model';
import { NAMESPACE, update } from '../testing/simulation';
import { meta, ownedBy, patched, pod } from '../testing/objects';
import { replicated, unschedulable } from '../testing/workloads';

const SKIP_REMEDIATION = 'cluster.x-k8s.io/skip-remediation';
const host = (model: Model, name = 'host-1') => model.management.nodes.get({ name })!;
const holdUp = (model: Model, guest = 'w1') =>
  replicated(model.tenant, `batch-${guest}`, [guest], {
    ownerReferences: [],
    labels: { 'cluster.x-k8s.io/drain': 'wait-completed' },
  });

/** What `oc adm drain` does to one VM. Returns its operation's status. */
function drainHostOf(model: Model, worker = 'w1') {
  update(model.management.nodes, host(model, model.vmi(worker).status!.nodeName), { spec: { unschedulable: true } });
  const name = `gated-${model.management.guestMaintenances.size}`;
  model.start(rulePodRemoval({ pod: model.launcher(worker), by: 'Eviction', user: 'admin' }, model.snapshot).start);
  model.pass();
  return () => model.maintenance(name).status!;
}

describe('the selectors on the launcher that a migration made', () => {
  function treatmentWith(nodeSelector: object, { own = {}, added = undefined as object | undefined } = {}) {
    const model = new Model({ network: 'OVNKubernetes' });
    update(model.management.nodes, host(model), { metadata: { labels: nodeSelector } });
    update(model.management.vmis, model.vmi('w1'), { spec: { nodeSelector: own } });
    const migration = {
      metadata: meta(`${NAMESPACE}/earlier`),
      spec: { vmiName: 'w1', addedNodeSelector: added },
      status: { phase: 'Succeeded' },
    };
    if (added) model.management.migrations.set(migration);
    update(model.management.pods, model.launcher('w1'), {
      metadata: { labels: { [MIGRATION_JOB_LABEL]: migration.metadata.uid } },
      spec: { nodeSelector },
    });
    const { treatment, blockers } = drainHostOf(model)();
    return [treatment?.action, ...blockers!.map(({ reason }) => reason)].join(' ');
  }
  const hostname = { 'kubernetes.io/hostname': 'host-1' };

  it('pin nothing, whether or not the migration is still there', () => {
    expect([treatmentWith(hostname), treatmentWith(hostname, { added: hostname })]).toEqual([
      'LiveMigrate',
      'LiveMigrate',
    ]);
  });

  it("still pin a VM if they are its own, or the whole cluster's", () => {
    expect([treatmentWith(hostname, { own: hostname }), treatmentWith({ rack: 'r1' }, { added: {} })]).toEqual([
      'Stop',
      'Stop',
    ]);
  });

  it('bind only a further migration if they name a CPU', () => {
    expect(treatmentWith({ 'cpu-model-migration.node.kubevirt.io/Icelake': 'true' })).toBe('Restart');
  });

  it('make it wait for room, not stop, while no other host is schedulable', () => {
    expect(treatmentWith({ 'kubevirt.io/schedulable': 'true' })).toBe('LiveMigrate NoRoom');
  });
});

describe('a host whose Node is deleted', () => {
  it('has not returned: its guest is drained to the end, and restarted', () => {
    const model = new Model({ network: 'OVNKubernetes' });
    const [batch] = holdUp(model);
    const status = drainHostOf(model);
    model.management.nodes.delete(host(model));
    model.run(5);
    expect([status().phase, status().outcome, model.guest('w1').spec?.unschedulable]).toEqual([
      'Draining',
      undefined,
      true,
    ]);

    model.tenant.pods.delete(batch!);
    model.runUntil('gated-0', 'Succeeded');
    expect(model.ledger).toMatchObject([{ event: 'stopped', disrupted: [] }]);
  });

  it('leaves a record of a VM that dies in its drain, and of one that dies in the queue', () => {
    const model = new Model();
    holdUp(model);
    const [draining, queued] = [drainHostOf(model, 'w1'), drainHostOf(model, 'w2')];
    model.run(3);
    for (const name of ['w1', 'w2']) update(model.management.vmis, model.vmi(name), { status: { phase: 'Failed' } });
    model.pass();
    model.pass();
    expect(draining().forced).toMatchObject({ source: 'Outside', pods: ['app/batch-w1-0'] });
    expect(queued()).toMatchObject({ phase: 'Cancelled', forced: { source: 'Outside' } });
  });
});

describe("CAPK's part in an evacuation", () => {
  function marked(manager: string) {
    const model = new Model();
    update(model.management.nodes, host(model), { spec: { unschedulable: true } });
    update(model.management.vmis, model.vmi('w1'), { status: { evacuationNodeName: 'host-1' } });
    const managedFields = [{ manager, fieldsV1: { 'f:spec': { 'f:unschedulable': {} } } }];
    update(model.tenant.nodes, model.guest('w1'), { metadata: { managedFields }, spec: { unschedulable: true } });
    model.start(unannouncedOperation(model.vmi('w1'), model.snapshot));
    return model;
  }

  it.each([
    ['manager', undefined],
    ['kubectl', true],
    ['oc', true],
  ])('a cordon by %s is afterwards %s', (manager, unschedulable) => {
    const model = marked(manager);
    model.runUntil('gated-0', 'Succeeded');
    expect(model.guest('w1').spec?.unschedulable).toBe(unschedulable);
  });

  it('its cordon is lifted too when the evacuation is called off before our drain began', () => {
    const model = marked('manager');
    update(model.management.nodes, host(model), { spec: { unschedulable: null } });
    model.pass(1);
    update(model.management.vmis, model.vmi('w1'), { status: { evacuationNodeName: null } });
    model.runUntil('gated-0', 'Cancelled');
    expect(model.guest('w1').spec?.unschedulable).toBeUndefined();
  });

  it("its late deletion of a VMI that is not marked is refused and starts nothing, where a person's would", () => {
    const model = new Model();
    const ruleFor = (user: string) => ruleInstanceDeletion(model.vmi('w1'), user, model.snapshot);
    expect(ruleFor(`system:serviceaccount:${NAMESPACE}:capi-provider`)).toEqual({ refusal: expect.any(String) });
    expect(ruleFor('alice').start).toBeDefined();
  });
});

it('keeps a stopped VM exempt from auto-repair after its record is deleted, until its guest is back', () => {
  const model = new Model();
  const exemption = () =>
    model.management.machines.get({ namespace: NAMESPACE, name: 'machine-w1' })!.metadata.annotations?.[
      SKIP_REMEDIATION
    ];
  update(model.management.vms, model.vm('w1'), { spec: { runStrategy: 'Halted' } });
  model.start(ruleInstanceDeletion(model.vmi('w1'), 'kubevirt-controller', model.snapshot).start);
  model.runUntil('gated-0', 'Held');
  model.run(3);
  model.cancel(model.maintenance('gated-0'));
  model.runUntil('gated-0', 'Cancelled');
  model.run(3);
  expect(exemption()).toBe('true');

  update(model.management.vms, model.vm('w1'), { spec: { runStrategy: 'Always' } });
  model.tick();
  model.pass();
  expect([model.vmi('w1').status?.phase, model.guest('w1'), exemption()]).toEqual(['Running', undefined, 'true']);
  model.run(2);
  expect(exemption()).toBeUndefined();
});

it("names KubeVirt's attachment pod when the closed host keeps it out", () => {
  const model = new Model();
  const ownerReferences = ownedBy('Pod', 'virt-launcher-w1');
  const attachment = patched(pod(`${NAMESPACE}/hp-volume-x`, '', { ownerReferences }), unschedulable('cordoned'));
  model.management.pods.set(attachment);
  expect(drainHostOf(model)().blockers).toMatchObject([{ reason: 'HotplugPodUnschedulable', selfResolving: false }]);
});

it("starts a host's drain for a VM's attachment pod too, since a drainer may ask for nothing else until that has gone", () => {
  const model = new Model();
  const attachment = pod(`${NAMESPACE}/hp-volume-x`, 'host-1', { ownerReferences: ownedBy('Pod', 'virt-launcher-w1') });
  const ruling = () => rulePodRemoval({ pod: attachment, by: 'LauncherDeletion', user: 'admin' }, model.snapshot);
  expect(ruling()).toEqual({ refusal: expect.stringContaining('carries volumes') });
  update(model.management.nodes, host(model), { spec: { unschedulable: true } });
  expect(ruling().start?.cause.trigger).toBe('HostDrain');
});

it('explains, before the hour is up, why an upgrade will call its drain failed', () => {
  const model = new Model({ policy: { drain: { timeout: '0s' } } });
  holdUp(model);
  update(model.management.nodes, host(model), {
    metadata: { annotations: { 'machineconfiguration.openshift.io/desiredDrain': 'drain-abc' } },
  });
  const status = drainHostOf(model);
  const warned = () => status().warnings!.some(({ reason }) => reason === 'UpgradeReportsFailure');
  model.run(5);
  expect(warned()).toBe(false);
  model.now = model.plan(model.maintenance('gated-0')).wakeAt;
  model.pass();
  expect(warned()).toBe(true);
});
