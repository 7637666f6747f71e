import {
  controlPlaneNamespaceOf,
  type HostedCluster,
  type Machine,
  NODE_POOL_KEY,
  type NodePool,
} from '../api/hypershift';
import type { Policy } from '../api/maintenance';
import { isDeleting, type Ref } from '../api/object';
import type { Fleet, World } from './cluster';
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
export function findGuest(vm: Ref, fleet: Fleet): Guest | undefined {
  return findNativeGuest(vm, fleet) ?? findPoolGuest(vm, fleet);
}

function findNativeGuest({ namespace = '', name }: Ref, fleet: Fleet): Guest | undefined {
  const machine = fleet
    .machinesIn(namespace)
    .find(({ spec }) => spec.infrastructureRef.kind === 'KubevirtMachine' && spec.providerID === `kubevirt://${name}`);
  const tenant = fleet
    .tenantsWithControlPlaneIn(namespace)
    .find((candidate) => candidate.spec.infraID === machine?.spec.clusterName && !hasExternalInfrastructure(candidate));
  return toGuest(machine, tenant, fleet);
}

function findPoolGuest(vm: Ref, fleet: Fleet): Guest | undefined {
  const uid = fleet.vms.get(vm)?.metadata.uid;
  const membership = fleet.membershipsOf(vm).find(({ vmUID }) => uid === undefined || vmUID === uid);
  const tenant = membership && fleet.tenants.get(membership.tenant);
  if (!tenant) return undefined;
  const machines = fleet.machinesIn(controlPlaneNamespaceOf(tenant));
  const machine = machines.find(({ spec }) => spec.providerID === `agent://${membership.agent}`);
  return toGuest(machine, tenant, fleet);
}

function toGuest(machine: Machine | undefined, tenant: HostedCluster | undefined, fleet: Fleet): Guest | undefined {
  const nodeName = machine?.status?.nodeRef?.name;
  const providerID = machine?.spec.providerID;
  if (!machine || !tenant || !nodeName || !providerID) return undefined;
  const [, poolName = ''] = machine.metadata.annotations?.[NODE_POOL_KEY]?.split('/') ?? [];
  const pool = fleet.nodePools.get({ namespace: tenant.metadata.namespace, name: poolName });
  return { nodeName, providerID, machine, tenant, pool };
}

export const policyOf = (tenant: HostedCluster, { fleet, settings }: World, pool?: NodePool): Policy =>
  effectivePolicy(settings.policyDefaults, fleet.policies.get(tenant.metadata)?.spec, pool);

export const isTenantGoing = (tenant: HostedCluster | undefined, fleet: Fleet): boolean =>
  !tenant || isDeleting(tenant) || isDeleting(fleet.namespaces.get({ name: controlPlaneNamespaceOf(tenant) }));

/** Cluster API drains and removes such a guest itself, and we keep out of its way. */
export const isBeingRemoved = ({ machine, pool }: Guest): boolean => isDeleting(machine) || isDeleting(pool);
