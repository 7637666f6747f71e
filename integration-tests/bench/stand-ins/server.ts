import { createSecureServer, type Http2ServerRequest, type Http2ServerResponse } from 'node:http2';
import { Authority } from '../../lab/control-plane/certificates';
import type { Endpoint } from '../../lab/control-plane/kubeconfig';
import { listen, LOOPBACK } from '../../lab/control-plane/ports';
import { times } from './objects';

export type Handler = (request: Http2ServerRequest, response: Http2ServerResponse) => void | Promise<void>;

/** A list whose objects are made as they are asked for, so that a large one takes no memory here. */
export interface Listing {
  length: number;
  at(index: number): object;
}

export const listing = <T>(items: T[], make: (item: T) => object): Listing => ({
  length: items.length,
  at: (index) => make(items[index] as T),
});

export const queryOf = ({ url }: Http2ServerRequest): URLSearchParams => new URLSearchParams(url.split('?')[1]);

/** One page. Its token is the next object's index, and `afterwards` on the last. */
export function pageOf({ length, at }: Listing, query: URLSearchParams, afterwards?: string): string {
  const from = Number(query.get('continue'));
  const to = Math.min(length, from + Number(query.get('limit') ?? Infinity));
  const metadata = { resourceVersion: '1', continue: to < length ? String(to) : afterwards };
  return JSON.stringify({ metadata, items: times(to - from, (offset) => at(from + offset)) });
}

/** Serves HTTP/2 on loopback, as an API server does, for as long as the benchmarks run. */
export async function serve(name: string, handle: Handler): Promise<Endpoint> {
  const authority = await Authority.create(`${name} authority`);
  const options = { ...(await authority.issue(name)), settings: { maxConcurrentStreams: 100 }, maxSessionMemory: 1000 };
  const server = createSecureServer(options, (request, response) => {
    Promise.resolve(handle(request, response)).catch((error: Error) => response.destroy(error));
  });
  return { name, server: `https://${LOOPBACK}:${await listen(server)}`, ca: authority.cert };
}
