import fc from 'fast-check';
import { expect, test } from 'vitest';
import { HOLD_ANNOTATION, NOTICE_ANNOTATION } from '../../api/ours/labels';
import { hasTakenEffect, holdOn, releaseHold, takeHold } from './holds';
import { node, patched, T0 } from '../testing/objects';

const values = fc.dictionary(fc.constantFrom('a', 'b', 'c'), fc.constantFrom('x', 'y'), { noNullPrototype: true });
const marks = fc.record({ cordon: fc.boolean(), labels: values, annotations: values });

test('any holders, leaving in any order, give back the node as it was, and it stays cordoned until the last', () => {
  fc.assert(
    fc.property(marks, fc.array(marks, { minLength: 1, maxLength: 4 }), fc.nat(), (own, wanted, rotation) => {
      const { labels, annotations } = own;
      const before = patched(node('n', own.cordon ? { unschedulable: true } : {}), {
        metadata: { labels, annotations },
      });
      let current = before;
      wanted.forEach((one, holder) => (current = patched(current, takeHold(current, `${holder}`, one, T0) ?? {})));
      wanted.forEach((one, holder) => expect(takeHold(current, `${holder}`, one, T0)).toBeUndefined());

      for (const index of wanted.keys()) {
        expect(current.spec?.unschedulable === true).toBe(own.cordon || wanted.some(({ cordon }) => cordon));
        current = patched(current, releaseHold(current, `${(index + rotation) % wanted.length}`)!);
      }
      expect(current).toEqual(before);
    }),
  );
});

test('a patch has taken effect once it is applied, and not before', () => {
  fc.assert(
    fc.property(marks, (wanted) => {
      const open = node('n');
      const take = takeHold(open, 'holder', wanted, T0)!;
      const held = patched(open, take);
      const release = releaseHold(held, 'holder')!;
      expect([hasTakenEffect(take, open), hasTakenEffect(take, held)]).toEqual([false, true]);
      expect(hasTakenEffect(take, patched(held, { spec: { unschedulable: null } }))).toBe(!wanted.cordon);
      expect([hasTakenEffect(release, held), hasTakenEffect(release, patched(held, release))]).toEqual([false, true]);
    }),
  );
});

test('a notice of planned work that a hold has replaced is not put back', () => {
  const noticed = patched(node('n'), { metadata: { annotations: { [NOTICE_ANNOTATION]: 'Planned' } } });
  const held = patched(noticed, takeHold(noticed, 'move', { annotations: { [NOTICE_ANNOTATION]: 'Leaving' } }, T0)!);
  expect(patched(held, releaseHold(held, 'move')!).metadata.annotations ?? {}).toEqual({});
});

test('a holder that has vanished does not keep the node closed for ever', () => {
  let held = node('n');
  for (const holder of ['vanished', 'present']) held = patched(held, takeHold(held, holder, { cordon: true }, T0)!);
  expect(releaseHold(held, 'present')?.spec).toBeUndefined();
  expect(releaseHold(held, 'present', { isGone: (holder) => holder === 'vanished' })?.spec).toEqual({
    unschedulable: null,
  });
});

test('whatever a tenant writes in the annotation, it throws nothing and lifts no cordon', () => {
  fc.assert(
    fc.property(fc.oneof(fc.string(), fc.json()), (text) => {
      const tampered = patched(node('n', { unschedulable: true }), {
        metadata: { annotations: { [HOLD_ANNOTATION]: text } },
      });
      expect(holdOn(tampered)).toBeUndefined();
      const held = patched(tampered, takeHold(tampered, 'us', { cordon: true }, T0)!);
      expect(releaseHold(held, 'us')?.spec).toBeUndefined();
    }),
  );
});
