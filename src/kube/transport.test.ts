import { constants, createSecureServer, type ServerHttp2Stream } from 'node:http2';
import { connect as dial, createServer } from 'node:net';
import { describe, expect, it } from 'vitest';
import { messageOf } from './errors';
import { certificate, listen, thing, Things, until } from './testing/server';

const ref = { name: 'a' };
const times = <T>(count: number, work: () => Promise<T>) => Promise.all(Array.from({ length: count }, work));
const next = <T>(events: AsyncIterable<T>) => events[Symbol.asyncIterator]().next();
const EVENT = `${JSON.stringify({ type: 'ADDED', object: thing('a') })}\n`;

function reset(stream: ServerHttp2Stream, code?: number) {
  stream.close(code);
  return true;
}

/** Answers requests and leaves watches open, unless `intercept` has dealt with the stream. */
async function start({ maxConcurrentStreams = 100, intercept = (_: ServerHttp2Stream): unknown => false } = {}) {
  const watches: ServerHttp2Stream[] = [];
  const server = createSecureServer({ ...certificate, settings: { maxConcurrentStreams } });
  server.on('stream', (stream, headers) => {
    stream.on('error', () => undefined).resume();
    if (intercept(stream)) return;
    stream.respond({ ':status': 200 });
    if (headers[':path']!.includes('watch=true')) watches.push(stream);
    else stream.end('{}');
  });
  return { ...(await listen(server)), watches };
}

describe('HTTP/2', () => {
  it('carries watches and a burst of writes over one connection', async () => {
    const { connect, sockets } = await start();
    const client = connect();
    await times(7, () => client.watch(Things, {}, '1'));
    for (let burst = 0; burst < 3; burst++) await times(30, () => client.create(Things, thing('a')));
    expect(sockets).toHaveLength(1);
  });

  it.each([100, 5])('lets no request wait behind watches that take all %i streams', async (maxConcurrentStreams) => {
    const { connect, sockets } = await start({ maxConcurrentStreams });
    const client = connect();
    for (let count = 0; count < maxConcurrentStreams; count++) await client.watch(Things, {}, '1');
    await client.get(Things, ref);
    expect(sockets).toHaveLength(2);
  });

  it('goes on with a watch, and opens another connection, when the server says to go away', async () => {
    const { connect, sockets, watches } = await start();
    const client = connect();
    const events = await client.watch(Things, {}, '1');

    watches[0]!.session!.close();
    await client.get(Things, ref);
    watches[0]!.write(EVENT);

    expect((await next(events)).value).toMatchObject({ type: 'ADDED' });
    expect(sockets).toHaveLength(2);
  });

  it('repeats a write only if the server says that it has not acted on it, and only once', async () => {
    const { NGHTTP2_REFUSED_STREAM: refused, NGHTTP2_INTERNAL_ERROR: broken } = constants;
    let codes: number[] = [];
    const { connect } = await start({ intercept: (stream) => codes.length > 0 && reset(stream, codes.shift()) });
    const client = connect();
    const create = () => client.create(Things, thing('a'));

    codes = [refused];
    await expect(create()).resolves.toEqual({});
    codes = [refused, refused];
    await expect(create()).rejects.toThrow('REFUSED_STREAM');
    codes = [broken];
    await expect(create()).rejects.toThrow('INTERNAL_ERROR');
  });

  it('does not take a GOAWAY with the code of a refusal for one', async () => {
    let seen = 0;
    function intercept({ session, id }) {
      session.goaway(constants.NGHTTP2_REFUSED_STREAM, id);
      return ++seen;
    }
    const { connect } = await start({ intercept });
    await expect(connect().create(Things, thing('a'))).rejects.toThrow();
    expect(seen).toBe(1);
  });

  it('asks the fence again before it repeats a write', async () => {
    let isLeading = true;
    function intercept(stream) {
      isLeading = false;
      return reset(stream, constants.NGHTTP2_REFUSED_STREAM);
    }
    const { connect } = await start({ intercept });
    const client = connect({ beforeWrite: () => expect(isLeading, 'fenced').toBe(true) });
    await expect(client.create(Things, thing('a'))).rejects.toThrow('fenced');
  });

  it('opens no connection for each request to a server that allows no streams', async () => {
    const { connect, sockets } = await start({ maxConcurrentStreams: 0 });
    const client = connect({ timeoutMs: 100 });
    for (let count = 0; count < 6; count++) await expect(client.get(Things, ref)).rejects.toThrow();
    await until(() => expect(sockets.filter(({ destroyed }) => !destroyed).length).toBeLessThan(2));
  });

  it('drops a connection that a proxy keeps open to a server that has gone, and makes another', async () => {
    const { port } = await start();
    const proxy = await listen(
      createServer((socket) => {
        const upstream = dial(port, '127.0.0.1').on('error', () => undefined);
        socket
          .on('error', () => undefined)
          .pipe(upstream)
          .pipe(socket);
      }),
    );
    const client = proxy.connect({ timeoutMs: 1500, watchSeconds: 3600 });
    // On a busy machine the first tries may run out of time.
    const events = await until(() => client.watch(Things, {}, '1'));

    for (const socket of proxy.sockets) socket.unpipe();

    expect(await next(events).catch(messageOf)).toBe('the server stopped answering');
    await until(() => client.get(Things, ref));
  });

  it('takes up new certificates for new requests, and lets watches run on', async () => {
    const { connect, connection, watches } = await start();
    const client = connect();
    const events = await client.watch(Things, {}, '1');

    connection.tls = {};
    await expect(client.get(Things, ref)).rejects.toThrow('certificate');

    watches[0]!.write(EVENT);
    expect((await next(events)).value).toMatchObject({ type: 'ADDED' });
  });
});
