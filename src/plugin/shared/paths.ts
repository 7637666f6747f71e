import type { Ref, Resource } from '../../api/object';
import { groupVersionKindOf } from './cluster/models';

// These three are also in console-extensions.json.
export const FLEET_PATH = '/guest-drain';
/** Our tab on Nodes and VirtualMachines. */
export const MAINTENANCE_TAB = 'guest-drain';
/** Our tab on HostedClusters. */
export const NODE_POOLS_TAB = 'node-pools';

/** A tab of the fleet page. */
export const ROLLOUTS_TAB = 'rollouts';

/** The console's page for an object, or one of its tabs. */
export function pathOf(resource: Resource, { namespace, name }: Ref, tab?: string): string {
  const { group, version, kind } = groupVersionKindOf(resource);
  const scope = namespace ? `ns/${namespace}` : 'cluster';
  return ['/k8s', scope, group ? `${group}~${version}~${kind}` : resource.plural, name, tab].filter(Boolean).join('/');
}
