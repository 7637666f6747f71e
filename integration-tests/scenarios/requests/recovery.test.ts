import { expect, it } from 'vitest';
import { Nodes } from '../../../src/api/upstream/kubernetes';
import { hasCondition } from '../../../src/api/object';
import { eventually, useLab } from '../support';
import { expectCleanRun, reasonsOf } from '../support/maintenance';

const lab = useLab({ plain: true });

it('reopens a guest on a report from its new boot, not on the Ready left from the old one', async () => {
  const a1 = lab.worker('a1');
  await lab.setPolicy('tenant-a', { recoveryTimeout: '2s' });
  await a1.guest.fault(Nodes, { name: a1.name }, { 'notice-after': 'never' });
  await a1.fault({ 'boot-after': 'never' });

  const request = await a1.maintain();

  expect(await request.isBlockedBy('GuestNotReady')).toMatchObject({ selfResolving: false });
  expect([hasCondition(await a1.node(), 'Ready'), await a1.isCordoned()]).toEqual([true, true]);
  await a1.fault({ 'boot-after': null });
  await request.reaches('Succeeded');
  await expectCleanRun(lab, ['worker-a1 stopped']);
});

it("puts the tenant's own cordon back on a Node that was deleted and registered again, and only there", async () => {
  const workers = [lab.worker('a1'), lab.worker('b1')] as const;
  await workers[0].guest.kubectl('cordon', 'worker-a1');

  const [closed] = await Promise.all(
    workers.map(async (worker) => {
      const request = await worker.maintain({ action: 'Stop' });
      const status = await request.reaches('Held');
      await eventually('the cloud controller to delete the Node', async () => !(await worker.node()));
      await request.end();
      return status;
    }),
  );

  expect(reasonsOf(closed?.warnings)).toContain('AlreadyCordoned');
  await expect.poll(() => lab.leftovers()).toEqual(['Node worker-a1: cordon']);
  expect(await workers[1].isInService()).toBe(true);
});

it('keeps a guest closed, and the next one waiting, while its Node has the wrong address', async () => {
  const [a1, a2] = [lab.worker('a1'), lab.worker('a2')];
  await a1.fault({ address: 'stale' });

  const [first, second] = [await a1.maintain(), await a2.maintain()];

  expect(await first.isBlockedBy('AddressMismatch')).toMatchObject({
    selfResolving: true,
    detail: expect.stringMatching(/^Node [\d.]+, VM [\d.]+$/),
  });
  expect([await a1.isCordoned(), (await second.status()).phase]).toEqual([true, 'Queued']);
  await second.end();
  await a1.fault({ address: null });
  await first.reaches('Succeeded');
  await expectCleanRun(lab, ['worker-a1 stopped']);
});

it('says how to mend an address that nothing will refresh, and that works', async () => {
  const b1 = lab.worker('b1');
  await b1.fault({ address: 'new' });

  const request = await b1.maintain({ action: 'Restart' });

  expect(await request.isBlockedBy('AddressMismatch')).toMatchObject({
    selfResolving: false,
    message: expect.stringContaining('delete the Node and restart its kubelet'),
  });
  await b1.guest.delete(Nodes, { name: b1.name });
  await b1.restartKubelet();
  await request.reaches('Succeeded');
  await expectCleanRun(lab, ['worker-b1 stopped']);
});

it('counts a guest that is already down against the budget, until policy allows two', async () => {
  const [a1, a3] = [lab.worker('a1'), lab.worker('a3')];
  await a3.guest.fault(Nodes, { name: a3.name }, { kubelet: 'silent', 'notice-after': '0s' });
  await eventually('the guest to be down', async () => !(await a3.isInService()));

  // The preview shows when the controller has heard of it too.
  const request = await a1.maintain({ dryRun: true });
  await request.isBlockedBy('TenantBudgetFull');
  await request.change({ dryRun: false });

  expect((await request.reaches('Queued')).blockers).toMatchObject([
    { reason: 'TenantBudgetFull', object: { kind: 'Node', name: a3.name } },
  ]);
  await lab.setPolicy('tenant-a', { maxUnavailable: '67%' });
  await request.shows('a slot', ({ phaseTimes }) => phaseTimes?.Draining);
});
