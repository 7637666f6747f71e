import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { POOL_UID_LABEL } from '../../../api/ours/pools';
import { DRAIN_LABEL } from '../../objects/pods';
import { planMove } from './plan';
import { moveStatus } from './status';
import { MoveSite, pod } from '../testing/move-site';
import { agent, meta, NOW, serverPool } from '../testing/objects';

const reasons = (findings = []) => [...new Set(findings.map(({ reason }) => reason))];
const UNTIL_DRAINING = ['reconcile', 'scale', 'join'];
const LEAVING = { sourceNodes: ['old-1', 'old-2'] };
const at = (ms) => new Date(ms).toISOString();
const isUntouched = ({ source }) => source.nodePool.spec.replicas === 3;

/** A workload with a pod on each of these nodes. */
function replicas(site, name, nodes, spec = {}, kind = 'ReplicaSet') {
  const apiVersion = kind === 'ReplicaSet' ? 'apps/v1' : 'example.com/v1';
  const ownerReferences = [{ apiVersion, kind, name, uid: name, controller: true }];
  const pods = nodes.map((node, index) => {
    const one = pod(`${name}-${site.pods.length + index}`, node, spec);
    return { ...one, metadata: { ...one.metadata, labels: { app: name }, ownerReferences } };
  });
  site.pods.push(...pods);
  if (kind === 'ReplicaSet' && !site.replicators.some(({ metadata }) => metadata.uid === name))
    site.replicators.push({ kind, metadata: meta(name, 'shop', { uid: name }), spec: { replicas: nodes.length } });
  return pods;
}

function protect(site, app, { expected, healthy = expected, desired }, name = app) {
  const counts = { expectedPods: expected, currentHealthy: healthy, desiredHealthy: desired };
  const status = { ...counts, disruptionsAllowed: Math.max(0, healthy - desired) };
  site.budgets = site.budgets.filter(({ metadata }) => metadata.name !== name);
  site.budgets.push({ metadata: meta(name, 'shop'), spec: { selector: { matchLabels: { app } } }, status });
}

const HOSTNAME = 'kubernetes.io/hostname';
const onlyOn = (...values) => ({
  affinity: {
    nodeAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: {
        nodeSelectorTerms: [{ matchExpressions: [{ key: HOSTNAME, operator: 'In', values }] }],
      },
    },
  },
});

