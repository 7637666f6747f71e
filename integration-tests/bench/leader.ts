import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import { base64, type Endpoint } from '../lab/control-plane/kubeconfig';
import { readLabFile } from '../lab/launch';
import { STATE_DIR } from '../lab/site';
import { until } from '../lab/wait';
import type { Bench, Replica } from './bench';

async function read({ metrics }: Replica, name: string): Promise<number> {
  const text = await (await fetch(metrics)).text();
  return Number(new RegExp(`^${name} (.+)$`, 'm').exec(text)?.[1]);
}

export const cpuSecondsOf = (replica: Replica): Promise<number> => read(replica, 'process_cpu_seconds_total');

/** Resident memory, now and at its highest. */
export function megabytesOf({ pid }: Replica): { now: number; peak: number } {
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  const field = (name: string): number => (Number(new RegExp(`${name}:\\s*(\\d+)`).exec(status)?.[1]) * 1024) / 1e6;
  return { now: field('VmRSS'), peak: field('VmHWM') };
}

/** Restarts the replicas, so that start-up is measured and nothing is left over from earlier work. */
export async function freshLeader(bench: Bench): Promise<Replica> {
  const old = readLabFile(bench.dir).controller.pids;
  for (const pid of old) process.kill(pid, 'SIGTERM');
  await until(
    'new replicas',
    () => readLabFile(bench.dir).controller.pids.filter((pid) => !old.includes(pid)).length === old.length,
  );
  const leading = async (): Promise<Replica | false> => {
    const leader = await bench.leader();
    return (await read(leader, 'guestdrain_leader').catch(() => 0)) === 1 && leader;
  };
  return until('a new leader', leading, { intervalMs: 1000 });
}

/** Measures a fresh leader that reaches the management cluster through a proxy. */
export async function behind<T>(proxy: Endpoint, bench: Bench, measure: (leader: Replica) => Promise<T>): Promise<T> {
  const kubeconfigs = readLabFile(bench.dir).controller.replicas.map(({ pod }) => {
    const path = join(bench.dir, STATE_DIR, 'pods', pod, 'kubeconfig');
    return { path, text: readFileSync(path, 'utf8') };
  });
  const cluster = { server: proxy.server, 'certificate-authority-data': base64(proxy.ca) };
  for (const { path, text } of kubeconfigs)
    writeFileSync(path, stringify({ ...(parse(text) as object), clusters: [{ name: proxy.name, cluster }] }));
  const result = await measure(await freshLeader(bench));
  for (const { path, text } of kubeconfigs) writeFileSync(path, text);
  await freshLeader(bench);
  return result;
}
