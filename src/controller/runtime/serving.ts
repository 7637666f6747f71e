import { createPrivateKey, X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, watchFile } from 'node:fs';
import type { RequestListener, Server } from 'node:http';
import { createServer } from 'node:https';
import type { AddressInfo, Socket } from 'node:net';
import { join } from 'node:path';
import type { Logger } from 'pino';
import { messageOf } from '../../kube/errors';
import { DEFAULT_TLS_PROFILE, type TlsProfile } from './tls-profile';

const SLOW_CLIENT_MS = 5000;
/** Longer than an API server keeps a connection idle, so that it never uses one that we are closing. */
const IDLE_MS = 120_000;
const MAX_CONNECTIONS = 2000;

/** Polls, because the kubelet replaces a mounted Secret by swapping a symlink, which inotify on the file misses. */
export function onFileChange(files: string[], log: Logger, reload: () => void): void {
  for (const file of files) {
    watchFile(file, { interval: 1000, persistent: false }, () => {
      try {
        reload();
        log.info({ file }, 'reloaded');
      } catch (error) {
        log.warn({ file, error: messageOf(error) }, 'could not reload; what was loaded before stays in use');
      }
    });
  }
}

/** Serves with tls.crt and tls.key from a folder, and takes up new ones and a new profile without a restart. */
export function createTlsServer(
  folder: string,
  log: Logger,
  listener: RequestListener,
  profile: TlsProfile = DEFAULT_TLS_PROFILE,
): Server {
  const [certFile, keyFile] = [join(folder, 'tls.crt'), join(folder, 'tls.key')];
  const read = (): { cert: Buffer; key: Buffer } => {
    try {
      const [cert, key] = [readFileSync(certFile), readFileSync(keyFile)];
      // TLS takes an empty file for no certificate, and would fail only at each handshake.
      if (!new X509Certificate(cert).checkPrivateKey(createPrivateKey(key))) {
        throw new Error('they do not belong together');
      }
      return { cert, key };
    } catch (error) {
      throw new Error(`cannot use tls.crt and tls.key in ${folder}: ${messageOf(error)}`, { cause: error });
    }
  };
  const limits = {
    handshakeTimeout: SLOW_CLIENT_MS,
    headersTimeout: SLOW_CLIENT_MS,
    requestTimeout: SLOW_CLIENT_MS,
    connectionsCheckingInterval: 1000,
    keepAliveTimeout: IDLE_MS,
  };
  let pair = read();
  const server = createServer({ ...pair, ...profile.settings(), ...limits }, listener);
  server.maxConnections = MAX_CONNECTIONS;
  server.on('clientError', (error: NodeJS.ErrnoException, socket: Socket) => {
    // An API server dials spare connections and keeps them for later. Those are idle, not slow.
    if (error.code === 'ERR_HTTP_REQUEST_TIMEOUT' && socket.bytesRead === 0) socket.setTimeout(IDLE_MS);
    else socket.destroy();
  });
  const renew = (): void => server.setSecureContext({ ...pair, ...profile.settings() });
  onFileChange([certFile, keyFile], log, () => {
    pair = read();
    renew();
  });
  profile.onChange(() => {
    try {
      renew();
    } catch (error) {
      log.warn({ error: messageOf(error) }, "cannot use the cluster's TLS profile; the one before stays in use");
    }
  });
  return server;
}

/** The address "any" is every interface, of whichever IP families the machine has. Resolves to the port. */
export async function listen(server: Server, address: string, port: number): Promise<number> {
  await once(server.listen(port, address === 'any' ? undefined : address), 'listening');
  return (server.address() as AddressInfo).port;
}
