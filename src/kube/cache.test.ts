import { setImmediate } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { Cache } from './cache';
import type { ClientOptions } from './client';
import { messageOf } from './errors';
import { FakeApi, lifetime, serve, thing, Things, until } from './testing/server';

async function follow(options: ClientOptions = {}, prepare = (_: FakeApi) => {}) {
  const api = new FakeApi();
  api.items = [thing('a'), thing('b')];
  prepare(api);
  const errors: string[] = [];
  const onHealth = () => cache.error && errors.push(messageOf(cache.error));
  const cache: Cache<ReturnType<typeof thing>> = new Cache((await serve(api.handler))(options), Things, { onHealth });
  await cache.start(lifetime().signal);
  if (cache.served) await until(() => expect(api.watches.size).toBe(1));
  const holds = (...names: string[]) =>
    until(() => expect(cache.list().map(({ metadata }) => metadata.name)).toEqual(names));
  return { api, cache, errors, holds };
}

describe('a cache', () => {
  it('follows events without listing again', async () => {
    const { api, holds } = await follow();
    api.send('ADDED', thing('c', '101'));
    api.send('BOOKMARK', { metadata: { resourceVersion: '102' } });
    api.send('DELETED', thing('a', '103'));
    await holds('b', 'c');
    expect(api.lists).toBe(1);
  });

  it('is unhealthy after a reset until it has listed what it missed', async () => {
    const { api, cache, holds } = await follow();
    api.failure = 503;
    api.reset();
    await until(() => expect(cache.healthy).toBe(false));
    await holds('a', 'b');

    api.items = [thing('b'), thing('c')];
    api.failure = undefined;
    await holds('b', 'c');
    await until(() => expect(cache.healthy).toBe(true));
  });

  it('takes in no event once it has been stopped', async () => {
    const api = new FakeApi();
    const [cache, stop] = [new Cache((await serve(api.handler))(), Things), lifetime()];
    await cache.start(stop.signal);
    await until(() => expect(api.watches.size).toBe(1));

    stop.abort();
    api.send('ADDED', thing('late', '200'));

    await until(() => expect(api.watches.size === 0 || cache.size > 0).toBe(true));
    expect(cache.list()).toEqual([]);
  });

  it('takes in no list once it has been stopped', async () => {
    const stop = lifetime();
    const page = { metadata: { resourceVersion: '1' }, items: [thing('late')] };
    const client = (await serve(() => undefined))();
    client.pages = async function* () {
      stop.abort();
      yield page;
    };
    const cache = new Cache(client, Things);
    void cache.start(stop.signal);
    await setImmediate();
    expect(cache.list()).toEqual([]);
  });

  it('lists again after a 410, which is no fault', async () => {
    const { api, errors, holds } = await follow();
    api.items = [thing('b')];
    api.send('ERROR', { code: 410, message: 'too old resource version' });
    await holds('b');
    expect(errors).toEqual([]);
  });

  it('gives up on a connection that has gone silent', async () => {
    const { api, errors, holds } = await follow({ watchSeconds: 1, timeoutMs: 1000 });
    api.items = [thing('c')];
    await holds('c');
    expect(errors).toContain('the server did not answer in time');
  });

  it('is empty and healthy while its kind is missing, and fills when it appears', async () => {
    const { api, cache, holds } = await follow({}, (api) => (api.failure = 404));
    expect(cache).toMatchObject({ healthy: true, served: false, size: 0 });
    api.failure = undefined;
    await holds('a', 'b');
    expect(cache.served).toBe(true);
  });

  it('does not take a passing 404 to mean that everything was deleted', async () => {
    const { api, cache } = await follow();
    let deletions = 0;
    cache.onChange((_object, _previous, deleted) => (deletions += Number(deleted)));
    api.failure = 404;
    api.reset();
    await until(() => expect(messageOf(cache.error)).toBe('failure 404'));
    api.failure = undefined;
    await until(() => expect(cache.healthy).toBe(true));
    expect(deletions).toBe(0);
  });

  it('keeps the answer to its own write over an older event', async () => {
    const { api, cache, holds } = await follow();
    cache.absorb(thing('a', '200'));
    api.send('MODIFIED', thing('a', '150'));
    api.send('ADDED', thing('c', '151'));
    await holds('a', 'b', 'c');
    expect(cache.get({ name: 'a' })?.metadata.resourceVersion).toBe('200');
  });

  it('catches up with an object that refuses a write, without waiting for the watch', async () => {
    const { api, cache } = await follow({}, (api) => api.store(thing('a')));
    api.watches.clear();
    api.store(thing('a'));
    const approve = () => cache.patch(cache.get({ name: 'a' })!, { spec: { approved: true } });

    await expect(approve()).rejects.toMatchObject({ code: 409 });
    await expect(approve()).resolves.toMatchObject({ spec: { approved: true } });
  });

  it('weighs what it holds after a list, a change, a deletion and another list', async () => {
    const { api, cache, holds } = await follow({ maxHeldBytes: 2000 });
    const weight = () => cache.list().reduce((sum, object) => sum + JSON.stringify(object).length, 0);
    expect(cache.heldBytes).toBe(weight());

    api.send('MODIFIED', thing('b', '101', { data: 'more' }));
    api.send('DELETED', thing('a', '102', { data: 'never held' }));
    await holds('b');
    expect(cache.heldBytes).toBe(weight());

    api.items = [thing('c'), thing('d')];
    api.reset();
    await holds('c', 'd');
    expect(cache.heldBytes).toBe(weight());
  });

  it('limits what it holds, not what has passed through it', async () => {
    const { api, errors, holds } = await follow({ maxHeldBytes: 2000 });
    const bulk = { data: 'x'.repeat(1000) };
    for (let version = 101; version < 120; version++) api.send('MODIFIED', thing('a', String(version), bulk));
    api.send('ADDED', thing('c', '120'));
    await holds('a', 'b', 'c');
    expect(errors).toEqual([]);

    api.send('ADDED', thing('d', '121', bulk));
    await until(() => expect(errors).toContain('its things take more than the limit of 2000 bytes'));
  });

  it.each([
    ['too much', thing('c', '1', { data: 'x'.repeat(3000) }), 'more than the limit of 2000 bytes'],
    ['an endless name', thing('c'.repeat(300)), 'a name of more than 253 characters'],
  ])('refuses a list with %s', async (_, object, problem) => {
    const { api, cache, holds } = await follow({ maxHeldBytes: 2000 });
    api.items = [object];
    api.reset();
    await until(() => expect(messageOf(cache.error)).toContain(problem));
    await holds('a', 'b');
  });
});
