import { describe, expect, it } from 'vitest';
import type { Pod } from '../../api/upstream/kubernetes';
import { takeHold } from '../objects/holds';
import { update } from '../testing/simulation';
import { emptyTenant, node, patched, T0 } from '../testing/objects';
import { at, guard, notReady, replicated, TOLERATES_ALL, unschedulable } from '../testing/workloads';
import { planEvictions } from './evictions';

const MINUTE = 60_000;
const rules = { emptyDir: 'Block', unmanagedPods: 'Block' } as const;

/** A tenant whose guest `n` we cordoned at `cordonedAt`. */
function site(cordonedAt = 0) {
  const cluster = emptyTenant();
  const guest = patched(node('n'), takeHold(node('n'), 'us', { cordon: true }, T0 + cordonedAt)!);
  cluster.nodes.set(guest);
  const plan = (after: number, { isExpected = false, reopenedAt = 0 } = {}) => {
    const input = { cluster, inTenant: true, node: guest, pods: cluster.podsOn('n'), rules, attempts: new Map() };
    const supply = { isExpected, reopenedAt: () => reopenedAt };
    const result = planEvictions({ ...input, supply, now: T0 + after });
    return {
      ...result,
      evicted: result.evictions.map(({ pod }) => pod.metadata.name),
      verdicts: [...new Set(result.blockers.map((one) => `${one.reason} ${one.selfResolving ? 'passes' : 'stays'}`))],
    };
  };
  return { cluster, plan, change: (pod: Pod | undefined, patch: object) => update(cluster.pods, pod!, patch) };
}

