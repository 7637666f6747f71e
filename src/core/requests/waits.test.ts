import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DONE, during, inOrder, together } from './waits';

const outcomes = fc.array(fc.boolean(), { maxLength: 6 });

/** Each wait takes one step, which lists the waits whose notes it saw. */
const waitsOf = (areDone: boolean[]) =>
  areDone.map((isDone, index) => ({ status }) => ({
    isDone,
    notes: { [index]: true },
    steps: [Object.keys(status)],
    wakeAt: 10 - index,
  }));

const seenBy = (count: number) => Array.from({ length: count }, (_, index) => [...Array(index).keys()].map(String));

test('in order, the first wait that is not done ends the pass, and each sees the notes of those before it', () => {
  fc.assert(
    fc.property(outcomes, (areDone) => {
      const reached = areDone.includes(false) ? areDone.indexOf(false) + 1 : areDone.length;
      const { isDone, steps = [], wakeAt } = inOrder(...waitsOf(areDone))({ status: {} });
      expect([isDone, steps, wakeAt]).toEqual([
        !areDone.includes(false),
        seenBy(reached),
        reached ? 11 - reached : undefined,
      ]);
    }),
  );
});

test('together, every wait runs, and the pass goes on only if all are done', () => {
  fc.assert(
    fc.property(outcomes, (areDone) => {
      const { isDone, steps = [] } = together(...waitsOf(areDone))({ status: {} });
      expect([isDone, steps]).toEqual([!areDone.includes(false), seenBy(areDone.length)]);
    }),
  );
});

test('a note that ends the condition skips the rest of its waits', () => {
  const stage = during(
    ({ status }) => !status.outcome,
    () => ({ ...DONE, notes: { outcome: 'over' } }),
    () => ({ steps: ['too late'] }),
  );
  expect(stage({ status: {} })).toMatchObject({ isDone: true, steps: undefined });
});
