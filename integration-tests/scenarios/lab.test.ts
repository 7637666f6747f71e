import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, inject, it, onTestFinished, vi } from 'vitest';
import { Nodes } from '../../src/api/upstream/kubernetes';
import { HostMaintenances } from '../../src/api/ours/maintenance';
import { launchLab, stopLab } from '../lab/launch';
import { Lab } from './support/lab';

const run = (...args: string[]) => spawnSync(process.execPath, ['dist/lab.cjs', ...args], { encoding: 'utf8' });

/** Every program of a lab has the lab's directory among its arguments. */
const processesOf = (dir: string) =>
  execFileSync('ps', ['-A', '-ww', '-o', 'args='], { encoding: 'utf8' })
    .split('\n')
    .filter((line) => line.includes(dir));

describe('the lab', () => {
  it(
    'works with its own CRDs, restarts a dead controller, and leaves nothing when killed',
    { timeout: 600_000 },
    async () => {
      const dir = join(inject('labs').root, 'own-crds');
      vi.stubEnv('LAB_CRDS', '');
      onTestFinished(() => stopLab(dir).finally(() => vi.unstubAllEnvs()));
      const { pid } = await launchLab(dir, ['--no-ui', '--hosts=4']);
      const lab = new Lab();
      lab.attach(dir);
      onTestFinished(() => lab.detach());

      expect(run('--no-ui', `--dir=${dir}`)).toMatchObject({
        status: 1,
        stderr: expect.stringContaining('already running'),
      });

      expect((await lab.management.list(Nodes)).at(-1)?.metadata.name).toBe('host-4');

      const leader = await lab.leader();
      const follower = lab.file.controller.pids.find((pid) => pid !== leader.pid)!;
      process.kill(follower, 'SIGKILL');
      await expect.poll(() => lab.file.controller.pids.filter((pid) => pid !== follower)).toHaveLength(2);

      const catchUp = await lab.lagWatches('1h', { cluster: 'management', kind: HostMaintenances });
      const unseen = await lab.maintain('host-2', { dryRun: true });
      await (await lab.worker('a2').maintain({ action: 'Restart', dryRun: true })).reaches('Planned');
      expect(await unseen.status()).toEqual({});
      await catchUp();
      await unseen.reaches('Planned');

      await (await lab.maintain('host-1')).reaches('Succeeded');
      expect(lab.moves()).toEqual(['worker-a1 stopped', 'worker-b1 migrated']);
      expect(lab.disrupted()).toEqual([]);

      expect(processesOf(dir).length).toBeGreaterThan(12);
      process.kill(pid, 'SIGKILL');
      await expect.poll(() => processesOf(dir)).toEqual([]);
    },
  );

  it.each([
    ['--port=http', 'Give a whole number from 0 to 65535'],
    ['--values=no-such-file.yaml', 'no such file'],
    ['--cluster-api=v1', 'Give v1beta1, v1beta2, or both'],
    ['--watch-lag=250', '"250" is not a delay such as 500ms'],
    ['--watch-lag=never', 'a watch cannot lag for ever'],
    ['--hosts=1', 'Give a whole number from 2 to 80'],
    ['--workers=30', '60 VMs do not fit on 3 hosts'],
    ['--ui', "unknown option '--ui'"],
  ])('refuses %s', (flag, message) => {
    expect(run(flag)).toMatchObject({ status: 1, stderr: expect.stringContaining(message) });
  });
});
