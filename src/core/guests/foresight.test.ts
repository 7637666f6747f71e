import { describe, expect, it } from 'vitest';
import { conditionOf } from '../../api/object';
import { Model, type ModelOptions } from '../testing/model';
import { update, WORKERS } from '../testing/simulation';
import { meta, ownedBy, pod } from '../testing/objects';
import { at, guard, notReady, replicated, TOLERATES_ALL, unschedulable } from '../testing/workloads';
import { planGuest } from './plan';

const reasonsOf = (findings: { reason: string }[] = []) => [...new Set(findings.map(({ reason }) => reason))].sort();

function requested(model: Model, spec: object = {}) {
  model.request('m', { virtualMachineName: 'w1', ...spec });
  model.pass();
  return () => model.maintenance('m').status!;
}

/** Only w1 takes pods, and it runs two replicas under a budget. */
function lastGuest(options: ModelOptions, minAvailable = 1) {
  const model = new Model(options);
  for (const name of ['w2', 'w3']) update(model.tenant.nodes, model.guest(name), { spec: { unschedulable: true } });
  replicated(model.tenant, 'pair', ['w1', 'w1']);
  guard(model.tenant, 'pair', minAvailable);
  return model;
}

const stepsOf = (model: Model) => model.plan(model.maintenance('m')).steps.map((step) => step.do);

describe('a guest whose pods have nowhere else to run', () => {
  it('migrates undrained where that is safe, with a warning', () => {
    const model = lastGuest({ network: 'OVNKubernetes' });
    const status = requested(model);
    model.runUntil('m', 'Succeeded');
    expect(status().treatment).toMatchObject({ action: 'LiveMigrate', drainFirst: false });
    expect([reasonsOf(status().warnings), status().forced, status().pods]).toEqual([
      ['MigratesUndrained'],
      undefined,
      undefined,
    ]);
  });

  it.each<ModelOptions>([
    { network: 'Calico' },
    { network: 'OVNKubernetes', policy: { drainBeforeMigration: 'Always' } },
  ])('is otherwise left untouched, and starts once there is room: %j', (options) => {
    const model = lastGuest(options);
    const status = requested(model);
    model.pass();
    expect(status()).toMatchObject({
      phase: 'Draining',
      blockers: [{ reason: 'DrainCannotFinish', selfResolving: false }],
    });
    expect([model.evicted(), model.guest('w1').spec?.unschedulable]).toEqual([[], undefined]);

    update(model.tenant.nodes, model.guest('w2'), { spec: { unschedulable: null } });
    expect(stepsOf(model)).toContain('Evict');
  });

  it('is still forced at the deadline, or by a person', () => {
    const late = lastGuest({ policy: { drain: { timeout: '5s', onTimeout: 'Force' } } });
    const status = requested(late);
    late.runUntil('m', 'Moving');
    expect(status().forced).toMatchObject({ source: 'Policy', podCount: 4 });

    const hurried = lastGuest({});
    requested(hurried, { force: { reason: 'now' } });
    hurried.runUntil('m', 'Moving');
  });

  it('gets its cordon, and loses no other pod, if the budget is merely shut', () => {
    const model = lastGuest({}, 2);
    model.request('m', { virtualMachineName: 'w1' });
    const { status, steps } = model.plan(model.maintenance('m'));
    expect(reasonsOf(status.blockers)).toEqual(['DisruptionBudgetUnsatisfiable', 'DrainCannotFinish']);
    expect(steps).toMatchObject([
      { do: 'PatchGuest', patch: { spec: { unschedulable: true } } },
      { do: 'Evict', evictions: ['pair-0', 'pair-1'].map((name) => ({ pod: { metadata: { name } } })) },
    ]);
  });

  it('counts a replica that is Pending already', () => {
    const model = lastGuest({});
    update(
      model.tenant.pods,
      model.tenant.pods.get({ namespace: 'app', name: 'pair-1' })!,
      unschedulable('anti-affinity'),
    );
    guard(model.tenant, 'pair', 1);
    expect(reasonsOf(requested(model)().blockers)).toEqual(['DrainCannotFinish']);
  });

  it('names a broken replica elsewhere, if that is what keeps the drain from ending', () => {
    const model = lastGuest({});
    const [, , broken] = replicated(model.tenant, 'pair', ['w1', 'w1', 'w2']);
    update(model.tenant.pods, broken!, { status: { ...notReady.status, reason: 'CrashLoopBackOff' } });
    guard(model.tenant, 'pair', 1);
    expect([reasonsOf(requested(model)().blockers), model.evicted()]).toEqual([['ReplicaNotReady'], []]);
  });

  it('says that waiting helps while a node is being added', () => {
    const model = lastGuest({});
    model.addPool({ replicas: 4 });
    expect(requested(model)().blockers).toMatchObject([{ reason: 'DrainCannotFinish', selfResolving: true }]);
  });

  it('is drained if an autoscaler can add a node, since only Pending pods make it do so', () => {
    const model = lastGuest({});
    model.addPool({ autoScaling: { min: 1, max: 4 } });
    requested(model);
    expect(model.evicted()).toContain('pair-0');
  });

  it('waits its turn when the only other guest is on its way back', () => {
    const model = lastGuest({ policy: { maxUnavailable: 2 } });
    update(model.tenant.nodes, model.guest('w2'), { spec: { unschedulable: null } });
    model.request('first', { virtualMachineName: 'w2' });
    const status = requested(model);
    expect(status().blockers).toMatchObject([{ reason: 'DrainCannotFinish', selfResolving: true }]);
  });
});

