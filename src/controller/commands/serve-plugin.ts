import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import sirv from 'sirv';
import { Client } from '../../kube/client';
import { ownConnection } from '../../kube/credentials';
import { createTlsServer, listen } from '../runtime/serving';
import { watchTlsProfile } from '../runtime/tls-profile';
import { createLogger } from './replica';

export interface ServePluginOptions {
  dir: string;
  tlsDir: string;
  bindAddress: string;
  port: number;
  followTlsProfile?: boolean;
  kubeconfig?: string;
}

export async function servePlugin(options: ServePluginOptions): Promise<void> {
  const { dir, tlsDir, bindAddress, port } = options;
  if (!existsSync(join(dir, 'plugin-manifest.json'))) throw new Error(`${dir} holds no built plugin`);
  const log = createLogger('info');
  const files = sirv(dir, {
    etag: true,
    extensions: [],
    setHeaders: (response) => response.setHeader('cache-control', 'no-cache'),
  });
  const profile = options.followTlsProfile
    ? await watchTlsProfile(new Client(await ownConnection(options.kubeconfig), { userAgent: 'guest-drain' }), log)
    : undefined;
  log.info(
    { port: await listen(createTlsServer(tlsDir, log, files, profile), bindAddress, port) },
    'serving the console plugin',
  );
  await Promise.race([once(process, 'SIGTERM'), once(process, 'SIGINT')]);
}
