import { isDeleting, keyOf } from '../../api/object';
import type { HostedCluster, NodePool } from '../../api/upstream/hypershift';
import { type NewOperation, newOperation } from '../gates/operations';
import type { ManagementCluster } from '../objects/cluster';
import { isRunning } from '../objects/vms';
import { causeOf, CONTROLLER_NAME, isActive, isEnded, vmOf } from '../requests/records';
import { findGuest, isTenantGoing } from '../tenants/guest';
import { isSpare, machinesOf, vmRefOf } from './pool';

/** The tenant has other guests under maintenance, or on a host that a rollout has yet to finish. */
export function needsSpares(tenant: HostedCluster, management: ManagementCluster): boolean {
  const isTenants = (other: HostedCluster | undefined): boolean => other?.metadata.uid === tenant.metadata.uid;
  const isAtWork = management
    .unfinishedMaintenances()
    .filter((one) => isActive(one) && causeOf(one).trigger !== 'SpareRemoval')
    .some((one) => {
      const recorded = one.status?.tenant;
      return recorded
        ? keyOf(recorded) === keyOf(tenant.metadata)
        : isTenants(findGuest(vmOf(one), management)?.tenant);
    });
  const hasTurnsAhead = (): boolean =>
    management.rollouts
      .list()
      .filter((rollout) => !rollout.spec.dryRun && !isEnded(rollout))
      .flatMap(({ status }) => status?.hosts ?? [])
      .filter(({ phase }) => phase === 'Waiting' || phase === 'Starting' || phase === 'Emptying')
      .flatMap(({ name }) => management.vmisOn(name))
      .map((vmi) => findGuest(vmi.metadata, management))
      .some((guest) => isTenants(guest?.tenant) && !(guest?.pool && isSpare(guest.pool)));
  return isAtWork || hasTurnsAhead();
}

export interface Removal {
  /** Each drains a spare guest, and then deletes its pool. */
  operations: NewOperation[];
  /** It has no guest to drain. Should one join just now, Cluster API drains it. */
  isEmpty?: boolean;
}

export function planRemoval(spare: NodePool, management: ManagementCluster): Removal {
  const tenant = management.tenants.get({ namespace: spare.metadata.namespace, name: spare.spec.clusterName });
  // HyperShift deletes a tenant's pools with it.
  if (!tenant || isTenantGoing(tenant, management) || isDeleting(spare) || needsSpares(tenant, management))
    return { operations: [] };

  const joined = machinesOf(spare, tenant, management)
    .filter((machine) => !isDeleting(machine) && findGuest(vmRefOf(machine), management))
    .flatMap((machine) => management.vmis.get(vmRefOf(machine)) ?? [])
    .filter(isRunning);
  const order = {
    cause: { trigger: 'SpareRemoval' },
    action: 'DrainOnly',
    reason: 'This spare guest is no longer needed',
    requester: CONTROLLER_NAME,
  } as const;
  const operations = joined
    .filter(({ metadata }) => !management.maintenancesOf(metadata).some(isActive))
    .map((vmi) => newOperation(vmi, order, management));
  return { operations, isEmpty: joined.length === 0 };
}
