import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { Queue, type Reconcile } from './queue';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function start(reconcile: Reconcile) {
  const passes: string[] = [];
  const onError = vi.fn();
  const abort = new AbortController();
  const queue = new Queue((key) => (passes.push(key), reconcile(key)), onError, abort.signal);
  return { queue, passes, onError, abort };
}

const after = (ms: number) => vi.advanceTimersByTimeAsync(ms);
const takes = (ms: number) => new Promise<undefined>((resolve) => setTimeout(() => resolve(undefined), ms));

describe('the queue', () => {
  it('runs a key once for a burst, and once more for whatever came during the pass', async () => {
    const { queue, passes } = start(() => takes(100));
    const burst = () => ['a', 'a', 'a'].forEach((key) => queue.add(key));
    burst();
    await after(50);
    burst();
    await after(10);
    expect(passes).toEqual(['a']);
    await after(1000);
    expect(passes).toEqual(['a', 'a']);
  });

  it('gathers unhurried requests into one pass, which an urgent one brings forward', async () => {
    const { queue, passes } = start(async () => undefined);
    for (let tick = 0; tick < 10; tick++) {
      queue.add('a', 250);
      await after(30);
    }
    expect(passes).toHaveLength(1);
    queue.add('a');
    await after(1);
    expect(passes).toHaveLength(2);
    await after(1000);
    expect(passes).toHaveLength(2);
  });

  it('lets no stuck key hold up another', async () => {
    const { queue, passes } = start(() => new Promise(() => undefined));
    for (let index = 0; index < 100; index++) queue.add(`stuck-${index}`);
    queue.add('last');
    await after(1);
    expect(passes).toContain('last');
  });

  it('comes back when asked, however far off that is', async () => {
    const delays = [1000, 2 ** 40];
    const { queue, passes } = start(async () => delays.shift());
    queue.add('a');
    await after(990);
    expect(passes).toHaveLength(1);
    await after(60_000);
    expect(passes).toHaveLength(2);
    await after(3_600_000);
    expect(passes).toHaveLength(3);
  });

  it('retries a failure ever more slowly, and stops when its signal aborts', async () => {
    const { queue, passes, onError, abort } = start(() => Promise.reject(new Error('no')));
    queue.add('a');
    await after(60_000);
    expect(passes.length).toBeGreaterThan(10);
    expect(passes.length).toBeLessThan(20);

    abort.abort();
    await after(60_000);
    expect(onError).toHaveBeenCalledTimes(passes.length);
    expect(vi.getTimerCount()).toBe(0);
  });
});
