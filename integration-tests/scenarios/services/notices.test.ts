import { expect, it } from 'vitest';
import { MAINTENANCE_LABEL, NOTICE_ANNOTATION, POSTPONE_ANNOTATION } from '../../../src/api/ours/labels';
import { GuestMaintenances } from '../../../src/api/ours/maintenance';
import { Nodes } from '../../../src/api/upstream/kubernetes';
import { phasesOf, turnOf } from '../rollouts/support';
import { deployment, eventually, useLab } from '../support';
import { expectCleanRun } from '../support/maintenance';
import type { Worker } from '../support/worker';
import { eventOf } from './support';

const lab = useLab({ plain: true });
const HOUR_MS = 3_600_000;

const noticeOn = (worker: Worker, text = '') =>
  eventually(`a notice on ${worker.name} ${text}`, async () => {
    const { labels, annotations } = (await worker.node())?.metadata ?? {};
    const notice = annotations?.[NOTICE_ANNOTATION];
    return labels?.[MAINTENANCE_LABEL] === 'scheduled' && notice?.includes(text) && notice;
  });

const postpone = ({ guest, name }: Worker, until: string | null) =>
  guest.patch(Nodes, { name }, { metadata: { annotations: { [POSTPONE_ANNOTATION]: until } } });

const inHours = (hours: number) => new Date(Date.now() + hours * HOUR_MS).toISOString();

it('holds a plain drain for the notice and a postponement, whatever the tenant writes, until it is forced', async () => {
  const a1 = lab.worker('a1');
  const { guest } = a1;
  await guest.run(deployment({ name: 'cart', node: a1.name }));
  await lab.setPolicy('tenant-a', { notice: { lead: '1h', maxPostpone: '2h' } });
  const drain = lab.management.drain('host-1');

  // The blocker comes first, and has no time until the tenant has been reached.
  const notice = await noticeOn(a1);
  const noticeEnd = /from (\S+) on:/.exec(notice)![1]!;
  expect(notice).toContain(`from ${noticeEnd} on: this node is drained, and its virtual machine is restarted`);
  await expect.poll(() => a1.isBlockedBy('NoticePeriod')).toMatchObject({ detail: noticeEnd });
  await expect.poll(() => drain.output()).toContain(`The drain starts at ${noticeEnd}`);

  await eventOf(guest, await postpone(a1, 'tomorrow'), 'GuestDrainPostponementRefused', 'a time with its zone');
  await eventOf(guest, await postpone(a1, inHours(24)), 'GuestDrainPostponementLimited');
  const limit = new Date(Date.parse(noticeEnd) + 2 * HOUR_MS).toISOString();
  expect(await a1.isBlockedBy('Postponed')).toMatchObject({ detail: limit });

  await guest.delete(Nodes, { name: a1.name });
  await a1.restartKubelet();
  await noticeOn(a1, limit);
  await eventOf(guest, await postpone(a1, inHours(48)), 'GuestDrainPostponementLimited', limit);
  expect([await a1.isCordoned(), lab.moves().includes('worker-a1 stopped')]).toEqual([false, false]);

  await guest.run(deployment({ name: 'till', spec: { nodeSelector: { 'kubernetes.io/hostname': a1.name } } }));
  const [[till], [operation], node] = [await guest.podsOf('till'), await a1.maintenances(), await a1.node()];
  await lab.management.patch(GuestMaintenances, operation!.metadata, { spec: { force: { reason: 'For tenant-b' } } });
  expect((await drain.done).code).toBe(0);
  await eventOf(guest, node!, 'GuestDrainForced');
  expect((await eventOf(guest, till!, 'GuestDrainForced')).message).not.toContain('tenant-b');
  await lab.management.cordon('host-1', false);
  await expect.poll(() => lab.leftovers()).toEqual([]);
});

it('announces a rollout on all its guests, takes another host for a postponed one, and withdraws the rest', async () => {
  const [a1, a2, b3] = [lab.worker('a1'), lab.worker('a2'), lab.worker('b3')];
  await lab.setPolicy('tenant-a', { notice: { lead: '3s', maxPostpone: '1h' } });
  const notBefore = inHours(1);
  const rollout = await lab.rollOut({ notBefore, reason: 'BIOS <b>update</b>' });
  expect(await noticeOn(a2)).toContain(`from ${notBefore} on`);
  expect(await noticeOn(b3)).toMatch(/is live-migrated. Reason: BIOS <b>update<\/b>.$/);
  await eventOf(b3.guest, await postpone(b3, inHours(2)), 'GuestDrainPostponementRefused', 'allows no postponing');
  await eventOf(a1.guest, await postpone(a1, inHours(1.5)), 'GuestDrainPostponed');

  await lab.management.kubectl('patch', 'hro', rollout.name, '--type=merge', '-p', '{"spec":{"notBefore":null}}');
  await turnOf(rollout, 'host-2', 'HandedOver');
  expect(await phasesOf(rollout)).toEqual(['host-1 Waiting', 'host-2 HandedOver', 'host-3 Waiting']);

  await rollout.change({ ended: true });
  await rollout.reaches('Ended');
  await expectCleanRun(lab, ['worker-a2 stopped', 'worker-b2 migrated']);
  await eventOf(a1.guest, (await a1.node())!, 'GuestDrainUnscheduled');
});
