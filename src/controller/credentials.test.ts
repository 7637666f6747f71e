import { mkdtempSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { kubeconfigFor } from '../../integration-tests/lab/control-plane/kubeconfig';
import { ownConnection } from './credentials';

const endpoint = { name: 'management', server: 'https://127.0.0.1', ca: 'ca' };

it.each(['kubeconfig', 'token'])('takes up a token that is rotated in the %s file', async (rotated) => {
  const folder = mkdtempSync(join(tmpdir(), 'guest-drain-token-'));
  vi.useFakeTimers({ toFake: ['performance', 'Date'] });
  onTestFinished(() => {
    vi.useRealTimers();
    rmSync(folder, { recursive: true });
  });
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
