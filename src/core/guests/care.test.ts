import { describe, expect, it } from 'vitest';
import { controllerOf } from '../../api/object';
import { Model, type ModelOptions } from '../testing/model';
import { update } from '../testing/simulation';
import { meta, ownedBy, pod } from '../testing/objects';
import { guard, notReady, replicated, TOLERATES_ALL, unschedulable } from '../testing/workloads';
import { planGuest } from './plan';

function emptyModel(policy?: ModelOptions['policy']) {
  const model = new Model({ policy });
  for (const one of model.tenant.pods.list()) model.tenant.pods.delete(one);
  return model;
}

function drain(model: Model, name = 'w1') {
  model.request(name, { virtualMachineName: name });
  model.pass();
  return () => model.maintenance(name).status!;
}

/** Lets time pass with no pod finishing its termination. */
function passAfter(model: Model, seconds: number) {
  model.now += seconds * 1000;
  model.pass();
}

/** Takes another guest through a maintenance, so that it has only just reopened. */
function reopenAnother(model: Model) {
  drain(model, 'w2');
  model.runUntil('w2', 'Succeeded');
}

const addJob = (model: Model, options: object = {}) =>
  model.tenant.pods.set(
    pod('app/etl', 'w1', { ownerReferences: ownedBy('Job', 'etl'), spec: { restartPolicy: 'Never' }, ...options }),
  );

const KARPENTER = 'karpenter.sh/do-not-disrupt';
const marked = { annotations: { [KARPENTER]: 'true' } };
const tied = { spec: { nodeSelector: { 'kubernetes.io/hostname': 'w1' } } };

describe('a Job', () => {
  it.each([
    ['Marked', marked, true],
    ['Marked', { annotations: { [KARPENTER]: ' True' } }, true],
    ['Marked', { annotations: { [KARPENTER]: '30m' } }, true],
    ['Marked', { annotations: { [KARPENTER]: 'false' } }, false],
    ['Marked', { annotations: { 'cluster-autoscaler.kubernetes.io/safe-to-evict': 'False' } }, true],
    ['Marked', { annotations: { 'cluster-autoscaler.kubernetes.io/safe-to-evict': 'true' } }, false],
    ['Marked', { labels: { 'cluster.x-k8s.io/drain': 'wait-completed' } }, true],
    ['Marked', {}, false],
    ['All', {}, true],
    ['None', { ...marked, labels: { 'cluster.x-k8s.io/drain': 'wait-completed' } }, false],
  ] as const)('under %s with %j is awaited before any eviction: %s', (awaitJobs, options, isAwaited) => {
    const model = emptyModel({ drain: { awaitJobs } });
    addJob(model, options);
    replicated(model.tenant, 'web', ['w1', 'w2']);
    drain(model);
    expect([model.guest('w1').spec?.unschedulable, model.evicted()]).toEqual([true, isAwaited ? [] : ['etl', 'web-0']]);
  });

  it('does not get the other pods cut short with it at a deadline that forces', () => {
    const model = emptyModel({ drain: { timeout: '30m', onTimeout: 'Force' } });
    addJob(model, marked);
    replicated(model.tenant, 'web', ['w1', 'w2']);
    const status = drain(model);
    passAfter(model, 25 * 60 - 1);
    expect(model.evicted()).toEqual([]);
    passAfter(model, 1);
    model.tick();
    passAfter(model, 5 * 60);
    expect(status().forced?.pods).toEqual(['app/etl']);
  });
});

