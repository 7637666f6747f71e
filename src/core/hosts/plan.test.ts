import { describe, expect, it } from 'vitest';
import { conditionOf } from '../../api/object';
import { rulePodRemoval } from '../gates/rulings';
import { answeredAtOnce } from '../requests/inquiries';
import { Model } from '../testing/model';
import { update } from '../testing/simulation';
import { budget, meta, node, ownedBy, pod } from '../testing/objects';
import { at, guard, replicated, TOLERATES_ALL } from '../testing/workloads';
import { planHost } from './plan';

const host = (model: Model, name: string) => model.management.nodes.get({ name })!;
const closedHosts = (model: Model) =>
  model.management.nodes
    .list()
    .filter(({ spec }) => spec?.unschedulable)
    .map(({ metadata }) => metadata.name);
const reasonsOf = (findings: { reason: string }[] = []) => [...new Set(findings.map(({ reason }) => reason))].sort();

function pin(model: Model, worker: string, name = 'host-1') {
  update(model.management.pods, model.launcher(worker), { spec: { nodeSelector: { 'kubernetes.io/hostname': name } } });
}

function moveTo(model: Model, worker: string, nodeName: string) {
  update(model.management.vmis, model.vmi(worker), { status: { nodeName } });
  update(model.management.pods, model.launcher(worker), { spec: { nodeName } });
}

describe('hosts that are asked for together', () => {
  it('take turns, and the last stays open until its VMs have somewhere to go', () => {
    const model = new Model();
    const [, , third] = ['host-1', 'host-2', 'host-3'].map((name) => model.maintainHost(name));
    model.run(40);
    expect(closedHosts(model)).toEqual(['host-1', 'host-2']);
    expect([third!().phase, reasonsOf(third!().blockers)]).toEqual(['Planned', ['NoRoom', 'WaitingForHost']]);

    model.endHost('host-1');
    model.run(60);
    expect([third!().phase, closedHosts(model)]).toEqual(['Succeeded', ['host-2', 'host-3']]);
    expect(model.ledger.flatMap(({ disrupted }) => disrupted)).toEqual([]);
  });

  it("do not take the room that a plain drain's VM is counting on, even with no VM of their own", () => {
    const model = new Model();
    moveTo(model, 'w3', 'host-2');
    for (const name of ['host-1', 'host-2'])
      update(model.management.nodes, host(model, name), { spec: { unschedulable: true } });
    model.start(rulePodRemoval({ pod: model.launcher('w1'), by: 'Eviction', user: 'admin' }, model.snapshot).start);
    const status = model.maintainHost('host-3');
    model.pass();
    expect(reasonsOf(status().blockers)).toEqual(['NoRoom', 'WaitingForHost']);
  });
});

describe('a pinned VM beside others of its tenant', () => {
  it.each([
    ['w1', 1],
    ['w2', 1],
    ['w1', 2],
  ])('goes last, so that the host empties (%s is pinned, %i may be out)', (pinned, maxUnavailable) => {
    const model = new Model({ policy: { maxUnavailable } });
    if (maxUnavailable > 1) model.request('held', { virtualMachineName: 'w3', action: 'DrainOnly' });
    moveTo(model, 'w2', 'host-1');
    pin(model, pinned);
    const status = model.maintainHost('host-1');
    model.run(40);
    expect([status().phase, model.ledger.length, model.ledger.at(-1)?.vm]).toEqual(['Succeeded', 2, pinned]);
  });

  it('does not wait for ever for a VM that no drainer asks for', () => {
    const model = new Model();
    moveTo(model, 'w2', 'host-1');
    pin(model, 'w1');
    update(model.management.nodes, host(model, 'host-1'), { spec: { unschedulable: true } });
    model.start(rulePodRemoval({ pod: model.launcher('w1'), by: 'Eviction', user: 'admin' }, model.snapshot).start);
    model.run(5);
    expect(reasonsOf(model.maintenance('gated-0').status?.blockers)).toEqual(['PinnedGoesLast']);
    model.runUntil('gated-0', 'Held');
  });

  it('is foreseen and not stopped if two must be down at once, and the remedy works', () => {
    const model = new Model();
    moveTo(model, 'w2', 'host-1');
    for (const worker of ['w1', 'w2']) pin(model, worker);
    const expected = {
      reason: 'PinnedBeyondBudget',
      selfResolving: false,
      message: expect.stringContaining('Set maxUnavailable to 2'),
    };
    const preview = model.maintainHost('host-1', true);
    model.pass();
    expect(preview().blockers).toMatchObject([expected, expected]);

    const status = model.maintainHost('host-1');
    model.run(20);
    expect([status().blockers, model.ledger]).toMatchObject([[expected, expected], []]);
    update(model.management.policies, model.management.policies.list()[0]!, { spec: { maxUnavailable: 2 } });
    model.run(30);
    expect(status().phase).toBe('Succeeded');
  });
});

