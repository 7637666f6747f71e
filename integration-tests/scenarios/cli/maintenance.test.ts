import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { HostRollouts } from '../../../src/api/ours/rollouts';
import { useLab } from '../support';
import { expectCleanRun } from '../support/maintenance';
import { requestNames, scratchFolder } from './support';

const lab = useLab({ plain: true });
const run = (...args: string[]) => lab.management.guestDrain(args).done;

it('takes a host from its preview, through Ctrl-C and a force, to its end and the report', async () => {
  const { management } = lab;
  const a1 = lab.worker('a1');
  await a1.blockDrain();

  const declined = await management.guestDrain(['host', 'host-1'], { input: 'n\n' }).done;
  expect(declined.stdout).toMatch(/worker-a1 +tenant-a +3 +Restart[^]*Needs action: .*stubborn-worker-a1/);
  expect([declined.code, await requestNames(lab), await management.isCordoned('host-1')]).toEqual([1, [], false]);

  const following = management.guestDrain(['host', 'HOST-1', '--reason', 'Firmware \x1b[2J'], { input: 'Yes\n' });
  await expect.poll(following.output).toMatch(/^\S+Z worker-b1 +tenant-b +LiveMigrate +Succeeded/m);
  await expect.poll(following.output).toMatch(/^\S+Z worker-a1 +tenant-a +Restart +Draining +1 of 3 left/m);
  following.interrupt();
  const { code, stdout } = await following.done;
  expect(code).toBe(130);
  const [, resume] = /To follow it again: kubectl guest-drain (.*)/.exec(stdout)!;

  const status = await run('status', 'host-1');
  expect(status.stdout).toMatch(/Reason: +Firmware +\[2J/);
  expect(stdout + status.stdout).not.toContain('\x1b');
  expect(await run('end', 'worker-a1')).toMatchObject({ code: 1, output: expect.stringContaining('its host, host-1') });
  expect(await run('force', 'host-1', '--yes')).toMatchObject({ code: 2, output: expect.stringContaining('--reason') });
  const forced = await run('force', 'host/host-1', '--reason', 'The window closes', '--yes');
  const listed = [...forced.stdout.matchAll(/^ {2}(\S+)$/gm)].map(([, pod]) => pod);

  expect(await run(...resume!.split(' '))).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('stays cordoned'),
  });
  expect(listed).toEqual([expect.stringContaining('default/stubborn-worker-a1')]);
  expect(lab.disrupted()).toEqual(listed);

  expect((await run('end', 'host-1', '--wait')).code).toBe(0);
  expect(await management.isCordoned('host-1')).toBe(false);
  expect((await run('report', '--since', '1 H')).stdout).toMatch(
    /^host-1 +0 +1 +1 +0 +0 +0 +0 +1$[^]*The window closes/m,
  );
  const { summary, items } = JSON.parse((await run('report', '-o=json')).stdout);
  expect([summary.total, items.length]).toMatchObject([{ migrated: 1, forced: 1, pods: 1 }, 3]);
  expect((await run('report', '-o', 'csv', '--tenant', 'tenant-a')).stdout).toMatch(
    /^\uFEFF"kind",.*\n.*"worker-a1".*"forced",,\n$/,
  );
});

it('holds a VM, lists what forcing the next in the queue would lose, and ends both', async () => {
  const held = await run('vm', 'worker-a1', '--action', 'drain-only', '--yes', '-o', 'json');
  expect(JSON.parse(held.stdout)).toMatchObject({ kind: 'GuestMaintenance', status: { phase: 'Held' } });

  const a2 = lab.worker('a2');
  expect((await run('vm', 'worker-a2', '--action=restart', '-y', '--no-follow')).code).toBe(0);
  await a2.isBlockedBy('TenantBudgetFull');
  const { stdout } = await run('force', 'worker-a2', '--reason', 'Only asking', '--dry-run');
  const workloads = (await a2.guest.podsOn(a2.name)).filter((pod) => !pod.startsWith('shop/logs-'));
  expect(stdout.split('\n').slice(1, -1).sort()).toEqual(workloads.map((pod) => `  ${pod}`).sort());

  for (const vm of ['worker-a2', 'worker-a1']) expect((await run('end', 'vm', vm, '--wait')).code).toBe(0);
  await expectCleanRun(lab, []);
});

it("runs a command for each host of a rollout, once, and stops at the command's failure", async () => {
  const { management } = lab;
  const folder = scratchFolder();
  const [log, verdict] = [join(folder, 'log'), join(folder, 'verdict')];
  // It notes its arguments and the VMs on the host, and then exits as the file `verdict` says, once that is there.
  const script = `echo "$1 $2 $GUEST_DRAIN_HOST $(kubectl get vmi -A -l kubevirt.io/nodeName="$2" -o name)" >>${log}
    until [ -s ${verdict} ]; do sleep 0.1; done; exit "$(cat ${verdict})"`;
  const line = [
    'rollout',
    'fw',
    '-l',
    'kubernetes.io/hostname in (host-1, host-2)',
    '--yes',
    '--',
    'sh',
    '-c',
    script,
    'sh',
    '$HOME;',
  ];
  const calls = () => (existsSync(log) ? readFileSync(log, 'utf8').trim().split(/ *\n/) : []);

  const first = management.guestDrain(line);
  await expect.poll(calls).toEqual(['$HOME; host-1 host-1']);
  expect(await run(...line)).toMatchObject({ code: 1, output: expect.stringContaining('may still be running') });
  expect(await run('rollout', '--yes')).toMatchObject({
    code: 1,
    output: expect.stringContaining('fw has not finished'),
  });
  expect(await run('end', 'fw')).toMatchObject({ code: 1, output: expect.stringContaining('may still reboot') });
  expect(await run('host', 'host-1')).toMatchObject({ code: 1, output: expect.stringContaining('turn in rollout fw') });
  writeFileSync(verdict, '3');
  expect(await first.done).toMatchObject({ code: 1, output: expect.stringContaining('exited with 3 for host-1') });
  expect((await management.get(HostRollouts, { name: 'fw' })).spec.paused).toBe(true);
  expect(await management.isCordoned('host-1')).toBe(true);

  // Ctrl-C lets the command finish, and its success counts.
  writeFileSync(verdict, '');
  const second = management.guestDrain(line);
  await expect.poll(calls).toHaveLength(2);
  second.interrupt();
  await expect.poll(second.output).toContain('Waiting for the command');
  writeFileSync(verdict, '0');
  expect(await second.done).toMatchObject({ code: 130, stdout: expect.stringContaining('succeeded for host-1') });

  expect(await run(...line)).toMatchObject({ code: 0, stdout: expect.stringContaining('2 of 2 hosts done') });
  expect(calls()).toEqual(['host-1', 'host-1', 'host-2'].map((host) => `$HOME; ${host} ${host}`));
  const { summary } = JSON.parse((await run('report', '--rollout', 'fw', '-o', 'json')).stdout);
  expect(summary.total.graceful + summary.total.migrated).toBe(lab.moves().length);
  expect(lab.disrupted()).toEqual([]);
  await expect.poll(() => lab.leftovers()).toEqual([]);
});
