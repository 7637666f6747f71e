import { readFileSync, statSync } from 'node:fs';
import type { RequestOptions } from 'node:https';
import { delimiter } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { KubeConfig } from '@kubernetes/client-node';
import type { Connection } from './connection';
import { messageOf } from './errors';

const REREAD_MS = 10_000;

function loadFile(file: string): KubeConfig {
  const config = new KubeConfig();
  config.loadFromFile(file);
  return config;
}

/** As in kubectl, a missing file is passed over and the first file to define a name wins. KubeConfig refuses both. */
function merge(files: string[]): KubeConfig {
  const configs = files.filter((file) => statSync(file, { throwIfNoEntry: false })?.size).map(loadFile);
  const config = new KubeConfig();
  config.loadFromOptions({
    clusters: configs.flatMap(({ clusters }) => clusters),
    users: configs.flatMap(({ users }) => users),
    contexts: configs.flatMap(({ contexts }) => contexts),
    currentContext: configs.find(({ currentContext }) => currentContext)?.currentContext ?? '',
  });
  return config;
}

function read(file: string | undefined): KubeConfig {
  if (file && !readFileSync(file, 'utf8').trim()) throw new Error('it is empty');
  if (file) return loadFile(file);
  if (process.env.KUBECONFIG) return merge(process.env.KUBECONFIG.split(delimiter).filter(Boolean));
  const config = new KubeConfig();
  config.loadFromDefault();
  return config;
}

/** The given kubeconfig, or else $KUBECONFIG, ~/.kube/config or the pod's token. */
export function loadKubeconfig(file: string | undefined, context?: string): KubeConfig {
  let config: KubeConfig;
  try {
    config = read(file);
  } catch (error) {
    // Only the first line: a parser goes on to quote the file, credentials and all.
    throw new Error(`cannot read the kubeconfig ${file ?? ''}: ${messageOf(error).split('\n')[0]}`);
  }
  if (context && !config.getContextObject(context)) throw new Error(`the kubeconfig has no context "${context}"`);
  if (context) config.setCurrentContext(context);

  // Credential commands expect this of their caller, and KubeConfig leaves it out.
  const exec = config.getCurrentUser()?.exec as { apiVersion?: string; env?: object[] } | undefined;
  const info = { apiVersion: exec?.apiVersion, kind: 'ExecCredential', spec: { interactive: false } };
  if (exec) exec.env = [...(exec.env ?? []), { name: 'KUBERNETES_EXEC_INFO', value: JSON.stringify(info) }];
  return config;
}

async function optionsOf(config: KubeConfig): Promise<RequestOptions> {
  const options: RequestOptions = {};
  await config.applyToHTTPSOptions(options).catch((error: unknown) => {
    // JSON.parse quotes its input.
    const cause = error instanceof SyntaxError ? 'their command printed no ExecCredential' : messageOf(error).trim();
    throw new Error(`cannot get the kubeconfig's credentials: ${cause || 'their command failed'}`);
  });
  return options;
}

/** The way in for this program's own user. It trusts the kubeconfig, and so runs the commands that it names. */
export async function ownConnection(file: string | undefined, context?: string): Promise<Connection> {
  let config = loadKubeconfig(file, context);
  const cluster = config.getCurrentCluster();
  if (!cluster?.server.startsWith('https://')) {
    throw new Error('found no cluster to talk to: run in a pod, set KUBECONFIG or pass --kubeconfig');
  }

  const changedAt = (): number | undefined => (file ? statSync(file, { throwIfNoEntry: false })?.mtimeMs : undefined);
  let loadedAt = changedAt();
  // Loading forgets what a credential command answered, so it is done only for a file that has changed.
  async function reread(): Promise<RequestOptions> {
    const modified = changedAt();
    if (modified !== loadedAt) config = loadKubeconfig(file, context);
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
    proxy: cluster.proxyUrl,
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
