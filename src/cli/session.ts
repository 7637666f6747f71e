import type { KubeObject, Resource } from '../api/object';
import { API_VERSION } from '../api/ours/labels';
import { Client, type Selection } from '../kube/client';
import type { Connection } from '../kube/connection';
import { loadKubeconfig, ownConnection } from '../kube/credentials';
import { ApiError, hasCode, messageOf } from '../kube/errors';
import { type Format, Terminal } from './terminal';

/** The flags that every command takes. */
export interface CommonOptions {
  kubeconfig?: string;
  context?: string;
  namespace?: string;
  as?: string;
  asGroup?: string[];
  requestTimeout?: number;
  controllerNamespace?: string;
  output?: Format;
  yes?: boolean;
}

/** One run of the command, against one cluster. */
export class Session {
  readonly terminal: Terminal;

  private constructor(
    readonly client: Client,
    readonly options: CommonOptions,
    /** The namespace of the kubeconfig's context. */
    readonly homeNamespace: string,
    /** Aborts on Ctrl-C. The client outlives it, so that a command can tidy up. */
    readonly interrupted: AbortSignal,
  ) {
    this.terminal = new Terminal(options.output);
  }

  /** Throws unless the server answers and has guest-drain's kinds. */
  static async open(options: CommonOptions, interrupted: AbortSignal): Promise<Session> {
    const connection = impersonating(await ownConnection(options.kubeconfig, options.context), options);
    const client = new Client(connection, { userAgent: 'kubectl-guest-drain', timeoutMs: options.requestTimeout });
    await client.request('GET', `/apis/${API_VERSION}`).catch((error: unknown) => {
      if (hasCode(error, 404))
        throw new Error(
          `guest-drain is not installed on ${connection.server}. Install its chart, or choose the management cluster with --context.`,
        );
      throw error instanceof ApiError ? error : new Error(`Cannot reach ${connection.server}: ${messageOf(error)}.`);
    });
    const config = loadKubeconfig(options.kubeconfig, options.context);
    return new Session(
      client,
      options,
      config.getContextObject(config.currentContext)?.namespace ?? 'default',
      interrupted,
    );
  }

  /** In the namespace of `-n`. Without that in all of them, or in the context's for a user who may not see all. */
  async list<T extends KubeObject>(resource: Resource<T>, selection: Selection = {}): Promise<T[]> {
    const { namespace } = this.options;
    return this.client.list(resource, { ...selection, namespace }).catch((error: unknown) => {
      if (namespace || !hasCode(error, 403)) throw error;
      return this.client.list(resource, { ...selection, namespace: this.homeNamespace });
    });
  }

  async confirm(question: string): Promise<void> {
    this.interrupted.throwIfAborted();
    if (!this.options.yes) await this.terminal.confirm(question, this.interrupted);
  }

  /** A command to suggest, with the flags that lead it to the same cluster as the same user. */
  commandLine(...words: string[]): string {
    const { kubeconfig, context, as, asGroup = [] } = this.options;
    const flags = [
      ['kubeconfig', kubeconfig],
      ['context', context],
      ['as', as],
      ...asGroup.map((group) => ['as-group', group]),
    ];
    const given = flags.flatMap(([flag, value]) => (value ? `--${flag}=${value}` : []));
    return ['kubectl', 'guest-drain', ...words.slice(0, 1), ...given, ...words.slice(1)].map(quoted).join(' ');
  }
}

const quoted = (word: string): string => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

function impersonating(connection: Connection, { as, asGroup }: CommonOptions): Connection {
  if (asGroup && !as) throw new Error('--as-group needs --as.');
  if (!as) return connection;
  const own = connection.headers.bind(connection);
  const identity = { 'Impersonate-User': as, ...(asGroup && { 'Impersonate-Group': asGroup }) };
  // Not a copy: the connection renews its certificates in place.
  return Object.assign(connection, { headers: async () => ({ ...(await own()), ...identity }) });
}
