import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, it, onTestFinished } from 'vitest';
import { conditionOf } from '../../../src/api/object';
import { ROLLOUT_LABEL } from '../../../src/api/ours/labels';
import { GuestMaintenances, HostMaintenances } from '../../../src/api/ours/maintenance';
import { HostRollouts } from '../../../src/api/ours/rollouts';
import { killLeader } from '../production/helpers';
import { eventually, useLab } from '../support';
import { taintedHosts } from './support';

const lab = useLab({ plain: true });

/** Runs the manual's script with a firmware job that names its host, and returns when `work` has. */
async function patchHosts(rollout: string, work: (host: string) => Promise<void>) {
  const bin = mkdtempSync(join(tmpdir(), 'guest-drain-oc-'));
  symlinkSync(lab.file.kubectl, join(bin, 'oc'));
  const env = { PATH: `${bin}:${process.env.PATH}`, HOME: bin, KUBECONFIG: lab.file.management };
  const job = ['sh', '-c', 'echo "flashing $0"; read -r _'];
  const script = spawn('sh', ['docs/examples/patch-hosts.sh', rollout, ...job], { env, detached: true });
  const closed = once(script, 'close');
  onTestFinished(async () => {
    if (script.exitCode === null) process.kill(-script.pid!, 'SIGKILL');
    await closed;
    rmSync(bin, { recursive: true });
  });
  let errors = '';
  script.stderr.on('data', (chunk) => (errors += chunk));
  for await (const line of createInterface(script.stdout)) {
    if (!line.startsWith('flashing ')) continue;
    await work(line.slice('flashing '.length));
    script.stdin.write('\n');
  }
  expect((await closed)[0], errors).toBe(0);
}

it("the manual's example and script patch every host, in the moves that the preview gave", async () => {
  const { management } = lab;
  const example = readFileSync('docs/examples/host-rollout.yaml', 'utf8');
  const status = async () => (await management.get(HostRollouts, { name: 'firmware' })).status ?? {};

  await lab.faultTenant('tenant-b', { api: 'cut' });
  await management.applyText(example);
  await expect
    .poll(async () => (await status()).tenants)
    .toMatchObject([
      { name: 'tenant-a', verdict: 'Clear', restarts: 4, migrations: 0 },
      { name: 'tenant-b', verdict: 'Unknown', restarts: 0, migrations: 4 },
    ]);
  const preview = await status();
  expect(preview).toMatchObject({
    phase: 'Planned',
    moves: 8,
    estimate: { message: expect.stringContaining('a guess') },
  });
  expect(conditionOf({ status: preview }, 'Blocked')?.status).not.toBe('False');
  expect(preview.warnings).toContainEqual(
    expect.objectContaining({ reason: 'ReplicasShareHost', object: expect.objectContaining({ name: 'web' }) }),
  );
  expect([await lab.leftovers(), await management.list(HostMaintenances)]).toEqual([[], []]);
  await lab.faultTenant('tenant-b', { api: null });

  const real = example.replace('dryRun: true', 'dryRun: false');
  await management.applyText(real);
  const seen: string[] = [];
  await patchHosts('firmware', async (host) => {
    seen.push(`${host}, waiting: ${(await taintedHosts(lab)).join(' ')}`);
    if (host === 'host-2') await Promise.all([killLeader(lab), management.applyText(real)]);
    await lab.reboot(host);
  });

  expect(seen).toEqual(['host-1, waiting: host-2 host-3', 'host-2, waiting: host-3', 'host-3, waiting: ']);
  await expect.poll(() => lab.leftovers()).toEqual([]);
  expect(lab.disrupted()).toEqual([]);
  // Six VMs, and the first host's two again.
  expect(lab.moves()).toHaveLength(8);
  const { receipts = [], message } = await status();
  expect(message).toBe('3 of 3 hosts done.');
  const moves = receipts.flatMap(({ moves }) => moves);
  expect(moves.map(({ vm, action }) => `${vm} ${action === 'Restart' ? 'stopped' : 'migrated'}`).sort()).toEqual(
    lab.moves(),
  );
  expect(moves.filter(({ from, to, seconds }) => !to || to === from || seconds === undefined)).toEqual([]);
  expect(await management.list(GuestMaintenances, { labelSelector: `${ROLLOUT_LABEL}=firmware` })).toHaveLength(8);

  await management.applyText(real);
  const next = await lab.rollOut({ dryRun: true });
  const { estimate } = await eventually('an estimate', async () => (await next.status()).estimate && next.status());
  expect(estimate?.assumptions.map(({ records }) => records)).toEqual([4, 4, 3]);
  expect(await management.list(HostMaintenances)).toHaveLength(3);
}, 400_000);
