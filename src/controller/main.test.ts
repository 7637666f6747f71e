import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { version } from '../../package.json';
import { bundlePrograms } from '../../scripts/bundle';

const folder = mkdtempSync(join(tmpdir(), 'guest-drain-cli-'));
const FILES = {
  'bad.yaml': 'leaseDuration: soon',
  'blank.kubeconfig': '',
  'broken.kubeconfig': 'users:\n- user: {token: hunter2\n',
  'empty.kubeconfig': 'apiVersion: v1\nkind: Config\n',
};

beforeAll(async () => {
  for (const [name, text] of Object.entries(FILES)) writeFileSync(join(folder, name), text);
  await bundlePrograms();
}, 120_000);
afterAll(() => rmSync(folder, { recursive: true }));

const run = (args: string) =>
  new Promise<{ code: unknown; output: string }>((done) => {
    // Whatever goes wrong, it must not find this machine's own cluster.
    const options = { cwd: folder, env: { KUBECONFIG: 'empty.kubeconfig' } };
    execFile(process.execPath, [resolve('dist/controller.cjs'), ...args.split(' ')], options, (error, stdout, stderr) =>
      done({ code: error?.code ?? 0, output: stdout + stderr }),
    );
  });

describe('the command line', () => {
  it('tells its version and its flags', async () => {
    expect(await run('--version')).toEqual({ code: 0, output: `${version}\n` });
    expect(await run('--help')).toEqual({ code: 0, output: expect.stringContaining('--kubeconfig <file>') });
  });

  it.each([
    ['--kubeconfg x', 'Did you mean --kubeconfig?'],
    ['--metrics-port 70000', 'It must be a port number'],
    ['--log-level loud', 'It must be one of debug, info, warn, error'],
    ['--namespace Guest_Drain', 'It must be the name of a namespace'],
    ['uninstall --timeout 5', 'It must be a duration with units'],
    ['--kubeconfig x uninstall', '--kubeconfig must come after "uninstall"'],
    ['uninstal', 'there is no command "uninstal"'],
    ['--kubeconfig blank.kubeconfig', 'blank.kubeconfig: it is empty'],
    ['--tls-dir .', '--tls-dir and --token-file go together'],
    ['--config bad.yaml', 'bad.yaml: leaseDuration: must be a duration'],
    ['--kubeconfig broken.kubeconfig', 'cannot read the kubeconfig broken.kubeconfig'],
    ['--log-level DEBUG', 'found no cluster to talk to'],
    ['serve-plugin --tls-dir . --dir .', 'holds no built plugin'],
  ])('refuses "%s" in plain words', async (args, problem) => {
    const { code, output } = await run(args);
    expect({ code, output }).toEqual({ code: 1, output: expect.stringContaining(problem) });
    expect(output).not.toMatch(/hunter2|\n +at /);
  });
});