describe('a drain that could not end', () => {
  const cases = {
    OverlappingBudgets(site, node) {
      replicas(site, 'web', [node, 'old-3']);
      for (const name of ['one', 'two']) protect(site, 'web', { expected: 2, desired: 1 }, name);
    },
    UnreadyPodHeld(site, node) {
      for (const one of replicas(site, 'web', [node, 'old-3'])) one.status = { phase: 'Running' };
      protect(site, 'web', { expected: 2, healthy: 0, desired: 1 });
    },
    DrainCannotFinish(site, node) {
      replicas(site, 'web', [node, node], onlyOn('old-1', 'old-2'));
      protect(site, 'web', { expected: 2, desired: 1 });
    },
    PodMustComplete(site, node) {
      replicas(site, 'web', [node])[0].metadata.labels[DRAIN_LABEL] = 'wait-completed';
    },
    DisruptionBudgetUnsatisfiable(site, node) {
      replicas(site, 'web', [node]);
      protect(site, 'web', { expected: 1, desired: 1 });
    },
  };
  const everywhere = Object.keys(cases).flatMap((reason) => LEAVING.sourceNodes.map((node) => [reason, node]));

  test.each(everywhere)('is foreseen, and no node leaves until it could: %s on %s', (reason, node) => {
    for (const dryRun of [true, false]) {
      const site = new MoveSite({ ...LEAVING, allowStrandedPods: true, dryRun });
      cases[reason](site, node);
      expect(site.settle().blockers).toMatchObject([{ reason, selfResolving: false }]);
      expect(isUntouched(site)).toBe(true);
      // Only a budget that is merely shut is worth a cordon, and the new nodes that come before it.
      const isCordoned = site.nodes.some(({ spec }) => spec.unschedulable);
      expect(isCordoned).toBe(!dryRun && reason === 'DisruptionBudgetUnsatisfiable');
      site.pods = [];
      expect(site.settle().phase).toBe(dryRun ? 'Planned' : 'Succeeded');
    }
  });

  test('is foreseen where each node strands only what the budget spares, and both strand more', () => {
    const site = new MoveSite({ ...LEAVING, allowStrandedPods: true });
    replicas(site, 'web', ['old-1', 'old-2'], onlyOn('old-1', 'old-2'));
    protect(site, 'web', { expected: 2, desired: 1 });
    expect(reasons(site.settle().blockers)).toEqual(['DrainCannotFinish']);
  });

  test('is not started by a move that was paused after it had marked the Machine', () => {
    const site = new MoveSite(LEAVING);
    while (site.move.status?.departures[0].stage !== 'Draining') for (const act of UNTIL_DRAINING) site[act]();
    cases.OverlappingBudgets(site, 'old-1');
    expect(reasons(site.settle().blockers)).toEqual(['OverlappingBudgets']);
    expect(isUntouched(site)).toBe(true);
  });

  test('is not imagined where the new nodes will take the pods', () => {
    const apart = [{ topologyKey: HOSTNAME, labelSelector: { matchLabels: { app: 'web' } } }];
    const affinity = { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: apart } };
    const preview = (addNodes) => {
      const site = new MoveSite({ ...LEAVING, addNodes, dryRun: true });
      replicas(site, 'web', ['old-1', 'old-2', 'old-3', 'new-4'], { affinity });
      protect(site, 'web', { expected: 4, desired: 3 });
      return site.settle();
    };
    expect(preview(2).blockers).toEqual([]);
    expect(reasons(preview(0).blockers)).toEqual(['DrainCannotFinish', 'PodsStranded']);
    expect(preview(1).cannotFollow).toMatchObject([{ obstacle: 'SchedulingRule', stranded: true }]);
  });

  test.each([
    ['Restart', ['TenantBudgetFull']],
    ['DrainOnly', ['DrainCannotFinish', 'PodsStranded', 'TenantBudgetFull']],
  ])('counts on a guest under maintenance only if it comes back by itself: %s', (action, expected) => {
    const site = new MoveSite({ ...LEAVING, dryRun: true });
    replicas(site, 'web', ['old-1', 'old-2'], onlyOn('old-1', 'old-2', 'old-3'));
    protect(site, 'web', { expected: 2, desired: 1 });
    site.nodes[2].spec.unschedulable = true;
    const tenant = { namespace: 'clusters', name: 'shop' };
    const status = { phase: 'Draining', prior: {}, treatment: { action }, guestNode: 'old-3', tenant };
    site.maintenances = [{ metadata: meta('reboot'), spec: {}, status }];
    expect(reasons(site.settle().blockers)).toEqual(expected);
  });

  test("an operator's shut budget is a passing wait, which gets its cordon before Cluster API is asked", () => {
    const site = new MoveSite(LEAVING);
    const [primary] = replicas(site, 'db', ['old-1'], {}, 'Cluster');
    protect(site, 'db', { expected: 1, desired: 1 });
    expect(site.settle().blockers).toMatchObject([{ reason: 'AwaitingOperator', selfResolving: true }]);
    expect([isUntouched(site), site.nodes[0].spec.unschedulable]).toEqual([true, true]);
    site.now += 3_600_000;
    expect(site.settle().blockers).toMatchObject([{ reason: 'AwaitingOperator', selfResolving: false }]);
    primary.spec.nodeName = 'old-3';
    expect(site.settle().phase).toBe('Succeeded');
  });
});

