import { KUBECONFIG_SECRET } from '../../api/upstream/hypershift';
import { Nodes, type Secret, Secrets } from '../../api/upstream/kubernetes';
import type { TenantAccess } from '../../core/objects/cluster';
import { pause } from '../../kube/backoff';
import { LimitError } from '../../kube/body';
import { Cache } from '../../kube/cache';
import { Client, pathOf } from '../../kube/client';
import { type Connection, inlineConnection } from '../../kube/connection';
import { hasCode, messageOf, retryAfterMs } from '../../kube/errors';
import { heldBytesOf, type OpenView, type View } from './tenant-caches';

const TIMEOUT_MS = 10_000;
const PROBE_MS = 5000;
/** For each kind. About 25,000 pods, as we keep them. */
const MAX_HELD_BYTES = 32 * 2 ** 20;

/** The Secret names the Service as its own namespace sees it. The certificate covers the long name too. */
function fromOutside(connection: Connection, namespace: string): Connection {
  const server = new URL(connection.server);
  if (server.hostname === 'kube-apiserver') server.hostname = `kube-apiserver.${namespace}.svc`;
  return { ...connection, server: server.href };
}

const KUBECONFIG_SELECTOR = `metadata.name=${KUBECONFIG_SECRET}`;

const lacksKubeconfig = (namespace: string): string => `Secret ${namespace}/${KUBECONFIG_SECRET} has no kubeconfig`;

/** `kubeconfig` is as its Secret holds it. */
function clientFor(kubeconfig: string, namespace: string, management: Client, signal: AbortSignal): Client {
  const connection = fromOutside(inlineConnection(Buffer.from(kubeconfig, 'base64').toString()), namespace);
  return new Client(connection, { ...management.options, signal, timeoutMs: TIMEOUT_MS, maxHeldBytes: MAX_HELD_BYTES });
}

/**
 * Resolves to the error, unless the tenant answers and accepts the credentials that a drain would use. No connection
 * stays open. It throws if the management cluster fails to answer, which says nothing of the tenant.
 */
export async function probeTenant(
  management: Client,
  namespace: string,
  signal: AbortSignal,
): Promise<string | undefined> {
  const [secret] = await management.list(Secrets, { namespace, fieldSelector: KUBECONFIG_SELECTOR });
  if (!secret?.data?.kubeconfig) return lacksKubeconfig(namespace);
  const done = new AbortController();
  signal.addEventListener('abort', () => done.abort(), { signal: done.signal });
  try {
    await clientFor(secret.data.kubeconfig, namespace, management, done.signal).request(
      'GET',
      `${pathOf(Nodes)}?limit=1`,
    );
    return undefined;
  } catch (error) {
    return messageOf(error);
  } finally {
    done.abort();
  }
}

/** One tenant's API server, followed through outages and rotations of its credentials. */
export class TenantConnection<V extends View> {
  private readonly openedAt = Date.now();
  private readonly lifetime = new AbortController();
  private readonly secrets: Cache<Secret>;
  private link: { caches: V; abort: AbortController } | undefined;
  /** Stays set until a new link has listed everything, so that a retry does not look like good news. */
  private failure: string | undefined;

  constructor(
    management: Client,
    private readonly namespace: string,
    private readonly open: OpenView<V>,
    private readonly onChange: () => void,
  ) {
    this.secrets = new Cache(management, Secrets, {
      namespace,
      fieldSelector: KUBECONFIG_SELECTOR,
      onHealth: onChange,
    });
    this.secrets.onChange((secret, previous, deleted) => {
      if (deleted || secret.data?.kubeconfig !== previous?.data?.kubeconfig) this.connect();
    });
    void this.secrets.start(this.lifetime.signal);
  }

  get access(): TenantAccess<V> {
    const caches = this.link?.caches;
    const excess = caches?.all.find(({ error }) => error instanceof LimitError);
    if (excess) return { state: 'Unreachable', error: messageOf(excess.error), tooLarge: true };
    const error = this.failure ?? (caches ? problemOf(caches) : this.secretProblem());
    if (error) return { state: 'Unreachable', error };
    return caches?.all.every(({ synced }) => synced)
      ? { state: 'Connected', cluster: caches }
      : { state: 'Connecting', since: this.openedAt };
  }

  get heldBytes(): number {
    return this.link ? heldBytesOf(this.link.caches) : 0;
  }

  close(): void {
    this.lifetime.abort();
    // The Secret's watch refers to this connection until the server ends it, and must not keep the caches alive.
    this.unlink();
  }

  private unlink(): void {
    this.link?.abort.abort();
    this.link = undefined;
  }

  private secretProblem(): string | undefined {
    if (this.secrets.error) return messageOf(this.secrets.error);
    return this.secrets.synced ? lacksKubeconfig(this.namespace) : undefined;
  }

  private connect(): void {
    this.unlink();
    const kubeconfig = this.secrets.list()[0]?.data?.kubeconfig;
    try {
      if (kubeconfig) this.follow(kubeconfig);
      else this.failure = undefined;
    } catch (error) {
      this.failure = messageOf(error);
    }
    this.onChange();
  }

  private follow(kubeconfig: string): void {
    const abort = new AbortController();
    const { signal } = abort;
    const client = clientFor(kubeconfig, this.namespace, this.secrets.client, signal);
    const caches = this.open(client, this.onChange);
    this.link = { caches, abort };
    for (const cache of caches.all) cache.onChange(this.onChange);
    void caches.start(signal).then(() => {
      this.failure = undefined;
      this.onChange();
    });
    void this.probe(client, signal);
  }

  /** A watch on a connection that has gone dead looks just like one on a quiet cluster. */
  private async probe(client: Client, signal: AbortSignal): Promise<void> {
    for (await pause(PROBE_MS, signal); !signal.aborted; await pause(PROBE_MS, signal)) {
      try {
        await client.request('GET', '/version');
      } catch (error) {
        await pause(retryAfterMs(error), signal);
        // These answers show that the server is there, and a new link would list everything again.
        if (signal.aborted || hasCode(error, 403, 404, 429)) continue;
        this.failure = messageOf(error);
        this.connect();
      }
    }
  }
}

const problemOf = ({ all }: View): string | undefined =>
  all.find(({ error, served }) => error !== undefined || !served)?.problem;
