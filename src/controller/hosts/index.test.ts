import { setImmediate } from 'node:timers/promises';
import { pino } from 'pino';
import { expect, it } from 'vitest';
import { FINALIZER, HOST_LABEL } from '../../api/ours/labels';
import { meta, node, settings } from '../../core/testing/objects';
import type { Client } from '../../kube/client';
import { lifetime, until } from '../../kube/testing/server';
import { ManagementCaches } from '../clusters/management';
import { openForDrains } from '../clusters/tenant-caches';
import { Tenants } from '../clusters/tenants';
import { Metrics } from '../telemetry/metrics';
import { runHosts } from '.';

it('starts no second control-plane host while the start of the first is still being stored', async () => {
  const answers: (() => void)[] = [];
  let version = 1;
  const stored = (object) => ({ ...object, metadata: { ...object.metadata, resourceVersion: String(++version) } });
  const client = {
    replace: (_, object) => new Promise((resolve) => answers.push(() => resolve(stored(object)))),
    patch: () => new Promise(() => undefined),
    create: async () => undefined,
    weigh: () => 0,
  } as unknown as Client;
  const management = new ManagementCaches(client, settings);
  for (const cache of management.all) cache.synced = true;
  const labels = { 'node-role.kubernetes.io/control-plane': '' };
  for (const name of ['host-1', 'host-2', 'host-3']) management.nodes.set(node(name, { labels }));
  const request = (name: string) =>
    management.hostMaintenances.set({
      metadata: meta(name, { finalizers: [FINALIZER], labels: { [HOST_LABEL]: name } }),
      spec: { nodeName: name },
    });
  const statusOf = (name: string) => management.hostMaintenances.get({ name })?.status;
  const [log, metrics, tenants] = [pino({ enabled: false }), new Metrics(), new Tenants(client, openForDrains)];
  runHosts({ config: settings, client, management, log, metrics, tenants, signal: lifetime().signal });

  request('host-2');
  await until(() => expect(answers).toHaveLength(1));
  // Made in the same second, so by its name this one comes first.
  request('host-1');
  await setImmediate();

  await until(() => {
    for (const answer of answers.splice(0)) answer();
    expect(statusOf('host-1')).toBeDefined();
  });
  expect(statusOf('host-2')?.startedAt).toBeDefined();
  expect(statusOf('host-1')).toMatchObject({ phase: 'Planned', blockers: [{ reason: 'ControlPlaneQuorum' }] });
});