describe('whether waiting for a budget will help', () => {
  it('does while a replacement starts, for ten minutes', () => {
    const { cluster, plan, change } = site();
    change(replicated(cluster, 'web', ['n', 'm'])[1], notReady);
    guard(cluster, 'web', 1);
    expect(plan(9 * MINUTE).verdicts).toEqual(['DisruptionBudgetClosed passes']);
    expect(plan(10 * MINUTE).verdicts).toEqual(['ReplicaNotReady stays']);
  });

  it.each(['CrashLoopBackOff', 'ImagePullBackOff', 'ErrImagePull', 'CreateContainerConfigError'])(
    'does not for a replacement in %s',
    (reason) => {
      const { cluster, plan, change } = site();
      change(replicated(cluster, 'web', ['n', 'm'])[1], patched(notReady, { status: { reason } }));
      guard(cluster, 'web', 1);
      expect(plan(0).blockers).toMatchObject([
        { reason: 'ReplicaNotReady', object: { name: 'web-1' }, detail: `budget web; ${reason}` },
      ]);
    },
  );

  it('does not for an Unschedulable replacement, unless a node is on its way or a sibling is still stopping', () => {
    const { cluster, plan, change } = site();
    const pods = replicated(cluster, 'web', ['n', 'm', 'm'], { replicas: 2 });
    change(pods[1], unschedulable("2 node(s) didn't match pod topology spread constraints. preemption: 0/3 nodes"));
    change(pods[2], { metadata: { deletionTimestamp: at(30_000) } });
    guard(cluster, 'web', 1);
    expect(plan(0).verdicts).toEqual(['DisruptionBudgetClosed passes']);

    cluster.pods.delete(pods[2]!);
    guard(cluster, 'web', 1);
    expect(plan(0).blockers).toMatchObject([
      {
        reason: 'ReplacementUnschedulable',
        selfResolving: false,
        object: { kind: 'Pod', name: 'web-1' },
        detail: "budget web; 2 node(s) didn't match pod topology spread constraints.",
      },
    ]);
    expect(plan(14 * MINUTE, { isExpected: true }).verdicts).toEqual(['DisruptionBudgetClosed passes']);
    expect(plan(15 * MINUTE, { isExpected: true }).verdicts).toEqual(['ReplacementUnschedulable stays']);
  });

  it.each([
    [14_000, 0, 'DisruptionBudgetClosed passes'],
    [15_000, 0, 'ReplacementUnschedulable stays'],
    [14_000, 1000, 'ReplacementUnschedulable stays'],
  ])('%i ms after a guest reopened, for a replacement that was refused at %i ms: %s', (after, refusedAt, verdict) => {
    const { cluster, plan, change } = site();
    change(replicated(cluster, 'web', ['n', 'm'])[1], unschedulable('0/3 nodes are available', at(refusedAt)));
    guard(cluster, 'web', 1);
    expect(plan(after, { reopenedAt: T0 }).verdicts).toEqual([verdict]);
  });

  it('does not for pods that were never Ready, once their own probes have had their time', () => {
    const { cluster, plan } = site(30_000);
    replicated(cluster, 'web', ['n', 'n'], { ready: false });
    const containers = [{ name: 'java', startupProbe: { failureThreshold: 30, periodSeconds: 10 } }];
    replicated(cluster, 'slow', ['n', 'n'], { ready: false, spec: { containers } });
    guard(cluster, 'web', 1);
    guard(cluster, 'slow', 1);
    expect(plan(MINUTE).verdicts).toEqual(['DisruptionBudgetClosed passes', 'UnreadyPodHeld stays']);
    expect(plan(6 * MINUTE).verdicts).toEqual(['UnreadyPodHeld stays']);
    expect(plan(6 * MINUTE).blockers[0]?.message).toContain('unhealthyPodEvictionPolicy: AlwaysAllow');

    guard(cluster, 'web', 1, { spec: { unhealthyPodEvictionPolicy: 'AlwaysAllow' } });
    expect(plan(MINUTE).evicted).toEqual(['web-0', 'web-1']);
  });

  it('does not for a sibling elsewhere that is stuck terminating', () => {
    const { cluster, plan, change } = site();
    change(replicated(cluster, 'db', ['n', 'm'], { kind: 'StatefulSet' })[1], {
      metadata: { deletionTimestamp: at(0) },
    });
    guard(cluster, 'db', 1);
    expect(plan(59_000).verdicts).toEqual(['DisruptionBudgetClosed passes']);
    expect(plan(60_000).blockers).toMatchObject([
      { reason: 'PodStuckTerminating', selfResolving: false, object: { name: 'db-1' } },
    ]);
  });

  it('names a workload whose pods are refused, where the counters alone would ask for one more replica', () => {
    const { cluster, plan } = site();
    replicated(cluster, 'web', ['n', 'm'], { replicas: 3, failure: 'exceeded quota: pods' });
    guard(cluster, 'web', 2);
    expect(plan(0).blockers).toMatchObject([
      {
        reason: 'WorkloadShort',
        selfResolving: false,
        object: { kind: 'Deployment', name: 'web' },
        detail: '2 of 3; exceeded quota: pods',
      },
    ]);
  });

  it.each([
    [
      'its pod',
      {
        ownerReferences: [
          { apiVersion: 'postgresql.cnpg.io/v1', kind: 'Cluster', name: 'pg', uid: 'pg', controller: true },
        ],
      },
      {},
    ],
    [
      'the budget',
      {},
      {
        metadata: {
          ownerReferences: [{ apiVersion: 'kafka.strimzi.io/v1beta2', kind: 'Cluster', name: 'pg', uid: 'pg' }],
        },
      },
    ],
  ])('gives the operator that owns %s time to act on the cordon, and never advises a replica', (_, ofPod, ofBudget) => {
    const { cluster, plan } = site();
    replicated(cluster, 'db', ['n'], ofPod);
    guard(cluster, 'db', 1, ofBudget);
    expect(plan(2000)).toMatchObject({
      verdicts: ['AwaitingOperator passes'],
      evicted: ['db-0'],
      blockers: [{ detail: 'Cluster pg' }],
    });
    expect(plan(11 * MINUTE).verdicts).toEqual(['AwaitingOperator stays']);
    expect(plan(11 * MINUTE).blockers[0]?.message).not.toContain('replica');
  });

  it('does not for a budget that Kubernetes cannot count', () => {
    const { cluster, plan } = site();
    replicated(cluster, 'db', ['n', 'm']);
    const conditions = [
      { type: 'DisruptionAllowed', status: 'False', reason: 'SyncFailed', message: 'no scale subresource' },
    ];
    guard(cluster, 'db', 1, { status: { observedGeneration: 0, disruptionsAllowed: 0, conditions } });
    expect(plan(0).blockers).toMatchObject([
      { reason: 'DisruptionBudgetInvalid', selfResolving: false, detail: 'no scale subresource' },
    ]);
  });
});