describe("a host's preview", () => {
  const previewOf = (model: Model) => {
    const status = model.maintainHost('host-1', true);
    model.pass();
    return status();
  };

  it("is blocked by a guest's shut budget, in its tenant's name", () => {
    const model = new Model();
    replicated(model.tenant, 'lonely', ['w1']);
    guard(model.tenant, 'lonely', 1);
    const status = previewOf(model);
    expect(conditionOf({ status }, 'Blocked')).toMatchObject({
      status: 'True',
      reason: 'DisruptionBudgetUnsatisfiable',
    });
    expect(status.message).toMatch(
      /In tenant clusters\/shop: Disruption budget app\/lonely .* Warning: .* only replica/,
    );
  });

  it('is blocked by a tenant that cannot be reached, and does not know while one is connecting', () => {
    const model = new Model();
    model.reachable = false;
    expect(conditionOf({ status: previewOf(model) }, 'Blocked')).toMatchObject({
      status: 'True',
      reason: 'TenantUnreachable',
    });

    const plan = planHost(model.management.hostMaintenances.list()[0]!, model.snapshot, {
      inquiries: answeredAtOnce((_, plan) => plan({ state: 'Connecting', since: model.now })),
      attempts: new Map(),
    });
    expect(conditionOf(plan, 'Blocked')?.status).toBe('Unknown');
  });

  it("names the host's own bare and emptyDir pods, but not the platform's or a control plane's", () => {
    const model = new Model();
    const spec = { volumes: [{ name: 'data', emptyDir: {} }] };
    for (const namespace of ['tools', 'openshift-monitoring', 'clusters-shop']) {
      model.management.pods.set(pod(`${namespace}/scratch`, 'host-1', { spec, ownerReferences: [] }));
    }
    const { warnings, message } = previewOf(model);
    expect(warnings).toMatchObject(
      ['EmptyDirData', 'UnmanagedPod'].map((reason) => ({ reason, object: { namespace: 'tools' } })),
    );
    expect(message).toContain('tools/scratch loses its emptyDir data');
  });
});

it('is not safe to power off with a VM that came back past the cordon', () => {
  const model = new Model();
  const status = model.maintainHost('host-1');
  model.run(20);
  const ownerReferences = ownedBy('VirtualMachineInstance', 'appliance');
  model.management.pods.set(
    pod('vms/virt-launcher-appliance', 'host-1', {
      ownerReferences,
      spec: TOLERATES_ALL,
      creationTimestamp: at(15_000),
    }),
  );
  model.pass();
  expect([conditionOf({ status: status() }, 'SafeToPowerOff')?.status, reasonsOf(status().blockers)]).toEqual([
    'False',
    ['VirtualMachineReturned'],
  ]);
});

it("evicts none of the host's own pods under a budget that they could never leave, and warns of them before", () => {
  const model = new Model();
  const spec = { nodeSelector: { 'kubernetes.io/hostname': 'host-1' } };
  for (const name of ['a', 'b']) model.management.pods.set(pod(`tools/${name}`, 'host-1', { spec }));
  model.management.budgets.set(budget('tools/pair', { allowed: 1, expected: 2, desired: 1 }));
  const preview = model.maintainHost('host-1', true);
  model.pass();
  expect([reasonsOf(preview().blockers), reasonsOf(preview().warnings)]).toEqual([
    ['DrainCannotFinish'],
    ['PodDoesNotFit'],
  ]);

  const status = model.maintainHost('host-1');
  model.run(20);
  expect([status().blockers?.[0]?.reason, model.management.podsIn('tools').length]).toEqual(['DrainCannotFinish', 2]);
});

