// The long soak: each seed in a lab of its own, beginning with an upgrade from the first release.

import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, openSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { availableParallelism, tmpdir, totalmem } from 'node:os';
import { join, resolve } from 'node:path';
import pMap from 'p-map';
import { findBinaries } from '../integration-tests/lab/control-plane/binaries';

const FIRST_RELEASE = '67b5c41';
const BYTES_PER_LAB = 4e9;

const { env } = process;
const seeds = (env.SOAK_SEED ?? '1,2,3,4,5').split(',');
/** A busy lab takes a core. */
const labs = Number(env.LABS ?? Math.max(1, Math.min(availableParallelism(), Math.floor(totalmem() / BYTES_PER_LAB))));
const results = resolve(env.SOAK_DIR ?? mkdtempSync(join(tmpdir(), 'guest-drain-soak-')));

/** A line of SEED.jsonl. A round that failed has no operations. */
interface Tally {
  operations?: number;
  failure?: string;
}

/** From this repository's history, by that commit's own build script. */
function buildFirstRelease(dir: string): void {
  execFileSync('tar', ['-x', '-C', dir], {
    input: execFileSync('git', ['archive', FIRST_RELEASE], { maxBuffer: 2 ** 28 }),
  });
  symlinkSync(resolve('node_modules'), join(dir, 'node_modules'));
  execFileSync('npx', ['tsx', 'scripts/build.ts', '--no-ui'], { cwd: dir });
}

async function soak(seed: string, release: string): Promise<boolean> {
  const [log, tallies] = [join(results, `${seed}.log`), join(results, `${seed}.jsonl`)];
  rmSync(tallies, { force: true });
  const output = openSync(log, 'w');
  const own = { SOAK_SEED: seed, SEED: seed, SOAK_DIR: results, SOAK_RELEASE: release, NO_COLOR: '1' };
  const vitest = spawn('npx', ['vitest', 'run', '--project', 'scenarios', 'production/soak'], {
    env: { SOAK_OPERATIONS: '400', WATCH_LAG: '250ms', ...env, ...own },
    stdio: ['ignore', output, output],
  });
  const hasPassed = (await once(vitest, 'exit'))[0] === 0;

  const lines = existsSync(tallies) ? readFileSync(tallies, 'utf8').trim().split('\n') : [];
  const rounds = lines.map((line) => JSON.parse(line) as Tally);
  const operations = rounds.reduce((sum, round) => sum + (round.operations ?? 0), 0);
  const failed = rounds.filter(({ failure }) => failure).length;
  const verdict = hasPassed ? '' : ` FAILED; see ${log}`;
  console.log(
    `Seed ${seed}: ${operations} operations in ${rounds.length - failed} of ${rounds.length} rounds.${verdict}`,
  );
  return hasPassed;
}

const release = mkdtempSync(join(tmpdir(), 'guest-drain-release-'));
try {
  // Labs that start together would each install them, into the same folder.
  await findBinaries();
  buildFirstRelease(release);
  mkdirSync(results, { recursive: true });
  console.log(`Seeds ${seeds.join(', ')}, ${Math.min(labs, seeds.length)} at a time. Results go to ${results}.`);
  const passed = await pMap(seeds, (seed) => soak(seed, release), { concurrency: labs });
  process.exitCode = passed.every(Boolean) ? 0 : 1;
} finally {
  rmSync(release, { recursive: true });
}
