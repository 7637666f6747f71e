import type { Node, Pod } from '../../api/kubernetes';
import type { VirtualMachineInstance } from '../../api/kubevirt';
import type { Warning } from '../../api/maintenance';
import { hasCondition } from '../../api/object';
import type { Fleet, World } from '../cluster';
import { lossesOf, returnsOf } from '../drain/costs';
import { type Attempt, type DrainPlan, planEvictions } from '../drain/evictions';
import { deadEndsOf } from '../drain/forecast';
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
  const valued = plan.remaining
    .map(({ pod }) => pod)
    .filter(
      (pod) => !instanceOf(pod, fleet) && fleet.tenantsWithControlPlaneIn(pod.metadata.namespace ?? '').length === 0,
    );

  return {
    guests,
    others: { ...plan, obstacles: [...stuck, ...obstacles] },
    warnings: [
      ...otherVMs
        .filter((vmi) => fateOf(vmi) === 'ShutsDown')
        .map((vmi) => warn('VirtualMachineShutsDown', about('VirtualMachineInstance', vmi))),
      ...lossesOf(valued, fleet, false),
      ...returnsOf(plan.returned, false),
    ],
  };
}

/** The budgets that would keep some of the host's own pods on it for good. */
export function deadEndsOn(host: Node, world: World): Obstacle[] {
  const { fleet, now } = world;
  const others = openHosts(world).filter((other) => other !== host);
  return deadEndsOf(host, others, { cluster: fleet, inTenant: false, closedAt: Infinity, now }).map(
    ({ obstacle }) => obstacle,
  );
}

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
