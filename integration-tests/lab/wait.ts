import { setTimeout } from 'node:timers/promises';

interface Patience {
  timeoutMs?: number;
  intervalMs?: number;
}

type Falsy = false | undefined | null | 0 | '';

/** Resolves with the first truthy answer. The limit is generous: it is there to name a hang, not to time anything. */
export async function until<T>(
  what: string | (() => string),
  look: () => T | Falsy | Promise<T | Falsy>,
  { timeoutMs = 240_000, intervalMs = 50 }: Patience = {},
): Promise<T> {
  const deadline = performance.now() + timeoutMs;
  for (;;) {
    const answer = await look();
    if (answer) return answer;
    if (performance.now() > deadline)
      throw new Error(`Gave up waiting for ${typeof what === 'string' ? what : what()}.`);
    await setTimeout(intervalMs);
  }
}