it("counts an arbiter's vote, so that either main host may go, but not both", () => {
  const model = new Model();
  const role = (name: string) => ({ [`node-role.kubernetes.io/${name}`]: '' });
  for (const name of ['host-1', 'host-2'])
    update(model.management.nodes, host(model, name), { metadata: { labels: role('master') } });
  model.management.nodes.set(node('arbiter', { labels: role('arbiter'), memory: '1Gi' }));
  const [first, second] = ['host-1', 'host-2'].map((name) => model.maintainHost(name));
  model.run(2);
  expect([first!().phase, reasonsOf(second!().blockers)]).toEqual(['Running', ['ControlPlaneQuorum']]);
});

describe('beside medik8s', () => {
  const addNodeMaintenance = (model: Model) =>
    model.management.nodeMaintenances.set({ metadata: meta('theirs'), spec: { nodeName: 'host-1' } });

  it.each<[string, (model: Model) => void]>([
    ['request', addNodeMaintenance],
    [
      'taint',
      (model) =>
        update(model.management.nodes, host(model, 'host-1'), {
          spec: { taints: [{ key: 'medik8s.io/drain', effect: 'NoSchedule' }] },
        }),
    ],
  ])('does not start under its %s, although its Lease has lapsed', (_, arrange) => {
    const model = new Model();
    arrange(model);
    const status = model.maintainHost('host-1');
    model.run(2);
    expect([status().startedAt, reasonsOf(status().blockers)]).toEqual([undefined, ['NodeMaintenanceExists']]);
  });

  it('warns of a request that comes later, and hands the host over closed', () => {
    const model = new Model();
    const status = model.maintainHost('host-1');
    model.run(2);
    addNodeMaintenance(model);
    model.run(20);
    expect(reasonsOf(status().warnings)).toEqual(['NodeMaintenanceConflict']);
    model.endHost('host-1');
    model.run(3);
    expect([closedHosts(model), host(model, 'host-1').metadata.annotations]).toEqual([['host-1'], {}]);
  });

  it('releases no VM in the moment in which it has uncordoned our host', () => {
    const model = new Model();
    model.maintainHost('host-1');
    for (let round = 0; round < 20; round++) {
      model.passHosts();
      update(model.management.nodes, host(model, 'host-1'), { spec: { unschedulable: null } });
      model.passGuests();
      model.tick();
    }
    expect([model.maintenance('gated-0').status?.pods?.remaining, model.ledger]).toEqual([0, []]);
  });
});

it('does not evict a launcher whose instance the cache has yet to show', () => {
  const model = new Model();
  model.management.vmis.delete(model.vmi('w1'));
  const status = model.maintainHost('host-1');
  for (let pass = 0; pass < 3; pass++) model.passHosts();
  expect([model.launcher('w1')?.spec.nodeName, status().pods?.remaining]).toEqual(['host-1', 1]);
});

it.each(['w1', 'w2'])("a preview counts the launcher that %s's migration left behind, which is evicted too", (vm) => {
  const model = new Model();
  const status = model.maintainHost('host-1', true);
  model.pass();
  const before = status().pods!.total;
  const { metadata, spec } = model.launcher(vm);
  model.management.pods.set({
    metadata: { ...metadata, name: 'virt-launcher-old', uid: 'old' },
    spec: { ...spec, nodeName: 'host-1' },
    status: { phase: 'Succeeded' },
  });
  model.pass();
  expect(status().pods!.total).toBe(before + 1);
});

it('the count of other pods does not grow while the launcher of a guest that has migrated is stopping', () => {
  const model = new Model();
  const status = model.maintainHost('host-1');
  model.passHosts();
  model.passHosts();
  const before = status().pods;
  update(model.management.vmis, model.vmi('w1'), { status: { nodeName: 'host-2' } });
  model.passHosts();
  expect([status().pods, conditionOf({ status: status() }, 'SafeToPowerOff')?.status]).toEqual([before, 'False']);
});