describe('a workload with all its replicas on the guest', () => {
  function halfDrained(policy?: ModelOptions['policy']) {
    const model = emptyModel(policy);
    const [kept] = replicated(model.tenant, 'web', ['w1', 'w1', 'w1']);
    const status = drain(model);
    expect([model.evicted(), status().blockers]).toMatchObject([['web-1', 'web-2'], [{ reason: 'LastReadyReplica' }]]);
    model.tick();
    const next = pod('app/web-new', 'w2', { ownerReferences: kept!.metadata.ownerReferences, ready: false });
    model.tenant.pods.set(next);
    model.pass();
    expect(model.evicted()).toEqual([]);
    return { model, next };
  }

  it('loses its last when another is Ready', () => {
    const { model, next } = halfDrained();
    update(model.tenant.pods, next, { status: { conditions: [{ type: 'Ready', status: 'True' }] } });
    model.pass();
    expect(model.evicted()).toEqual(['web-0']);
  });

  it.each([
    [{}, 90],
    [{ drain: { timeout: '1m' } }, 30],
  ])('loses it all the same if none becomes Ready, under %j after %i s', (policy, seconds) => {
    const { model } = halfDrained(policy);
    passAfter(model, seconds - 2);
    expect(model.evicted()).toEqual([]);
    passAfter(model, 1);
    expect(model.evicted()).toEqual(['web-0']);
  });

  it('is not waited for when no replacement can run', () => {
    const model = emptyModel();
    const [, other] = replicated(model.tenant, 'web', ['w1', 'w2']);
    update(model.tenant.pods, other!, unschedulable('0/3 nodes are available'));
    drain(model);
    expect(model.evicted()).toEqual(['web-0']);
  });

  it('is waited for when its replacement lacks only a guest that is on its way back', () => {
    const model = emptyModel({ maxUnavailable: 2 });
    drain(model, 'w2');
    const [, other] = replicated(model.tenant, 'web', ['w1', 'w2']);
    update(model.tenant.pods, other!, unschedulable('0/3 nodes are available'));
    const status = drain(model);
    expect([model.evicted(), status().blockers]).toMatchObject([[], [{ reason: 'LastReadyReplica' }]]);
  });

  it('is waited for until the scheduler has had time to see that a guest is back', () => {
    const model = emptyModel();
    reopenAnother(model);
    const [, other] = replicated(model.tenant, 'web', ['w1', 'w2']);
    update(model.tenant.pods, other!, unschedulable('0/3 nodes are available'));
    drain(model);
    expect(model.evicted()).toEqual([]);
    passAfter(model, 15);
    expect(model.evicted()).toEqual(['web-0']);
  });

  it('is not waited for if the guest that came back is closed', () => {
    const model = emptyModel();
    reopenAnother(model);
    update(model.tenant.nodes, model.guest('w2'), { spec: { unschedulable: true } });
    const [, other] = replicated(model.tenant, 'web', ['w1', 'w2']);
    update(model.tenant.pods, other!, unschedulable('0/3 nodes are available'));
    drain(model);
    expect(model.evicted()).toEqual(['web-0']);
  });

  it('keeps one Ready while the others wait for a guest that is on its way back', () => {
    const model = emptyModel({ maxUnavailable: 2 });
    drain(model, 'w2');
    update(model.tenant.nodes, model.guest('w3'), { spec: { unschedulable: true } });
    replicated(model.tenant, 'web', ['w1', 'w1']);
    drain(model);
    expect(model.evicted()).toEqual(['web-1']);
  });

  it.each([
    ['a held stop keeps their volumes plugged in', 'Halted', 'disk-1', ['db-0', 'db-1']],
    ['nobody is stopping the VM', 'Always', 'disk-1', ['db-1']],
    ['their volumes are not hotplugged', 'Halted', 'another', ['db-1']],
  ])(
    'loses its last at once only if the others cannot start before the VM is down: %s',
    (_, runStrategy, name, evicted) => {
      const model = emptyModel();
      for (const [index, one] of replicated(model.tenant, 'db', ['w1', 'w1'], { kind: 'StatefulSet' }).entries()) {
        model.tenant.volumes.set({ metadata: meta(`pv-${index}`), spec: { csi: { volumeHandle: `disk-${index}` } } });
        model.tenant.claims.set({ metadata: meta(`app/data-${index}`), spec: { volumeName: `pv-${index}` } });
        update(model.tenant.pods, one, {
          spec: { volumes: [{ persistentVolumeClaim: { claimName: `data-${index}` } }] },
        });
      }
      update(model.management.vmis, model.vmi('w1'), { status: { volumeStatus: [{ name, hotplugVolume: {} }] } });
      update(model.management.vms, model.vm('w1'), { spec: { runStrategy } });
      drain(model);
      expect(model.evicted()).toEqual(evicted);
    },
  );

  it('is foreseen to go down if its pods tolerate the cordon', () => {
    const model = emptyModel();
    replicated(model.tenant, 'web', ['w1', 'w1'], { spec: TOLERATES_ALL });
    model.request('m', { virtualMachineName: 'w1', dryRun: true });
    expect(model.plan(model.maintenance('m')).status.warnings![0]).toMatchObject({ reason: 'DownUntilReplaced' });
  });

  it("uses a budget's limit in full", () => {
    const model = emptyModel();
    replicated(model.tenant, 'web', ['w1', 'w1']);
    guard(model.tenant, 'web', 0);
    drain(model);
    expect(model.evicted()).toEqual(['web-0', 'web-1']);
  });

  it('keeps one Ready across two guests that are drained at once', () => {
    const model = emptyModel({ maxUnavailable: 2 });
    replicated(model.tenant, 'web', ['w1', 'w2']);
    drain(model, 'w1');
    // The second pass does not see the first eviction yet.
    update(model.tenant.pods, model.tenant.podsOn('w1')[0]!, { metadata: { deletionTimestamp: null } });
    model.request('w2', { virtualMachineName: 'w2' });
    expect(model.plan(model.maintenance('w2')).status.blockers).toMatchObject([{ reason: 'LastReadyReplica' }]);
  });
});