describe('a workload whose pods are not replaced', () => {
  function afterFirstNode(spec) {
    const site = new MoveSite({ ...LEAVING, ...spec });
    replicas(site, 'web', ['old-1', 'old-2', 'old-3']);
    site.settle(UNTIL_DRAINING);
    site.pods.shift();
    site.settle();
    return site;
  }

  test('is named, and keeps the next node however long that takes', () => {
    const site = afterFirstNode();
    site.now += 86_400_000;
    expect(site.settle().blockers).toMatchObject([
      { reason: 'WorkloadShort', object: { name: 'web' }, detail: '2 of 3', selfResolving: false },
    ]);
    expect(site.removed).toEqual(['old-1']);
    replicas(site, 'web', ['new-4']);
    expect(site.settle().phase).toBe('Succeeded');
  });

  test('stays on record once the recovery timeout has passed after the last node', () => {
    const site = afterFirstNode({ nodes: 1, sourceNodes: ['old-1'] });
    expect(reasons(site.move.status.blockers)).toEqual(['WorkloadShort']);
    site.now += 86_400_000;
    expect(site.settle()).toMatchObject({ phase: 'Succeeded', warnings: [{ reason: 'WorkloadsNotRecovered' }] });
  });
});

describe('pods that ignore the cordon', () => {
  const tolerant = { tolerations: [{ operator: 'Exists', effect: 'NoSchedule' }] };
  const skipped = ({ pods }) => pods.filter(({ metadata }) => metadata.labels[DRAIN_LABEL]).length;
  function comeBack(site, count) {
    const pods = replicas(site, 'checker', Array(count).fill('old-1'), tolerant);
    for (const { metadata } of pods) metadata.creationTimestamp = at(NOW + 1000);
  }
  function draining() {
    const site = new MoveSite(LEAVING);
    site.settle(UNTIL_DRAINING);
    return site;
  }

  test('are evicted once, and Cluster API is told to skip the replacement that comes back', () => {
    const site = draining();
    replicas(site, 'checker', ['old-1', 'old-2'], tolerant);
    replicas(site, 'web', ['old-1'])[0].metadata.creationTimestamp = at(NOW + 1000);
    site.settle(['reconcile']);
    expect(skipped(site)).toBe(0);
    comeBack(site, 1);
    site.settle(['reconcile']);
    expect([skipped(site), site.pods.at(-1).metadata.labels[DRAIN_LABEL]]).toEqual([1, 'skip']);
  });

  test('are skipped exactly while their budget spares all that came back', () => {
    const change = fc.record({ arrive: fc.nat(2), elsewhere: fc.nat(3), desired: fc.nat(4) });
    fc.assert(
      fc.property(fc.array(change, { minLength: 1, maxLength: 4 }), (changes) => {
        const site = draining();
        for (const { arrive, elsewhere, desired } of changes) {
          site.pods = site.pods.filter(({ spec }) => spec.nodeName === 'old-1');
          comeBack(site, arrive);
          const returned = site.pods.length;
          replicas(site, 'checker', Array(elsewhere).fill('old-3'), tolerant);
          site.pods.forEach(({ metadata }, index) => Object.assign(metadata, { name: `p${index}`, uid: `p${index}` }));
          site.replicators[0].spec.replicas = site.pods.length;
          protect(site, 'checker', { expected: site.pods.length, desired });
          site.reconcile();
          expect(skipped(site)).toBe(elsewhere >= desired ? returned : 0);
          const isHeld = reasons(site.move.status.blockers).includes('ReturnedPodsOverBudget');
          expect(isHeld).toBe(returned > 0 && elsewhere < desired);
        }
      }),
      { numRuns: 50 },
    );
  });

  test('are seen to before a cancelled move leaves the drain to itself', () => {
    const site = draining();
    replicas(site, 'checker', ['old-1'], tolerant);
    site.move.metadata.deletionTimestamp = at(NOW);
    expect(reasons(site.settle(['reconcile']).blockers)).toEqual(['NodeLeaving']);
    site.pods = [];
    comeBack(site, 1);
    expect([site.settle(['reconcile']).phase, skipped(site)]).toEqual(['Cancelled', 1]);
  });
});

