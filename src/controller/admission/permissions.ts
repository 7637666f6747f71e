import { GROUP } from '../../api/ours/labels';
import type { GuestMaintenance, HostMaintenance } from '../../api/ours/maintenance';
import { type KubeObject, resource } from '../../api/object';
import type { Action } from '../../api/ours/reasons';
import type { Client } from '../../kube/client';
import type { AdmissionRequest } from './review';

export interface Permission {
  verb: string;
  group: string;
  resource: string;
  subresource?: string;
  namespace?: string;
  name?: string;
}

const AccessReviews = resource<KubeObject & { status?: { allowed?: boolean } }>(
  'authorization.k8s.io/v1',
  'SubjectAccessReview',
);

/** A drain disturbs the guest as much as a restart does. */
const VM_CALLS: Record<Action, string[]> = {
  Auto: ['restart', 'migrate'],
  LiveMigrate: ['migrate'],
  Restart: ['restart'],
  Stop: ['stop'],
  DrainOnly: ['restart'],
};

/** What it would take to do the same by hand. */
export function guestPermissions(
  { metadata, spec }: GuestMaintenance,
  before: GuestMaintenance | undefined,
): Permission[] {
  const { namespace } = metadata;
  const vm = {
    verb: 'update',
    group: 'subresources.kubevirt.io',
    resource: 'virtualmachines',
    namespace,
    name: spec.virtualMachineName,
  };
  const force = { verb: 'force', group: GROUP, resource: 'guestmaintenances', namespace, name: metadata.name };
  // Making a dry run real puts its force into effect.
  const forces = spec.force && (!before?.spec.force || before.spec.dryRun);
  return [...(VM_CALLS[spec.action] ?? []).map((subresource) => ({ ...vm, subresource })), ...(forces ? [force] : [])];
}

export const hostPermissions = ({ spec }: HostMaintenance): Permission[] => [
  { verb: 'patch', group: '', resource: 'nodes', name: spec.nodeName },
  { verb: 'create', group: '', resource: 'pods', subresource: 'eviction' },
];

function describe({ verb, group, resource, subresource, namespace }: Permission): string {
  const kind = [resource, group].filter(Boolean).join('.') + (subresource ? `/${subresource}` : '');
  return `${verb} ${kind}${namespace ? ` in ${namespace}` : ''}`;
}

/** Those of the permissions that the user lacks, in words. */
export async function missingPermissions(
  client: Client,
  { username: user, ...identity }: AdmissionRequest['userInfo'],
  permissions: Permission[],
): Promise<string[]> {
  const missing = await Promise.all(
    permissions.map(async (resourceAttributes) => {
      const review = await client.create(AccessReviews, {
        metadata: {},
        spec: { user, ...identity, resourceAttributes },
      });
      return review.status?.allowed ? [] : [describe(resourceAttributes)];
    }),
  );
  return missing.flat();
}
