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
import { loneReplica, noRoom } from './outages';
import { besideGuestPreviews, busyTenant, fullerHost, manyTenants, rolloutPreview } from './previews';
import { firstReaction } from './reaction';
import { describe, type Result } from './results';
import { flagsOf, LARGE_SITE, largeSite, SITE, wholeSite } from './site';

/** Each lab's flags, and what is measured in it. */
const LABS: { flags: string[]; benchmarks: Record<string, (bench: Bench) => Promise<Result[]>> }[] = [
  {
    flags: [],
    benchmarks: {
      paced,
      crowded,
      host: fullHost,
      reaction: firstReaction,
      gate: answerTime,
      hang: besideAHangingTenant,
      lone: loneReplica,
      outages: noRoom,
      fleet,
    },
  },
  { flags: [], benchmarks: { restart: besideGuestPreviews, busy: busyTenant, fuller: fullerHost } },
  { flags: [], benchmarks: { tenants: manyTenants } },
  { flags: [], benchmarks: { 'rollout-preview': rolloutPreview } },
  { flags: flagsOf(SITE), benchmarks: { site: wholeSite } },
  { flags: flagsOf(LARGE_SITE), benchmarks: { 'large-site': largeSite } },
];
const NAMES = LABS.flatMap(({ benchmarks }) => Object.keys(benchmarks));

function count(text: string): number {
  if (!/^[1-9]\d?$/.test(text.trim())) throw new InvalidArgumentError('It must be a whole number from 1 to 99.');
  return Number(text);
}

const { json, runs, only } = new Command('npm run bench --')
  .description('Measures guest-drain beside kubectl in a lab of its own. A missed target is reported, and is no error.')
  .option('--json', 'print only JSON')
  .option('--runs <count>', 'how often each is measured', count, 3)
  .addOption(new Option('--only <names...>', 'run just these').choices(NAMES))
  .parse()
  .opts<{ json?: boolean; runs: number; only?: string[] }>();

setMaxListeners(0);
const say = (line: string): void => void (json || console.log(line));
const machine = `${cpus().length} x ${cpus()[0]?.model}, Node.js ${process.versions.node}`;
const results: Result[] = [];

async function measureIn({ flags, benchmarks }: (typeof LABS)[number]): Promise<void> {
  const chosen = Object.entries(benchmarks).filter(([name]) => only?.includes(name) ?? true);
  if (chosen.length === 0) return;
  const dir = mkdtempSync(join(tmpdir(), 'guest-drain-bench-'));
  try {
    say('Starting a lab...');
    await launchLab(dir, ['--no-ui', ...flags]);
    const bench = new Bench(dir, runs);
    for (const [, benchmark] of chosen) {
      const found = await benchmark(bench);
      bench.finish();
      results.push(...found);
      found.map(describe).forEach(say);
    }
  } finally {
    await stopLab(dir);
    rmSync(dir, { recursive: true });
  }
}

try {
  say(`${machine}; medians of ${runs} runs.`);
  await bundlePrograms();
  for (const lab of LABS) await measureIn(lab);
  if (json) console.log(JSON.stringify({ machine, runs, results }, null, 2));
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
// After a failure, the watches would keep trying to reach the lab.
process.exit();
