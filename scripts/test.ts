import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir, totalmem } from 'node:os';
import { join, relative } from 'node:path';
import { findBinaries } from '../integration-tests/lab/control-plane/binaries';
import { messageOf } from '../src/kube/errors';
import { runBrowserTests } from './cypress';

interface Stage {
  name: string;
  run(): unknown;
  /** The stages after it cannot run if it fails. */
  essential?: true;
}

interface VitestReport {
  numPassedTests: number;
  testResults: {
    name: string;
    assertionResults: { fullName: string; status: string; failureMessages: string[]; meta: { dump?: string } }[];
  }[];
}

/** A scenario mostly waits, so it takes four labs to keep two cores busy. */
const MAX_LABS = 4;
const BYTES_PER_LAB = 5e9;
process.env.LABS ??= String(Math.max(1, Math.min(MAX_LABS, Math.floor(totalmem() / BYTES_PER_LAB))));

/** Of the lab's state after a failed scenario. */
const MAX_DUMP_LENGTH = 6000;

let passedTests = 0;
let failedTests = 0;
/** Repeated at the very end, which may be all that a CI system keeps. */
const failures: string[] = [];

async function npmRun(script: string, ...args: string[]): Promise<void> {
  const [status] = await once(spawn('npm', ['run', '--silent', script, '--', ...args], { stdio: 'inherit' }), 'exit');
  if (status !== 0) throw new Error(`npm run ${script} failed.`);
}

async function vitest(script: string): Promise<void> {
  const dir = mkdtempSync(join(tmpdir(), 'guest-drain-report-'));
  const report = join(dir, 'report.json');
  try {
    await npmRun(script, '--reporter=default', '--reporter=json', `--outputFile=${report}`);
  } finally {
    count(JSON.parse(readFileSync(report, 'utf8')) as VitestReport);
    rmSync(dir, { recursive: true });
  }
}

function count({ numPassedTests, testResults }: VitestReport): void {
  passedTests += numPassedTests;
  for (const { name: file, assertionResults } of testResults) {
    for (const { fullName, failureMessages, meta } of assertionResults.filter(({ status }) => status === 'failed')) {
      const excerpt = failureMessages.join('\n').split('\n').slice(0, 6).join('\n');
      failedTests++;
      failures.push(`${relative('.', file)}: ${fullName}\n${excerpt}\n${meta.dump?.slice(0, MAX_DUMP_LENGTH) ?? ''}`);
    }
  }
}

/** The stages of a row run at the same time, since each keeps only one core busy. */
const ROWS: Stage[][] = [
  [{ name: 'Kubernetes binaries', run: () => findBinaries(), essential: true }],
  [
    { name: 'Lint', run: () => npmRun('lint') },
    { name: 'Types', run: () => npmRun('types') },
    { name: 'Build', run: () => npmRun('build'), essential: true },
  ],
  [{ name: 'Unit tests', run: () => vitest('test:unit') }],
  [{ name: 'Scenarios', run: () => vitest('test:scenarios') }],
  [{ name: 'Browser specs', run: () => runBrowserTests() }],
];

/** Resolves to whether it passed. A stage that fails with no failed test counts as one, so the last line is never a false 0. */
async function attempt(stage: Stage): Promise<boolean> {
  const failedBefore = failedTests;
  try {
    await stage.run();
    return true;
  } catch (error) {
    if (failedTests === failedBefore) failures.push(`${stage.name}: ${messageOf(error)}`);
    return false;
  }
}

const summary: string[] = [];
for (const [index, row] of ROWS.entries()) {
  console.log(`\n[${index + 1}/${ROWS.length}] ${row.map(({ name }) => name).join(', ')}`);
  const startedAt = performance.now();
  const mayGoOn = row.map(async (stage) => {
    const passed = await attempt(stage);
    const seconds = Math.round((performance.now() - startedAt) / 1000);
    summary.push(`  ${stage.name.padEnd(20)}${String(seconds).padStart(5)} s${passed ? '' : '  FAILED'}`);
    return passed || !stage.essential;
  });
  if ((await Promise.all(mayGoOn)).includes(false)) break;
}

for (const failure of failures) console.log(`\nFAILED ${failure}`);
console.log(`\n${summary.join('\n')}\n\n${passedTests} passed, ${failures.length} failed`);
process.exitCode = failures.length === 0 ? 0 : 1;
