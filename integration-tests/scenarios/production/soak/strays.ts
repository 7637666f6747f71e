import { onTestFinished } from 'vitest';
import { GuestMaintenances } from '../../../../src/api/ours/maintenance';
import { NodePoolMoves } from '../../../../src/api/ours/pools';
import { Nodes } from '../../../../src/api/upstream/kubernetes';
import { Cache } from '../../../../src/kube/cache';
import type { Lab } from '../../support';
import { TENANTS } from './round';
import { insist } from './triggers';

/**
 * Cluster API leaves a Node behind if its Machine is deleted while it joins, as a cancelled move may do. This deletes
 * it once a blocker says so, as an administrator would, and resolves to the UIDs of the requests that did.
 */
export async function deleteStrayNodes(lab: Lab) {
  const watching = new AbortController();
  onTestFinished(() => watching.abort());
  const blocked = new Set<string>();
  for (const cache of [new Cache(lab.management, GuestMaintenances), new Cache(lab.management, NodePoolMoves)]) {
    await cache.start(watching.signal);
    cache.onChange(({ metadata, status }) => {
      const { name } = status?.blockers?.find(({ reason }) => reason === 'NodeWithoutMachine')?.object ?? {};
      if (!name) return;
      blocked.add(metadata.uid);
      for (const tenant of TENANTS)
        void insist(`${name} to be deleted`, () => lab.guest(tenant).delete(Nodes, { name }));
    });
  }
  return blocked;
}
