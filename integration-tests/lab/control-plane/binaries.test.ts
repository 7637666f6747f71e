import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeEach, describe, expect, it } from 'vitest';
import { findBinaries } from './binaries';

const PROGRAMS = ['etcd', 'kube-apiserver', 'kube-controller-manager', 'kube-scheduler', 'kubectl', 'helm'];
let env: { PATH: string; XDG_CACHE_HOME: string };

const provide = (name: string, script = '') =>
  writeFileSync(join(env.PATH, name), `#!/bin/sh\n${script}`, { mode: 0o755 });

/** Its fourth argument is the prefix. */
const provideConda = (exitCode: number) =>
  provide(
    'conda',
    `PATH=/usr/bin:/bin; mkdir -p "$4/bin"; cd "$4/bin"; touch ${PROGRAMS.join(' ')}; chmod +x *; exit ${exitCode}`,
  );

beforeEach(() => {
  const dir = mkdtempSync(join(tmpdir(), 'guest-drain-binaries-'));
  env = { PATH: join(dir, 'bin'), XDG_CACHE_HOME: join(dir, 'cache') };
  mkdirSync(env.PATH);
  return () => rmSync(dir, { recursive: true });
});

describe('findBinaries', () => {
  it('takes them from PATH when all are there', async () => {
    for (const program of PROGRAMS) provide(program);
    provideConda(1);
    expect((await findBinaries(env)).helm).toBe(join(env.PATH, 'helm'));
  });

  it('says in one sentence what is missing', async () => {
    for (const program of PROGRAMS.slice(1)) provide(program);
    await expect(findBinaries(env)).rejects.toThrow(
      'The lab needs etcd on PATH, or micromamba, mamba or conda to install them.',
    );
  });

  it('installs once, and never trusts an installation that did not finish', async () => {
    provideConda(1);
    await expect(findBinaries(env)).rejects.toThrow('could not install');
    await expect(findBinaries(env)).rejects.toThrow('could not install');
    provideConda(0);
    const installed = await findBinaries(env);
    provideConda(1);
    expect(await findBinaries(env)).toEqual(installed);
    expect(installed.etcd).toContain(env.XDG_CACHE_HOME);
  });
});
