import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Pod, PodDisruptionBudget } from '../../api/upstream/kubernetes';
import { budget, emptyTenant, meta, node, ownedBy, pod, T0 } from '../testing/objects';
import { type Attempt, planEvictions } from './evictions';

function plan(
  pods: Pod[],
  { budgets = [] as PodDisruptionBudget[], attempt = undefined as Attempt | undefined, now = T0, ready = 'True' } = {},
) {
  const cluster = emptyTenant();
  cluster.daemonSets.set({ metadata: meta('ns/logs') });
  for (const one of budgets) cluster.budgets.set(one);
  const attempts = new Map(attempt && pods.map(({ metadata }) => [metadata.uid, attempt]));
  const rules = { emptyDir: 'Delete', unmanagedPods: 'Delete' } as const;
  const result = planEvictions({ cluster, inTenant: true, node: node('n', { ready }), pods, rules, attempts, now });
  return { ...result, evicted: result.evictions.map(({ pod }) => pod.metadata.name) };
}

test("never asks for more of a budget than it allows, nor for a critical pod while another's is there", () => {
  const kinds = fc.array(fc.record({ critical: fc.boolean(), terminating: fc.boolean() }), { maxLength: 12 });
  fc.assert(
    fc.property(kinds, fc.nat(5), (kinds, allowed) => {
      const pods = kinds.map(({ critical, terminating }, index) =>
        pod(`ns/p${index}`, 'n', {
          spec: { priority: critical ? 2e9 : 0 },
          deletionTimestamp: terminating ? new Date(T0).toISOString() : undefined,
        }),
      );
      const { evictions, remaining } = plan(pods, {
        budgets: [budget('ns/all', { allowed, expected: 20, desired: 10 })],
      });

      const turn = kinds.some(({ critical }) => !critical) ? kinds.filter(({ critical }) => !critical) : kinds;
      expect(remaining).toHaveLength(pods.length);
      expect(evictions).toHaveLength(Math.min(allowed, turn.filter(({ terminating }) => !terminating).length));
      if (turn !== kinds) expect(evictions.filter(({ pod }) => pod.spec.priority)).toEqual([]);
    }),
  );
});

test("leaves a DaemonSet's pod, evicts its orphan, and clears a finished pod without waiting for it", () => {
  const { evicted, remaining } = plan([
    pod('ns/agent', 'n', { ownerReferences: ownedBy('DaemonSet', 'logs') }),
    pod('ns/orphan', 'n', { ownerReferences: ownedBy('DaemonSet', 'deleted') }),
    pod('ns/done', 'n', { phase: 'Succeeded' }),
  ]);
  expect([evicted, remaining.map(({ pod }) => pod.metadata.name)]).toEqual([['orphan', 'done'], ['orphan']]);
});

test('asks again the moment a budget opens, with no pause', () => {
  const attempt = { at: T0, answer: 'Budget', basis: '1,1' } as const;
  const evictedWith = (state: object) =>
    plan([pod('ns/p', 'n')], { attempt, budgets: [budget('ns/b', state)] }).evicted;
  expect(evictedWith({ allowed: 1, resourceVersion: '1' })).toEqual([]);
  expect(evictedWith({ allowed: 0, resourceVersion: '2' })).toEqual([]);
  expect(evictedWith({ allowed: 1, resourceVersion: '2' })).toEqual(['p']);
});

test('a budget that never opens is reported as such, and asked now and then in case an operator is listening', () => {
  const budgets = [budget('ns/b', { expected: 1, desired: 1 })];
  const attempt = { at: T0, answer: 'Budget', basis: '1,1' } as const;
  expect(plan([pod('ns/p', 'n')], { budgets, attempt })).toMatchObject({
    evicted: [],
    wakeAt: T0 + 5000,
    blockers: [{ reason: 'DisruptionBudgetUnsatisfiable', selfResolving: false }],
  });
  expect(plan([pod('ns/p', 'n')], { budgets, attempt, now: T0 + 5000 }).evicted).toEqual(['p']);
});

test('a terminating pod is awaited, reported once it is stuck, and counts as gone only under a silent kubelet', () => {
  const pods = [
    pod('ns/p', 'n', { deletionTimestamp: new Date(T0).toISOString(), finalizers: ['example.com/backup'] }),
  ];
  expect(plan(pods)).toMatchObject({ remaining: [{ waitingFor: 'Termination' }], blockers: [] });
  expect(plan(pods, { now: T0 + 60_000 }).blockers).toMatchObject([
    { reason: 'PodStuckTerminating', detail: 'example.com/backup' },
  ]);
  expect(plan(pods, { ready: 'False' }).remaining).toHaveLength(1);
  expect(plan(pods, { ready: 'Unknown' }).remaining).toEqual([]);
});

test('a pod that was refused while it ran is cleared away once it has finished', () => {
  const attempt = { at: T0, answer: 'Refused', basis: '1,' } as const;
  const evictedAt = (resourceVersion: string) =>
    plan([pod('ns/p', 'n', { phase: 'Succeeded', resourceVersion })], { attempt }).evicted;
  expect([evictedAt('2'), evictedAt('1')]).toEqual([['p'], []]);
});

test('pods with a volume or a budget are evicted before the rest', () => {
  const volumes = [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }];
  const pods = [pod('a/plain', 'n'), pod('b/stateful', 'n', { spec: { volumes } }), pod('c/paced', 'n')];
  expect(plan(pods, { budgets: [budget('c/all', { allowed: 1 })] }).evicted).toEqual(['stateful', 'paced', 'plain']);
});
