import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findBinaries } from '../integration-tests/lab/control-plane/binaries';
import { messageOf } from '../src/kube/errors';
import { runBrowserTests } from './cypress';

interface Stage {
  name: string;
  run(): unknown;
  /** The stages after it cannot run if it fails. */
  essential?: true;
}

const tally = { passed: 0, failed: 0 };

function npmRun(script: string, ...args: string[]): void {
  const { status } = spawnSync('npm', ['run', '--silent', script, '--', ...args], { stdio: 'inherit' });
  if (status !== 0) throw new Error(`npm run ${script} failed.`);
}

function vitest(script: string): void {
  const dir = mkdtempSync(join(tmpdir(), 'guest-drain-report-'));
  const report = join(dir, 'report.json');
  try {
    npmRun(script, '--reporter=default', '--reporter=json', `--outputFile=${report}`);
  } finally {
    const counts = JSON.parse(readFileSync(report, 'utf8')) as { numPassedTests: number; numFailedTests: number };
    tally.passed += counts.numPassedTests;
    tally.failed += counts.numFailedTests;
    rmSync(dir, { recursive: true });
  }
}

const STAGES: Stage[] = [
  { name: 'Kubernetes binaries', run: () => findBinaries(), essential: true },
  { name: 'Lint', run: () => npmRun('lint') },
  { name: 'Types', run: () => npmRun('types') },
  { name: 'Unit tests', run: () => vitest('test:unit') },
  { name: 'Build', run: () => npmRun('build'), essential: true },
  { name: 'Scenarios', run: () => vitest('test:scenarios') },
  { name: 'Browser specs', run: () => runBrowserTests() },
];

/** Resolves to whether it passed. A stage that fails with no failed test counts as one, so the last line is never a false 0. */
async function attempt(stage: Stage): Promise<boolean> {
  const failedBefore = tally.failed;
  try {
    await stage.run();
    return true;
  } catch (error) {
    console.error(messageOf(error));
    if (tally.failed === failedBefore) tally.failed++;
    return false;
  }
}

const summary: string[] = [];
for (const [index, stage] of STAGES.entries()) {
  console.log(`\n[${index + 1}/${STAGES.length}] ${stage.name}`);
  const startedAt = performance.now();
  const passed = await attempt(stage);
  const seconds = Math.round((performance.now() - startedAt) / 1000);
  summary.push(`  ${stage.name.padEnd(20)}${String(seconds).padStart(5)} s${passed ? '' : '  FAILED'}`);
  if (!passed && stage.essential) break;
}

console.log(`\n${summary.join('\n')}\n\n${tally.passed} passed, ${tally.failed} failed`);
process.exitCode = tally.failed === 0 ? 0 : 1;
