import { setTimeout } from 'node:timers/promises';
import { Secrets } from '../../src/api/upstream/kubernetes';
import { Client } from '../../src/kube/client';
import { deployment } from '../lab/fixture/workloads';
import { type Bench, type Replica, seconds } from './bench';
import { launcherOf, maintainHost } from './requests';
import { figure, percentile, type Result } from './results';

const REQUESTS_PER_SECOND = 100;
/** As many as an API server keeps open to a webhook. */
const CONNECTIONS = 25;
const WARM_UP_MS = 3000;

type Ask = () => Promise<number>;

/** `ask` calls the eviction gate once, as an API server would, and resolves to the milliseconds that it took. */
export async function gateOf(bench: Bench, { webhook }: Replica): Promise<{ ask: Ask; close(): void }> {
  const gate = new Client({ server: webhook, tls: { rejectUnauthorized: false }, headers: async () => ({}) });
  const { data } = await bench.management.get(Secrets, { namespace: 'guest-drain', name: 'guest-drain-webhook' });
  const { namespace, name } = (await launcherOf(bench, 'worker-a1')).metadata;
  // A dry run takes the same path, and starts nothing.
  const request = { uid: 'bench', operation: 'CREATE', dryRun: true, namespace, name, userInfo: { username: 'bench' } };
  const send = (): Promise<unknown> =>
    gate.request('POST', `/${atob(data?.token ?? '')}/eviction`, { request: { ...request, object: {} } });
  const ask: Ask = async () => 1000 * (await seconds(send));
  await Promise.all(Array.from({ length: CONNECTIONS }, ask));
  return { ask, close: () => gate.close() };
}

/** Keeps to the rate however late the answers are, so that a stall counts against every request that it delays. */
export async function askDuring(work: Promise<unknown>, ask: Ask, perSecond = REQUESTS_PER_SECOND): Promise<number[]> {
  let isWorking = true;
  const done = work.finally(() => (isWorking = false));
  const answers: Promise<number>[] = [];
  for (const startedAt = performance.now(); isWorking;) {
    answers.push(ask());
    await setTimeout(Math.max(0, startedAt + (answers.length * 1000) / perSecond - performance.now()));
  }
  await done;
  return Promise.all(answers);
}

/** The eviction gate's own histogram: how many answers took at most so many seconds. */
async function histogramOf({ metrics }: Replica): Promise<Map<number, number>> {
  const series =
    /^guestdrain_admission_duration_seconds_bucket\{le="(.*?)",webhook="eviction",result="allowed"\} (\d+)/gm;
  const text = await (await fetch(metrics)).text();
  return new Map([...text.matchAll(series)].map(([, bound, count]) => [Number(bound) || Infinity, Number(count)]));
}

/** The upper bound of the bucket in which the 99th percentile of the new answers falls, in milliseconds. */
function boundOf(before: Map<number, number>, after: Map<number, number>): number {
  const added = (bound: number): number => (after.get(bound) ?? 0) - (before.get(bound) ?? 0);
  return 1000 * ([...after.keys()].find((bound) => added(bound) >= 0.99 * added(Infinity)) ?? NaN);
}

/** Asks the leader, since it is the replica that does the draining too. */
export async function answerTime(bench: Bench): Promise<Result[]> {
  const runs = await bench.repeat(async () => {
    for (const letter of ['a', 'b']) {
      const load = deployment({ name: 'load', node: `worker-${letter}2`, replicas: 10 });
      await bench.client(`tenant-${letter}`).create(...load);
    }
    const leader = await bench.leader();
    const { ask, close } = await gateOf(bench, leader);
    await askDuring(setTimeout(WARM_UP_MS), ask);

    const before = await histogramOf(leader);
    const roundTrips = await askDuring(maintainHost(bench, leader.host === 'host-2' ? 'host-3' : 'host-2'), ask);
    close();
    return { roundTrips, own: boundOf(before, await histogramOf(leader)) };
  });

  const name = `Gate at ${REQUESTS_PER_SECOND} requests/s during drains`;
  const roundTrips = runs.flatMap((run) => run.roundTrips);
  return [
    figure(`${name}, its own time, p99 at most`, Math.max(...runs.map(({ own }) => own)), 'ms', 20),
    figure(`${name}, as its caller sees it, p99`, percentile(roundTrips, 0.99), 'ms', 20),
  ];
}
