import { createHash } from 'node:crypto';
import { Events } from '../../src/api/upstream/kubernetes';
import type { KubeObject, Ref, Resource } from '../../src/api/object';
import { Cache } from '../../src/kube/cache';
import type { Client, Manifest, Target } from '../../src/kube/client';
import { type Connection, inlineConnection } from '../../src/kube/connection';
import { ignoring } from '../../src/kube/errors';
import { ConvertingClient } from './cluster-api/client';
import type { CapiVersion } from './cluster-api/conversion';
import { now } from './conditions';
import type { ControlPlane } from './control-plane/control-plane';
import { INERT_LABEL } from './faults';
import { Loop, type Pass } from './loop';
import { changes } from './merge-patch';
import type { Site } from './site';
import { until } from './wait';

/** For deleting this very object, whatever has changed in it since. */
export const identityOf = ({ metadata: { namespace, name, uid } }: KubeObject): Target => ({ namespace, name, uid });

/** One cluster, as the simulators work with it. */
export class Cluster {
  readonly name: string;
  readonly connection: Connection;
  readonly client: Client;
  /** Nobody is watching during a reset, so pods need not take their time to start. */
  isResetting = false;
  storedCapiVersion = (): Promise<CapiVersion> => Promise.resolve('v1beta1');
  private readonly users = new Map<string, Client>();
  private readonly caches = new Map<string, Cache<KubeObject>>();
  private readonly stopwatches = new Map<string, Map<string, number>>();
  private allSynced: Promise<unknown> = Promise.resolve();

  constructor(
    readonly site: Site,
    readonly plane: ControlPlane,
  ) {
    this.name = plane.name;
    this.connection = inlineConnection(plane.kubeconfig('admin'));
    this.client = this.connect({});
  }

  /** Admission sees this user name. The simulators' own rights are not under test, so it may do anything. */
  as(user: string): Client {
    const client =
      this.users.get(user) ?? this.connect({ 'impersonate-user': user, 'impersonate-group': 'system:masters' });
    this.users.set(user, client);
    return client;
  }

  cache<T extends KubeObject>(resource: Resource<T>): Cache<T> {
    const key = `${resource.apiVersion}/${resource.plural}`;
    const known = this.caches.get(key);
    if (known) return known as unknown as Cache<T>;

    const cache = new Cache(this.client, resource, { labelSelector: `!${INERT_LABEL}` });
    this.caches.set(key, cache as unknown as Cache<KubeObject>);
    this.allSynced = Promise.all([this.allSynced, cache.start(this.site.signal)]);
    cache.onChange(({ metadata }, _previous, deleted) => deleted && this.stopwatches.delete(metadata.uid));
    return cache;
  }

  async synced(): Promise<void> {
    await this.allSynced;
  }

  control<T extends KubeObject>(name: string, resource: Resource<T>, pass: Pass<T>): Loop<T> {
    return new Loop(this, name, this.cache(resource), pass);
  }

  /** How much is left of a delay that began when this was first asked about the object; 0 once it is over. */
  remaining({ metadata }: KubeObject, event: string, delayMs: number, headStartMs = 0): number {
    const events = this.stopwatches.get(metadata.uid) ?? new Map<string, number>();
    const start = events.get(event) ?? performance.now() - headStartMs;
    this.stopwatches.set(metadata.uid, events.set(event, start));
    return Math.max(0, start + delayMs - performance.now());
  }

  /** The next `remaining` starts the delay afresh. */
  forget({ metadata }: KubeObject, event: string): void {
    this.stopwatches.get(metadata.uid)?.delete(event);
  }

  /** Asks the server before it believes that an object is missing, since the cache may not have seen it yet. */
  async lookUp<T extends KubeObject>(resource: Resource<T>, ref: Ref): Promise<T | undefined> {
    return this.cache(resource).get(ref) ?? this.client.find(resource, ref);
  }

  /** Creates the object or merges the manifest into it, status included. */
  async apply<T extends KubeObject>(resource: Resource<T>, manifest: Manifest, client = this.client): Promise<T> {
    const { status, ...body } = manifest;
    const attempt = async (): Promise<T> => {
      const object =
        (await client.create(resource, body).catch(ignoring(409))) ??
        (await client.patch(resource, manifest.metadata as Ref, body));
      return status ? client.patch(resource, object.metadata, { status }, 'status') : object;
    };
    // A server that is starved of CPU times out.
    return until(`${resource.kind} ${manifest.metadata.name} to be accepted`, () => attempt().catch(ignoring(504)));
  }

  /** A merge patch that is skipped when it changes nothing, and that cannot hit a successor of the same name. */
  async update<T extends KubeObject>(
    resource: Resource<T>,
    object: T,
    patch: { metadata?: object; spec?: object; status?: object },
    client = this.client,
    subresource?: 'status',
  ): Promise<T> {
    if (!changes(patch, object)) return object;
    const body = { ...patch, metadata: { ...patch.metadata, uid: object.metadata.uid } };
    return this.cache(resource).absorb(await client.patch(resource, object.metadata, body, subresource));
  }

  setStatus<T extends KubeObject>(resource: Resource<T>, object: T, status: object, client = this.client): Promise<T> {
    return this.update(resource, object, { status }, client, 'status');
  }

  async setFinalizer<T extends KubeObject>(
    resource: Resource<T>,
    object: T,
    name: string,
    present: boolean,
    client = this.client,
  ): Promise<T> {
    const { finalizers = [], resourceVersion } = object.metadata;
    if (finalizers.includes(name) === present) return object;
    const wanted = present ? [...finalizers, name] : finalizers.filter((other) => other !== name);
    return this.update(resource, object, { metadata: { finalizers: wanted, resourceVersion } }, client);
  }

  /** Records a Warning; the same reason and message again make no second Event. */
  async warn({ apiVersion, kind }: Resource, { metadata }: KubeObject, reason: string, message: string): Promise<void> {
    const { name, namespace, uid } = metadata;
    const digest = createHash('sha256').update(`${uid}${reason}${message}`).digest('hex').slice(0, 12);
    const event = { type: 'Warning', reason, message, lastTimestamp: now() };
    const involvedObject = { apiVersion, kind, name, namespace, uid };
    await this.client
      .create(Events, { metadata: { name: `${name}.${digest}`, namespace }, involvedObject, ...event })
      .catch(ignoring(403, 409));
  }

  /** The administrator's client, with these headers besides. */
  connect(extra: Record<string, string>): Client {
    const headers: Connection['headers'] = async () => ({ ...(await this.connection.headers()), ...extra });
    const options = { signal: this.site.signal, timeoutMs: 60_000, userAgent: 'guest-drain-lab' };
    return new ConvertingClient({ ...this.connection, headers }, options, () => this.storedCapiVersion());
  }
}