describe('a pod that fits nowhere else', () => {
  it('stays while anything else holds the guest, and through the wait for load balancers', () => {
    const model = emptyModel({ drain: { loadBalancerDelay: '20s' } });
    replicated(model.tenant, 'tied', ['w1'], tied);
    replicated(model.tenant, 'dns', ['w1', 'w2'], { spec: { priority: 2_000_000_000 } });
    drain(model);
    expect(model.evicted()).toEqual(['dns-0']);
    model.run(19);
    expect([model.evicted(), model.tenant.podsOn('w1').length]).toEqual([[], 1]);
    passAfter(model, 1);
    expect(model.evicted()).toEqual(['tied-0']);
  });

  it('does not wait for a budget whose replacement may need it gone', () => {
    const model = emptyModel();
    replicated(model.tenant, 'tied', ['w1'], tied);
    const [first] = replicated(model.tenant, 'web', ['w1', 'w1']);
    guard(model.tenant, 'web', 1);
    drain(model);
    model.tick();
    const next = pod('app/web-new', '', { ...first!.metadata, ...meta('app/web-new') });
    model.tenant.pods.set(next);
    update(model.tenant.pods, next, unschedulable('0/3 nodes are available'));
    guard(model.tenant, 'web', 1);
    model.pass();
    expect(model.evicted()).toEqual(['tied-0']);
  });
});

