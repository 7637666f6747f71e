import { spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { launchLab, stopLab } from '../integration-tests/lab/launch';

const PROJECT = resolve('integration-tests/cypress');
const CYPRESS = join(PROJECT, 'node_modules/cypress/bin/cypress');
const DOWNLOAD_LIMIT_MS = 180_000;
const QUIET = { CYPRESS_CRASH_REPORTS: '0', CYPRESS_COMMERCIAL_RECOMMENDATIONS: '0', CYPRESS_VERIFY_TIMEOUT: '180000' };

async function succeeds(command: string, args: string[], options: SpawnOptions = {}): Promise<boolean> {
  const env = { ...process.env, ...QUIET, ...options.env };
  const [code] = await once(spawn(command, args, { cwd: PROJECT, stdio: 'inherit', ...options, env }), 'exit');
  return code === 0;
}

const cypress = (args: string[], options?: SpawnOptions): Promise<boolean> =>
  succeeds(process.execPath, [CYPRESS, ...args], options);

/** Resolves to what is missing, if Cypress cannot run here. */
async function setUpCypress(): Promise<string | undefined> {
  const modified = (path: string): number => statSync(join(PROJECT, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const isCurrent = modified('node_modules/.package-lock.json') >= modified('package-lock.json');
  if (!isCurrent && !(await succeeds('npm', ['ci', '--ignore-scripts', '--no-audit', '--no-fund']))) {
    return "Cypress's npm package could not be installed.";
  }
  if (!process.env.CYPRESS_RUN_BINARY && !(await cypress(['install'], { timeout: DOWNLOAD_LIMIT_MS }))) {
    return "Cypress's binary could not be downloaded. Set CYPRESS_RUN_BINARY to a copy of it.";
  }
  return (await cypress(['verify'])) ? undefined : "Cypress's binary does not start; its own message is above.";
}

/** Keeps the lab's folder after a failure, for its logs. */
async function withLab(work: (dir: string) => Promise<void>): Promise<void> {
  const dir = mkdtempSync(join(tmpdir(), 'guest-drain-browser-'));
  await launchLab(dir, ['--port=0']);
  await work(dir).finally(() => stopLab(dir));
  rmSync(dir, { recursive: true, force: true });
}

/** Runs the specs against a lab of their own, or against the running one in LAB_DIR. Needs a current dist/. */
export async function runBrowserTests(cypressArgs: string[] = []): Promise<void> {
  const missing = await setUpCypress();
  if (missing) {
    const rule = '!'.repeat(80);
    console.error(`\n${rule}\nTHE BROWSER SPECS DID NOT RUN.\n${missing}\n${rule}\n`);
    if (process.env.CI === 'true') throw new Error('With CI=true, the browser specs must run.');
    return;
  }
  const runSpecs = async (dir: string): Promise<void> => {
    // Drawing Cypress's own command log in software would take much of the CPU.
    const passed = await cypress(['run', '--no-runner-ui', ...cypressArgs], { env: { LAB_DIR: resolve(dir) } });
    if (!passed) throw new Error(`Browser specs failed. See ${join(PROJECT, 'screenshots')} and the logs in ${dir}.`);
  };
  await (process.env.LAB_DIR ? runSpecs(process.env.LAB_DIR) : withLab(runSpecs));
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  await runBrowserTests(process.argv.slice(2)).catch((error: Error) => {
    console.error(error.message);
    process.exitCode = 1;
  });
}
