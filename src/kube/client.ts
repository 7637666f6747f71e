import type { KubeObject, Metadata, Ref, Resource } from '../api/object';
import { LimitError, readLines, readText } from './body';
import type { Connection } from './connection';
import { ApiError, ignoring, type Status, UnsentError } from './errors';
import type { Answer, Question } from './exchange';
import { Transport } from './transport';

export interface Selection {
  namespace?: string;
  labelSelector?: string;
  fieldSelector?: string;
}

export interface Page<T> {
  items: T[];
  metadata: { resourceVersion: string; continue?: string };
}

export interface WatchEvent<T> {
  type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK';
  object: T;
}

/** An object to create. Our types for foreign kinds name only what we read, so they cannot describe it. */
export type Manifest = { metadata: Partial<Metadata> & { generateName?: string } } & Record<string, unknown>;

/** A `uid` or `resourceVersion`, where given, must still be the object's. */
export type Target = Ref & { uid?: string; resourceVersion?: string };

export interface ClientOptions {
  /** Aborts every request, now and later. */
  signal?: AbortSignal;
  timeoutMs?: number;
  /** The server ends each watch after this long, so a longer silence means a dead connection. */
  watchSeconds?: number;
  /** For a server that is not trusted: the most that one list or one cache may hold, measured as JSON. */
  maxHeldBytes?: number;
  userAgent?: string;
  /** Throws to stop a write from being sent. */
  beforeWrite?: () => void;
}

type Method = 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';

export const MAX_RESPONSE_BYTES = 32 * 2 ** 20;
const MAX_LISTED_OBJECTS = 200_000;
const PAGE_SIZE = 100;

export function pathOf({ apiVersion, plural }: Resource, { namespace, name }: Partial<Ref> = {}): string {
  const root = apiVersion.includes('/') ? 'apis' : 'api';
  const segments = [...(namespace ? ['namespaces', namespace] : []), plural, ...(name === undefined ? [] : [name])];
  // An empty name would address the whole collection.
  if (segments.some((segment) => /^\.{0,2}$/.test(segment))) throw new Error(`"${name}" is not an object's name`);
  return `/${root}/${apiVersion}/${segments.map(encodeURIComponent).join('/')}`;
}

function collectionPath(resource: Resource, selection: Selection, extra: Record<string, unknown>): string {
  const { namespace, labelSelector, fieldSelector } = selection;
  const query = Object.entries({ labelSelector, fieldSelector, ...extra }).filter(([, value]) => value);
  return `${pathOf(resource, { namespace })}?${new URLSearchParams(query.map(([key, value]) => [key, String(value)]))}`;
}

function parseStatus(text: string): Status {
  try {
    return { ...(JSON.parse(text) as Status) };
  } catch {
    return { message: text.trim() || undefined };
  }
}

/** One cluster's API. Every answer is bounded in size and time, and redirects are errors. */
export class Client {
  private transport: Transport;
  private closed: Error | undefined;
  private readonly server: URL;
  private readonly timeoutMs: number;

  constructor(
    private readonly connection: Connection,
    readonly options: ClientOptions = {},
  ) {
    this.server = new URL(connection.server);
    // AbortSignal.timeout throws on a fraction.
    this.timeoutMs = Math.ceil(options.timeoutMs ?? 15_000);
    this.transport = new Transport(this.server, connection.tls, this.timeoutMs, connection.proxy);
    options.signal?.addEventListener('abort', () => this.close(), { once: true });
  }

  close(): void {
    this.closed = new Error('the client has been closed');
    this.transport.close(this.closed);
  }

  get<T extends KubeObject>(resource: Resource<T>, ref: Ref): Promise<T> {
    return this.request('GET', pathOf(resource, ref));
  }

  find<T extends KubeObject>(resource: Resource<T>, ref: Ref): Promise<T | undefined> {
    return this.get(resource, ref).catch(ignoring(404));
  }

  async list<T extends KubeObject>(resource: Resource<T>, selection: Selection = {}): Promise<T[]> {
    const items: T[] = [];
    let bytes = 0;
    for await (const page of this.pages(resource, selection)) {
      this.checkRoom(resource, (bytes += this.weigh(page.items)));
      items.push(...page.items);
    }
    return items;
  }

  /** Weighing takes time, so without a limit everything weighs nothing. */
  weigh(value: object | undefined): number {
    return value && this.options.maxHeldBytes ? JSON.stringify(value).length : 0;
  }

  checkRoom({ plural }: Resource, bytes: number): void {
    const { maxHeldBytes = Infinity } = this.options;
    if (bytes > maxHeldBytes) throw new LimitError(`its ${plural} take more than the limit of ${maxHeldBytes} bytes`);
  }

