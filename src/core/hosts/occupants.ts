import type { Node, Pod } from '../../api/kubernetes';
import type { VirtualMachineInstance } from '../../api/kubevirt';
import type { Warning } from '../../api/maintenance';
import { hasCondition } from '../../api/object';
import type { Fleet, World } from '../cluster';
import { gapsOf, lossesOf, returnsOf, riskyReturnsOf } from '../drain/costs';
import { type Attempt, type DrainPlan, planEvictions } from '../drain/evictions';
import { type DeadEnd, deadEndsOf } from '../drain/forecast';
import { about, type Obstacle, stuckOn, warn } from '../findings';
import { findGuest } from '../guest';
import { openHosts } from '../launchers';
import { hasEnded, instanceOf, isLauncher, isRunning } from '../vms';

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

/** As medik8s does: a host cannot be emptied while anything may stay. */
const RULES = { emptyDir: 'Delete', unmanagedPods: 'Delete' } as const;

export function occupantsOf(host: Node, attempts: ReadonlyMap<string, Attempt>, { fleet, now }: World): Occupants {
  const vmis = fleet.vmisOn(host.metadata.name).filter((vmi) => !hasEnded(vmi));
  const guests = vmis.filter((vmi) => vmi.status?.phase === 'Running' && findGuest(vmi.metadata, fleet));
  const otherVMs = vmis.filter((vmi) => isRunning(vmi) && !guests.includes(vmi));

  const pods = fleet.podsOn(host.metadata.name).filter((pod) => !belongsTo(guests, pod, fleet));
  const plan = planEvictions({ cluster: fleet, inTenant: false, node: host, pods, rules: RULES, attempts, now });
  const stuck = otherVMs.filter((vmi) => fateOf(vmi) === 'Stays').map(cannotMove);
  // KubeVirt up to 1.5 keeps a shut budget for each VM, and migrates the VM all the same.
  const obstacles = plan.remaining.flatMap(({ pod, budget, obstacle }) =>
    budget && isLauncher(pod) ? [] : (obstacle ?? []),
  );
  // The tenants' control planes are platform too, and are built to lose any pod.
  const workloads = plan.remaining
    .map(({ pod }) => pod)
    .filter(
      (pod) => !instanceOf(pod, fleet) && fleet.tenantsWithControlPlaneIn(pod.metadata.namespace ?? '').length === 0,
    );

  // Evicting it again would only restart it again, but no host is empty while a VM runs on it.
  const returnedVMs = plan.returned.filter(isLauncher).map((pod) => ({
    pod,
    waitingFor: 'Policy' as const,
    obstacle: stuckOn('VirtualMachineReturned', about('VirtualMachineInstance', instanceOf(pod, fleet) ?? pod)),
  }));

  return {
    guests,
    workloads,
    others: {
      ...plan,
      remaining: [...plan.remaining, ...returnedVMs],
      obstacles: [...stuck, ...obstacles, ...returnedVMs.map(({ obstacle }) => obstacle)],
    },
    warnings: [
      ...otherVMs
        .filter((vmi) => fateOf(vmi) === 'ShutsDown')
        .map((vmi) => warn('VirtualMachineShutsDown', about('VirtualMachineInstance', vmi))),
      ...lossesOf(workloads, fleet, false),
      ...returnsOf(
        plan.returned.filter((pod) => !instanceOf(pod, fleet)),
        false,
      ),
    ],
  };
}

const hostsBeside = (host: Node, world: World): Node[] => openHosts(world).filter((other) => other !== host);

/** The budgets that would keep some of the host's own pods on it for good. */
export const deadEndsOn = (host: Node, world: World): DeadEnd[] =>
  deadEndsOf(host, hostsBeside(host, world), {
    cluster: world.fleet,
    inTenant: false,
    closedAt: Infinity,
    now: world.now,
  });

/** Which of the host's own workloads are down or short while it is out. */
export const gapsOn = (host: Node, workloads: Pod[], world: World): Warning[] =>
  workloads.length > 0
    ? [
        ...gapsOf(workloads, host, hostsBeside(host, world), world.fleet, false),
        ...riskyReturnsOf(workloads, world.fleet, false),
      ]
    : [];

function belongsTo(vmis: VirtualMachineInstance[], pod: Pod, fleet: Fleet): boolean {
  const vmi = instanceOf(pod, fleet);
  return vmi !== undefined && vmis.includes(vmi);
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

const cannotMove = (vmi: VirtualMachineInstance): Obstacle =>
  stuckOn('VirtualMachineCannotMove', about('VirtualMachineInstance', vmi), vmi.spec.evictionStrategy);
