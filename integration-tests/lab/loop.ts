import { type KubeObject, keyOf, type Ref, type Resource } from '../../src/api/object';
import type { Cache } from '../../src/kube/cache';
import { hasCode, messageOf } from '../../src/kube/errors';
import { Queue } from '../../src/kube/queue';
import type { Cluster } from './cluster';

/** One pass over an object. It returns the milliseconds until the next, if time alone calls for one. */
export type Pass<T> = ((object: T) => Promise<number | undefined>) | ((object: T) => Promise<void>);

/** A simulated controller: it passes over each object of a kind whenever that, or something it follows, changes. */
export class Loop<T extends KubeObject> {
  private readonly queue: Queue;
  private readonly clusters: Set<Cluster>;

  constructor(
    private readonly cluster: Cluster,
    name: string,
    private readonly cache: Cache<T>,
    pass: Pass<T>,
  ) {
    this.clusters = new Set([cluster]);
    const reconcile = async (key: string): Promise<number | undefined> => {
      for (const followed of this.clusters) await followed.synced();
      const object = cache.get({ name: key });
      return (object && (await pass(object))) ?? undefined;
    };
    const report = (key: string, error: unknown): void => {
      // These two only mean that a cache was behind.
      if (!hasCode(error, 404, 409)) cluster.site.log(`${cluster.name} ${name} ${key}: ${messageOf(error)}`);
    };
    this.queue = new Queue(reconcile, report, cluster.site.signal);
    cache.onChange(({ metadata }) => this.wake(metadata));
    this.wakeAll();
  }

  wake(ref: Ref): void {
    this.queue.add(keyOf(ref));
  }

  wakeAll(): void {
    for (const { metadata } of this.cache.list()) this.wake(metadata);
  }

  /** Follows another kind. Without `concerned`, its changes wake every object. */
  on<O extends KubeObject>(
    resource: Resource<O>,
    concerned?: (other: O) => (Ref | undefined)[],
    cluster = this.cluster,
  ): this {
    this.clusters.add(cluster);
    cluster.cache(resource).onChange((other) => {
      if (!concerned) return this.wakeAll();
      for (const ref of concerned(other)) if (ref) this.wake(ref);
    });
    return this;
  }
}

/** For `on`: the object of the same name. */
export const namesake = ({ metadata }: KubeObject): Ref[] => [metadata];

/** KubeVirt's and medik8s' controllers retry a refused request from 5 ms up to 1000 s. Any change to the object retries at once. */
export class Retries {
  private readonly failures = new Map<string, number>();

  failed({ metadata }: KubeObject): number {
    const failures = this.failures.get(metadata.uid) ?? 0;
    this.failures.set(metadata.uid, failures + 1);
    return Math.min(5 * 2 ** failures, 1_000_000);
  }

  succeeded({ metadata }: KubeObject): void {
    this.failures.delete(metadata.uid);
  }
}
