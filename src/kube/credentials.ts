import { readFileSync, statSync } from 'node:fs';
import type { RequestOptions } from 'node:https';
import { isDeepStrictEqual } from 'node:util';
import { KubeConfig } from '@kubernetes/client-node';
import type { Connection } from './connection';
import { messageOf } from './errors';

const REREAD_MS = 10_000;

function load(file: string | undefined): KubeConfig {
  const config = new KubeConfig();
  try {
    if (file && !readFileSync(file, 'utf8').trim()) throw new Error('it is empty');
    if (file) config.loadFromFile(file);
    else config.loadFromDefault();
  } catch (error) {
    // Only the first line: a parser goes on to quote the file, credentials and all.
    throw new Error(`cannot read the kubeconfig ${file ?? ''}: ${messageOf(error).split('\n')[0]}`);
  }
  return config;
}

async function optionsOf(config: KubeConfig): Promise<RequestOptions> {
  const options: RequestOptions = {};
  await config.applyToHTTPSOptions(options);
  return options;
}

/** The controller's own way in: the given kubeconfig, or else $KUBECONFIG, ~/.kube/config or the pod's token. */
export async function ownConnection(file: string | undefined): Promise<Connection> {
  let config = load(file);
  const cluster = config.getCurrentCluster();
  if (!cluster?.server.startsWith('https://')) {
    throw new Error('found no cluster to talk to: run in a pod, set KUBECONFIG or pass --kubeconfig');
  }

  const changedAt = (): number | undefined => (file ? statSync(file, { throwIfNoEntry: false })?.mtimeMs : undefined);
  let loadedAt = changedAt();
  // Loading forgets what a credential command answered, so it is done only for a file that has changed.
  async function reread(): Promise<RequestOptions> {
    const modified = changedAt();
    if (modified !== loadedAt) config = load(file);
    loadedAt = modified;
    return optionsOf(config);
  }

  function tlsOf({ ca, cert, key }: RequestOptions): Connection['tls'] {
    const checks = { servername: cluster?.tlsServerName, rejectUnauthorized: !cluster?.skipTLSVerify };
    return { ca: ca?.toString(), cert: cert?.toString(), key: key?.toString(), ...checks };
  }

  let options = await optionsOf(config);
  let readAt = performance.now();
  const connection: Connection = {
    server: cluster.server,
    tls: tlsOf(options),
    async headers() {
      if (performance.now() - readAt > REREAD_MS) {
        readAt = performance.now();
        // A file may be half written. What was read before is good until the server says otherwise.
        options = await reread().catch(() => options);
        if (!isDeepStrictEqual(tlsOf(options), connection.tls)) connection.tls = tlsOf(options);
      }
      return (options.headers ?? {}) as Record<string, string>;
    },
  };
  return connection;
}