describe('a pod that ignores the cordon', () => {
  const named = {
    managedFields: [{ manager: 'kube-controller-manager', fieldsV1: { 'f:spec': { 'f:nodeName': {} } } }],
  };

  it.each([
    ['by a toleration', { spec: TOLERATES_ALL }],
    ['by naming its node', named],
  ])('%s is evicted only when its replacement can be told from it, and that one stays', (_, options) => {
    const { cluster, plan } = site(300);
    replicated(cluster, 'old', ['n'], options);
    expect(plan(999)).toMatchObject({ evicted: [], wakeAt: T0 + 1000 });

    replicated(cluster, 'new', ['n'], { ...options, creationTimestamp: at(1000) });
    expect(plan(1000)).toMatchObject({ evicted: ['old-0'], returned: [{ metadata: { name: 'new-0' } }] });
  });

  it('is awaited however young, if it asks to run to completion', () => {
    const { cluster, plan } = site();
    const labels = { 'cluster.x-k8s.io/drain': 'wait-completed' };
    replicated(cluster, 'backup', ['n'], { spec: TOLERATES_ALL, creationTimestamp: at(5000), labels });
    expect(plan(6000).verdicts).toEqual(['PodMustComplete passes']);
  });

  it('is evicted however young, if it has no controller, and so is one that the scheduler bound late', () => {
    const { cluster, plan } = site();
    replicated(cluster, 'late', ['n'], { creationTimestamp: at(5000) });
    const [bare] = replicated(cluster, 'bare', ['n'], {
      spec: TOLERATES_ALL,
      creationTimestamp: at(5000),
      ownerReferences: [],
    });
    expect(plan(6000)).toMatchObject({ evicted: ['late-0'], returned: [] });
    expect(plan(6000).remaining.map(({ pod }) => pod)).toContain(bare);
  });

  it.each([
    [['n', 'm'], 1, []],
    [['n', 'n'], 1, ['ReturnedPodsOverBudget stays']],
    [['n', 'n', 'm'], 1, []],
    [['n', 'm'], 2, ['ReturnedPodsOverBudget stays']],
  ])(
    'back on %j under minAvailable %i holds the VM only if its budget cannot spare it',
    (nodes, minAvailable, verdicts) => {
      const { cluster, plan } = site();
      replicated(cluster, 'web', nodes, { spec: TOLERATES_ALL, creationTimestamp: at(2000) });
      guard(cluster, 'web', minAvailable);
      expect(plan(3000)).toMatchObject({ verdicts, evicted: [] });
      expect(plan(3000).remaining.length > 0).toBe(verdicts.length > 0);
    },
  );

  it('holds the VM for a while when the sibling that its budget counts on is starting', () => {
    const { cluster, plan, change } = site();
    change(replicated(cluster, 'web', ['n', 'm'], { spec: TOLERATES_ALL, creationTimestamp: at(2000) })[1], notReady);
    guard(cluster, 'web', 1);
    expect(plan(3000).verdicts).toEqual(['DisruptionBudgetClosed passes']);
  });
});

describe('critical pods', () => {
  const critical = { spec: { priority: 2e9 } };

  it('go ahead of a helper whose budget may be waiting for them', () => {
    const { cluster, plan } = site();
    replicated(cluster, 'helper', ['n']);
    guard(cluster, 'helper', 1);
    replicated(cluster, 'registry', ['n'], critical);
    expect(plan(0).evicted).toContain('registry-0');
  });

  it('wait behind a budget that is pacing, but not for ever', () => {
    const { cluster, plan, change } = site();
    change(replicated(cluster, 'web', ['n', 'm'])[1], notReady);
    guard(cluster, 'web', 1, {
      status: { conditions: [{ type: 'DisruptionAllowed', status: 'False', lastTransitionTime: at(MINUTE) }] },
    });
    replicated(cluster, 'registry', ['n'], critical);
    expect([plan(MINUTE + 29_000).evicted, plan(MINUTE + 30_000).evicted]).toEqual([[], ['registry-0']]);
  });
});

it('keeps a pod that ran to completion as it asked, with its logs', () => {
  const { cluster, plan } = site();
  replicated(cluster, 'batch', ['n'], { phase: 'Succeeded', labels: { 'cluster.x-k8s.io/drain': 'wait-completed' } });
  expect(plan(0)).toMatchObject({ evicted: [], remaining: [] });
});

it("does not let a policy of Block hold the platform's own emptyDir pods", () => {
  const { cluster, plan } = site();
  const spec = { volumes: [{ name: 'data', emptyDir: {} }] };
  replicated(cluster, 'prometheus', ['n'], { spec, namespace: 'openshift-monitoring' });
  replicated(cluster, 'cache', ['n'], { spec, namespace: 'openshiftish' });
  expect(plan(0)).toMatchObject({
    evicted: ['prometheus-0'],
    blockers: [{ reason: 'EmptyDirData', object: { name: 'cache-0' } }],
  });
});

it('names a pod that is slow to stop, five seconds into its grace period', () => {
  const { cluster, plan } = site();
  replicated(cluster, 'slow', ['n'], { deletionTimestamp: at(600 * MINUTE), deletionGracePeriodSeconds: 36_000 });
  expect(plan(4999)).toMatchObject({ blockers: [], wakeAt: T0 + 5000 });
  expect(plan(5000).blockers).toMatchObject([
    { reason: 'PodTerminating', selfResolving: true, object: { name: 'slow-0' } },
  ]);
});
