import { GROUP } from '../../api/ours/labels';
import type { GuestMaintenance, HostMaintenance } from '../../api/ours/maintenance';
import { AccessReviews } from '../../api/upstream/kubernetes';
import { describePermission, type Permission, rightsOverGuest, rightsOverHost } from '../../core/requests/rights';
import type { Client } from '../../kube/client';
import type { AdmissionRequest } from './review';

export type { Permission };

/** What it would take to do the same by hand, and the right to force. */
export function guestPermissions(request: GuestMaintenance, before: GuestMaintenance | undefined): Permission[] {
  const { namespace, name } = request.metadata;
  const force = { verb: 'force', group: GROUP, resource: 'guestmaintenances', namespace, name };
  // Making a dry run real puts its force into effect.
  const forces = request.spec.force && (!before?.spec.force || before.spec.dryRun);
  return [...rightsOverGuest(request), ...(forces ? [force] : [])];
}

export const hostPermissions = ({ spec }: HostMaintenance): Permission[] => rightsOverHost(spec.nodeName);

/** Those of the permissions that the user lacks, in words. */
export async function missingPermissions(
  client: Client,
  { username: user, ...identity }: AdmissionRequest['userInfo'],
  permissions: Permission[],
): Promise<string[]> {
  const distinct = new Map(permissions.map((permission) => [JSON.stringify(permission), permission]));
  const missing = await Promise.all(
    [...distinct.values()].map(async (resourceAttributes) => {
      const review = await client.create(AccessReviews, {
        metadata: {},
        spec: { user, ...identity, resourceAttributes },
      });
      return review.status?.allowed ? [] : [describePermission(resourceAttributes)];
    }),
  );
  return [...new Set(missing.flat())];
}
