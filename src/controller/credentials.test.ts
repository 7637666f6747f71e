import { mkdtempSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { kubeconfigFor } from '../../integration-tests/lab/control-plane/kubeconfig';
import { ownConnection } from './credentials';

it('takes up a rotated token without a restart', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'guest-drain-token-'));
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => {
    vi.useRealTimers();
    rmSync(folder, { recursive: true });
  });
  const file = join(folder, 'kubeconfig');
  const write = (token: string) =>
    writeFileSync(file, kubeconfigFor({ name: 'management', server: 'https://127.0.0.1', ca: 'ca' }, token));
  write('first');
  utimesSync(file, 0, 0);
  const connection = await ownConnection(file);
  expect(await connection.headers()).toEqual({ Authorization: 'Bearer first' });

  write('second');
  vi.advanceTimersByTime(11_000);
  expect(await connection.headers()).toEqual({ Authorization: 'Bearer second' });
});
