import { backoffMs } from './backoff';

/** One pass over a key. It returns how many milliseconds until it must run again, if it must. */
export type Reconcile = (key: string) => Promise<number | undefined>;

interface Entry {
  running: boolean;
  changedMeanwhile: boolean;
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
    private readonly onError: (key: string, error: unknown) => void,
    private readonly signal: AbortSignal,
  ) {}

  add(key: string): void {
    const entry = this.entries.get(key) ?? { running: false, changedMeanwhile: false, failures: 0 };
    this.entries.set(key, entry);
    entry.changedMeanwhile = true;
    if (entry.running) return;
    entry.running = true;
    clearTimeout(entry.timer);
    // Events that arrived together share one pass.
    setImmediate(() => void this.run(key, entry));
  }

  private async run(key: string, entry: Entry): Promise<void> {
    if (this.signal.aborted) return;
    entry.changedMeanwhile = false;
    let delayMs: number | undefined;
    try {
      delayMs = await this.reconcile(key);
      entry.failures = 0;
    } catch (error) {
      if (!this.signal.aborted) this.onError(key, error);
      delayMs = backoffMs(++entry.failures, MAX_RETRY_MS);
    }
    entry.running = false;

    if (entry.changedMeanwhile) this.add(key);
    else if (delayMs === undefined || delayMs === Infinity) this.entries.delete(key);
    else entry.timer = setTimeout(() => this.add(key), Math.min(Math.max(delayMs, 0), MAX_DELAY_MS)).unref();
  }
}
