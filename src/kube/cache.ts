import { type KubeObject, type Ref, keyOf, type Resource } from '../api/object';
import { backoffMs, pause } from './backoff';
import { LimitError } from './body';
import type { Client, Selection } from './client';
import { hasCode, ignoring, messageOf, retryAfterMs } from './errors';
import { areStaleReadsAllowed, evenIfStale, StaleViewError, WatchLostError } from './staleness';
import { Store } from './store';

export interface CacheOptions<T> extends Selection {
  /** Drops what nobody reads; by default, managedFields. A trimmed object must never be written back whole. */
  trim?: (object: T, earlier?: T) => T;
  /** Called whenever `synced` or `error` changes. */
  onHealth?: () => void;
  /** While this holds, a kind that is not served is a fault, and not an empty list. */
  isNeeded?: () => boolean;
  /** Once started, it throws WatchLostError at any read while it is not healthy. */
  refusesStaleReads?: boolean;
}

const MAX_RETRY_MS = 5_000;
/** The longest rest between downloads that lead nowhere. */
const MAX_REST_MS = 300_000;
/** Such downloads end up taking a hundredth of the time. */
const MAX_REST_FACTOR = 100;
/** A watch that breaks after this long has worked, and its failure is a new one. */
const LASTING_WATCH_MS = 10_000;
/** Keeps a server that ends every watch at once from being asked in a tight loop. */
const MIN_WATCH_MS = 1_000;
/** Kubernetes' own limit. A server that ignores it could fill our statuses and logs with one name. */
const MAX_NAME_LENGTH = 253;
/** About ten seconds of retries. */
const TRIES_BEFORE_FORGETTING = 8;
/** A watch may start too late to catch up, and so may the next. More of that in a row is a fault. */
const ROUTINE_EXPIRIES = 2;

const isNewer = (a: KubeObject, b: KubeObject): boolean =>
  Number(a.metadata.resourceVersion) > Number(b.metadata.resourceVersion);

/** One attempt to list and watch. */
interface Attempt {
  /** How long the pages of its list took to arrive, if any did. */
  listMs?: number;
  watchedFrom?: number;
}

/** A list is costly for both sides, so one that keeps leading nowhere is repeated ever more rarely. */
function restAfter(error: unknown, { listMs = 0 }: Attempt, wastedLists: number): number {
  if (error instanceof LimitError) return MAX_REST_MS;
  return Math.min(listMs * Math.min(2 ** wastedLists - 2, MAX_REST_FACTOR), MAX_REST_MS);
}

/** A store kept current by listing and watching. A kind that is not installed is empty until it appears. */
export class Cache<T extends KubeObject> extends Store<T> {
  /** A full list has arrived at least once. */
  synced = false;
  /** Why the contents may be stale. */
  error: unknown;
  /** False while the cluster does not serve the kind. */
  served = true;
  /** As JSON. Counted only if the client has a limit on it. */
  heldBytes = 0;

  private resourceVersion: string | undefined;
  /** The version of the kind that the contents were listed in. */
  private listedAs: string | undefined;
  private following: { lifetime: AbortSignal; stop: AbortController } | undefined;
  private markSynced = (): void => undefined;
  /** Resolves after the first list. */
  readonly firstSync = new Promise<void>((resolve) => (this.markSynced = resolve));

  constructor(
    readonly client: Client,
    public resource: Resource<T>,
    private readonly options: CacheOptions<T> = {},
  ) {
    super();
  }

  /** Why the contents cannot be trusted, in words. */
  get problem(): string | undefined {
    const isMissing = hasCode(this.error, 404) || (!this.served && this.isNeeded());
    if (isMissing) return `the cluster does not serve ${this.resource.plural} in ${this.resource.apiVersion}`;
    if (this.error !== undefined) return messageOf(this.error);
    return this.synced ? undefined : 'no list has arrived yet';
  }

  get healthy(): boolean {
    return this.problem === undefined;
  }