describe('a lone replica', () => {
  function surging({ strategy = {}, policy = {}, accessModes = ['ReadWriteMany'], afterAnother = false } = {}) {
    const model = emptyModel({ drain: { surge: 'WhenSafe', ...policy } });
    if (afterAnother) reopenAnother(model);
    const { tenant } = model;
    const labels = { 'pod-template-hash': 'abc' };
    const spec = { volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }] };
    const [original] = replicated(tenant, 'cart', ['w1'], { labels, spec });
    const [replicaSet] = tenant.workloads.replicators();
    update(tenant.replicators[0], replicaSet!, { metadata: { labels } });
    tenant.claims.set({ metadata: meta('app/data'), spec: { accessModes } });
    const deployment = { metadata: meta('app/cart', { uid: 'cart-uid' }), spec: { replicas: 1, strategy } };
    tenant.workloads.deployments.set(deployment);
    const status = drain(model);
    model.pass();
    function replace(patch: object) {
      const next = pod('app/cart-new', 'w2', { ownerReferences: original!.metadata.ownerReferences });
      tenant.pods.set(next);
      update(tenant.pods, next, patch);
      model.pass();
    }
    return { model, status, deployment, replicaSet: replicaSet!, replace };
  }

  it.each([
    [{ strategy: { rollingUpdate: { maxSurge: '1%' } } }, undefined],
    [{ strategy: { rollingUpdate: { maxSurge: '0%' } } }, 'StrategyForbids'],
    [{ strategy: { rollingUpdate: { maxSurge: 0 } } }, 'StrategyForbids'],
    [{ accessModes: ['ReadOnlyMany'] }, undefined],
    [{ accessModes: ['ReadWriteOnce'] }, 'SingleWriterVolume'],
    [{ accessModes: ['ReadWriteOncePod'] }, 'SingleWriterVolume'],
  ])('with %j meets the obstacle %s', (options, obstacle) => {
    const { model, status } = surging(options);
    expect(status().warnings!.find(({ reason }) => reason === 'CannotSurge')?.detail).toBe(obstacle);
    expect(model.evicted()).toEqual(obstacle ? ['cart-0'] : []);
  });

  it('is not evicted together with its replacement, when the guest of that is drained too', () => {
    const { model, replace } = surging();
    update(model.management.policies, model.management.policies.list()[0]!, { spec: { maxUnavailable: 2 } });
    replace({ ...notReady, metadata: { labels: { 'pod-template-hash': 'abc' } } });
    // It turns Ready between two passes, so both guests' plans see both pods.
    update(model.tenant.pods, { metadata: meta('app/cart-new') }, { status: pod('app/ready', 'w2').status });
    model.request('w2', { virtualMachineName: 'w2' });
    const second = model.plan(model.maintenance('w2'));
    expect(second.status.remainingPods).toMatchObject([{ name: 'cart-new', waitingFor: 'Replacement' }]);
  });

  it('does not count on a replacement that turned Ready just as it was evicted', () => {
    const { model, replace } = surging();
    replace(notReady);
    update(model.tenant.pods, { metadata: meta('app/cart-new') }, { status: pod('app/ready', 'w2').status });
    const { uid } = model.tenant.pods.get({ namespace: 'app', name: 'cart-new' })!.metadata;
    const attempts = new Map([[uid, { answer: 'Accepted', at: model.now, basis: '' } as const]]);
    const { status } = planGuest(model.maintenance('w1'), model.snapshot, { access: model.access, attempts });
    expect(status.remainingPods).toMatchObject([{ name: 'cart-0', waitingFor: 'Replacement' }]);
  });

  it('stays while its replacement fails, and asks for a person', () => {
    const { model, status, replace } = surging();
    replace({ status: { ...notReady.status, reason: 'ImagePullBackOff' } });
    expect([model.evicted(), status().blockers]).toMatchObject([
      [],
      [{ reason: 'SurgeStalled', detail: 'ImagePullBackOff', selfResolving: false }],
    ]);
  });

  it.each([
    ['Evict', ['cart-0']],
    ['Wait', []],
  ])('whose replacement finds no node follows whenPodsDoNotFit: %s', (whenPodsDoNotFit, evicted) => {
    const { model, replace } = surging({ policy: { whenPodsDoNotFit } });
    replace(unschedulable('0/3 nodes are available'));
    model.pass();
    expect(model.evicted()).toEqual(evicted);
  });

  it('stays until the scheduler has had time to see that a guest is back', () => {
    const { model, status, replace } = surging({ afterAnother: true });
    replace(unschedulable('0/3 nodes are available'));
    model.pass();
    expect([model.evicted(), status().blockers]).toMatchObject([[], [{ reason: 'SurgeStalled', selfResolving: true }]]);
    passAfter(model, 15);
    model.pass();
    expect(model.evicted()).toEqual(['cart-0']);
  });

  it('goes back to its ReplicaSet and is evicted, if a quota has no room for two', () => {
    const { model, deployment, status } = surging();
    const conditions = [{ type: 'ReplicaFailure', status: 'True', reason: 'FailedCreate', message: 'exceeded quota' }];
    update(model.tenant.workloads.deployments, deployment, { status: { conditions } });
    model.pass();
    expect([model.evicted(), controllerOf(model.tenant.pods.list()[0]!)?.kind]).toEqual([[], 'ReplicaSet']);
    model.pass();
    expect(model.evicted()).toEqual(['cart-0']);
    expect(status().warnings).toContainEqual(expect.objectContaining({ reason: 'CannotSurge', detail: 'Refused' }));
  });

  it('is deleted on cancelling if its ReplicaSet is gone, since nothing else would', () => {
    const { model, replicaSet } = surging();
    model.tenant.replicators[0].delete(replicaSet);
    model.cancel(model.maintenance('w1'));
    expect(model.plan(model.maintenance('w1')).steps).toMatchObject([
      { do: 'DeletePod', pod: { metadata: { name: 'cart-0' } } },
    ]);
  });
});
