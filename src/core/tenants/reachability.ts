// The result of the last probe of a tenant's API server is kept on its control-plane namespace. So every replica, the
// console and the command line can read it, also for a tenant that has no policy.

import { REACHABLE_LABEL, UNREACHABLE_ANNOTATION } from '../../api/ours/labels';
import { controlPlaneNamespaceOf, type HostedCluster } from '../../api/upstream/hypershift';
import type { Namespace } from '../../api/upstream/kubernetes';
import type { Snapshot } from '../objects/cluster';
import type { HoldPatch } from '../objects/holds';
import type { Verdict } from '../requests/conditions';
import { tidy } from '../requests/findings';
import { hasExternalInfrastructure, isTenantGoing, policyOf } from './guest';

export interface Reachability {
  /** Absent if the tenant answered. */
  error?: string;
}

/** A tenant that is still being installed has no guest to drain, and no API server to ask. */
export function isProbed(tenant: HostedCluster, snapshot: Snapshot): boolean {
  const { management } = snapshot;
  if (policyOf(tenant, snapshot).protection === 'Disabled') return false;
  if (hasExternalInfrastructure(tenant) || isTenantGoing(tenant, management)) return false;
  const machines = management.machinesIn(controlPlaneNamespaceOf(tenant)).filter(({ status }) => status?.nodeRef);
  if (machines.some(({ spec }) => spec.infrastructureRef.kind === 'KubevirtMachine')) return true;
  // Only its mixed pools say which VMs are an Agent tenant's.
  return machines.length > 0 && management.hasPoolOfVMs(tenant.metadata);
}

/** Undefined takes the marks off. */
export const reachabilityMarks = (found: Reachability | undefined): HoldPatch['metadata'] => ({
  labels: { [REACHABLE_LABEL]: found ? String(found.error === undefined) : null },
  annotations: { [UNREACHABLE_ANNOTATION]: tidy(found?.error) ?? null },
});

/** Undefined for a tenant that is not probed, or has not been yet. */
export function reachabilityOn(namespace: Namespace | undefined): Reachability | undefined {
  const { labels, annotations } = namespace?.metadata ?? {};
  if (labels?.[REACHABLE_LABEL] === undefined) return undefined;
  return labels[REACHABLE_LABEL] === 'true' ? {} : { error: annotations?.[UNREACHABLE_ANNOTATION] ?? 'no answer' };
}

export const reachabilityOf = (tenant: HostedCluster, { management }: Snapshot): Reachability | undefined =>
  reachabilityOn(management.namespaces.get({ name: controlPlaneNamespaceOf(tenant) }));

export const reachableVerdict = ({ error }: Reachability): Verdict =>
  error === undefined
    ? { holds: true, reason: 'Reachable', message: "The controller reaches the tenant's API server." }
    : {
        holds: false,
        reason: 'TenantUnreachable',
        message: `No guest can be drained, because the controller cannot reach the tenant's API server (${error}).`,
      };
