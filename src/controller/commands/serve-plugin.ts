import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import sirv from 'sirv';
import { createTlsServer, listen } from '../serving';
import { createLogger } from './replica';

export interface ServePluginOptions {
  dir: string;
  tlsDir: string;
  bindAddress: string;
  port: number;
}

export async function servePlugin({ dir, tlsDir, bindAddress, port }: ServePluginOptions): Promise<void> {
  if (!existsSync(join(dir, 'plugin-manifest.json'))) throw new Error(`${dir} holds no built plugin`);
  const log = createLogger('info');
  const files = sirv(dir, {
    etag: true,
    extensions: [],
    setHeaders: (response) => response.setHeader('cache-control', 'no-cache'),
  });
  log.info(
    { port: await listen(createTlsServer(tlsDir, log, files), bindAddress, port) },
    'serving the console plugin',
  );
  await Promise.race([once(process, 'SIGTERM'), once(process, 'SIGINT')]);
}
