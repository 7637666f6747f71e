import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseDelay } from '../faults';
import { delayWatches, type LagRule, type LagSettings } from './watch-delayer';

export function parseLag(text: string): number {
  const delayMs = parseDelay(text);
  if (delayMs === Infinity) throw new Error('a watch cannot lag for ever; give a delay such as 250ms');
  return delayMs;
}

/** How late the product's watch events are. A proxy would cost CPU all the time, and hide outages from the product. */
export class WatchLag {
  private readonly file: string;
  private settings: LagSettings;
  private replicas = 0;

  constructor(
    private readonly dir: string,
    seed: string,
    limitMs: number,
  ) {
    this.file = join(dir, 'watch-lag.json');
    this.settings = { seed, limitMs, rules: [] };
    this.change({});
  }

  /** Options of Node.js that make one more replica obey. */
  nodeOptions(): string[] {
    const replica = String(++this.replicas);
    const preload = join(this.dir, `watch-lag-${replica}.cjs`);
    writeFileSync(preload, `(${String(delayWatches)})(...${JSON.stringify([this.file, replica])});`);
    return ['--require', preload];
  }

  /** Replaces the rule for the same watches, or without a delay lifts it. */
  setRule({ origin, plural, delayMs }: Partial<LagRule>): void {
    const others = this.settings.rules.filter((rule) => rule.origin !== origin || rule.plural !== plural);
    this.change({ rules: delayMs === undefined ? others : [...others, { origin, plural, delayMs }] });
  }

  reset(limitMs: number): void {
    this.change({ limitMs, rules: [] });
  }

  private change(settings: Partial<LagSettings>): void {
    this.settings = { ...this.settings, ...settings };
    // A replica never reads half a file.
    writeFileSync(`${this.file}.new`, JSON.stringify(this.settings));
    renameSync(`${this.file}.new`, this.file);
  }
}
