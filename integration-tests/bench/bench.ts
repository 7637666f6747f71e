import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Leases } from '../../src/api/upstream/kubernetes';
import { VirtualMachines } from '../../src/api/upstream/kubevirt';
import { LEADER_LEASE } from '../../src/api/ours/installation';
import type { KubeObject, Resource } from '../../src/api/object';
import { Cache } from '../../src/kube/cache';
import { Client, type Selection } from '../../src/kube/client';
import { inlineConnection } from '../../src/kube/connection';
import { faultAnnotations } from '../lab/fixture/workloads';
import { command, readLabFile, readLedger } from '../lab/launch';
import type { LabFile } from '../lab/site';
import { until } from '../lab/wait';

export type Replica = LabFile['controller']['replicas'][number];

/** A running lab, and the instruments that the benchmarks share. */
export class Bench {
  private readonly clients = new Map<string, Client>();
  private watches = new AbortController();
  private ledgerCursor = 0;

  constructor(
    readonly dir: string,
    readonly runs: number,
  ) {}

  get management(): Client {
    return this.client('management');
  }

  client(cluster: string): Client {
    const client =
      this.clients.get(cluster) ??
      new Client(inlineConnection(readFileSync(this.kubeconfig(cluster), 'utf8')), { timeoutMs: 60_000 });
    this.clients.set(cluster, client);
    return client;
  }

  async kubectl(cluster: string, ...args: string[]): Promise<string> {
    const flags = [`--kubeconfig=${this.kubeconfig(cluster)}`, `--cache-dir=${join(this.dir, 'kubectl')}`];
    return (await promisify(execFile)(readLabFile(this.dir).kubectl, [...flags, ...args], { maxBuffer: 2 ** 28 }))
      .stdout;
  }

  /** A watch that lasts until the next reset. Waiting on it costs the lab nothing, where polling would. */
  async watch<T extends KubeObject>(
    cluster: string,
    resource: Resource<T>,
    selection: Selection = {},
  ): Promise<Cache<T>> {
    const cache = new Cache(this.client(cluster), resource, selection);
    await cache.start(this.watches.signal);
    return cache;
  }

  /** Speed counts for nothing if a pod died for it, so that fails the benchmark. */
  finish(): void {
    const disrupted = readLedger(this.dir)
      .slice(this.ledgerCursor)
      .flatMap((entry) => entry.disrupted);
    if (disrupted.length > 0) throw new Error(`Pods were disrupted: ${disrupted.join(', ')}`);
    this.watches.abort();
    this.watches = new AbortController();
  }

  async reset(): Promise<void> {
    this.finish();
    // The floors and critical paths allow for no platform pods, hotplug pods or late addresses.
    await command(this.dir, 'reset', { plain: true });
    await this.refreshAddressesAtOnce();
    this.ledgerCursor = readLedger(this.dir).length;
  }

  private async refreshAddressesAtOnce(): Promise<void> {
    const annotations = faultAnnotations({ 'refresh-after': '0s' });
    for (const { metadata } of await this.management.list(VirtualMachines)) {
      await this.management.patch(VirtualMachines, metadata, { metadata: { annotations } });
    }
  }

  /** Measures once in each run, on a fresh lab. */
  async repeat<T>(measure: () => Promise<T>): Promise<T[]> {
    return (await this.alternate({ measure })).measure;
  }

  /** Like `repeat` for each, but in turns, so that a slow spell of the machine does not fall on one alone. */
  async alternate<Name extends string, T>(measures: Record<Name, () => Promise<T>>): Promise<Record<Name, T[]>> {
    const samples = {} as Record<Name, T[]>;
    for (let run = 0; run < this.runs; run++) {
      for (const name of Object.keys(measures) as Name[]) {
        await this.reset();
        (samples[name] ??= []).push(await measures[name]());
      }
    }
    return samples;
  }

  leader(): Promise<Replica> {
    return until('a leader', async () => {
      const lease = await this.management.get(Leases, { namespace: 'guest-drain', name: LEADER_LEASE });
      return readLabFile(this.dir).controller.replicas.find(({ pod }) => lease.spec?.holderIdentity?.startsWith(pod));
    });
  }

  kubeconfig(cluster: string): string {
    const { management, guests } = readLabFile(this.dir);
    return guests[cluster] ?? management;
  }
}

export async function seconds(work: () => Promise<unknown>): Promise<number> {
  const startedAt = performance.now();
  await work();
  return (performance.now() - startedAt) / 1000;
}

/** For conditions on watched objects, which are cheap to check this often. */
export const soon = (what: string, look: () => unknown): Promise<unknown> => until(what, look, { intervalMs: 5 });
