import { setMaxListeners } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command, InvalidArgumentError, Option } from 'commander';
import { bundlePrograms } from '../../scripts/bundle';
import { messageOf } from '../../src/kube/errors';
import { launchLab, stopLab } from '../lab/launch';
import { Bench } from './bench';
import { fleet } from './fleet';
import { answerTime } from './gates';
import { besideAHangingTenant, crowded, paced } from './guest';
import { fullHost } from './host';
import { firstReaction } from './reaction';
import { describe, type Result } from './results';

const BENCHMARKS: Record<string, (bench: Bench) => Promise<Result[]>> = {
  paced,
  crowded,
  host: fullHost,
  reaction: firstReaction,
  gate: answerTime,
  hang: besideAHangingTenant,
  fleet,
};

function count(text: string): number {
  if (!/^[1-9]\d?$/.test(text.trim())) throw new InvalidArgumentError('It must be a whole number from 1 to 99.');
  return Number(text);
}

const { json, runs, only } = new Command('npm run bench --')
  .description('Measures guest-drain beside kubectl in a lab of its own. A missed target is reported, and is no error.')
  .option('--json', 'print only JSON')
  .option('--runs <count>', 'how often each is measured', count, 3)
  .addOption(new Option('--only <names...>', 'run just these').choices(Object.keys(BENCHMARKS)))
  .parse()
  .opts<{ json?: boolean; runs: number; only?: string[] }>();

setMaxListeners(0);
const say = (line: string): void => void (json || console.log(line));
const machine = `${cpus().length} x ${cpus()[0]?.model}, Node.js ${process.versions.node}`;
const dir = mkdtempSync(join(tmpdir(), 'guest-drain-bench-'));
const results: Result[] = [];

try {
  say(`${machine}; medians of ${runs} runs. Starting a lab...`);
  await bundlePrograms();
  await launchLab(dir, ['--no-ui']);
  const bench = new Bench(dir, runs);
  for (const [name, benchmark] of Object.entries(BENCHMARKS)) {
    if (only && !only.includes(name)) continue;
    const found = await benchmark(bench);
    results.push(...found);
    found.map(describe).forEach(say);
  }
  if (json) console.log(JSON.stringify({ machine, runs, results }, null, 2));
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
await stopLab(dir);
rmSync(dir, { recursive: true });
// The watches would keep trying to reach the lab.
process.exit();
