// Notices for the guests that have no active operation. One that has is its operation's to keep informed.

import { keyOf, type Ref } from '../../api/object';
import type { HostedCluster, Machine } from '../../api/upstream/hypershift';
import type { Node } from '../../api/upstream/kubernetes';
import type { Lookup, ManagementCluster, Snapshot } from '../objects/cluster';
import { remembered } from '../placement/layout';
import { isActive, vmOf } from '../requests/records';
import { findGuest, isTenantGoing, policyOf } from '../tenants/guest';
import { announcementOn, noticeRunsUnseen } from './announcement';
import { postNotice, type Posting, withdrawNotice } from './posting';
import { plannedWorkOn, vmsWithPlannedWork } from './work';

/** One tenant's guests that have, or should have, a notice. */
export interface Audience {
  tenant: HostedCluster;
  /** By the Machine's name: the VM, if it has planned work. */
  guests: Map<string, { machine: Ref; vm?: Ref }>;
}

/** By the tenant's key. `announced` are the Machines that have an announcement. */
export function audiencesOf(announced: Machine[], management: ManagementCluster): Map<string, Audience> {
  const audiences = new Map<string, Audience>();
  function add(tenant: HostedCluster, { metadata: machine }: Machine, vm?: Ref): void {
    if (isTenantGoing(tenant, management)) return;
    const { guests } = remembered(audiences, keyOf(tenant.metadata), () => ({ tenant, guests: new Map() }));
    guests.set(machine.name, { machine, vm });
  }
  for (const machine of announced) {
    const tenants = management.tenantsWithControlPlaneIn(machine.metadata.namespace ?? '');
    const tenant = tenants.find(({ spec }) => spec.infraID === machine.spec.clusterName);
    if (tenant) add(tenant, machine);
  }
  for (const vm of vmsWithPlannedWork(management)) {
    const guest = findGuest(vm, management);
    if (guest) add(guest.tenant, guest.machine, vm);
  }
  return audiences;
}

/** `nodes` is undefined if the tenant cannot be reached. */
type PlanPosting = (nodes: Lookup<Node> | undefined) => Posting;

/** One for each guest. Empty if there is no need to connect to the tenant. */
export function planNotices({ tenant, guests }: Audience, snapshot: Snapshot): PlanPosting[] {
  const { management, now } = snapshot;
  const policy = policyOf(tenant, snapshot);
  const busy = new Set(
    management
      .unfinishedMaintenances()
      .filter(isActive)
      .map((operation) => findGuest(vmOf(operation), management)?.machine),
  );
  return [...guests.values()].flatMap(({ machine: ref, vm }) => {
    const machine = management.machines.get(ref);
    if (!machine || busy.has(machine)) return [];
    const work = vm && plannedWorkOn(vm, snapshot);
    if (work ? work.isImminent : !announcementOn(machine)) return [];
    const plan: PlanPosting = (nodes) => {
      const board = { machine, node: nodes?.get({ name: machine.status?.nodeRef?.name ?? '' }), policy, now };
      if (!work) return nodes ? withdrawNotice(board) : { steps: [] };
      return nodes || noticeRunsUnseen(policy) ? postNotice(work, board) : { steps: [] };
    };
    return plan;
  });
}
