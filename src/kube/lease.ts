import { type KubeObject, type Ref, resource } from '../api/object';
import { pause } from './backoff';
import { Cache } from './cache';
import type { Client } from './client';
import { retryAfterMs } from './errors';

interface Lease extends KubeObject {
  spec?: { holderIdentity?: string; leaseDurationSeconds?: number; acquireTime?: string; renewTime?: string };
}

export interface ElectionOptions {
  lease: Ref;
  identity: string;
  durationMs: number;
  onError: (error: unknown) => void;
}

const Leases = resource<Lease>('coordination.k8s.io/v1', 'Lease');
const CHECK_MS = 200;

/** The API server refuses any other precision. */
export const microTime = (ms: number): string => new Date(ms).toISOString().replace('Z', '000Z');

/** Leader election. Expiry is measured on this process's monotonic clock, never against another machine's. */
export class Election {
  private readonly leases: Cache<Lease>;
  private changedAt = performance.now();
  private heldUntil = 0;
  /** The server has asked us to stay away until then. */
  private throttledUntil = 0;

  /** Give it a client of its own, so that renewals never queue behind other work. */
  constructor(
    private readonly client: Client,
    private readonly options: ElectionOptions,
  ) {
    const { namespace, name } = options.lease;
    this.leases = new Cache(client, Leases, { namespace, fieldSelector: `metadata.name=${name}` });
    this.leases.onChange(() => (this.changedAt = performance.now()));
  }

  /** Ask before every write: a process that was frozen finds out here that another may have taken over. */
  get isLeading(): boolean {
    return performance.now() < this.heldUntil && this.isOurs();
  }

  /**
   * Campaigns and leads, term after term, and resolves after handing over when the signal aborts. `lead` gets a signal
   * for the end of its term. The next campaign waits for it to resolve, so that no work of one term acts in the next.
   */
  async run(signal: AbortSignal, lead: (term: AbortSignal) => void | Promise<void>): Promise<void> {
    void this.leases.start(signal);
    while (await this.campaign(signal)) {
      const term = new AbortController();
      const end = (): void => term.abort();
      signal.addEventListener('abort', end);
      const work = lead(term.signal);
      await this.renew(signal);
      signal.removeEventListener('abort', end);
      if (signal.aborted) break;
      this.heldUntil = 0;
      end();
      await work;
    }
    await this.resign();
  }

  private get renewMs(): number {
    return this.options.durationMs / 7.5;
  }

  /** False if the signal aborted first. */
  private async campaign(signal: AbortSignal): Promise<boolean> {
    while (!signal.aborted) {
      if (!this.isVacant()) await pause(CHECK_MS, signal);
      else if (await this.claim()) break;
      else await pause(this.renewMs, signal);
    }
    return !signal.aborted;
  }

  /** Until the lease is lost or the signal aborts. */
  private async renew(signal: AbortSignal): Promise<void> {
    for (await pause(this.renewMs, signal); !signal.aborted && this.isLeading; await pause(this.renewMs, signal)) {
      await this.claim();
    }
  }

  private get lease(): Lease | undefined {
    return this.leases.get(this.options.lease);
  }

  private isOurs(): boolean {
    return (this.lease?.spec?.holderIdentity ?? this.options.identity) === this.options.identity;
  }

  private isVacant(): boolean {
    const { holderIdentity, leaseDurationSeconds = 0 } = this.lease?.spec ?? {};
    const hasExpired = performance.now() - this.changedAt > leaseDurationSeconds * 1000;
    return this.leases.healthy && (!holderIdentity || this.isOurs() || hasExpired);
  }

  private async claim(): Promise<boolean> {
    const { lease } = this;
    const { identity, durationMs } = this.options;
    const sentAt = performance.now();
    if (sentAt < this.throttledUntil) return false;
    const now = microTime(Date.now());
    const spec = {
      holderIdentity: identity,
      leaseDurationSeconds: Math.ceil(durationMs / 1000),
      acquireTime: (this.isOurs() && lease?.spec?.acquireTime) || now,
      renewTime: now,
    };
    try {
      if (lease) this.leases.absorb(await this.client.replace(Leases, { ...lease, spec }));
      else await this.client.create(Leases, { metadata: this.options.lease, spec });
      // We stop well before the others start.
      this.heldUntil = sentAt + (durationMs * 2) / 3;
      return true;
    } catch (error) {
      this.throttledUntil = performance.now() + retryAfterMs(error);
      this.options.onError(error);
      return false;
    }
  }

  private async resign(): Promise<void> {
    const { lease, isLeading } = this;
    this.heldUntil = 0;
    if (!lease || !isLeading) return;
    await this.client
      .replace(Leases, { ...lease, spec: { ...lease.spec, holderIdentity: '' } })
      .catch(this.options.onError);
  }
}