it('does not foresee a dead end for pods that only have to follow another workload', () => {
  const model = new Model();
  const term = { topologyKey: 'kubernetes.io/hostname', labelSelector: { matchLabels: { app: 'cache' } } };
  replicated(model.tenant, 'cache', ['w1']);
  replicated(model.tenant, 'web', ['w1', 'w1'], {
    spec: { affinity: { podAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } } },
  });
  guard(model.tenant, 'web', 1);
  expect(reasonsOf(requested(model)().blockers)).toEqual(['DisruptionBudgetClosed']);
});

it('does not drain two guests at once that could each end up waiting for the other', () => {
  const model = new Model({ policy: { maxUnavailable: 2 } });
  update(model.tenant.nodes, model.guest('w3'), { spec: { unschedulable: true } });
  replicated(model.tenant, 'router', ['w1', 'w2'], { memory: '40Gi', spec: { priority: 2e9 } });
  guard(model.tenant, 'router', 1);
  model.request('first', { virtualMachineName: 'w2' });
  expect(requested(model)().blockers).toMatchObject([{ reason: 'DrainCannotFinish', selfResolving: true }]);
  expect(model.guest('w1').spec?.unschedulable).toBeUndefined();
});

it('sends the replica that can move before the one that cannot come back', () => {
  const model = new Model();
  const [tied] = replicated(model.tenant, 'db', ['w1', 'w1']);
  update(model.tenant.pods, tied!, { spec: { nodeSelector: { 'kubernetes.io/hostname': 'w1' } } });
  guard(model.tenant, 'db', 1);
  requested(model);
  expect(model.evicted().filter((name) => /^db-\d/.test(name))).toEqual(['db-1']);
});

it('lets a recovery time out, but not so often that a workload is left with nothing', () => {
  const model = new Model({ policy: { recoveryTimeout: '5s' } });
  replicated(model.tenant, 'api', ['w1', 'w2', 'w3'], { failure: 'denied by a webhook' });
  for (const name of WORKERS) model.request(name, { virtualMachineName: name });
  model.run(80);
  expect(WORKERS.map((name) => model.maintenance(name).status?.phase)).toEqual(['Succeeded', 'Succeeded', 'Draining']);
  expect(model.maintenance('w3').status?.blockers).toMatchObject([
    { reason: 'WorkloadShort', selfResolving: false, detail: '1 of 3; denied by a webhook' },
  ]);
  expect(model.tenant.podsOn('w3').map(({ metadata }) => metadata.name)).toContain('api-2');
});

it('records the returned pods that a force takes from their budget, having warned that they may block', () => {
  const model = new Model();
  replicated(model.tenant, 'pair', ['w1', 'w1'], { spec: TOLERATES_ALL, creationTimestamp: at(60_000) });
  guard(model.tenant, 'pair', 1);
  const status = requested(model);
  model.run(5);
  expect(reasonsOf(status().warnings)).toContain('ReturnsMayBlock');
  update(model.management.guestMaintenances, model.maintenance('m'), { spec: { force: { reason: 'now' } } });
  model.runUntil('m', 'Moving');
  expect(status().forced?.pods).toEqual(['app/pair-0', 'app/pair-1']);
});

it('still drains an OVN guest for a pod that its owner tied there, or one with siblings elsewhere', () => {
  const model = new Model({ network: 'OVNKubernetes' });
  replicated(model.tenant, 'tied', ['w1'], { spec: { nodeSelector: { 'kubernetes.io/hostname': 'w1' } } });
  replicated(model.tenant, 'big', ['w1', 'w2', 'w3'], { memory: '40Gi' });
  expect(requested(model)().treatment?.drainFirst).toBe(true);
});

