import { Nodes } from '../../../../src/api/upstream/kubernetes';
import type { Lab } from '../../support';
import { TENANTS } from './round';
import { insist } from './triggers';

/**
 * Cluster API leaves a Node behind if its Machine is deleted while it joins, as a cancelled move may do. An
 * administrator deletes it once a blocker names it.
 */
export function deleteStrayNode(lab: Lab, name: string) {
  for (const tenant of TENANTS) void insist(`${name} to be deleted`, () => lab.guest(tenant).delete(Nodes, { name }));
}
