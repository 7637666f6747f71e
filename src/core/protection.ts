import type { HostedCluster } from '../api/hypershift';
import type { World } from './cluster';
import type { Verdict } from './conditions';
import { hasExternalInfrastructure, policyOf } from './guest';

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
export function needsGates(namespace: string, tenantsWithPoolVMs: HostedCluster[], world: World): boolean {
  const native = world.fleet
    .tenantsWithControlPlaneIn(namespace)
    .filter((tenant) => tenant.spec.platform.type === 'KubeVirt');
  return [...native, ...tenantsWithPoolVMs].some((tenant) => protectionOf(tenant, world).holds);
}