  /** Follows the cluster until the signal aborts, and takes in nothing after that. Resolves after the first list. */
  start(signal: AbortSignal): Promise<void> {
    signal.addEventListener('abort', () => this.following?.stop.abort(), { once: true });
    this.restart(signal);
    return this.firstSync;
  }

  /** Goes on with another version of the kind. Objects are replaced, and none is reported as deleted. */
  switchTo(resource: Resource<T>): void {
    if (resource.apiVersion === this.resource.apiVersion) return;
    this.resource = resource;
    if (this.following) this.restart(this.following.lifetime);
  }

  /** Throws WatchLostError unless the contents are current. */
  checkHealth(): void {
    const { problem } = this;
    if (problem !== undefined) throw new WatchLostError(`${this.resource.plural}: ${problem}`);
  }

  /** Takes in the answer to our own write, so that the next pass sees it before the watch does. */
  absorb(object: T): T {
    // A missing entry may already have been deleted; adding it would keep it for ever.
    if (this.peek(object.metadata)?.metadata.uid === object.metadata.uid) this.update(this.trim(object));
    return object;
  }

  /** Reads the object live, and throws StaleViewError unless it is as it was seen: the same version, or still absent. */
  async confirm(ref: Ref, seen: KubeObject | undefined): Promise<void> {
    const live = await this.readLive(ref);
    if (live?.metadata.resourceVersion === seen?.metadata.resourceVersion) return;
    if (live) this.absorb(live);
    throw new StaleViewError(`${this.resource.kind} ${keyOf(ref)} has changed since it was last seen`);
  }

  /** A merge patch that fails with 409 unless the object is still as we saw it. */
  async patch(seen: T, patch: { metadata?: object; spec?: object }): Promise<T> {
    const metadata = { ...patch.metadata, resourceVersion: seen.metadata.resourceVersion };
    try {
      return this.absorb(await this.client.patch(this.resource, seen.metadata, { ...patch, metadata }));
    } catch (error) {
      // An object that changes faster than its watch delivers would otherwise refuse every try.
      const live = hasCode(error, 409) && (await this.readLive(seen.metadata));
      if (live) this.absorb(live);
      throw error;
    }
  }

  protected override beforeRead(): void {
    if (this.options.refusesStaleReads && this.following && !areStaleReadsAllowed()) this.checkHealth();
  }

  /** As a list, which needs no right beyond those that the cache has already. */
  private async readLive({ namespace, name }: Ref): Promise<T | undefined> {
    const selection = { namespace, fieldSelector: `metadata.name=${name}` };
    return (await this.client.list(this.resource, selection).catch(ignoring(404)))?.[0];
  }

  private isNeeded(): boolean {
    return evenIfStale(() => this.options.isNeeded?.() ?? false);
  }

  private restart(lifetime: AbortSignal): void {
    this.following?.stop.abort();
    this.following = { lifetime, stop: new AbortController() };
    this.resourceVersion = undefined;
    if (!lifetime.aborted) void this.follow(this.following.stop.signal);
  }

  private async follow(signal: AbortSignal): Promise<void> {
    for (let failures = 0, wastedLists = 0; !signal.aborted;) {
      const attempt: Attempt = {};
      try {
        const startedAt = performance.now();
        await this.watch(this.resourceVersion ?? (await this.relist(attempt, signal)), attempt, signal);
        failures = wastedLists = 0;
        await pause(Math.max(0, startedAt + MIN_WATCH_MS - performance.now()), signal);
      } catch (error) {
        if (signal.aborted) return;
        if (performance.now() - (attempt.watchedFrom ?? Infinity) > LASTING_WATCH_MS) failures = wastedLists = 0;
        this.recoverFrom(error, ++failures);
        if (attempt.listMs !== undefined) wastedLists++;
        const restMs = restAfter(error, attempt, wastedLists);
        await pause(Math.max(backoffMs(failures, MAX_RETRY_MS), retryAfterMs(error), restMs), signal);
      }
    }
  }

