import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { connect, type ConnectionOptions } from 'node:tls';
import { pino } from 'pino';
import { expect, it, onTestFinished } from 'vitest';
import { certificate, FakeApi, serve, thing, until } from '../../kube/testing/server';
import { createTlsServer, listen } from './serving';
import { type SecurityProfile, watchTlsProfile } from './tls-profile';

const either = (cipher: string) => `ECDHE-ECDSA-${cipher}:ECDHE-RSA-${cipher}`;
const CALLERS: Record<string, ConnectionOptions> = {
  '1.0': { minVersion: 'TLSv1', maxVersion: 'TLSv1', ciphers: 'DEFAULT:@SECLEVEL=0' },
  cbc: { maxVersion: 'TLSv1.2', ciphers: either('AES128-SHA256') },
  gcm128: { maxVersion: 'TLSv1.2', ciphers: either('AES128-GCM-SHA256') },
  gcm256: { maxVersion: 'TLSv1.2', ciphers: either('AES256-GCM-SHA384') },
  '1.3': { minVersion: 'TLSv1.3' },
};
const custom = (minTLSVersion: string, ...ciphers: string[]) => ({
  type: 'Custom',
  custom: { minTLSVersion, ciphers },
});

it("a server offers what the cluster's TLS profile allows, through every change and a new certificate", async () => {
  const folder = mkdtempSync(join(tmpdir(), 'guest-drain-tls-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, 'tls.crt'), certificate.cert);
  writeFileSync(join(folder, 'tls.key'), certificate.key);
  const api = new FakeApi();
  const choose = (tlsSecurityProfile?: SecurityProfile) =>
    api.store(thing('cluster', '1', { spec: { tlsSecurityProfile } }));
  choose({ type: 'Modern' });
  const logged: string[] = [];
  const log = pino({}, { write: (line) => logged.push(line) });
  const client = (await serve(api.handler))();
  const server = createTlsServer(folder, log, () => undefined, await watchTlsProfile(client, log));
  const port = await listen(server, '127.0.0.1', 0);
  onTestFinished(() => server.close().closeAllConnections());

  async function admitted() {
    const names: string[] = [];
    for (const [name, options] of Object.entries(CALLERS)) {
      const socket = connect({ host: '127.0.0.1', port, rejectUnauthorized: false, ...options });
      await once(socket, 'secureConnect').then(
        () => names.push(name),
        () => undefined,
      );
      socket.destroy();
    }
    return names.join(' ');
  }
  await until(async () => expect(await admitted()).toBe('1.3'));

  for (const [profile, callers] of [
    [undefined, 'gcm128 gcm256 1.3'],
    [{ type: 'Old' }, '1.0 cbc gcm128 gcm256 1.3'],
    [{ type: 'Intermediate' }, 'gcm128 gcm256 1.3'],
    [custom('VersionTLS12', 'NO-SUCH-CIPHER'), '1.3'],
    [custom('VersionTLS12', 'NO-SUCH-CIPHER', ...either('AES256-GCM-SHA384').split(':')), 'gcm256 1.3'],
    [custom('VersionTLS13', ...either('AES256-GCM-SHA384').split(':')), '1.3'],
  ] as const) {
    choose(profile);
    await until(async () => expect(await admitted()).toBe(callers));
  }

  writeFileSync(join(folder, 'tls.crt'), `${certificate.cert}\n`);
  await until(() => expect(logged.join()).toContain('reloaded'));
  expect(await admitted()).toBe('1.3');
});
