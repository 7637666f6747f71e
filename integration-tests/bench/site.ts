import { GuestMaintenances, HostMaintenances } from '../../src/api/ours/maintenance';
import { HostRollouts } from '../../src/api/ours/rollouts';
import { hostName, type Size } from '../lab/fixture/size';
import { readLedger } from '../lab/launch';
import { until } from '../lab/wait';
import { type Bench, seconds } from './bench';
import { patchByHand } from './by-hand';
import { RESTART_SECONDS } from './host';
import { DRAIN_FLAGS } from './requests';
import { comparison, type Result } from './results';

export const SITE: Size = { hosts: 12, workers: 18 };
export const LARGE_SITE: Size = { hosts: 12, workers: 60 };
export const flagsOf = ({ hosts, workers }: Size): string[] => [`--hosts=${hosts}`, `--workers=${workers}`];

const PATIENTLY = { timeoutMs: 1_800_000, intervalMs: 20 };

/** Ends each host's maintenance the moment that it is handed over. */
export async function rollOut(bench: Bench): Promise<void> {
  const { management } = bench;
  const metadata = { name: 'site' };
  const rollouts = await bench.watch('management', HostRollouts);
  const ended = new Set<string>();
  await management.create(HostRollouts, { metadata, spec: { hostSelector: {} } });
  await until(
    'the rollout',
    async () => {
      const { hosts = [], phase } = rollouts.get(metadata)?.status ?? {};
      const name = hosts.find((row) => row.phase === 'HandedOver')?.maintenance;
      if (name && !ended.has(name)) {
        ended.add(name);
        await management.patch(HostMaintenances, { name }, { spec: { ended: true } });
      }
      return phase === 'Succeeded';
    },
    PATIENTLY,
  );
}

/** The gates are on, so the loop too drains each guest first. */
async function drainInALoop(bench: Bench): Promise<void> {
  const operations = await bench.watch('management', GuestMaintenances);
  for (const host of Array.from({ length: SITE.hosts }, (_, index) => hostName(index))) {
    await bench.kubectl('management', 'drain', host, ...DRAIN_FLAGS);
    await bench.kubectl('management', 'uncordon', host);
  }
  const isFinished = (): boolean => operations.list().every(({ status }) => status?.phase === 'Succeeded');
  await until('the last guests', isFinished, PATIENTLY);
}

/** Each VM once, and those of the first host twice. */
const fewestMovesOn = ({ hosts, workers }: Size): number => 2 * workers + (2 * workers) / hosts;

const nameOf = ({ hosts, workers }: Size): string => `${hosts} hosts with ${2 * workers} VMs`;

interface Sample {
  time: number;
  moves: number;
}

const each = (samples: Sample[], key: keyof Sample): number[] => samples.map((sample) => sample[key]);

/** Rollouts, in turns with another way to patch the site, which resolves to its seconds. */
function race(bench: Bench, other: () => Promise<number>): Promise<Record<'ours' | 'theirs', Sample[]>> {
  async function measure(work: () => Promise<number>): Promise<Sample> {
    const before = readLedger(bench.dir).length;
    const time = await work();
    return { time, moves: readLedger(bench.dir).length - before };
  }
  return bench.alternate({ ours: () => measure(() => seconds(() => rollOut(bench))), theirs: () => measure(other) });
}

export async function wholeSite(bench: Bench): Promise<Result[]> {
  const { ours, theirs } = await race(bench, () => seconds(() => drainInALoop(bench)));
  const [name, other] = [nameOf(SITE), 'a loop of kubectl drain'];
  return [
    comparison(name, each(ours, 'moves'), 'the fewest possible', [fewestMovesOn(SITE)], 1, 'moves'),
    comparison(name, each(ours, 'moves'), other, each(theirs, 'moves'), 1, 'moves'),
    comparison(name, each(ours, 'time'), other, each(theirs, 'time'), 1),
  ];
}

export async function largeSite(bench: Bench): Promise<Result[]> {
  const { ours, theirs } = await race(bench, () => patchByHand(bench, LARGE_SITE.hosts));
  const [name, fewest] = [nameOf(LARGE_SITE), fewestMovesOn(LARGE_SITE)];
  // Half the moves are tenant-a's restarts, which its policy allows one at a time.
  const criticalPath = (fewest / 2) * RESTART_SECONDS;
  return [
    comparison(name, each(ours, 'moves'), 'the fewest possible', [fewest], 1.05, 'moves'),
    comparison(name, each(ours, 'time'), 'the critical path', [criticalPath], 1.2),
    comparison(name, each(ours, 'time'), 'a kubectl script', each(theirs, 'time'), 0.25),
  ];
}
