import type { HostedCluster } from '../api/hypershift';
import type { World } from './cluster';
import type { Verdict } from './conditions';
import { hasExternalInfrastructure, policyOf } from './guest';

/** On a protected namespace, while its gates hold everything because a watch is lost. The console reads it. */
export const WATCH_LOST_ANNOTATION = 'guestdrain.io/watch-lost';

export function protectionOf(tenant: HostedCluster | undefined, world: World, isSwitchedOff = false): Verdict {
  if (!tenant) return { holds: false, reason: 'TenantNotFound', message: 'No HostedCluster here has this name.' };
  if (hasExternalInfrastructure(tenant)) {
    return { holds: false, reason: 'ExternalInfrastructure', message: "The tenant's VMs run on another cluster." };
  }
  if (policyOf(tenant, world).protection !== 'Enabled') {
    return { holds: false, reason: 'Disabled', message: 'Policy has switched protection off.' };
  }
  return isSwitchedOff
    ? { holds: false, reason: 'GatesRemoved', message: 'The gates are missing. Upgrade the chart to put them back.' }
    : { holds: true, reason: 'Enabled', message: "The gates hold the tenant's VMs until their guests are drained." };
}

/** Gates fail closed, so they stand only where they have something to protect. */
export function needsGates(namespace: string, poolOwners: () => HostedCluster[], world: World): boolean {
  const { fleet } = world;
  const isProtected = (tenant: HostedCluster): boolean => protectionOf(tenant, world).holds === true;
  const native = fleet.tenantsWithControlPlaneIn(namespace).filter(({ spec }) => spec.platform.type === 'KubeVirt');
  return native.some(isProtected) || poolOwners().some(isProtected);
}
