import { createSecureServer } from 'node:http2';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, it, onTestFinished } from 'vitest';
import { kubeconfigFor } from '../../../integration-tests/lab/control-plane/kubeconfig';
import { certificate, FakeApi, listen, serve, thing, until } from '../../kube/testing/server';
import { TenantConnection } from './tenant';
import { openForDrains } from './tenant-caches';

async function connectTo(handle) {
  const { connection } = await listen(
    createSecureServer(certificate, (request, response) =>
      handle(new URL(request.url, 'https://test'), response, request),
    ),
  );
  const kubeconfig = kubeconfigFor(
    { name: 'tenant', server: connection.server, ca: connection.tls.ca },
    { token: 't' },
  );
  const secrets = new FakeApi();
  secrets.items = [thing('kubeconfig', '1', { data: { kubeconfig: btoa(kubeconfig) } })];
  const tenant = new TenantConnection(
    (await serve(secrets.handler))(),
    'clusters-tenant',
    openForDrains,
    () => undefined,
  );
  onTestFinished(() => tenant.close());
  return tenant;
}

it('a tenant over the size limit is called too large, and is not downloaded again', async () => {
  const [budgets, others] = [new FakeApi(), new FakeApi()];
  budgets.items = [thing('vast', '1', { spec: { text: 'x'.repeat(33 * 2 ** 20) } })];
  let probes = 0;
  const tenant = await connectTo((url, response, request) => {
    // A tenant may hide its version, which is no reason to connect again.
    if (url.pathname === '/version') return void (probes++, response.writeHead(403).end());
    void (url.pathname.endsWith('budgets') ? budgets : others).handler(url, response, request);
  });

  await until(() => expect(probes).toBe(2));
  await until(() =>
    expect(tenant.access).toEqual({ state: 'Unreachable', tooLarge: true, error: expect.stringContaining('limit') }),
  );
  expect(budgets.lists).toBe(1);
});

it("frees a tenant's objects when it is closed, though something still refers to the connection", async () => {
  setFlagsFromString('--expose-gc');
  const collectGarbage = runInNewContext('gc');
  const tenant = await connectTo(new FakeApi().handler);
  await until(() => expect(tenant.access.state).toBe('Connected'));
  const pods = new WeakRef(tenant.access.cluster.pods);

  tenant.close();
  await until(() => {
    collectGarbage();
    expect(pods.deref() === undefined).toBe(true);
  });
});
