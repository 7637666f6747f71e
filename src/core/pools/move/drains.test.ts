import { describe, expect, test } from 'vitest';
import { DRAIN_LABEL } from '../../objects/terms';
import { MoveSite } from '../testing/move-site';
import { LEAVING, protect, reasons, replicas, UNTIL_DRAINING } from '../testing/move-workloads';
import { meta } from '../testing/objects';

const isUntouched = ({ source }) => source.nodePool.spec.replicas === 3;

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
