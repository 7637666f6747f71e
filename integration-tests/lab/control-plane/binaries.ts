import { execFile } from 'node:child_process';
import { accessSync, constants, existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';

const KUBERNETES = '1.34.3';
const PACKAGES = [
  `kubernetes-server=${KUBERNETES}`,
  `kubernetes-client=${KUBERNETES}`,
  'etcd=3.4.16',
  'kubernetes-helm=4.2.0',
];
const PROGRAMS = ['etcd', 'kube-apiserver', 'kube-controller-manager', 'kube-scheduler', 'kubectl', 'helm'] as const;

export type Binaries = Record<(typeof PROGRAMS)[number], string>;

function locate(program: string, directories: string[]): string | undefined {
  return directories
    .map((directory) => join(directory, program))
    .find((path) => {
      try {
        accessSync(path, constants.X_OK);
        return true;
      } catch {
        return false;
      }
    });
}

function locateAll(directories: string[]): Binaries | undefined {
  const found = PROGRAMS.map((program) => [program, locate(program, directories)]);
  return found.every(([, path]) => path) ? (Object.fromEntries(found) as Binaries) : undefined;
}

/** From PATH if all are there, else from the cache, which conda-forge fills on first use. */
export async function findBinaries(env: NodeJS.ProcessEnv = process.env): Promise<Binaries> {
  const path = (env.PATH ?? '').split(delimiter).filter(Boolean);
  const prefix = join(env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'guest-drain', `kubernetes-${KUBERNETES}`);
  // An interrupted installation can leave a half-written program behind.
  const unfinished = `${prefix}.unfinished`;
  const cached = (): Binaries | undefined => (existsSync(unfinished) ? undefined : locateAll([join(prefix, 'bin')]));

  const ready = locateAll(path) ?? cached();
  if (ready) return ready;

  const installer = ['micromamba', 'mamba', 'conda'].map((name) => locate(name, path)).find(Boolean);
  if (!installer) {
    const missing = PROGRAMS.filter((program) => !locate(program, path)).join(', ');
    throw new Error(`The lab needs ${missing} on PATH, or micromamba, mamba or conda to install them.`);
  }

  console.log(`Installing Kubernetes ${KUBERNETES}, etcd and Helm into ${prefix} (once; a minute or two)...`);
  mkdirSync(dirname(prefix), { recursive: true });
  writeFileSync(unfinished, '');
  rmSync(prefix, { recursive: true, force: true });
  const args = ['create', '--yes', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge', ...PACKAGES];
  await promisify(execFile)(installer, args, { env, maxBuffer: Infinity }).then(
    () => rmSync(unfinished),
    ({ stdout, stderr }: { stdout: string; stderr: string }) => console.error(stdout + stderr),
  );

  const installed = cached();
  if (!installed) throw new Error(`${installer} could not install ${PACKAGES.join(', ')} from conda-forge.`);
  return installed;
}
