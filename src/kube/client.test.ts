import { constants } from 'node:http2';
import { describe, expect, it } from 'vitest';
import { readText } from './body';
import { MAX_RESPONSE_BYTES, pathOf } from './client';
import { messageOf } from './errors';
import { answer, serve as serveOver, thing, Things } from './testing/server';

const ref = { name: 'a' };

describe.each(['HTTP/2', 'HTTP/1.1'])('the client, over %s', (protocol) => {
  const serve = (handler) => serveOver(handler, protocol);

  it('lists page by page', async () => {
    const connect = await serve((url, response) => {
      const isLast = url.searchParams.get('continue') === 'next';
      answer(response, { metadata: { continue: isLast ? '' : 'next' }, items: [thing(isLast ? 'b' : 'a')] });
    });
    expect((await connect().list(Things)).map(({ metadata }) => metadata.name)).toEqual(['a', 'b']);
  });

  it('stops following a list that never ends', async () => {
    const connect = await serve((_, response) =>
      answer(response, { metadata: { continue: 'more' }, items: [thing('a')] }),
    );
    await expect(connect({ maxHeldBytes: 1000 }).list(Things)).rejects.toThrow('more than the limit of 1000 bytes');
    await expect(connect().list(Things)).rejects.toThrow('more things than the limit');
  });

  it('refuses an answer, or an event, that is too large', async () => {
    const client = (await serve((_, response) => response.end(Buffer.alloc(MAX_RESPONSE_BYTES + 1, 'x'))))();
    await expect(client.get(Things, ref)).rejects.toThrow('larger than the limit');
    const events = await client.watch(Things, {}, '1');
    await expect(events[Symbol.asyncIterator]().next()).rejects.toThrow('larger than the limit');
  });

  it('gives up on an answer that trickles for ever', async () => {
    const connect = await serve((_, response) => {
      const timer = setInterval(() => response.write(' '), 10);
      response.on('close', () => clearInterval(timer));
    });
    expect(await connect({ timeoutMs: 200 }).get(Things, ref).catch(messageOf)).toMatch(/in time|timeout/i);
  });

  it('gives up on a watch that is never accepted', async () => {
    const client = (await serve(() => undefined))({ timeoutMs: 200, watchSeconds: 3600 });
    expect(await client.watch(Things, {}, '1').catch(messageOf)).toMatch(/in time|timeout/i);
  });

  it('takes no answer that was cut off for a whole one', async () => {
    const responses = [];
    const connect = await serve((_, response) => responses.push(response) && response.flushHeaders());
    const events = await connect().watch(Things, {}, '1');
    if (protocol === 'HTTP/2') responses[0].stream.close(constants.NGHTTP2_CANCEL);
    else responses[0].destroy();
    await expect(events[Symbol.asyncIterator]().next()).rejects.toThrow();
  });

  it('takes no empty answer for an object that is missing', async () => {
    const client = (await serve((_, response) => response.end()))();
    await expect(client.find(Things, ref)).rejects.toThrow();
  });

  it("sends a deletion's preconditions", async () => {
    let sent;
    const connect = await serve(async (_, response, request) => {
      sent = JSON.parse(await readText(request, Infinity));
      answer(response, {});
    });
    await connect().delete(Things, { ...ref, uid: 'u1' });
    expect(sent).toEqual({ preconditions: { uid: 'u1' } });
  });

  it('ends its watches when it is closed, and sends nothing more', async () => {
    const client = (await serve((_, response) => response.flushHeaders()))();
    const events = await client.watch(Things, {}, '1');
    client.close();
    await expect(events[Symbol.asyncIterator]().next()).rejects.toThrow();
    await expect(client.get(Things, ref)).rejects.toThrow('has been closed');
  });

  it('follows no redirect', async () => {
    const paths: string[] = [];
    const connect = await serve((url, response) => {
      paths.push(url.pathname);
      response.writeHead(302, { location: '/elsewhere' }).end();
    });
    await expect(connect().get(Things, ref)).rejects.toMatchObject({ code: 302 });
    expect(paths).toEqual([pathOf(Things, ref)]);
  });

  it("cuts a server's message short, and leaves a webhook's secret path out of it", async () => {
    const url = 'https://guest-drain-controller.guest-drain.svc:443';
    let message = 'x'.repeat(10_000);
    const client = (await serve((_, response) => answer(response, { message }, 500)))();
    expect(await client.get(Things, ref).catch(messageOf)).toHaveLength(500);

    message = `failed calling webhook "eviction.guestdrain.io": Post "${url}/s3cret/eviction?timeout=5s": EOF`;
    expect(await client.get(Things, ref).catch(messageOf)).toBe(
      `failed calling webhook "eviction.guestdrain.io": Post "${url}": EOF`,
    );
  });

  it('sends no write that the fence refuses', async () => {
    const methods: string[] = [];
    const connect = await serve((_, response, { method }) => answer(response, methods.push(method!)));
    const client = connect({
      beforeWrite() {
        throw new Error('fenced');
      },
    });
    await expect(client.delete(Things, ref)).rejects.toThrow('fenced');
    await client.get(Things, ref);
    expect(methods).toEqual(['GET']);
  });
});

it('keeps a name inside its path segment', () => {
  expect(pathOf(Things, { name: '../secrets?x' })).toBe('/apis/example.test/v1/things/..%2Fsecrets%3Fx');
  for (const name of ['', '.', '..']) expect(() => pathOf(Things, { name })).toThrow("is not an object's name");
});

it('takes a timeout that is no whole number, as a third of a Lease may be', async () => {
  const connect = await serveOver((_, response) => answer(response, {}));
  expect(await connect({ timeoutMs: 100_000 / 3 }).request('GET', '/version')).toEqual({});
});