test.each([
  ['before its turn', ['reconcile', 'scale', 'join'], true],
  ['during its drain', UNTIL_DRAINING, false],
])('a Machine that cannot be seen %s has not left', (_when, acts, isHeld) => {
  const site = new MoveSite(LEAVING);
  replicas(site, 'web', ['old-1']);
  if (isHeld) protect(site, 'web', { expected: 1, desired: 1 });
  const { departures } = site.settle(acts);
  site.source.machines = [];
  site.target.machines = [];
  const status = site.settle(['reconcile']);
  expect([status.departures, reasons(status.blockers)]).toEqual([departures, ['MachineMissing']]);
});

describe("a preview's status line", () => {
  const preview = (spec = {}, source = {}) => new MoveSite({ ...LEAVING, dryRun: true, ...spec }, source);

  test('is an all-clear only when nothing is known against the move', () => {
    expect(preview().settle().message).toBe('Nothing is in the way.');
  });

  test('gives the capacity that is lost', () => {
    expect(preview({ addNodes: 0 }).settle().message).toMatch(/^Warning: .*cpu 0 for 4, memory 0 for 16Gi/);
  });

  test('says that too few servers are free', () => {
    const site = preview();
    site.target.namesake = serverPool();
    site.target.nodePool.metadata.labels = { [POOL_UID_LABEL]: site.target.namesake.metadata.uid };
    site.target.nodePool.spec.platform = { type: 'Agent' };
    site.freeServers = [agent('server')];
    expect(site.settle().message).toMatch(/^Warning: Too few servers are free for clusters\/new: 1\/2/);
  });

  test('names every kind of loss, however many pods there are of each, and every blocker', () => {
    const site = preview({ paused: true, sourceNodes: ['old-1', 'absent'] }, { nodeDrainTimeout: '30m' });
    site.jobs = [{ metadata: meta('last-try', 'shop'), spec: { backoffLimit: 0 } }];
    for (let index = 0; index < 8; index++) {
      const slow = { terminationGracePeriodSeconds: 36_000, volumes: [{ emptyDir: {} }] };
      const [bare, job] = [pod(`bare-${index}`, 'old-1'), pod(`job-${index}`, 'old-1', { restartPolicy: 'Never' })];
      bare.metadata.ownerReferences = [];
      Object.assign(job.metadata.ownerReferences[0], { kind: 'Job', name: index ? `job-${index}` : 'last-try' });
      site.pods.push(bare, job, pod(`slow-${index}`, 'old-1', slow));
    }
    const { message } = site.settle();
    expect(message).toMatch(/no node named absent\. More in the way: Paused\. Warning: .* grace period of 10h/);
    for (const reason of [
      'JobWillFail',
      'JobInterrupted',
      'UnmanagedPod',
      'EmptyDirData',
      'SingleReplica',
      'DrainTimeout',
    ])
      expect(message).toMatch(new RegExp(` ${reason}[,.]`));
  });

  test('takes a nodeDrainTimeout of 0s for none', () => {
    expect(preview({}, { nodeDrainTimeout: '0s' }).settle().warnings).toEqual([]);
  });

  test("shows a node of the target that is down, and that it uses the tenant's only slot", () => {
    const site = preview();
    site.nodes.at(-1).status.conditions = [];
    expect(reasons(site.settle().blockers)).toEqual(['TargetNotReady', 'TenantBudgetFull']);
  });

  test.each([
    [{ state: 'Connecting', since: NOW }, 'Unknown', /Still connecting/],
    [{ state: 'Unreachable', error: 'refused' }, 'True', /cannot be reached \(refused\)/],
    [{ state: 'Unreachable', error: '32 MiB', tooLarge: true }, 'True', /too large/],
  ])('loses its all-clear with the tenant: %j', (access, blocked, message) => {
    const site = preview();
    site.settle();
    const view = { ...site.view(), access };
    const status = moveStatus(view, planMove(view));
    expect(status.message).toMatch(message);
    expect(status.conditions.find(({ type }) => type === 'Blocked').status).toBe(blocked);
  });
});

