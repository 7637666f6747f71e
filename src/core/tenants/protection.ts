import { GATES_REMOVED_ANNOTATION, PROTECTED_LABEL } from '../../api/ours/labels';
import type { HostedCluster } from '../../api/upstream/hypershift';
import type { Namespace } from '../../api/upstream/kubernetes';
import type { Snapshot } from '../objects/cluster';
import type { Verdict } from '../requests/conditions';
import { hasExternalInfrastructure, policyOf } from './guest';

/** On a protected namespace, while its gates hold everything because a watch is lost. The console reads it. */
export const WATCH_LOST_ANNOTATION = 'guestdrain.io/watch-lost';

export const isLabelledProtected = (namespace: Namespace | undefined): boolean =>
  namespace?.metadata.labels?.[PROTECTED_LABEL] === 'true';

/** Our webhooks see what happens in the namespace. Its label alone does not say so, since it outlasts the off switch. */
export const isGated = (namespace: Namespace | undefined): boolean =>
  isLabelledProtected(namespace) && !namespace?.metadata.annotations?.[GATES_REMOVED_ANNOTATION];

const UNPROTECTED = {
  Observe: "The tenant's VMs are only observed: none is held, and each one that goes down leaves a record.",
  Disabled: "The policy has switched protection off, so the tenant's VMs go down undrained.",
};

export function protectionOf(tenant: HostedCluster | undefined, snapshot: Snapshot, isSwitchedOff = false): Verdict {
  if (!tenant) return { holds: false, reason: 'TenantNotFound', message: 'No HostedCluster here has this name.' };
  if (hasExternalInfrastructure(tenant)) {
    return { holds: false, reason: 'ExternalInfrastructure', message: "The tenant's VMs run on another cluster." };
  }
  const { protection } = policyOf(tenant, snapshot);
  if (protection !== 'Enabled') return { holds: false, reason: protection, message: UNPROTECTED[protection] };
  return isSwitchedOff
    ? {
        holds: false,
        reason: 'GatesRemoved',
        message: 'The admission webhooks that hold VMs have been deleted. Run "helm upgrade" to put them back.',
      }
    : { holds: true, reason: 'Enabled', message: "The tenant's VMs are held until their guests are drained." };
}

/** Gates fail closed, so they stand only where they have something to protect. */
export function needsGates(namespace: string, poolOwners: () => HostedCluster[], snapshot: Snapshot): boolean {
  const { management } = snapshot;
  const isProtected = (tenant: HostedCluster): boolean => protectionOf(tenant, snapshot).holds === true;
  const native = management
    .tenantsWithControlPlaneIn(namespace)
    .filter(({ spec }) => spec.platform.type === 'KubeVirt');
  return native.some(isProtected) || poolOwners().some(isProtected);
}
