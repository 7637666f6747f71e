// What it would take to do a request's work by hand. Starting, changing and ending the request need the same.

import type { Ref } from '../../api/object';
import type { GuestMaintenance } from '../../api/ours/maintenance';
import type { Action } from '../../api/ours/reasons';

export interface Permission {
  verb: string;
  group: string;
  resource: string;
  subresource?: string;
  namespace?: string;
  name?: string;
}

/** A drain disturbs the guest as much as a restart does. */
const VM_CALLS: Record<Action, string[]> = {
  Auto: ['restart', 'migrate'],
  LiveMigrate: ['migrate'],
  Restart: ['restart'],
  Stop: ['stop'],
  DrainOnly: ['restart'],
};

/** Admission asks before the schema is checked, so the action may be none of ours. */
export const rightsOverVM = ({ namespace, name }: Ref, action: Action): Permission[] =>
  (VM_CALLS[action] ?? []).map((subresource) => ({
    verb: 'update',
    group: 'subresources.kubevirt.io',
    resource: 'virtualmachines',
    subresource,
    namespace,
    name,
  }));

export const rightsOverGuest = ({ metadata: { namespace }, spec }: GuestMaintenance): Permission[] =>
  rightsOverVM({ namespace, name: spec.virtualMachineName }, spec.action);

/** Without a name, over every host. */
export const rightsOverHost = (name?: string): Permission[] => [
  { verb: 'patch', group: '', resource: 'nodes', name },
  { verb: 'create', group: '', resource: 'pods', subresource: 'eviction' },
];

export function describePermission({ verb, group, resource, subresource, namespace }: Permission): string {
  const kind = [resource, group].filter(Boolean).join('.') + (subresource ? `/${subresource}` : '');
  return `${verb} ${kind}${namespace ? ` in ${namespace}` : ''}`;
}
