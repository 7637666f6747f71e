import { backoffMs } from './backoff';

/** One pass over a key. It returns how many milliseconds until it must run again, if it must. */
export type Reconcile = (key: string) => Promise<number | undefined>;

interface Entry {
  running: boolean;
  /** When its next pass is wanted, on the monotonic clock. */
  dueAt: number;
  failures: number;
  timer?: NodeJS.Timeout;
}

const MAX_RETRY_MS = 10_000;
/** Longer delays overflow Node's timers, and an early pass is harmless. */
const MAX_DELAY_MS = 3_600_000;

/** Runs each key serially and different keys in parallel, so one slow key never holds up another. */
export class Queue {
  private readonly entries = new Map<string, Entry>();

  constructor(
    private readonly reconcile: Reconcile,
    /** The key's next pass waits for this. */
    private readonly onError: (key: string, error: unknown) => void | Promise<void>,
    private readonly signal: AbortSignal,
  ) {}

  /** The earliest of the requests for a key counts, and one pass serves them all. */
  add(key: string, delayMs = 0): void {
    const entry = this.entries.get(key) ?? { running: false, dueAt: Infinity, failures: 0 };
    const dueAt = performance.now() + delayMs;
    if (dueAt >= entry.dueAt) return;
    this.entries.set(key, entry);
    entry.dueAt = dueAt;
    if (!entry.running) this.schedule(key, entry);
  }

  private schedule(key: string, entry: Entry): void {
    clearTimeout(entry.timer);
    const delayMs = Math.min(entry.dueAt - performance.now(), MAX_DELAY_MS);
    if (entry.dueAt === Infinity) {
      this.entries.delete(key);
    } else if (delayMs > 0) {
      entry.timer = setTimeout(() => void this.run(key, entry), Math.ceil(delayMs)).unref();
    } else {
      entry.running = true;
      // Events that arrived together share one pass.
      setImmediate(() => void this.run(key, entry));
    }
  }

  private async run(key: string, entry: Entry): Promise<void> {
    if (this.signal.aborted) return;
    entry.running = true;
    entry.dueAt = Infinity;
    try {
      this.add(key, (await this.reconcile(key)) ?? Infinity);
      entry.failures = 0;
    } catch (error) {
      if (!this.signal.aborted) await this.onError(key, error);
      this.add(key, backoffMs(++entry.failures, MAX_RETRY_MS));
    }
    entry.running = false;
    this.schedule(key, entry);
  }
}
