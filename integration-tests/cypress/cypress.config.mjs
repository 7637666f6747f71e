import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import process from 'node:process';
import { URL } from 'node:url';
import { promisify } from 'node:util';
import { gzipSync } from 'node:zlib';
import { defineConfig } from 'cypress';

const dir = process.env.LAB_DIR;
if (!dir) throw new Error('Run "npm run test:browser", or set LAB_DIR to the folder of a running lab.');

const plugin = new URL('../../dist/plugin/', import.meta.url);
const lab = JSON.parse(readFileSync(join(dir, 'lab.json'), 'utf8'));
const readLedger = () => readFileSync(join(dir, 'ledger.jsonl'), 'utf8').split('\n').filter(Boolean);
let entriesBeforeReset = 0;

const tasks = {
  async kubectl({ cluster, args, input }) {
    const run = promisify(execFile)(lab.kubectl, ['--kubeconfig', lab.guests[cluster] ?? lab.management, ...args]);
    run.child.stdin.end(input);
    return (await run).stdout.trim();
  },
  async reset() {
    const response = await globalThis.fetch(`${lab.control}/reset`, { method: 'POST', body: '{"plain":true}' });
    if (!response.ok) throw new Error(await response.text());
    return (entriesBeforeReset = readLedger().length);
  },
  ledger: () =>
    readLedger()
      .slice(entriesBeforeReset)
      .map((line) => JSON.parse(line)),
  gzippedSize: (files) => files.reduce((sum, file) => sum + gzipSync(readFileSync(new URL(file, plugin))).length, 0),
  axeSource: () => readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8'),
};

export default defineConfig({
  viewportWidth: 1440,
  viewportHeight: 1000,
  defaultCommandTimeout: 90_000,
  taskTimeout: 240_000,
  numTestsKeptInMemory: 0,
  scrollBehavior: 'center',
  fixturesFolder: false,
  screenshotsFolder: 'screenshots',
  downloadsFolder: 'downloads',
  e2e: {
    baseUrl: lab.url,
    specPattern: 'specs/*.cy.ts',
    supportFile: false,
    setupNodeEvents: (on) => on('task', tasks),
  },
});
