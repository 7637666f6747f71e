import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { get } from 'node:https';
import { connect } from 'node:tls';
import { expect, it, onTestFinished } from 'vitest';
import { Namespaces, Secrets } from '../../../src/api/upstream/kubernetes';
import { GATES_REMOVED_ANNOTATION } from '../../../src/api/ours/labels';
import { MaintenancePolicies } from '../../../src/api/ours/maintenance';
import { conditionOf } from '../../../src/api/object';
import { APIServers } from '../../../src/controller/runtime/tls-profile';
import { inlineConnection } from '../../../src/kube/connection';
import { Definitions, minimalDefinition } from '../../lab/crds';
import { eventually, useLab } from '../support';
import { scrape } from './helpers';

const lab = useLab({ plain: true });

/** The certificate that a replica shows, and whether it takes the token: past that check, a GET gets 405. */
async function knock(webhook: string, token: string) {
  const { ca } = inlineConnection(readFileSync(lab.file.management, 'utf8')).tls;
  const [response] = await once(get(`${webhook}/${token}/eviction`, { ca, agent: false }), 'response');
  const { serialNumber } = response.socket.getPeerCertificate();
  response.destroy();
  return { serialNumber, takesToken: response.statusCode === 405 };
}

it('the off switch is reported, and the gates come back with a new certificate and token in the same processes', async () => {
  const { management } = lab;
  const { pids, replicas } = lab.file.controller;
  const namespace = 'guest-drain';
  const metrics = () => scrape(replicas[0]!);

  const policy = await lab.setPolicy('tenant-a', {});
  const reported = async () => [
    conditionOf(await management.get(MaintenancePolicies, policy.metadata), 'Protected')?.reason,
    (await management.get(Namespaces, { name: 'clusters-tenant-a' })).metadata.annotations?.[GATES_REMOVED_ANNOTATION],
  ];

  await management.kubectl('delete', 'mutatingwebhookconfiguration', 'guest-drain-gates');
  await expect.poll(metrics).toMatch(/^guestdrain_unprotected_vms\{reason="GatesRemoved",tenant="tenant-a",.*\} 3$/m);
  await expect.poll(reported).toEqual(['GatesRemoved', 'true']);

  // The plugin's certificate is from the same authority, so the two can change places.
  const [ours, plugins] = await Promise.all(
    ['controller', 'plugin'].map((part) => management.get(Secrets, { namespace, name: `guest-drain-${part}-tls` })),
  );
  await management.patch(Secrets, plugins!.metadata, { data: ours!.data });
  await management.patch(Secrets, ours!.metadata, { data: plugins!.data });
  const { serialNumber } = new X509Certificate(atob(plugins!.data!['tls.crt']!));

  // The second is the lab's own again, since a reset would not wait for the replicas to have it.
  for (const values of [{ controller: { webhookToken: 'a-second-token-for-the-gates' } }, {}]) {
    await lab.install({ values });
    const token = atob((await management.get(Secrets, { namespace, name: 'guest-drain-webhook' })).data!.token!);
    for (const { webhook } of replicas)
      await expect.poll(() => knock(webhook, token)).toEqual({ serialNumber, takesToken: true });
  }
  const { ref } = lab.worker('a1');
  const rehearse = () => management.background('delete', 'vmi', ref.name, '-n', ref.namespace, '--dry-run=server').done;
  await expect.poll(async () => (await rehearse()).output).toContain('guest-drain would hold this');
  await expect.poll(metrics).not.toContain('GatesRemoved');
  await expect.poll(reported).toEqual(['Enabled', undefined]);
  expect(lab.file.controller.pids).toEqual(pids);
});

it("the gates follow the cluster's TLS profile, and the API server still reaches them", async () => {
  const { management } = lab;
  const { ca } = inlineConnection(readFileSync(lab.file.management, 'utf8')).tls;
  async function takesTls12({ webhook }: { webhook: string }) {
    const { hostname: host, port } = new URL(webhook);
    const socket = connect({ host, port: Number(port), ca, maxVersion: 'TLSv1.2' });
    const [outcome] = await Promise.allSettled([once(socket, 'secureConnect')]);
    socket.destroy();
    return outcome.status === 'fulfilled';
  }
  const replicasTakeTls12 = () => Promise.all(lab.file.controller.replicas.map(takesTls12));
  expect(await replicasTakeTls12()).toEqual([true, true]);

  const definition = minimalDefinition(APIServers.apiVersion, APIServers.kind, { clusterScoped: true });
  const { metadata } = await management.create(Definitions, definition);
  onTestFinished(() => management.delete(Definitions, { name: metadata.name }));
  const cluster = { metadata: { name: 'cluster' }, spec: { tlsSecurityProfile: { type: 'Modern' } } };
  await eventually('the profile', () => management.create(APIServers, cluster));
  await expect.poll(replicasTakeTls12).toEqual([false, false]);
  const { ref } = lab.worker('a1');
  const rehearsal = management.background('delete', 'vmi', ref.name, '-n', ref.namespace, '--dry-run=server');
  expect((await rehearsal.done).output).toContain('guest-drain would hold this');

  await management.patch(APIServers, cluster.metadata, { spec: { tlsSecurityProfile: null } });
  await expect.poll(replicasTakeTls12).toEqual([true, true]);
});
