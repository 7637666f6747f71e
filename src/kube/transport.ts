import type { Socket } from 'node:net';
import { createSecureContext, type TLSSocket } from 'node:tls';
import { urlToHttpOptions } from 'node:url';
import { promisify } from 'node:util';
import { Agent, buildConnector, type Dispatcher, ProxyAgent } from 'undici';
import type { Connection } from './connection';
import { UnsentError } from './errors';
import type { Answer, Question } from './exchange';
import { Http2Connection } from './http2';

/** Finds a peer that vanished in about 15 s, long before a quiet watch's deadline would. */
const TCP_PROBES = { keepAlive: true, keepAliveInitialDelay: 5000 };

/**
 * The connections to one server, with one set of certificates. HTTP/1.1 needs one for each request in flight, and each
 * handshake takes milliseconds of the event loop, so it is only for a proxy, or a server that offers nothing else.
 */
export class Transport {
  private readonly connect: buildConnector.connector;
  private readonly http1: Dispatcher;
  private http2: Http2Connection[] = [];
  private offersHttp2: boolean;

  constructor(
    private readonly server: URL,
    readonly tls: Connection['tls'],
    private readonly timeoutMs: number,
    proxy?: string,
  ) {
    const { servername, rejectUnauthorized, ...certificates } = tls;
    const secureContext = createSecureContext(certificates);
    const options = { secureContext, servername, rejectUnauthorized, timeout: timeoutMs, ...TCP_PROBES };
    this.connect = buildConnector({ ...options, allowH2: true });
    const keepAliveTimeout = 30_000;
    this.http1 = proxy
      ? new ProxyAgent({ uri: proxy, requestTls: options, keepAliveTimeout })
      : new Agent({ connect: options, keepAliveTimeout });
    this.offersHttp2 = !proxy;
  }

  /** Resolves when the answer begins, which it must within the timeout. */
  send(question: Question): Promise<Answer> {
    return this.offersHttp2 ? this.connectionWithRoom().send(question) : this.overHttp1(question);
  }

  /** Without an error, what is under way runs to its end. */
  close(error?: Error): void {
    for (const connection of this.http2) connection.close(error);
    void (error ? this.http1.destroy(error) : this.http1.close());
  }

  private connectionWithRoom(): Http2Connection {
    const known = this.http2.find(({ hasRoom }) => hasRoom);
    if (known) return known;
    const fresh = new Http2Connection(this.server.origin, this.negotiate(), this.timeoutMs);
    this.http2 = [...this.http2.filter(({ isOver }) => !isOver), fresh];
    return fresh;
  }

  private async negotiate(): Promise<Socket> {
    const { host, protocol, port } = this.server;
    const hostname = urlToHttpOptions(this.server).hostname ?? '';
    const socket = (await promisify(this.connect)({ host, hostname, protocol, port })) as TLSSocket;
    if (socket.alpnProtocol === 'h2') return socket;
    socket.destroy();
    this.offersHttp2 = false;
    throw new UnsentError('the server offers no HTTP/2');
  }

  private async overHttp1(question: Question): Promise<Answer> {
    const { statusCode, headers, body } = await this.http1.request({
      ...question,
      origin: this.server.origin,
      // Or the connection would be closed after every DELETE that has a body.
      reset: false,
      headersTimeout: this.timeoutMs,
    });
    return { status: statusCode, headers, body };
  }
}
