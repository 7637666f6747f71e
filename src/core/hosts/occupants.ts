import { hasCondition } from '../../api/object';
import type { Warning } from '../../api/ours/maintenance';
import type { Node, Pod } from '../../api/upstream/kubernetes';
import type { VirtualMachineInstance } from '../../api/upstream/kubevirt';
import { gapsOf, lossesOf, returnsOf, riskyReturnsOf } from '../drain/costs';
import { type Attempt, type DrainPlan, planEvictions } from '../drain/evictions';
import { type DeadEnd, deadEndsOf, strandedBy } from '../drain/forecast';
import { EVICT_ALL } from '../drain/pod-rules';
import type { ManagementCluster, Snapshot } from '../objects/cluster';
import { isFinished } from '../objects/pods';
import { instanceOf, isLauncher, isRunning } from '../objects/vms';
import { openHosts } from '../placement/launchers';
import { about, type Blocker, stuckOn, warn } from '../requests/findings';
import { findGuest } from '../tenants/guest';

/** What is on a host, split by who sees to it. */
export interface Occupants {
  /** Each gets a GuestMaintenance. */
  guests: VirtualMachineInstance[];
  /** Everything else, other VMs included, is evicted as `oc adm drain` would. */
  others: DrainPlan;
  /** Those of the other pods that are neither a VM's nor the platform's. */
  workloads: Pod[];
  warnings: Warning[];
}

export const NO_OCCUPANTS: Occupants = {
  guests: [],
  others: { remaining: [], returned: [], evictions: [], blockers: [], wakeAt: Infinity },
  workloads: [],
  warnings: [],
};

export const guestVMsOn = (hostName: string, management: ManagementCluster): VirtualMachineInstance[] =>
  management.vmisOn(hostName).filter((vmi) => vmi.status?.phase === 'Running' && findGuest(vmi.metadata, management));

export function occupantsOf(
  host: Node,
  attempts: ReadonlyMap<string, Attempt>,
  { management, now }: Snapshot,
): Occupants {
  const guests = guestVMsOn(host.metadata.name, management);
  const ofGuests = new Set<VirtualMachineInstance | undefined>(guests);
  const otherVMs = management.vmisOn(host.metadata.name).filter((vmi) => isRunning(vmi) && !ofGuests.has(vmi));

  const pods = management
    .podsOn(host.metadata.name)
    .filter((pod) => isFinished(pod) || !ofGuests.has(instanceOf(pod, management)));
  const plan = planEvictions({
    cluster: management,
    inTenant: false,
    node: host,
    pods,
    rules: EVICT_ALL,
    attempts,
    now,
  });
  const stuck = otherVMs.filter((vmi) => fateOf(vmi) === 'Stays').map(cannotMove);
  // KubeVirt up to 1.5 keeps a shut budget for each VM, and migrates the VM all the same.
  const blockers = plan.remaining.flatMap(({ pod, budget, blocker }) =>
    budget && isLauncher(pod) ? [] : (blocker ?? []),
  );
  // The tenants' control planes are platform too, and are built to lose any pod.
  const workloads = plan.remaining
    .map(({ pod }) => pod)
    .filter(
      (pod) =>
        !instanceOf(pod, management) && management.tenantsWithControlPlaneIn(pod.metadata.namespace ?? '').length === 0,
    );

  // Evicting it again would only restart it again, but no host is empty while a VM runs on it.
  const returnedVMs = plan.returned.filter(isLauncher).map((pod) => ({
    pod,
    waitingFor: 'Policy' as const,
    blocker: stuckOn('VirtualMachineReturned', about('VirtualMachineInstance', instanceOf(pod, management) ?? pod)),
  }));

  return {
    guests,
    workloads,
    others: {
      ...plan,
      evictions: plan.evictions.filter(({ pod }) => !mayRunAGuest(pod, management)),
      remaining: [...plan.remaining, ...returnedVMs],
      blockers: [...stuck, ...blockers, ...returnedVMs.map(({ blocker }) => blocker)],
    },
    warnings: [
      ...otherVMs
        .filter((vmi) => fateOf(vmi) === 'ShutsDown')
        .map((vmi) => warn('VirtualMachineShutsDown', about('VirtualMachineInstance', vmi))),
      ...lossesOf(workloads, management, false),
      ...returnsOf(
        plan.returned.filter((pod) => !instanceOf(pod, management)),
        false,
      ),
    ],
  };
}

const hostsBeside = (host: Node, snapshot: Snapshot): Node[] => openHosts(snapshot).filter((other) => other !== host);

/** The budgets that would keep some of the host's own pods on it for good. */
export const deadEndsOn = (host: Node, snapshot: Snapshot): DeadEnd[] =>
  deadEndsOf(host, hostsBeside(host, snapshot), {
    cluster: snapshot.management,
    inTenant: false,
    closedAt: Infinity,
    now: snapshot.now,
  });

/** Which of the host's own workloads are down or short while it is out. */
export const gapsOn = (host: Node, workloads: Pod[], snapshot: Snapshot): Warning[] =>
  workloads.length > 0
    ? [
        ...gapsOf(
          workloads,
          host,
          strandedBy(host, hostsBeside(host, snapshot), snapshot.management),
          snapshot.management,
          false,
        ),
        ...riskyReturnsOf(workloads, snapshot.management, false),
      ]
    : [];

/** A launcher can show on the host before its instance does, and evicting it would take the guest down undrained. */
function mayRunAGuest(pod: Pod, management: ManagementCluster): boolean {
  if (!isLauncher(pod) || isFinished(pod)) return false;
  const vmi = instanceOf(pod, management);
  return !vmi || (isRunning(vmi) && findGuest(vmi.metadata, management) !== undefined);
}

export function fateOf(vmi: VirtualMachineInstance): 'Migrates' | 'ShutsDown' | 'Stays' {
  const migratable = hasCondition(vmi, 'LiveMigratable');
  switch (vmi.spec.evictionStrategy) {
    case 'LiveMigrate':
      return migratable ? 'Migrates' : 'Stays';
    case 'LiveMigrateIfPossible':
      return migratable ? 'Migrates' : 'ShutsDown';
    case 'External':
      return 'Stays';
    default:
      return 'ShutsDown';
  }
}

const cannotMove = (vmi: VirtualMachineInstance): Blocker =>
  stuckOn('VirtualMachineCannotMove', about('VirtualMachineInstance', vmi), vmi.spec.evictionStrategy);
