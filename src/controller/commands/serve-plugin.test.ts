import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createSecureServer } from 'node:http2';
import { Client } from 'undici';
import { expect, it, onTestFinished } from 'vitest';
import { Authority } from '../../../integration-tests/lab/control-plane/certificates';
import { kubeconfigFor } from '../../../integration-tests/lab/control-plane/kubeconfig';
import { bundlePrograms } from '../../../scripts/bundle';
import { certificate, FakeApi, listen, thing, until } from '../../kube/testing/server';

it("serves the plugin's folder under the cluster's TLS profile and nothing beside it, and ends on SIGTERM", async () => {
  const folder = mkdtempSync(join(tmpdir(), 'guest-drain-plugin-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const authority = await Authority.create('service-ca');
  const { cert, key } = await authority.issue('plugin');
  mkdirSync(join(folder, 'plugin'));
  for (const [name, text] of Object.entries({ 'tls.crt': cert, 'tls.key': key, 'plugin/plugin-manifest.json': '{}' }))
    writeFileSync(join(folder, name), text);

  const api = new FakeApi();
  api.store(thing('cluster', '1', { spec: { tlsSecurityProfile: { type: 'Modern' } } }));
  const { connection } = await listen(
    createSecureServer(certificate, (request, response) =>
      api.handler(new URL(request.url, 'https://test'), response, request),
    ),
  );
  const endpoint = { name: 'management', server: connection.server, ca: connection.tls.ca };
  writeFileSync(join(folder, 'kubeconfig'), kubeconfigFor(endpoint, { token: 't' }));

  await bundlePrograms();
  const flags = [
    `--tls-dir=${folder}`,
    `--dir=${folder}/plugin`,
    '--port=0',
    '--follow-tls-profile',
    `--kubeconfig=${folder}/kubeconfig`,
  ];
  const server = spawn(process.execPath, ['dist/controller.cjs', 'serve-plugin', ...flags]);
  onTestFinished(() => void server.kill('SIGKILL'));
  const { port } = JSON.parse(await once(server.stdout, 'data'));
  const client = new Client(`https://127.0.0.1:${port}`, { connect: { ca: authority.cert } });
  const get = (path: string) => client.request({ method: 'GET', path });

  expect(await get('/plugin-manifest.json')).toMatchObject({
    statusCode: 200,
    headers: { 'content-type': 'application/json', 'cache-control': 'no-cache' },
  });
  for (const path of ['/', '/../tls.key', '/%2e%2e/tls.key', '/%']) expect((await get(path)).statusCode).toBe(404);
  async function getOverTls12() {
    const older = new Client(`https://127.0.0.1:${port}`, { connect: { ca: authority.cert, maxVersion: 'TLSv1.2' } });
    return older.request({ method: 'GET', path: '/' }).finally(() => older.destroy());
  }
  await until(() => expect(getOverTls12()).rejects.toThrow('protocol version'));

  server.kill('SIGTERM');
  expect(await once(server, 'exit')).toEqual([0, null]);
}, 120_000);
