import {
  controlPlaneNamespaceOf,
  type HostedCluster,
  type Machine,
  NODE_POOL_KEY,
  type NodePool,
} from '../../api/upstream/hypershift';
import type { Policy } from '../../api/ours/maintenance';
import { isDeleting, type Ref } from '../../api/object';
import type { ManagementCluster, Snapshot } from '../objects/cluster';
import { effectivePolicy } from './policy';

/** The hosted cluster's Node inside a VM, as the management cluster knows it. */
export interface Guest {
  nodeName: string;
  providerID: string;
  machine: Machine;
  tenant: HostedCluster;
  pool?: NodePool;
}

/** Its VMs run on another cluster, where no gate of ours stands. */
export const hasExternalInfrastructure = ({ spec }: HostedCluster): boolean =>
  spec.platform.kubevirt?.credentials !== undefined;

/**
 * Follows only references that HyperShift, Cluster API or we wrote. The VM's own labels are never consulted:
 * whoever can edit a VM could point them at another tenant's guest, or remove them to slip past the gates.
 */
export function findGuest(vm: Ref, management: ManagementCluster): Guest | undefined {
  return findNativeGuest(vm, management) ?? findPoolGuest(vm, management);
}

function findNativeGuest({ namespace = '', name }: Ref, management: ManagementCluster): Guest | undefined {
  const machine = management
    .machinesIn(namespace)
    .find(({ spec }) => spec.infrastructureRef.kind === 'KubevirtMachine' && spec.providerID === `kubevirt://${name}`);
  const tenant = management
    .tenantsWithControlPlaneIn(namespace)
    .find((candidate) => candidate.spec.infraID === machine?.spec.clusterName && !hasExternalInfrastructure(candidate));
  return toGuest(machine, tenant, management);
}

function findPoolGuest(vm: Ref, management: ManagementCluster): Guest | undefined {
  const uid = management.vms.get(vm)?.metadata.uid;
  const membership = management.membershipsOf(vm).find(({ vmUID }) => uid === undefined || vmUID === uid);
  const tenant = membership && management.tenants.get(membership.tenant);
  if (!tenant) return undefined;
  const machines = management.machinesIn(controlPlaneNamespaceOf(tenant));
  const machine = machines.find(({ spec }) => spec.providerID === `agent://${membership.agent}`);
  return toGuest(machine, tenant, management);
}

function toGuest(
  machine: Machine | undefined,
  tenant: HostedCluster | undefined,
  management: ManagementCluster,
): Guest | undefined {
  const nodeName = machine?.status?.nodeRef?.name;
  const providerID = machine?.spec.providerID;
  if (!machine || !tenant || !nodeName || !providerID) return undefined;
  const [, poolName = ''] = machine.metadata.annotations?.[NODE_POOL_KEY]?.split('/') ?? [];
  const pool = management.nodePools.get({ namespace: tenant.metadata.namespace, name: poolName });
  return { nodeName, providerID, machine, tenant, pool };
}

export const policyOf = (tenant: HostedCluster, { management, settings }: Snapshot, pool?: NodePool): Policy =>
  effectivePolicy(settings.policyDefaults, management.policies.get(tenant.metadata)?.spec, pool);

export const isTenantGoing = (tenant: HostedCluster | undefined, management: ManagementCluster): boolean =>
  !tenant || isDeleting(tenant) || isDeleting(management.namespaces.get({ name: controlPlaneNamespaceOf(tenant) }));

/** Cluster API drains and removes such a guest itself, and we keep out of its way. */
export const isBeingRemoved = ({ machine, pool }: Guest): boolean => isDeleting(machine) || isDeleting(pool);
