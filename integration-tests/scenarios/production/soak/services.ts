// What the tenants run and ask for, beyond the lab's samples.

import { setTimeout } from 'node:timers/promises';
import { MAINTENANCE_LABEL, POSTPONE_ANNOTATION } from '../../../../src/api/ours/labels';
import { Deployments, Nodes } from '../../../../src/api/upstream/kubernetes';
import { fullTenant } from '../../../lab/fixture/full-tenant';
import { deployment, type Lab, type Worker } from '../../support';

const FULL_TENANT = 'tenant-a';
const BULKY = fullTenant().filter(([kind]) => kind === Deployments);

/** The parts of a policy that keep a lone replica up. Under `full`, one tenant has no room for another pod. */
export const CARES = {
  none: () => ({}),
  surge: () => ({ drain: { surge: 'WhenSafe', whenPodsDoNotFit: 'Wait' } }) as const,
  full: (tenant: string) =>
    ({ drain: { surge: 'WhenSafe', whenPodsDoNotFit: tenant === FULL_TENANT ? 'AddGuest' : 'Wait' } }) as const,
};

export const NOTICE = { lead: '2s', maxPostpone: '5m' };

/** A lone replica, and two replicas with no budget that like to share a guest. */
export const addServices = (lab: Lab) =>
  Promise.all(
    (['a1', 'b1'] as const)
      .map((id) => lab.worker(id))
      .map(({ guest, name }) =>
        guest.run(deployment({ name: 'till' }), deployment({ name: 'pair', replicas: 2, node: name })),
      ),
  );

export const fillTenant = (lab: Lab) => lab.guest(FULL_TENANT).run(...BULKY);

export async function relieveTenant(lab: Lab) {
  for (const [kind, { metadata }] of BULKY) await lab.guest(FULL_TENANT).delete(kind, metadata);
}

/** As a tenant's administrator: puts off the first work that is announced on the guest. */
export async function postpone(worker: Worker, pauseMs: number, isOver: () => boolean) {
  for (; !isOver(); await setTimeout(500)) {
    const metadata = (await worker.node().catch(() => undefined))?.metadata;
    if (metadata?.labels?.[MAINTENANCE_LABEL] !== 'scheduled') continue;
    const until = new Date(Date.now() + 4000 + pauseMs).toISOString();
    // With the version it lands only while the notice is up, so it is the controller's to remove.
    const patch = { resourceVersion: metadata.resourceVersion, annotations: { [POSTPONE_ANNOTATION]: until } };
    if (await worker.guest.patch(Nodes, metadata, { metadata: patch }).catch(() => false)) return;
  }
}
