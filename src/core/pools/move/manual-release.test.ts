import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MOVE_ANNOTATION } from '../../../api/ours/pools';
import { MoveSite, pod } from '../testing/move-site';
import { LEAVING, protect, reasons, replicas } from '../testing/move-workloads';
import { planMove } from './plan';

const nameOf = ({ metadata }) => metadata.name;
const cordoned = (site) => site.nodes.filter(({ spec }) => spec.unschedulable).map(nameOf);
const slots = (site) => site.machines.filter(({ metadata }) => metadata.annotations?.[MOVE_ANNOTATION]);
const marks = (site) => JSON.stringify([site.source, site.target, site.nodes]).match(/guestdrain\.io|delete-machine/g);

function manual(source = {}) {
  const site = new MoveSite({ ...LEAVING, release: 'Manual' }, source);
  site.pods = [pod('a', 'old-1'), pod('b', 'old-2'), pod('c', 'old-3')];
  return site;
}

test('drained nodes stay cordoned, hold no slot and are no stall, until they are released', () => {
  const site = manual();
  site.settle();
  site.now += 24 * 3_600_000;
  expect(site.settle()).toMatchObject({ phase: 'Held', blockers: [] });
  expect(planMove(site.snapshot()).isAtRest).toBe(true);
  expect([site.evicted, cordoned(site), slots(site), site.removed]).toEqual([['a', 'b'], ['old-1', 'old-2'], [], []]);

  site.move.spec.release = 'Immediately';
  expect([site.settle().phase, site.removed, marks(site)]).toEqual(['Succeeded', ['old-1', 'old-2'], null]);
});

test.each([
  ['ending', ({ spec }) => (spec.ended = true)],
  ['deleting, as uninstalling does,', ({ metadata }) => (metadata.deletionTimestamp = '2026-03-01T12:00:00Z')],
])('%s the move uncordons them and removes nothing', (_how, end) => {
  const autoScaling = { min: 2, max: 5 };
  const site = manual({ autoScaling });
  site.settle();
  end(site.move);
  expect([site.settle().phase, cordoned(site), site.removed, marks(site)]).toEqual(['Cancelled', [], [], null]);
  expect(site.source.nodePool.spec.autoScaling).toEqual(autoScaling);
});

test('a kept node that someone uncordons is closed and drained again', () => {
  const site = manual();
  site.settle();
  site.nodes[0].spec.unschedulable = false;
  site.pods.push(pod('late', 'old-1'));
  expect([site.settle().phase, site.evicted.at(-1), cordoned(site)]).toEqual(['Held', 'late', ['old-1', 'old-2']]);
});

test('a shut budget is named, and nothing is evicted', () => {
  const site = manual();
  replicas(site, 'web', ['old-2']);
  protect(site, 'web', { expected: 1, desired: 1 });
  expect([reasons(site.settle().blockers), site.evicted]).toEqual([['DisruptionBudgetUnsatisfiable'], []]);
});

test('in any order of events, one node is out at a time, and none is given up unless released', () => {
  const acts = [
    ...Array(10).fill('reconcile'),
    'crash',
    'crashBeforeSteps',
    'scale',
    'join',
    'remove',
    'pause',
    'flip',
  ];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...acts), { maxLength: 150, size: 'max' }), (events) => {
      const site = manual();
      const { spec } = site.move;
      for (const act of events) {
        const [size, evicted] = [site.source.nodePool.spec.replicas, site.evicted.length];
        if (act === 'pause') spec.paused = !spec.paused;
        else if (act === 'flip') spec.release = spec.release === 'Manual' ? 'Immediately' : 'Manual';
        else site[act]();
        expect(slots(site).length).toBeLessThanOrEqual(1);
        if (spec.release === 'Manual') expect(site.source.nodePool.spec.replicas).toBe(size);
        if (spec.paused || slots(site).length === 0) expect(site.evicted).toHaveLength(evicted);
      }
      Object.assign(spec, { paused: false, release: 'Immediately' });
      expect([site.settle().phase, site.removed.toSorted(), marks(site)]).toEqual([
        'Succeeded',
        ['old-1', 'old-2'],
        null,
      ]);
    }),
    { numRuns: 100 },
  );
});
