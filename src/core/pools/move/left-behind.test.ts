import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { DRAIN_LABEL } from '../../objects/terms';
import { MoveSite } from '../testing/move-site';
import { at, LEAVING, protect, reasons, replicas, UNTIL_DRAINING } from '../testing/move-workloads';
import { NOW } from '../testing/objects';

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