describe('a preview', () => {
  const job = (model: Model, spec: object, failed = 0) => {
    model.tenant.workloads.jobs.set({ metadata: meta('app/etl'), spec, status: { failed } });
    const ownerReferences = [{ ...ownedBy('Job', 'etl')[0]!, apiVersion: 'batch/v1' }];
    model.tenant.pods.set(pod('app/etl-0', 'w1', { ownerReferences, spec: { restartPolicy: 'Never' } }));
  };
  const onDisruption = (action: string) => ({ rules: [{ action, onPodConditions: [{ type: 'DisruptionTarget' }] }] });
  const ownerReferences = [{ apiVersion: 'example.com/v1', kind: 'Database', name: 'pg', uid: 'pg', controller: true }];

  it.each<[string, (model: Model) => unknown]>([
    ['JobWillFail', (model) => job(model, { backoffLimit: 0 })],
    ['JobWillFail', (model) => job(model, { backoffLimit: 2 }, 2)],
    ['JobWillFail', (model) => job(model, { backoffLimit: 9, podFailurePolicy: onDisruption('FailJob') })],
    ['JobInterrupted', (model) => job(model, { backoffLimit: 1 })],
    ['JobInterrupted', (model) => job(model, { backoffLimit: 0, podFailurePolicy: onDisruption('Ignore') })],
    [
      'GraceOutlastsDeadline',
      (model) => replicated(model.tenant, 'slow', ['w1', 'w2'], { spec: { terminationGracePeriodSeconds: 36_000 } }),
    ],
    ['DownUntilReplaced SingleReplica', (model) => model.tenant.pods.set(pod('app/pg-1', 'w1', { ownerReferences }))],
    ['ReplacementRefused', (model) => replicated(model.tenant, 'web', ['w1', 'w2'], { replicas: 3, failure: 'quota' })],
    [
      'ForcedAtDeadline',
      (model) =>
        update(model.management.policies, model.management.policies.list()[0]!, {
          spec: { drain: { onTimeout: 'Force' } },
        }),
    ],
    [
      'TrafficNotWithdrawn',
      (model) =>
        update(model.management.tenants, model.management.tenants.list()[0]!, {
          spec: { platform: { kubevirt: { baseDomainPassthrough: true } } },
        }),
    ],
    [
      'AddressNotRefreshed',
      (model) => model.addPool({ platform: { type: 'KubeVirt', kubevirt: { attachDefaultNetwork: false } } }),
    ],
  ])('warns of %s, in its STATUS too (%#)', (reason, arrange) => {
    const model = new Model();
    arrange(model);
    model.request('m', { virtualMachineName: 'w1', dryRun: true });
    const { status } = model.plan(model.maintenance('m'));
    expect(reasonsOf(status.warnings)).toEqual(reason.split(' '));
    expect(status.message).toContain(status.warnings![0]!.message);
  });

  it("leaves out the platform's own pods, and a budget that only sets the pace", () => {
    const model = new Model();
    const spec = { volumes: [{ name: 'data', emptyDir: {} }], terminationGracePeriodSeconds: 3600 };
    replicated(model.tenant, 'router', ['w1'], { namespace: 'openshift-ingress', spec });
    replicated(model.tenant, 'paced', ['w1', 'w1', 'w1']);
    guard(model.tenant, 'paced', 2);
    model.request('m', { virtualMachineName: 'w1', dryRun: true });
    expect(model.plan(model.maintenance('m')).status).toMatchObject({ warnings: [], blockers: [] });
  });

  it('gives no all-clear before it has seen the guest, or to a request that would be refused', () => {
    const model = new Model();
    const blockedFor = (virtualMachineName: string) => {
      model.request('m', { virtualMachineName, dryRun: true });
      const access = { state: 'Connecting', since: model.now } as const;
      return conditionOf(planGuest(model.maintenance('m'), model.snapshot, { access, attempts: new Map() }), 'Blocked');
    };
    expect(blockedFor('w1')).toMatchObject({ status: 'Unknown' });
    expect(blockedFor('typo')).toMatchObject({ status: 'True', reason: 'VirtualMachineNotFound' });
  });
});

describe('the deadline', () => {
  function stubborn(options: ModelOptions) {
    const model = new Model(options);
    replicated(model.tenant, 'batch', ['w1'], {
      ownerReferences: [],
      labels: { 'cluster.x-k8s.io/drain': 'wait-completed' },
    });
    return model;
  }
  const setTimeoutOf = (model: Model, timeout: string) =>
    update(model.management.policies, model.management.policies.list()[0]!, { spec: { drain: { timeout } } });

  it.each(['3h', '0s'])('follows a timeout that is raised to %s, and one that is lowered', (timeout) => {
    const model = stubborn({ policy: { drain: { timeout: '10s', onTimeout: 'Force' } } });
    const status = requested(model);
    setTimeoutOf(model, timeout);
    model.run(30);
    expect([status().phase, status().forced]).toEqual(['Draining', undefined]);

    setTimeoutOf(model, '20s');
    model.runUntil('m', 'Moving');
    setTimeoutOf(model, '9h');
    model.runUntil('m', 'Succeeded');
    expect(status().forced?.reason).toContain('longer than 20s');
    expect(Date.parse(status().deadline!) - Date.parse(status().phaseTimes!.Draining!)).toBe(20_000);
  });

  it('leaves the real blocker in the STATUS once it has passed', () => {
    const model = stubborn({ policy: { drain: { timeout: '3s' } } });
    const status = requested(model);
    model.run(5);
    expect(status().message).toMatch(/app\/batch-0 to run to completion.*past its deadline/);
  });

  it.each([
    ['0s', 30],
    ['5m0s', 5],
  ])('takes a nodeDrainTimeout of %s for %i minutes', (nodeDrainTimeout, minutes) => {
    const model = new Model();
    model.addPool({ nodeDrainTimeout });
    expect(Date.parse(requested(model)().deadline!) - model.now).toBe(minutes * 60_000);
  });
});
