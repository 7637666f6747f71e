import { GuestMaintenances, HostMaintenances } from '../../src/api/ours/maintenance';
import { HostRollouts } from '../../src/api/ours/rollouts';
import { readLedger } from '../lab/launch';
import { until } from '../lab/wait';
import { type Bench, seconds } from './bench';
import { DRAIN_FLAGS } from './requests';
import { comparison, type Result } from './results';

const HOSTS = Array.from({ length: 12 }, (_, index) => `host-${index + 1}`);
const VMS = 36;
export const SITE_FLAGS = [`--hosts=${HOSTS.length}`, `--workers=${VMS / 2}`];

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
  for (const host of HOSTS) {
    await bench.kubectl('management', 'drain', host, ...DRAIN_FLAGS);
    await bench.kubectl('management', 'uncordon', host);
  }
  const isFinished = (): boolean => operations.list().every(({ status }) => status?.phase === 'Succeeded');
  await until('the last guests', isFinished, PATIENTLY);
}

export async function wholeSite(bench: Bench): Promise<Result[]> {
  async function measure(work: (bench: Bench) => Promise<void>): Promise<{ time: number; moves: number }> {
    const before = readLedger(bench.dir).length;
    const time = await seconds(() => work(bench));
    return { time, moves: readLedger(bench.dir).length - before };
  }
  const { ours, loop } = await bench.alternate({ ours: () => measure(rollOut), loop: () => measure(drainInALoop) });
  const name = `${HOSTS.length} hosts with ${VMS} VMs`;
  const other = 'a loop of kubectl drain';
  const each = (samples: typeof ours, key: 'time' | 'moves'): number[] => samples.map((sample) => sample[key]);
  return [
    comparison(name, each(ours, 'moves'), 'the fewest possible', [VMS + VMS / HOSTS.length], 1, 'moves'),
    comparison(name, each(ours, 'moves'), other, each(loop, 'moves'), 1, 'moves'),
    comparison(name, each(ours, 'time'), other, each(loop, 'time'), 1),
  ];
}
