import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { Agent } from 'node:https';
import type { AddressInfo, Socket } from 'node:net';
import { join } from 'node:path';
import { createProxyServer, type ProxyServerOptions } from 'httpxy';
import sirv from 'sirv';
import type { Connection } from '../../src/kube/connection';
import { API_PATH, PLUGIN_PATH, USER_COOKIE } from './paths';

export interface ConsoleOptions {
  /** 0 takes a free one. */
  port: number;
  /** The folder that holds `plugin` and `console`. */
  distDir: string;
  /** Must be allowed to impersonate. */
  connection: Connection;
}

export interface RunningConsole {
  url: string;
  close: () => Promise<void>;
}

/** Serves the development console and the built plugin on loopback, and forwards their API calls. */
export async function startConsole({ port, distDir, connection }: ConsoleOptions): Promise<RunningConsole> {
  const servePlugin = sirv(join(distDir, 'plugin'), { dev: true });
  const serveConsole = sirv(join(distDir, 'console'), { dev: true, single: true, ignores: false });
  const agent = new Agent({ ...connection.tls, keepAlive: true });
  const proxy = createProxyServer({ target: connection.server, agent, changeOrigin: true });

  async function credentialsFor(request: IncomingMessage): Promise<ProxyServerOptions> {
    const user = new RegExp(`(?:^|; )${USER_COOKIE}=([^;]+)`).exec(request.headers.cookie ?? '')?.[1];
    delete request.headers.cookie;
    return {
      headers: { ...(await connection.headers()), ...(user && { 'impersonate-user': decodeURIComponent(user) }) },
    };
  }

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    response.setHeader('x-frame-options', 'DENY');
    if (!isOwn(request))
      response.writeHead(403).end('The development console answers only its own pages, on localhost.');
    else if (stripPrefix(request, API_PATH)) await proxy.web(request, response, await credentialsFor(request));
    else if (stripPrefix(request, PLUGIN_PATH)) servePlugin(request, response);
    else serveConsole(request, response);
  }

  async function upgrade(request: IncomingMessage, socket: Socket, head: Buffer): Promise<void> {
    if (!isOwn(request) || !stripPrefix(request, API_PATH)) socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    else await proxy.ws(request, socket, await credentialsFor(request), head);
  }

  const sockets = new Set<Socket>();
  const server = createServer((request, response) => {
    answer(request, response).catch((error: Error) => {
      if (response.headersSent) response.destroy();
      else response.writeHead(502).end(`The API server could not be asked: ${error.message}`);
    });
  });
  server.on('upgrade', (request, socket, head) => {
    upgrade(request, socket as Socket, head).catch(() => socket.destroy());
  });
  server.on('connection', (socket) => {
    sockets.add(socket);
    socket.on('error', () => socket.destroy()).on('close', () => sockets.delete(socket));
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: async () => {
      const closed = once(server.close(), 'close');
      for (const socket of sockets) socket.destroy();
      agent.destroy();
      await closed;
    },
  };
}

/** We add an administrator's credentials, so another site must not reach us by DNS rebinding or from its own pages. */
function isOwn({ url, headers: { host = '', origin, 'sec-fetch-site': site } }: IncomingMessage): boolean {
  const callsApiFromElsewhere = url?.startsWith(API_PATH) && (site === 'cross-site' || site === 'same-site');
  return (
    /^(127\.0\.0\.1|localhost)(:\d+)?$/.test(host) &&
    (origin === undefined || origin === `http://${host}`) &&
    !callsApiFromElsewhere
  );
}

function stripPrefix(request: IncomingMessage, prefix: string): boolean {
  if (!request.url?.startsWith(`${prefix}/`)) return false;
  request.url = request.url.slice(prefix.length);
  return true;
}
