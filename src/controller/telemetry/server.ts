import { createServer, type Server } from 'node:http';
import type { Metrics } from './metrics';

/** Neither probe depends on leading, or on any tenant. */
export function createTelemetryServer(metrics: Metrics, whyNotReady: () => string | undefined): Server {
  async function answer(path: string | undefined): Promise<[code: number, body: string, type?: string]> {
    if (path === '/metrics') return [200, await metrics.scrape(), metrics.registry.contentType];
    if (path === '/healthz') return [200, 'ok'];
    if (path !== '/readyz') return [404, 'not found'];
    const problem = whyNotReady();
    return problem ? [503, problem] : [200, 'ok'];
  }

  return createServer((request, response) => {
    answer(request.url?.split('?')[0]).then(
      ([code, body, type = 'text/plain']) => response.writeHead(code, { 'content-type': type }).end(body),
      () => response.writeHead(500).end(),
    );
  });
}
