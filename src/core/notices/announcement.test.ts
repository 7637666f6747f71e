import fc from 'fast-check';
import { expect, it } from 'vitest';
import { POSTPONE_ANNOTATION } from '../../api/ours/labels';
import { DEFAULT_POLICY } from '../tenants/policy';
import { node, patched, T0 } from '../testing/objects';
import { at } from '../testing/workloads';
import { type Announcement, delayOf, hearTenant } from './announcement';

const MINUTE = 60_000;
const policy = { ...DEFAULT_POLICY, notice: { lead: '10m', maxPostpone: '1h' } };
const asking = (text: string | null, on = node('w1')) =>
  patched(on, { metadata: { annotations: { [POSTPONE_ANNOTATION]: text } } });

it.each([
  ['2026-01-01T00:30:00Z', 'GuestDrainPostponed', 30],
  [' 2026-01-01t00:30z ', 'GuestDrainPostponed', 30],
  ['2026-01-01 01:30:00+01:00', 'GuestDrainPostponed', 30],
  ['9999-01-01T00:00:00Z', 'GuestDrainPostponementLimited', 70],
  ['2025-12-31T23:00:00Z', 'GuestDrainPostponementRefused', 10],
  ['2026-01-01T00:30:00', 'GuestDrainPostponementRefused', 10],
  ['2026-02-30T00:00:00Z', 'GuestDrainPostponementRefused', 10],
  ['2h', 'GuestDrainPostponementRefused', 10],
  ['', 'GuestDrainPostponementRefused', 10],
  ['x\n'.repeat(30), 'GuestDrainPostponementRefused', 10],
])('answers %j with %s, and starts after %i minutes', (text, reason, minutes) => {
  const { announcement, answer } = hearTenant({ work: 'w', since: T0 }, { node: asking(text), policy, now: T0 });
  expect([answer?.reason, delayOf(announcement, 'w1', policy, T0)?.until]).toEqual([reason, T0 + minutes * MINUTE]);
  expect(answer?.message).toMatch(/^.{1,300}$/);
});

it('lets no tenant hold work up for more than maxPostpone in all, or make us write without pause', () => {
  const wish = fc.oneof(
    fc.integer({ min: -60, max: 600 }).map((minutes) => at(minutes * MINUTE)),
    fc.string(),
    fc.constant(null),
  );
  const move = fc.record({ wish, recreates: fc.boolean(), afterMs: fc.oneof(fc.nat(3000), fc.nat(30 * MINUTE)) });
  fc.assert(
    fc.property(fc.array(move, { maxLength: 30 }), (moves) => {
      let [announcement, guest, now]: [Announcement, ReturnType<typeof node>, number] = [
        { work: 'w', since: T0 },
        node('w1'),
        T0,
      ];
      let [firstAskedAt, writtenAt] = [Infinity, -Infinity];
      for (const { wish, recreates, afterMs } of moves) {
        now += afterMs;
        guest = asking(wish, recreates ? node('w1') : guest);
        const heard = hearTenant(announcement, { node: guest, policy, now });
        if (heard.announcement !== announcement) {
          expect(now - writtenAt).toBeGreaterThanOrEqual(2000);
          writtenAt = now;
        }
        announcement = heard.announcement;
        if (announcement.postponedUntil) firstAskedAt = Math.min(firstAskedAt, now);
        const until = delayOf(announcement, 'w1', policy, now)?.until ?? 0;
        expect(until).toBeLessThanOrEqual(Math.max(firstAskedAt, T0 + 10 * MINUTE) + 60 * MINUTE);
      }
    }),
  );
});

it('ends a postponement when its annotation is taken off, and not when the Node is recreated', () => {
  const guest = asking(at(30 * MINUTE));
  const { announcement } = hearTenant({ work: 'w', since: T0 }, { node: guest, policy, now: T0 });
  const untilWith = (next) =>
    hearTenant(announcement, { node: next, policy, now: T0 + MINUTE }).announcement.postponedUntil;
  expect([untilWith(asking(null, guest)), untilWith(node('w1'))]).toEqual([undefined, T0 + 30 * MINUTE]);
});
