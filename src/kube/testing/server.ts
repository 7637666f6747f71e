import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createSecureServer } from 'node:http2';
import { createServer } from 'node:https';
import type { AddressInfo, Server, Socket } from 'node:net';
import { onTestFinished, vi } from 'vitest';
import { Authority } from '../../../integration-tests/lab/control-plane/certificates';
import { type KubeObject, resource } from '../../api/object';
import { readText } from '../body';
import { Client, type ClientOptions } from '../client';

export const Things = resource('example.test/v1', 'Thing');

export const thing = (name: string, resourceVersion = '1', rest: object = {}) =>
  ({ metadata: { name, uid: `${name}-uid`, resourceVersion }, ...rest }) as KubeObject;

export const until = (assertion: () => unknown) => vi.waitFor(assertion, { timeout: 50_000, interval: 10 });

export const answer = (response: ServerResponse, body: unknown, code = 200) =>
  void response.writeHead(code).end(JSON.stringify(body));

export function lifetime() {
  const abort = new AbortController();
  onTestFinished(() => abort.abort());
  return abort;
}

type Handler = (url: URL, response: ServerResponse, request: IncomingMessage) => unknown;

const authority = await Authority.create('test');
export const certificate = await authority.issue('server');

/** Listens on loopback until the test ends. */
export async function listen(server: Server) {
  const sockets: Socket[] = [];
  server.on('connection', (socket) => sockets.push(socket));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  const { port } = server.address() as AddressInfo;
  const connection = { server: `https://127.0.0.1:${port}`, tls: { ca: authority.cert }, headers: async () => ({}) };
  const connect = (options: ClientOptions = {}) =>
    new Client(connection, { signal: lifetime().signal, timeoutMs: 50_000, ...options });
  return { port, sockets, connection, connect };
}

/** Returns a way to make clients for it. */
export async function serve(handler: Handler, protocol = 'HTTP/2') {
  const respond = (request, response) => handler(new URL(request.url, 'https://test'), response, request);
  return (await listen((protocol === 'HTTP/2' ? createSecureServer : createServer)(certificate, respond))).connect;
}

/** One kind's list, watch, create and replace, with the controls that a test needs to break them. */
export class FakeApi {
  items: KubeObject[] = [];
  /** Answers every request with this status. */
  failure: number | undefined;
  /** Answers every watch with this status. */
  watchFailure: number | undefined;
  retryAfter: string | undefined;
  requests = 0;
  lists = 0;
  readonly watches = new Set<ServerResponse>();
  private version = 100;

  readonly handler: Handler = async (url, response, request) => {
    this.requests++;
    if (this.retryAfter) response.setHeader('retry-after', this.retryAfter);
    if (this.failure) return answer(response, { message: `failure ${this.failure}` }, this.failure);
    if (request.method !== 'GET') return this.write(JSON.parse(await readText(request, Infinity)), response);
    if (!url.searchParams.has('watch')) {
      this.lists++;
      return answer(response, { metadata: { resourceVersion: String(this.version) }, items: this.items });
    }
    if (this.watchFailure) return answer(response, { message: 'no watching' }, this.watchFailure);
    this.watches.add(response.once('close', () => this.watches.delete(response)));
    response.flushHeaders();
    const since = Number(url.searchParams.get('resourceVersion'));
    for (const object of this.items.filter(({ metadata }) => Number(metadata.resourceVersion) > since)) {
      response.write(`${JSON.stringify({ type: 'MODIFIED', object })}\n`);
    }
  };

  send(type: string, object: object) {
    for (const watch of this.watches) watch.write(`${JSON.stringify({ type, object })}\n`);
  }

  reset() {
    for (const watch of this.watches) watch.destroy(new Error('reset'));
  }

  /** Makes this the only object. */
  store(object: KubeObject) {
    const metadata = { ...object.metadata, uid: 'uid', resourceVersion: String(++this.version) };
    this.items = [{ ...object, metadata }];
    this.send('MODIFIED', this.items[0]!);
  }

  private write(object: KubeObject, response: ServerResponse) {
    if (object.metadata.resourceVersion !== this.items[0]?.metadata.resourceVersion) return answer(response, {}, 409);
    this.store(object);
    answer(response, this.items[0]);
  }
}
