import { mkdtempSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { createServer } from 'node:https';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { parse, stringify } from 'yaml';
import { Authority } from '../../integration-tests/lab/control-plane/certificates';
import { kubeconfigFor } from '../../integration-tests/lab/control-plane/kubeconfig';
import { listen } from '../controller/runtime/serving';
import { Client } from './client';
import { answer, certificate, lifetime, listen as listenForTest } from './testing/server';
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

it('merges $KUBECONFIG as kubectl does: missing files are passed over, and the first of a name wins', async () => {
  const folder = setUp();
  const files = ['missing', 'first', 'second'].map((name) => join(folder, name));
  writeFileSync(files[1], kubeconfigFor(endpoint, { token: 'first' }));
  writeFileSync(files[2], kubeconfigFor(endpoint, { token: 'second' }));
  vi.stubEnv('KUBECONFIG', files.join(delimiter));
  onTestFinished(() => void vi.unstubAllEnvs());

  expect(await (await ownConnection(undefined)).headers()).toEqual({ Authorization: 'Bearer first' });
  await expect(ownConnection(undefined, 'staging')).rejects.toThrow('no context "staging"');
});

it('never quotes what a credential command has printed', async () => {
  const file = join(setUp(), 'kubeconfig');
  const config = parse(kubeconfigFor(endpoint, { token: '' }));
  config.users[0].user = { exec: { command: 'echo', args: ['hunter2'] } };
  writeFileSync(file, stringify(config));

  await expect(ownConnection(file)).rejects.toThrow(/^cannot get .*printed no ExecCredential$/);
});

it("goes through the kubeconfig's proxy", async () => {
  const { port, connection } = await listenForTest(
    createServer(certificate, (_, response) => answer(response, { gitVersion: 'v1' })),
  );
  const asked: string[] = [];
  const proxy = createHttpServer().on('connect', ({ url }, socket) => {
    asked.push(url!);
    const upstream = connect(port, '127.0.0.1', () => socket.write('HTTP/1.1 200 OK\r\n\r\n'));
    upstream
      .on('error', () => undefined)
      .pipe(socket.on('error', () => undefined))
      .pipe(upstream);
  });
  const config = parse(
    kubeconfigFor({ ...endpoint, server: connection.server, ca: connection.tls.ca }, { token: 't' }),
  );
  config.clusters[0].cluster['proxy-url'] = `http://127.0.0.1:${(await listenForTest(proxy)).port}`;
  const file = join(setUp(), 'kubeconfig');
  writeFileSync(file, stringify(config));

  const client = new Client(await ownConnection(file), { signal: lifetime().signal });
  expect(await client.request('GET', '/version')).toEqual({ gitVersion: 'v1' });
  expect(asked).toEqual([`127.0.0.1:${port}`]);
});
