import { mkdtempSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { Authority } from '../../integration-tests/lab/control-plane/certificates';
import { kubeconfigFor } from '../../integration-tests/lab/control-plane/kubeconfig';
import { listen } from '../controller/runtime/serving';
import { Client } from './client';
import { lifetime } from './testing/server';
import { ownConnection } from './credentials';

const endpoint = { name: 'management', server: 'https://127.0.0.1', ca: 'ca' };

function setUp() {
  const folder = mkdtempSync(join(tmpdir(), 'guest-drain-token-'));
  vi.useFakeTimers({ toFake: ['performance', 'Date'] });
  onTestFinished(() => {
    vi.useRealTimers();
    rmSync(folder, { recursive: true });
  });
  return folder;
}

it.each(['kubeconfig', 'token'])('takes up a token that is rotated in the %s file', async (rotated) => {
  const folder = setUp();
  const [kubeconfig, tokenFile] = [join(folder, 'kubeconfig'), join(folder, 'token')];
  const write = (token: string) =>
    writeFileSync(join(folder, rotated), rotated === 'token' ? token : kubeconfigFor(endpoint, { token }));
  writeFileSync(kubeconfig, kubeconfigFor(endpoint, { tokenFile }));
  write('first');
  utimesSync(kubeconfig, 0, 0);
  const connection = await ownConnection(kubeconfig);
  expect(await connection.headers()).toEqual({ Authorization: 'Bearer first' });

  write('second');
  vi.advanceTimersByTime(61_000);
  expect(await connection.headers()).toEqual({ Authorization: 'Bearer second' });
});

it('keeps its credentials while the kubeconfig is half written', async () => {
  const kubeconfig = join(setUp(), 'kubeconfig');
  writeFileSync(kubeconfig, kubeconfigFor(endpoint, { token: 'first' }));
  utimesSync(kubeconfig, 0, 0);
  const connection = await ownConnection(kubeconfig);
  writeFileSync(kubeconfig, 'users: [{');
  vi.advanceTimersByTime(61_000);
  expect(await connection.headers()).toEqual({ Authorization: 'Bearer first' });
});

it("trusts the API server's new authority once the kubeconfig names it", async () => {
  const kubeconfig = join(setUp(), 'kubeconfig');
  const [old, next] = await Promise.all([Authority.create('old'), Authority.create('next')]);
  const server = createServer(await next.issue('kubernetes'), (_, response) => response.end('"hello"'));
  const port = await listen(server, '127.0.0.1', 0);
  onTestFinished(() => server.close().closeAllConnections());
  const trust = (ca: string) =>
    writeFileSync(kubeconfig, kubeconfigFor({ ...endpoint, server: `https://127.0.0.1:${port}`, ca }, { token: 't' }));
  trust(old.cert);
  utimesSync(kubeconfig, 0, 0);
  const client = new Client(await ownConnection(kubeconfig), { signal: lifetime().signal });
  await expect(client.request('GET', '/version')).rejects.toThrow(/certificate/);

  trust(next.cert);
  vi.advanceTimersByTime(61_000);
  expect(await client.request('GET', '/version')).toBe('hello');
});