test("a running move's warnings follow the source's nodeDrainTimeout", () => {
  const site = new MoveSite(LEAVING);
  replicas(site, 'web', ['old-2', 'old-3'], { terminationGracePeriodSeconds: 3600 });
  const warningsAt = (nodeDrainTimeout) => {
    Object.assign(site.source.nodePool.spec, { nodeDrainTimeout });
    return reasons(site.settle(UNTIL_DRAINING).warnings);
  };
  expect(warningsAt('0s')).toEqual([]);
  expect(warningsAt('30m')).toEqual(['GraceOutlastsDrainTimeout', 'DrainTimeout']);
  expect(warningsAt('3h')).toEqual(['DrainTimeout']);
});

describe('pods that ignore the cordon', () => {
  const tolerant = { tolerations: [{ operator: 'Exists', effect: 'NoSchedule' }] };

  test('are foreseen if their budget could not spare them all', () => {
    const site = new MoveSite({ ...LEAVING, dryRun: true });
    replicas(site, 'web', ['old-1', 'old-1'], tolerant);
    protect(site, 'web', { expected: 2, desired: 1 });
    expect(reasons(site.settle().warnings)).toContain('ReturnsMayBlock');
  });

  test.each([
    ['ReturnedPodsOverBudget', ['old-2', 'old-2'], ['web']],
    ['OverlappingBudgets', ['old-2', 'old-3'], ['web', 'again']],
  ])('keep the next node, which they came to, with %s', (reason, nodes, budgets) => {
    const site = new MoveSite(LEAVING);
    site.settle(UNTIL_DRAINING);
    site.now += 30_000;
    for (const one of replicas(site, 'web', nodes, tolerant)) one.metadata.creationTimestamp = at(NOW + 20_000);
    for (const name of budgets) protect(site, 'web', { expected: 2, desired: 1 }, name);
    site.remove();
    expect(reasons(site.settle(UNTIL_DRAINING).blockers)).toContain(reason);
    expect(site.source.nodePool.spec.replicas).toBe(2);
  });

  test('lose their label when a cancelled move stops watching their budget', () => {
    const site = new MoveSite(LEAVING);
    site.settle(UNTIL_DRAINING);
    const [back] = replicas(site, 'web', ['old-1', 'old-1'], tolerant);
    back.metadata.creationTimestamp = at(NOW + 1000);
    protect(site, 'web', { expected: 2, desired: 1 });
    site.settle(['reconcile']);
    expect(back.metadata.labels[DRAIN_LABEL]).toBe('skip');

    site.now += 61_000;
    site.move.metadata.deletionTimestamp = at(site.now);
    expect([site.settle(['reconcile']).phase, back.metadata.labels[DRAIN_LABEL]]).toEqual(['Cancelled', undefined]);
  });
});

describe('a workload that may be short by choice holds the next node only until the timeout', () => {
  const phaseADayLater = (site) => {
    site.settle();
    site.now += 86_400_000;
    return site.settle().phase;
  };

  test('a custom resource that has been deleted', () => {
    const site = new MoveSite(LEAVING);
    replicas(site, 'db', ['old-1', 'old-3'], {}, 'Cluster');
    site.settle(UNTIL_DRAINING);
    site.pods = [];
    expect(phaseADayLater(site)).toBe('Succeeded');
  });

  test('one from a departure that was stored without headcounts', () => {
    const site = new MoveSite(LEAVING);
    replicas(site, 'web', ['old-1', 'old-3']);
    site.replicators[0].spec.replicas = 3;
    site.settle(UNTIL_DRAINING);
    for (const departure of site.move.status.departures) delete departure.headcounts;
    site.pods[0].spec.nodeName = 'new-4';
    expect(phaseADayLater(site)).toBe('Succeeded');
  });
});
