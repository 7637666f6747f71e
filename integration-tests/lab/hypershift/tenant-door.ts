import { X509Certificate } from 'node:crypto';
import { createSecureServer, type Http2ServerRequest, type Http2ServerResponse } from 'node:http2';
import type { Socket } from 'node:net';
import { setTimeout } from 'node:timers/promises';
import type { TLSSocket } from 'node:tls';
import { type HostedCluster, HostedClusters, KUBECONFIG_SECRET } from '../../../src/api/upstream/hypershift';
import { Secrets } from '../../../src/api/upstream/kubernetes';
import { readText } from '../../../src/kube/body';
import { Transport } from '../../../src/kube/transport';
import type { Cluster } from '../cluster';
import { base64, kubeconfigFor } from '../control-plane/kubeconfig';
import { listen, LOOPBACK } from '../control-plane/ports';
import { delayOf, faultOf, hasFault } from '../faults';
import { failure } from '../http';
import type { Tenant } from '../world';

const OF_THIS_HOP = /^(:.*|host|connection|keep-alive|transfer-encoding)$/;

/**
 * The address in a tenant's kubeconfig Secrets: a proxy to its API server that annotations on the HostedCluster can
 * cut, slow down or throttle. Kubelets, the witness and people go to the server directly.
 */
export class TenantDoor {
  readonly connections = new Set<Socket>();
  private readonly upstream: Transport;
  private port = 0;
  private acceptedSerial = '';
  private hosted: HostedCluster | undefined;

  constructor(
    private readonly management: Cluster,
    readonly tenant: Tenant,
  ) {
    const { server, tls } = tenant.cluster.connection;
    this.upstream = new Transport(new URL(server), tls, 60_000);
  }

  get origin(): string {
    return `https://${LOOPBACK}:${this.port}`;
  }

  async open(): Promise<void> {
    const { authority } = this.tenant.cluster.plane;
    const tls = { ...(await authority.issue('kube-apiserver')), ca: authority.cert, requestCert: true };
    // As an API server has them.
    const protocols = { allowHTTP1: true, settings: { maxConcurrentStreams: 100 } };
    const server = createSecureServer({ ...tls, ...protocols }, (request, response) => {
      this.serve(request, response).catch((error: Error) => response.destroy(error));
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
    const kubeconfig = kubeconfigFor({ ...endpoint, server: this.origin }, credential);
    this.acceptedSerial = new X509Certificate(credential.cert).serialNumber;
    for (const name of [KUBECONFIG_SECRET, 'admin-kubeconfig']) {
      const metadata = { namespace: this.tenant.namespace, name };
      await this.management.apply(Secrets, { metadata, data: { kubeconfig: base64(kubeconfig) } });
    }
  }

  private async serve(request: Http2ServerRequest, response: Http2ServerResponse): Promise<void> {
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
    if (throttled || (hasFault(this.hosted, 'api', 'throttle-evictions') && request.url.includes('/eviction'))) {
      return refuse(429, 'Too many requests, please try again later.', { 'retry-after': '1' });
    }

    const hungUp = new AbortController();
    response.once('close', () => hungUp.abort());
    const forwarded = Object.entries(request.headers).filter(([name]) => !OF_THIS_HOP.test(name));
    const { status, headers, body } = await this.upstream.send({
      method: request.method,
      path: request.url,
      headers: { ...Object.fromEntries(forwarded), ...(await this.tenant.cluster.connection.headers()) },
      body: await readText(request, Infinity),
      signal: hungUp.signal,
    });
    // The empty write sends the headers, even if a watch has nothing to tell.
    response.writeHead(status, headers).write('');
    for await (const chunk of body) if (!hangs()) response.write(chunk);
    response.end();
  }
}