  private recoverFrom(error: unknown, failures: number): void {
    // Always list again: after a broken watch, only a list proves that we are current.
    this.resourceVersion = undefined;
    // A kind is emptied before it is removed. One that vanishes whole may be a server that is still starting.
    const mayForget = (): boolean => this.size === 0 || (failures > TRIES_BEFORE_FORGETTING && !this.isNeeded());
    if (hasCode(error, 404) && mayForget()) {
      this.served = false;
      this.swapIn([], 0);
      this.setError(undefined);
    } else if (!hasCode(error, 410) || failures > ROUTINE_EXPIRIES) {
      this.setError(error);
    }
  }

  private setError(error: unknown): void {
    if (error === this.error) return;
    this.error = error;
    this.options.onHealth?.();
  }

  private async relist(attempt: Attempt, signal: AbortSignal): Promise<string> {
    const startedAt = performance.now();
    const objects: T[] = [];
    let resourceVersion = '';
    let bytes = 0;
    for await (const page of this.client.pages(this.resource, this.options)) {
      signal.throwIfAborted();
      attempt.listMs = performance.now() - startedAt;
      // Emptied, or the whole page would outlive the download of the next, and be copied at each collection.
      const trimmed = page.items.splice(0).map((item) => this.trim(item));
      for (const object of trimmed) bytes += this.client.weigh(object);
      this.client.checkRoom(this.resource, bytes);
      objects.push(...trimmed);
      resourceVersion = page.metadata.resourceVersion;
    }
    signal.throwIfAborted();
    const hasAppeared = !this.served;
    this.served = true;
    this.swapIn(objects, bytes);
    if (hasAppeared) this.options.onHealth?.();
    return (this.resourceVersion = resourceVersion);
  }

  private swapIn(objects: T[], bytes: number): void {
    this.heldBytes = bytes;
    const listed = new Map(objects.map((object) => [keyOf(object.metadata), object.metadata.uid]));
    for (const old of evenIfStale(() => this.list())) {
      if (listed.get(keyOf(old.metadata)) !== old.metadata.uid) this.delete(old);
    }
    const isSameShape = this.listedAs === this.resource.apiVersion;
    this.listedAs = this.resource.apiVersion;
    for (const object of objects) {
      // Not by age: a restored etcd counts from an earlier version.
      const isKnown = this.peek(object.metadata)?.metadata.resourceVersion === object.metadata.resourceVersion;
      if (!isKnown || !isSameShape) this.set(object);
    }
    if (this.synced) return;
    this.synced = true;
    this.error = undefined;
    this.markSynced();
    this.options.onHealth?.();
  }

  private async watch(from: string, attempt: Attempt, signal: AbortSignal): Promise<void> {
    const events = await this.client.watch(this.resource, this.options, from);
    attempt.watchedFrom = performance.now();
    // Not after the list already, or a kind that can be listed and not watched would seem to recover each time.
    if (!signal.aborted) this.setError(undefined);
    for await (const { type, object } of events) {
      signal.throwIfAborted();
      if (type === 'DELETED') this.forget(this.trim(object));
      else if (type !== 'BOOKMARK') this.update(this.trim(object));
      this.resourceVersion = object.metadata.resourceVersion;
      this.client.checkRoom(this.resource, this.heldBytes);
    }
  }

  private update(object: T): void {
    const known = this.peek(object.metadata);
    if (known && !isNewer(object, known)) return;
    this.heldBytes += this.client.weigh(object) - this.client.weigh(known);
    this.set(object);
  }

  private forget(object: T): void {
    this.heldBytes -= this.client.weigh(this.peek(object.metadata));
    this.delete(object);
  }

  private trim(object: T): T {
    const { name, namespace = '' } = object.metadata;
    if (Math.max(name.length, namespace.length) > MAX_NAME_LENGTH) {
      throw new LimitError(`one of its ${this.resource.plural} has a name of more than ${MAX_NAME_LENGTH} characters`);
    }
    if (this.options.trim) return this.options.trim(object, this.peek(object.metadata));
    const { managedFields, ...metadata } = object.metadata;
    return { ...object, metadata };
  }
}