  async *pages<T extends KubeObject>(resource: Resource<T>, selection: Selection = {}): AsyncGenerator<Page<T>> {
    let token: string | undefined;
    for (let listed = 0; listed < MAX_LISTED_OBJECTS;) {
      const path = collectionPath(resource, selection, { limit: PAGE_SIZE, continue: token });
      const page = await this.request<Page<T>>('GET', path);
      yield page;
      token = page.metadata.continue;
      if (!token) return;
      listed += Math.max(PAGE_SIZE, page.items.length);
    }
    throw new LimitError(`there are more ${resource.plural} than the limit of ${MAX_LISTED_OBJECTS}`);
  }

  create<T extends KubeObject>(resource: Resource<T>, manifest: Manifest): Promise<T> {
    const { apiVersion, kind } = resource;
    const path = pathOf(resource, { namespace: manifest.metadata.namespace });
    return this.request('POST', path, { apiVersion, kind, ...manifest });
  }

  /** Fails with 409 if the object changed since it was read. */
  replace<T extends KubeObject>(resource: Resource<T>, object: T, subresource?: 'status'): Promise<T> {
    const { apiVersion, kind } = resource;
    const path = pathOf(resource, object.metadata) + (subresource ? `/${subresource}` : '');
    return this.request('PUT', path, { ...object, apiVersion, kind });
  }

  /** An object is a merge patch, in which null removes a field; an array is a JSON patch. */
  patch<T extends KubeObject>(resource: Resource<T>, ref: Ref, patch: object, subresource?: 'status'): Promise<T> {
    return this.request('PATCH', pathOf(resource, ref) + (subresource ? `/${subresource}` : ''), patch);
  }

  /** An object that is already gone counts as deleted. */
  async delete(resource: Resource, target: Target, options: { gracePeriodSeconds?: number } = {}): Promise<void> {
    const preconditions = { uid: target.uid, resourceVersion: target.resourceVersion };
    await this.request('DELETE', pathOf(resource, target), { ...options, preconditions }).catch(ignoring(404));
  }

  async request<T = unknown>(method: Method, path: string, body?: object): Promise<T> {
    const text = await this.requestText(method, path, body);
    // An empty answer to a read must not pass for an object that is missing.
    return (text || method === 'GET' ? JSON.parse(text) : undefined) as T;
  }

  async requestText(method: Method, path: string, body?: object): Promise<string> {
    return readText(await this.send(method, path, body, AbortSignal.timeout(this.timeoutMs)), MAX_RESPONSE_BYTES);
  }

  /** Resolves once the server has accepted the watch. Its events end when the server ends it. */
  async watch<T extends KubeObject>(
    resource: Resource<T>,
    selection: Selection,
    resourceVersion: string,
  ): Promise<AsyncIterable<WatchEvent<T>>> {
    const { watchSeconds = 45 } = this.options;
    const query = { watch: true, allowWatchBookmarks: true, resourceVersion, timeoutSeconds: watchSeconds };
    const deadline = AbortSignal.timeout(watchSeconds * 1000 + this.timeoutMs);
    return eventsOf(await this.send('GET', collectionPath(resource, selection, query), undefined, deadline));
  }

  private async attempt(question: Question): Promise<Answer> {
    if (this.closed) throw this.closed;
    if (question.method !== 'GET') this.options.beforeWrite?.();
    if (this.transport.tls !== this.connection.tls) {
      const outdated = this.transport;
      this.transport = new Transport(this.server, this.connection.tls, this.timeoutMs, this.connection.proxy);
      outdated.close();
    }
    return this.transport.send(question);
  }

  private async send(
    method: Method,
    path: string,
    body: object | undefined,
    signal: AbortSignal,
  ): Promise<AsyncIterable<Buffer>> {
    const credentials = await this.connection.headers();
    const patchType = Array.isArray(body) ? 'json-patch+json' : 'merge-patch+json';
    const question = {
      path: this.server.pathname.replace(/\/$/, '') + path,
      method,
      signal,
      body: body && JSON.stringify(body),
      headers: {
        ...credentials,
        accept: 'application/json, */*',
        'content-type': `application/${method === 'PATCH' ? patchType : 'json'}`,
        'user-agent': this.options.userAgent ?? 'node',
      },
    };
    const response = await this.attempt(question).catch((error: unknown) => {
      if (error instanceof UnsentError) return this.attempt(question);
      throw error;
    });
    if (response.status < 300) return response.body;
    const status = parseStatus(await readText(response.body, MAX_RESPONSE_BYTES));
    throw new ApiError(response.status, status, response.headers['retry-after']);
  }
}

async function* eventsOf<T>(stream: AsyncIterable<Buffer>): AsyncGenerator<WatchEvent<T>> {
  for await (const line of readLines(stream, MAX_RESPONSE_BYTES)) {
    const event = JSON.parse(line) as WatchEvent<T> | { type: 'ERROR'; object: Status };
    if (event.type === 'ERROR') throw new ApiError(event.object.code ?? 500, event.object);
    yield event;
  }
}
