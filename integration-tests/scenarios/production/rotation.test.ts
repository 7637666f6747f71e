import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { connect } from 'node:tls';
import { expect, it } from 'vitest';
import { Secrets } from '../../../src/api/kubernetes';
import { useLab } from '../support';
import { scrape } from './helpers';

const lab = useLab();

async function serialServedAt(url: string) {
  const { hostname: host, port } = new URL(url);
  const socket = connect({ host, port: Number(port), rejectUnauthorized: false });
  await once(socket, 'secureConnect');
  const { serialNumber } = socket.getPeerCertificate();
  socket.destroy();
  return serialNumber;
}

it('the off switch is reported, and the gates come back with a new certificate and token in the same processes', async () => {
  const { management } = lab;
  const { pids, replicas } = lab.file.controller;
  const namespace = 'guest-drain';
  const metrics = () => scrape(replicas[0]!);

  await management.kubectl('delete', 'mutatingwebhookconfiguration', 'guest-drain-gates');
  await expect.poll(metrics).toContain('guestdrain_unprotected_vms{reason="GatesRemoved"} 6');

  // The plugin's certificate is from the same authority, so the two can change places.
  const [ours, plugins] = await Promise.all(
    ['controller', 'plugin'].map((part) => management.get(Secrets, { namespace, name: `guest-drain-${part}-tls` })),
  );
  await management.patch(Secrets, plugins!.metadata, { data: ours!.data });
  await management.patch(Secrets, ours!.metadata, { data: plugins!.data });
  await lab.install({ values: { controller: { webhookToken: 'a-second-token-for-the-gates' } } });

  const { serialNumber } = new X509Certificate(atob(plugins!.data!['tls.crt']!));
  for (const { webhook } of replicas) await expect.poll(() => serialServedAt(webhook)).toBe(serialNumber);
  const { ref } = lab.worker('a1');
  const rehearse = () => management.background('delete', 'vmi', ref.name, '-n', ref.namespace, '--dry-run=server').done;
  await expect.poll(async () => (await rehearse()).output).toContain('guest-drain would hold this');
  await expect.poll(metrics).not.toContain('GatesRemoved');
  expect(lab.file.controller.pids).toEqual(pids);
});
