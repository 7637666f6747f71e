import { createSecureServer } from 'node:http2';
import { expect, it, onTestFinished } from 'vitest';
import { kubeconfigFor } from '../../../integration-tests/lab/control-plane/kubeconfig';
import { certificate, FakeApi, listen, serve, thing, until } from '../../kube/testing/server';
import { TenantConnection } from './tenant';
import { openForDrains } from './tenant-caches';

it('a tenant over the size limit is called too large, and is not downloaded again', async () => {
  const [budgets, others, secrets] = [new FakeApi(), new FakeApi(), new FakeApi()];
  budgets.items = [thing('vast', '1', { spec: { text: 'x'.repeat(33 * 2 ** 20) } })];
  let probes = 0;
  const { connection } = await listen(
    createSecureServer(certificate, (request, response) => {
      const url = new URL(request.url, 'https://test');
      // A tenant may hide its version, which is no reason to connect again.
      if (url.pathname === '/version') return void (probes++, response.writeHead(403).end());
      void (url.pathname.endsWith('budgets') ? budgets : others).handler(url, response, request);
    }),
  );
  const kubeconfig = kubeconfigFor(
    { name: 'tenant', server: connection.server, ca: connection.tls.ca },
    { token: 't' },
  );
  secrets.items = [thing('kubeconfig', '1', { data: { kubeconfig: btoa(kubeconfig) } })];
  const tenant = new TenantConnection(
    (await serve(secrets.handler))(),
    'clusters-tenant',
    openForDrains,
    () => undefined,
  );
  onTestFinished(() => tenant.close());

  await until(() => expect(probes).toBe(2));
  await until(() =>
    expect(tenant.access).toEqual({ state: 'Unreachable', tooLarge: true, error: expect.stringContaining('limit') }),
  );
  expect(budgets.lists).toBe(1);
});
