import { setTimeout } from 'node:timers/promises';
import { Nodes, type Pod, Pods, Secrets } from '../../src/api/kubernetes';
import { GuestMaintenances } from '../../src/api/maintenance';
import { Client } from '../../src/kube/client';
import { ignoring } from '../../src/kube/errors';
import { deployment } from '../lab/fixture/workloads';
import { command } from '../lab/launch';
import { evict } from '../lab/neighbours/drain';
import { until } from '../lab/wait';
import { type Bench, seconds, soon } from './bench';
import { maintainHost } from './requests';
import { figure, percentile, type Result } from './results';

const REQUESTS_PER_SECOND = 100;
const MAX_REQUESTS = 6000;

async function launcherOf(bench: Bench, letter: string): Promise<Pod> {
  const [pod] = await bench.management.list(Pods, {
    labelSelector: `vm.kubevirt.io/name=worker-${letter}1`,
    fieldSelector: 'status.phase=Running',
  });
  if (!pod) throw new Error(`worker-${letter}1 has no launcher.`);
  return pod;
}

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
      const [launcher, nodes] = [await launcherOf(bench, letter), await bench.watch(`tenant-${letter}`, Nodes)];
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

/** Asks the leader directly, as an API server would, while it drains a host. */
export async function answerTime(bench: Bench): Promise<Result[]> {
  const runs = await bench.repeat(async () => {
    for (const letter of ['a', 'b']) {
      await bench
        .client(`tenant-${letter}`)
        .create(...deployment({ name: 'load', node: `worker-${letter}2`, replicas: 10 }));
    }
    const secret = (name: string, key: string): Promise<string> =>
      bench.management
        .get(Secrets, { namespace: 'guest-drain', name })
        .then(({ data }) => Buffer.from(data?.[key] ?? '', 'base64').toString());
    const [token, leader, { metadata }] = [
      await secret('guest-drain-webhook', 'token'),
      await bench.leader(),
      await launcherOf(bench, 'a'),
    ];
    const gate = new Client({
      server: leader.webhook,
      tls: { rejectUnauthorized: false },
      headers: () => Promise.resolve({}),
    });
    // A dry run takes the same path, and starts nothing.
    const request = {
      uid: 'bench',
      operation: 'CREATE',
      dryRun: true,
      namespace: metadata.namespace,
      name: metadata.name,
      userInfo: { username: 'bench' },
      object: {},
    };
    const ask = async (): Promise<number> =>
      1000 * (await seconds(() => gate.request('POST', `/${token}/eviction`, { request })));
    await Promise.all([ask(), ask(), ask(), ask()]);

    let isDraining = true;
    const host = ['host-2', 'host-3'].find((name) => name !== leader.host) ?? '';
    const maintenance = maintainHost(bench, host).finally(() => (isDraining = false));
    const answers: Promise<number>[] = [];
    for (const startedAt = performance.now(); isDraining && answers.length < MAX_REQUESTS;) {
      answers.push(ask());
      await setTimeout(Math.max(0, startedAt + (answers.length * 1000) / REQUESTS_PER_SECOND - performance.now()));
    }
    await maintenance;
    return Promise.all(answers).finally(() => gate.close());
  });
  return [figure('Gate answer at 100 requests/s during drains, p99', percentile(runs.flat(), 0.99), 'ms', 20)];
}
