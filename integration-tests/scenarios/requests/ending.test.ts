import { expect, it } from 'vitest';
import { HOST_LABEL, TENANT_LABEL } from '../../../src/api/ours/labels';
import { GuestMaintenances, HostMaintenances } from '../../../src/api/ours/maintenance';
import { scrape } from '../production/helpers';
import { eventually, useLab } from '../support';
import { expectCleanRun, isStuck } from '../support/maintenance';

const lab = useLab({ plain: true });

it('an ended host stays closed until it is back, is on record, and stands in the way of no other request', async () => {
  const { management } = lab;
  const metrics = async () => scrape(await lab.leader());
  const first = await lab.maintain('host-1');
  await first.reaches('Succeeded');
  await expect.poll(metrics).toContain('guestdrain_host_maintenance_seconds{host="host-1"}');
  await expect(lab.maintain('host-1')).rejects.toThrow(first.name);
  // As Git would create a record again.
  const restored = await lab.maintain('host-1', { ended: true });
  await restored.reaches('Ended');
  expect(await management.isCordoned('host-1')).toBe(true);

  await lab.powerOff('host-1');
  await first.change({ ended: true });
  await first.isBlockedBy('HostNotReady');
  expect(await first.status()).toMatchObject({ phase: 'Ending', endedBy: 'admin' });
  expect(await management.isCordoned('host-1')).toBe(true);
  await expect.poll(metrics).toContain('stalled_seconds{reason="HostNotReady",kind="HostMaintenance",host="host-1"}');
  await expect(first.change({ ended: false })).rejects.toThrow('cannot be resumed');

  const second = await lab.maintain('host-1');
  await first.reaches('Ended');
  await second.reaches('Succeeded');
  // The gates' caches have yet to hear of this ending when the next request arrives.
  const catchUp = await lab.lagWatches('30s', { cluster: 'management', kind: HostMaintenances });
  await second.change({ ended: true });
  const third = await lab.maintain('host-1', { endWhen: 'Rebooted' });
  await catchUp();
  await third.meets('SafeToPowerOff');
  expect(await management.isCordoned('host-1')).toBe(true);

  await lab.setPower('host-1', 'on');
  expect(await third.reaches('Ended')).toMatchObject({ endedBy: 'guest-drain' });
  await expectCleanRun(lab, ['worker-a1 stopped', 'worker-b1 migrated']);
  await expect.poll(metrics).not.toMatch(/^guestdrain_host_maintenance/m);
  const records = await management.kubectl('get', 'hostmaintenances,guestmaintenances', '-A', `-l${HOST_LABEL}=host-1`);
  expect(records).toMatch(new RegExp(`${first.name} .* Ended .*Ended by admin\\.`));
  expect(records).toMatch(/worker-a1[^]*worker-b1/);

  const { expiresAt, finishedAt } = await first.status();
  expect(Date.parse(expiresAt!) - Date.parse(finishedAt!)).toBe(7 * 24 * 3_600_000);
  await management.patch(HostMaintenances, first.ref, { status: { expiresAt: finishedAt } }, 'status');
  await eventually('the record to expire', async () => !(await management.find(HostMaintenances, first.ref)));
});

it("a guest's request can be given more time, a host to go to, force and an end, and its record says so", async () => {
  const { management } = lab;
  const [a1, b1] = [lab.worker('a1'), lab.worker('b1')];
  const listing = (tenant: string) => management.kubectl('get', 'gm', '-A', `-l${TENANT_LABEL}=${tenant}`);

  async function holdThenForce() {
    const spec = { virtualMachineName: a1.name, action: 'DrainOnly', force: { reason: 'Hurry' } };
    const manifest = { ...GuestMaintenances, plural: undefined, metadata: { ...a1.ref, name: 'in-vain' }, spec };
    await expect(management.applyText(manifest, '--dry-run=server', '--warnings-as-errors')).rejects.toThrow(
      'Force does nothing with the action DrainOnly',
    );

    const held = await a1.maintain({ action: 'Stop' });
    await held.reaches('Held');
    await held.change({ ended: true });
    expect(await held.shows('its end', ({ expiresAt }) => expiresAt)).toMatchObject({ endedBy: 'admin' });
    expect(await a1.isInService()).toBe(true);

    await lab.setPolicy('tenant-a', { drain: { timeout: '1s' } });
    await a1.blockDrain();
    const late = await a1.maintain({ action: 'Restart' });
    await late.isBlockedBy('DeadlineExceeded');
    const { deadline } = await late.status();
    await late.change({ extendBy: '2h' });
    const extended = await late.shows('more time', (status) => status.deadline !== deadline);
    expect(Date.parse(extended.deadline!) - Date.parse(deadline!)).toBe(2 * 3_600_000);
    expect(extended.blockers).not.toContainEqual(expect.objectContaining({ reason: 'DeadlineExceeded' }));
    await late.change({ force: { reason: 'Window closes' } });
    await late.shows('the force', ({ forced }) => forced);
    expect(await listing('tenant-a')).toMatch(/Forced by admin: [1-9]\d* pods? cut short\./);
  }

  async function sendThenForce() {
    await b1.blockDrain();
    const sent = await b1.maintain({ action: 'LiveMigrate', targetHost: 'host-9' });
    expect((await sent.isBlockedBy('TargetHostUnavailable')).message).toContain('no such host');
    expect(await b1.isCordoned()).toBe(false);
    await sent.change({ targetHost: 'host-3' });
    await isStuck(b1);
    await sent.change({ force: { reason: 'It migrates safely' } });
    expect(await sent.reaches('Succeeded')).toMatchObject({ toHost: 'host-3', forced: { podCount: 0 } });
    expect(await listing('tenant-b')).toContain('Forced by admin: no pod cut short.');
  }

  await Promise.all([holdThenForce(), sendThenForce()]);
  const forced = async () => (await scrape(await lab.leader())).match(/(?<=^guestdrain_recently_forced).*/gm);
  await expect.poll(forced).toEqual([expect.stringMatching(/^{source="Person",tenant="tenant-a",.*host="host-.*} 1$/)]);
});
