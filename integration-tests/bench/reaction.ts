import { Nodes } from '../../src/api/upstream/kubernetes';
import { GuestMaintenances } from '../../src/api/ours/maintenance';
import { ignoring } from '../../src/kube/errors';
import { command } from '../lab/launch';
import { evict } from '../lab/neighbours/drain';
import { until } from '../lab/wait';
import { type Bench, seconds, soon } from './bench';
import { launcherOf } from './requests';
import { figure, percentile, type Result } from './results';

/** With no connection to the tenant yet, as for the first VM of a night's work. */
export async function firstReaction(bench: Bench): Promise<Result[]> {
  const runs = await bench.repeat(async () => {
    await until(
      'idle tenants',
      async () => Object.values(await command(bench.dir, 'connections')).every((count) => count === 0),
      { intervalMs: 500 },
    );
    const delays: number[] = [];
    for (const letter of ['a', 'b']) {
      const [launcher, nodes] = [
        await launcherOf(bench, `worker-${letter}1`),
        await bench.watch(`tenant-${letter}`, Nodes),
      ];
      await bench.management.patch(Nodes, { name: 'host-1' }, { spec: { unschedulable: true } });
      const cordoned = soon('the cordon', () => nodes.get({ name: `worker-${letter}1` })?.spec?.unschedulable);
      delays.push(
        1000 * (await seconds(() => Promise.all([evict(bench.management, launcher).catch(ignoring(429)), cordoned]))),
      );
      const requests = await bench.watch('management', GuestMaintenances);
      await soon('the VM to be back', () => requests.list().every(({ status }) => status?.phase === 'Succeeded'));
    }
    return delays;
  });
  return [figure('First host eviction to guest cordoned, p99', percentile(runs.flat(), 0.99), 'ms', 500, runs.flat())];
}
