import { afterEach, describe, expect, it, vi } from 'vitest';
import type { KubeObject } from '../api/object';
import * as backoff from './backoff';
import { Cache, type CacheOptions } from './cache';
import type { ClientOptions } from './client';
import { followStorageVersion } from './definitions';
import { evenIfStale, WatchLostError } from './staleness';
import { FakeApi, lifetime, serve, thing, Things, until } from './testing/server';

afterEach(() => void vi.restoreAllMocks());

/** Notes each pause that is asked for, and cuts it short. */
function notePauses() {
  const pauses: number[] = [];
  const { pause } = backoff;
  vi.spyOn(backoff, 'pause').mockImplementation((ms, signal) => (pauses.push(ms), pause(1, signal)));
  return pauses;
}

async function follow(faults: Partial<FakeApi>, options: CacheOptions<KubeObject> = {}, client: ClientOptions = {}) {
  const api = Object.assign(new FakeApi(), { items: [thing('a')] }, faults);
  const cache = new Cache((await serve(api.handler))(client), Things, options);
  void cache.start(lifetime().signal);
  return { api, cache };
}

describe('a cache that refuses stale reads', () => {
  it('throws at every kind of read until it is current, but not for its listeners', async () => {
    const { api, cache } = await follow({ failure: 403 }, { refusesStaleReads: true });
    const byName = cache.index(({ metadata }) => metadata.name);
    const heard: number[] = [];
    cache.onChange(() => heard.push(cache.list().length));
    expect(() => cache.list()).toThrow('things: no list has arrived yet');

    await until(() => expect(() => cache.list()).toThrow('things: failure 403'));
    expect(() => cache.get({ name: 'a' })).toThrow(WatchLostError);
    expect(() => byName('a')).toThrow(WatchLostError);
    expect(evenIfStale(() => cache.list())).toEqual([]);

    api.failure = undefined;
    await until(() => expect(byName('a')).toHaveLength(1));
    expect(heard).toEqual([1]);
  });

  it('takes a kind that is not served for empty only while nothing needs it', async () => {
    let isNeeded = false;
    const { cache } = await follow({ failure: 404 }, { refusesStaleReads: true, isNeeded: () => isNeeded });
    await cache.firstSync;
    expect(cache.list()).toEqual([]);
    isNeeded = true;
    expect(() => cache.list()).toThrow('the cluster does not serve things in example.test/v1');
  });

  it.each([
    [true, 1],
    [false, 0],
  ])('after a lasting 404, with the kind needed: %s, holds %i objects', async (isNeeded, size) => {
    const pauses = notePauses();
    const { api, cache } = await follow({}, { isNeeded: () => isNeeded });
    await until(() => expect(api.watches.size).toBe(1));
    api.failure = 404;
    api.reset();
    await until(() => expect(pauses.length).toBeGreaterThan(20));
    expect(cache).toMatchObject({ size, healthy: !isNeeded });
  });
});

describe('a cache asks again', () => {
  it.each([
    ['too much', thing('big', '1', { data: 'x'.repeat(3000) })],
    ['an endless name', thing('c'.repeat(300))],
  ])('only after minutes, for a list with %s', async (_, object) => {
    const pauses = notePauses();
    await follow({ items: [object] }, {}, { maxHeldBytes: 2000 });
    await until(() => expect(pauses[0]).toBe(300_000));
  });

  it.each([403, 410])('ever more rarely, and stays unhealthy, when each list is followed by a %i', async (code) => {
    const pauses = notePauses();
    // Each look at the clock takes a second, and so does each list.
    let now = 0;
    vi.spyOn(performance, 'now').mockImplementation(() => (now += 1000));
    const health: boolean[] = [];
    const { cache } = await follow({ watchFailure: code }, { onHealth: () => health.push(cache.healthy) });
    await until(() => expect(pauses.length).toBeGreaterThan(8));
    expect(pauses[0]).toBeLessThan(100);
    expect(pauses[8]).toBeGreaterThanOrEqual(100_000);
    expect(health.slice(1)).not.toContain(true);
    expect(cache.problem).toBe('no watching');
  });

  it.each([
    ['7', 7000],
    ['86400', 60_000],
  ])('no sooner than Retry-After: %s allows', async (retryAfter, ms) => {
    const pauses = notePauses();
    await follow({ failure: 429, retryAfter });
    await until(() => expect(pauses[0]).toBe(ms));
  });
});

it('a cache follows the version that its kind is stored in, and reports no deletion on the way', async () => {
  const apis = { v1: new FakeApi(), v2: new FakeApi(), v3: new FakeApi(), definitions: new FakeApi() };
  for (const shape of ['v1', 'v2', 'v3']) apis[shape].items = [thing('a', '1', { shape })];
  const connect = await serve((url, ...rest) =>
    apis[url.pathname.includes('apiextensions') ? 'definitions' : url.pathname.split('/')[3]!].handler(url, ...rest),
  );
  const define = (stored: string, ...served: string[]) => {
    const versions = ['v1', 'v2', 'v3'].map((name) => ({
      name,
      served: served.includes(name),
      storage: name === stored,
    }));
    apis.definitions.store(thing('things.example.test', '1', { spec: { versions } }));
  };
  const cache = new Cache(connect(), Things);
  const deletions = vi.fn();
  cache.onChange((_object, _previous, deleted) => deleted && deletions());
  const shows = (shape: string) => until(() => expect(cache.list()).toMatchObject([{ shape }]));
  const { signal } = lifetime();

  define('v1', 'v1', 'v2');
  await Promise.all([followStorageVersion(cache, ['v1', 'v2']).start(signal), cache.start(signal)]);
  await shows('v1');
  define('v2', 'v1', 'v2');
  await shows('v2');
  define('v3', 'v1', 'v3');
  await shows('v1');
  define('v1', 'v2');
  await shows('v2');
  expect(deletions).not.toHaveBeenCalled();
});
