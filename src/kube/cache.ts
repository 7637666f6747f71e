import { type KubeObject, keyOf, type Resource } from '../api/object';
import { backoffMs, pause } from './backoff';
import type { Client, Selection } from './client';
import { hasCode } from './errors';
import { Store } from './store';

export interface CacheOptions<T> extends Selection {
  /** Drops what nobody reads; by default, managedFields. A trimmed object must never be written back whole. */
  trim?: (object: T) => T;
  /** Called whenever `synced` or `error` changes. */
  onHealth?: () => void;
}

const MAX_RETRY_MS = 5_000;
/** Keeps a server that ends every watch at once from being asked in a tight loop. */
const MIN_WATCH_MS = 1_000;
/** Kubernetes' own limit. A server that ignores it could fill our statuses and logs with one name. */
const MAX_NAME_LENGTH = 253;
/** About ten seconds of retries. */
const TRIES_BEFORE_FORGETTING = 8;

const isNewer = (a: KubeObject, b: KubeObject): boolean =>
  Number(a.metadata.resourceVersion) > Number(b.metadata.resourceVersion);

/** A store kept current by listing and watching. A kind that is not installed is empty until it appears. */
export class Cache<T extends KubeObject> extends Store<T> {
  /** A full list has arrived at least once. */
  synced = false;
  /** Why the contents may be stale. */
  error: unknown;
  /** Since when it has had no watch because of errors, on the monotonic clock. */
  failingSince = Infinity;
  /** False while the cluster does not serve the kind. */
  served = true;
  /** As JSON. Counted only if the client has a limit on it. */
  heldBytes = 0;

  private resourceVersion: string | undefined;
  private markSynced = (): void => undefined;
  private readonly firstSync = new Promise<void>((resolve) => (this.markSynced = resolve));

  constructor(
    readonly client: Client,
    readonly resource: Resource<T>,
    private readonly options: CacheOptions<T> = {},
  ) {
    super();
  }

  get healthy(): boolean {
    return this.synced && this.error === undefined;
  }

  /** Follows the cluster until the signal aborts, and takes in nothing after that. Resolves after the first list. */
  start(signal: AbortSignal): Promise<void> {
    this.onChange((object, previous, deleted) => {
      this.heldBytes += (deleted ? 0 : this.client.weigh(object)) - this.client.weigh(previous);
    });
    void this.follow(signal);
    return this.firstSync;
  }

  /** Takes in the answer to our own write, so that the next pass sees it before the watch does. */
  absorb(object: T): T {
    // A missing entry may already have been deleted; adding it would keep it for ever.
    if (this.get(object.metadata)?.metadata.uid === object.metadata.uid) this.update(this.trim(object));
    return object;
  }

  /** A merge patch that fails with 409 unless the object is still as we saw it. */
  async patch(seen: T, patch: { metadata?: object; spec?: object }): Promise<T> {
    const metadata = { ...patch.metadata, resourceVersion: seen.metadata.resourceVersion };
    return this.absorb(await this.client.patch(this.resource, seen.metadata, { ...patch, metadata }));
  }

  private async follow(signal: AbortSignal): Promise<void> {
    for (let failures = 0; !signal.aborted;) {
      try {
        const startedAt = performance.now();
        await this.watch(this.resourceVersion ?? (await this.relist(signal)), signal);
        failures = 0;
        await pause(Math.max(0, startedAt + MIN_WATCH_MS - performance.now()), signal);
      } catch (error) {
        if (signal.aborted) return;
        this.recoverFrom(error, ++failures);
        await pause(backoffMs(failures, MAX_RETRY_MS), signal);
      }
    }
  }

  private recoverFrom(error: unknown, failures: number): void {
    // Always list again: after a broken watch, only a list proves that we are current.
    this.resourceVersion = undefined;
    // A kind is emptied before it is removed. One that vanishes whole may be a server that is still starting.
    if (hasCode(error, 404) && (this.size === 0 || failures > TRIES_BEFORE_FORGETTING)) {
      this.served = false;
      this.failingSince = Infinity;
      this.swapIn([]);
    } else if (!hasCode(error, 410)) {
      this.error = error;
      this.failingSince = Math.min(this.failingSince, performance.now());
      this.options.onHealth?.();
    }
  }

  private async relist(signal: AbortSignal): Promise<string> {
    const objects: T[] = [];
    let resourceVersion = '';
    let bytes = 0;
    for await (const page of this.client.pages(this.resource, this.options)) {
      const trimmed = page.items.map((item) => this.trim(item));
      this.client.checkRoom(this.resource, (bytes += this.client.weigh(trimmed)));
      objects.push(...trimmed);
      resourceVersion = page.metadata.resourceVersion;
    }
    signal.throwIfAborted();
    this.served = true;
    this.swapIn(objects);
    return (this.resourceVersion = resourceVersion);
  }

  private swapIn(objects: T[]): void {
    const listed = new Map(objects.map((object) => [keyOf(object.metadata), object.metadata.uid]));
    for (const old of this.list()) if (listed.get(keyOf(old.metadata)) !== old.metadata.uid) this.delete(old);
    // Not by age: a restored etcd counts from an earlier version.
    for (const object of objects) {
      if (this.get(object.metadata)?.metadata.resourceVersion !== object.metadata.resourceVersion) this.set(object);
    }
    if (this.healthy) return;
    this.synced = true;
    this.error = undefined;
    this.markSynced();
    this.options.onHealth?.();
  }

  private async watch(from: string, signal: AbortSignal): Promise<void> {
    const events = await this.client.watch(this.resource, this.options, from);
    this.failingSince = Infinity;
    for await (const { type, object } of events) {
      signal.throwIfAborted();
      if (type === 'DELETED') this.delete(this.trim(object));
      else if (type !== 'BOOKMARK') this.update(this.trim(object));
      this.resourceVersion = object.metadata.resourceVersion;
      this.client.checkRoom(this.resource, this.heldBytes);
    }
  }

  private update(object: T): void {
    const known = this.get(object.metadata);
    if (!known || isNewer(object, known)) this.set(object);
  }

  private trim(object: T): T {
    const { managedFields, ...metadata } = object.metadata;
    if (Math.max(metadata.name.length, metadata.namespace?.length ?? 0) > MAX_NAME_LENGTH) {
      throw new Error(`one of its ${this.resource.plural} has a name of more than ${MAX_NAME_LENGTH} characters`);
    }
    return this.options.trim?.(object) ?? { ...object, metadata };
  }
}
