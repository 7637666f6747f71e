import { X509Certificate } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { Agent, createServer, request as forward } from 'node:https';
import type { Socket } from 'node:net';
import { pipeline } from 'node:stream';
import { setTimeout } from 'node:timers/promises';
import type { TLSSocket } from 'node:tls';
import { type HostedCluster, HostedClusters, KUBECONFIG_SECRET } from '../../../src/api/hypershift';
import { Secrets } from '../../../src/api/kubernetes';
import type { Cluster } from '../cluster';
import { base64, kubeconfigFor } from '../control-plane/kubeconfig';
import { listen, LOOPBACK } from '../control-plane/ports';
import { delayOf, faultOf, hasFault } from '../faults';
import { failure } from '../http';
import type { Tenant } from '../world';

/**
 * The address in a tenant's kubeconfig Secrets: a proxy to its API server that annotations on the HostedCluster can
 * cut, slow down or throttle. Kubelets, the witness and people go to the server directly.
 */
export class TenantDoor {
  readonly connections = new Set<Socket>();
  private readonly agent: Agent;
  private port = 0;
  private acceptedSerial = '';
  private hosted: HostedCluster | undefined;

  constructor(
    private readonly management: Cluster,
    readonly tenant: Tenant,
  ) {
    this.agent = new Agent({ keepAlive: true, ca: tenant.cluster.connection.tls.ca });
  }

  async open(): Promise<void> {
    const { authority } = this.tenant.cluster.plane;
    const tls = { ...(await authority.issue('kube-apiserver')), ca: authority.cert, requestCert: true };
    const server = createServer({ ...tls, keepAliveTimeout: 0 }, (request, response) => {
      this.serve(request, response).catch(() => response.destroy());
    });
    server.on('connection', (socket: Socket) => {
      if (hasFault(this.hosted, 'api', 'cut')) return void socket.destroy();
      this.connections.add(socket.once('close', () => this.connections.delete(socket)));
    });
    this.port = await listen(server);

    this.management.control('tenant door', HostedClusters, async (hosted) => {
      if (hosted.metadata.name !== this.tenant.name) return;
      const before = this.hosted;
      this.hosted = hosted;
      const changed = (fault: 'api' | 'credentials'): boolean => faultOf(before, fault) !== faultOf(hosted, fault);
      const severed = changed('api') && (hasFault(hosted, 'api', 'cut') || hasFault(before, 'api', 'hang'));
      if (changed('credentials')) await this.issueCredentials();
      if (severed || changed('credentials')) for (const socket of this.connections) socket.destroy();
    });
  }

  /** Writes a new client certificate into the Secrets. The last one stops working. */
  async issueCredentials(): Promise<void> {
    const { authority, endpoint } = this.tenant.cluster.plane;
    const credential = await authority.issue('system:admin');
    const kubeconfig = kubeconfigFor({ ...endpoint, server: `https://${LOOPBACK}:${this.port}` }, credential);
    this.acceptedSerial = new X509Certificate(credential.cert).serialNumber;
    for (const name of [KUBECONFIG_SECRET, 'admin-kubeconfig']) {
      const metadata = { namespace: this.tenant.namespace, name };
      await this.management.apply(Secrets, { metadata, data: { kubeconfig: base64(kubeconfig) } });
    }
  }

  private async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const refuse = (code: number, message: string, headers?: object): void =>
      void response
        .writeHead(code, { 'content-type': 'application/json', ...headers })
        .end(JSON.stringify(failure(code, message)));
    const hangs = (): boolean => hasFault(this.hosted, 'api', 'hang');

    const delay = delayOf(this.hosted, 'answer-after', 0);
    if (hangs() || delay === Infinity) return;
    if (delay) await setTimeout(delay);
    const serial = (request.socket as TLSSocket).getPeerX509Certificate()?.serialNumber;
    if (serial !== this.acceptedSerial) return refuse(401, 'Unauthorized');
    const throttled = hasFault(this.hosted, 'api', 'throttle');
    if (throttled || (hasFault(this.hosted, 'api', 'throttle-evictions') && request.url?.includes('/eviction'))) {
      return refuse(429, 'Too many requests, please try again later.', { 'retry-after': '1' });
    }

    const { connection } = this.tenant.cluster;
    const { host: _host, ...headers } = { ...request.headers, ...(await connection.headers()) };
    const options = { path: request.url, method: request.method, headers, agent: this.agent };
    const upstream = forward(connection.server, options, (answer) => {
      response.writeHead(answer.statusCode ?? 502, answer.headers).flushHeaders();
      const unlessHung = async function* (chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
        for await (const chunk of chunks) if (!hangs()) yield chunk;
      };
      pipeline(answer, unlessHung, response, () => undefined);
    });
    upstream.on('error', () => response.destroy());
    response.on('close', () => response.writableFinished || upstream.destroy());
    request.pipe(upstream);
  }
}
