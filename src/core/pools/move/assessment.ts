import { DELETE_MACHINE_ANNOTATION } from '../../../api/upstream/agents';
import type { Machine } from '../../../api/upstream/hypershift';
import { hasCondition, isDeleting } from '../../../api/object';
import type { Departure, MoveStatus } from '../../../api/ours/pools';
import { activeMaintenancesIn, budgetBlockers } from '../../tenants/budget';
import { about, waitFor } from '../../requests/findings';
import { workloadsOn } from '../../objects/pods';
import { holdsSlot } from '../../requests/records';
import { isMismatched, isServing } from '../ownership';
import { isPaused } from '../preflight';
import type { PoolSource } from '../source';
import { compare, type Comparison, tiedPodCounter } from './comparison';
import { fromDrain, type Hindrance, hindrance } from './findings';
import { forecast } from './forecast';
import { liveCountOf, sizeOf } from './scaling';
import { addedNodesOf, isNativeVM, leavingNodes, nodesOf, type Scene, takesPods } from './scene';
import { warningsOf } from './warnings';

const MAX_LISTED_PODS = 50;

const nodeNameOf = (machine: Machine): string | undefined => machine.status?.nodeRef?.name;

/** Fills the list up to spec.nodes. Cluster API removes marked and broken Machines first whatever we choose. */
export function chooseDepartures(scene: Scene, chosen: Departure[]): Departure[] {
  const { move, source, cluster } = scene;
  if (chosen.length >= move.spec.nodes) return chosen;
  const taken = new Set(chosen.map(({ machine }) => machine));
  const machines = source.machines.filter((machine) => !isDeleting(machine) && !taken.has(machine.metadata.name));
  const named = move.spec.sourceNodes ?? [];
  const countTied = tiedPodCounter(scene);
  const ranked = machines.map((machine) => {
    const node = nodeNameOf(machine);
    const pods = node ? workloadsOn(node, cluster) : [];
    const cost = [
      named.includes(node ?? '') ? named.indexOf(node ?? '') : named.length,
      Number(machine.metadata.annotations?.[DELETE_MACHINE_ANNOTATION] === undefined),
      Number(isServing(machine)),
      countTied(pods),
      pods.length,
    ];
    return { machine: machine.metadata.name, node, pods: pods.length, cost };
  });
  ranked.sort(
    (a, b) =>
      a.cost.map((part, index) => part - (b.cost[index] ?? 0)).find(Boolean) ?? a.machine.localeCompare(b.machine),
  );
  const more = ranked.slice(0, move.spec.nodes - chosen.length);
  return [...chosen, ...more.map(({ cost, ...departure }): Departure => ({ ...departure, stage: 'Waiting' }))];
}

const isRollingOut = ({ nodePool }: PoolSource): boolean =>
  ['UpdatingVersion', 'UpdatingConfig', 'UpdatingPlatformMachineTemplate'].some((type) => hasCondition(nodePool, type));

/** Unless the source has exactly its Machines, in one set, lowering replicas may not remove the one that we mark. */
export function sourceBusy({ tenant, source, now }: Scene): Hindrance[] {
  const busy =
    [tenant, source.nodePool].some((one) => isPaused(one, now)) ||
    isRollingOut(source) ||
    liveCountOf(source) !== sizeOf(source);
  return busy ? [hindrance('PoolBusy', about('NodePool', source.nodePool))] : [];
}

export const strandedPods = ({ move }: Scene, { cannotFollow }: Comparison): Hindrance[] =>
  cannotFollow
    .filter(({ stranded }) => stranded && !move.spec.allowStrandedPods)
    .map((pod) => hindrance('PodsStranded', about('Pod', pod, true), pod.obstacle));

/** Why the tenant's maxUnavailable has no slot for this departure. */
export function budgetHindrances(scene: Scene, { node, stage }: Departure): Hindrance[] {
  if (node === undefined) return [];
  const { tenant, cluster, management } = scene;
  const maintenances = activeMaintenancesIn(tenant, management);
  // Guests that wait for nothing but a slot go first. Once we have ours, they wait for us.
  const ahead = maintenances.filter(
    (other) =>
      stage === 'Waiting' &&
      !holdsSlot(other) &&
      (other.status?.blockers ?? []).every(({ reason }) => reason === 'TenantBudgetFull'),
  );
  const onThisNode = maintenances.filter((other) => holdsSlot(other) && other.status?.guestNode === node);
  return fromDrain([
    ...onThisNode.map((other) => waitFor('TenantBudgetFull', about('GuestMaintenance', other), '1')),
    ...budgetBlockers({ tenant, nodes: cluster.nodes.list(), nodeName: node, ahead }, scene),
  ]);
}

function refusals(scene: Scene): Hindrance[] {
  const { move, tenant, source, target, cluster, now } = scene;
  const [from, to] = [about('NodePool', source.nodePool), about('NodePool', target.nodePool)];
  const names = source.machines.filter((machine) => !isDeleting(machine)).map(nodeNameOf);
  const nativeVMs = cluster.nodes.list().filter(isNativeVM).length;
  const [leavesVMs, addsVMs] = [source, target].map(({ nodePool }) => nodePool.spec.platform.type === 'KubeVirt');
  const lastVM = leavesVMs && nativeVMs <= move.spec.nodes && !(addsVMs && addedNodesOf(move) > 0);
  return [
    ...(isMismatched(target.nodePool, tenant, target.namesake) ? [hindrance('PlatformMismatch', to)] : []),
    ...(isPaused(target.nodePool, now) ? [hindrance('PoolBusy', to)] : []),
    ...(names.length < move.spec.nodes ? [hindrance('NotEnoughNodes', from, `${names.length}`)] : sourceBusy(scene)),
    ...(move.spec.sourceNodes ?? [])
      .filter((name) => !names.includes(name))
      .map((name) => hindrance('NodeNotInPool', about('Node', { name }, true))),
    ...(lastVM && tenant.spec.platform.type === 'KubeVirt' ? [hindrance('LastVirtualMachine', from)] : []),
  ];
}

/** The plan of a move that has not started, and what keeps it from starting. A preview adds what it would meet later. */
export function assess(scene: Scene): { plan: MoveStatus; hindrances: Hindrance[] } {
  const { move, target, cluster } = scene;
  const departures = chooseDepartures(scene, []);
  const leaving = leavingNodes(departures, cluster);
  const comparison = compare(scene, leaving, addedNodesOf(move));
  const ready = nodesOf(target, cluster).filter(takesPods).length;
  // A real move looks at shut budgets after its cordon, which is what makes some operators open them.
  const { hopeless, shut, passing } = forecast(scene, leaving, comparison.imagined);
  const later = (): Hindrance[] => [
    ...shut,
    ...passing,
    ...departures.slice(0, 1).flatMap((first) => budgetHindrances(scene, first)),
    ...(ready < sizeOf(target)
      ? [hindrance('TargetNotReady', about('NodePool', target.nodePool), `${ready}/${sizeOf(target)}`)]
      : []),
  ];
  return {
    plan: {
      departures,
      capacity: comparison.capacity,
      cannotFollow: comparison.cannotFollow.slice(0, MAX_LISTED_PODS),
      cannotFollowCount: comparison.cannotFollow.length,
      target: { wanted: sizeOf(target) + addedNodesOf(move), ready },
      warnings: warningsOf(scene, leaving, comparison),
    },
    hindrances: [
      ...refusals(scene),
      ...strandedPods(scene, comparison),
      ...hopeless,
      ...(move.spec.dryRun ? later() : []),
    ],
  };
}
