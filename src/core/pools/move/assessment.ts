import { DELETE_MACHINE_ANNOTATION } from '../../../api/agents';
import type { Machine } from '../../../api/hypershift';
import type { Node } from '../../../api/kubernetes';
import { hasCondition, isDeleting } from '../../../api/object';
import type { Departure, MoveStatus, MoveWarning } from '../../../api/pools';
import { planEvictions } from '../../drain/evictions';
import { about, condense } from '../../findings';
import { isUnmanaged, workloadsOn } from '../../pods';
import { parseDuration } from '../../units';
import { isMismatched, isServing } from '../ownership';
import { isPaused } from '../preflight';
import { type PoolSource, providerOf } from '../source';
import { compare, type Comparison, tiedPodCounter } from './comparison';
import { caution, type Hindrance, hindrance } from './findings';
import { liveCountOf, sizeOf } from './scaling';
import { addedNodesOf, isNativeVM, leavingNodes, nodesOf, type Scene, takesPods } from './scene';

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
export function sourceBusy({ source, now }: Scene): Hindrance[] {
  const busy = isPaused(source.nodePool, now) || isRollingOut(source) || liveCountOf(source) !== sizeOf(source);
  return busy ? [hindrance('PoolBusy', about('NodePool', source.nodePool))] : [];
}

export const strandedPods = ({ move }: Scene, { cannotFollow }: Comparison): Hindrance[] =>
  cannotFollow
    .filter(({ stranded }) => stranded && !move.spec.allowStrandedPods)
    .map((pod) => hindrance('PodsStranded', about('Pod', pod, true), pod.obstacle));

/** The disruption budgets that hold pods on the node now. */
export function closedBudgets({ cluster, now }: Scene, node: Node): Hindrance[] {
  const rules = { emptyDir: 'Delete', unmanagedPods: 'Delete' } as const;
  const pods = cluster.podsOn(node.metadata.name);
  const { obstacles } = planEvictions({ cluster, inTenant: true, node, pods, rules, attempts: new Map(), now });
  return obstacles.flatMap(({ reason, object, detail }) =>
    reason === 'DisruptionBudgetClosed' || reason === 'DisruptionBudgetUnsatisfiable'
      ? hindrance(reason, object, detail)
      : [],
  );
}

export const hopelessBudgets = (scene: Scene, node: Node): Hindrance[] =>
  closedBudgets(scene, node).filter(({ selfResolving }) => !selfResolving);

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

function warningsOf(scene: Scene, { capacity: { added, removed }, pods }: Comparison): MoveWarning[] {
  const { move, source, target, freeServers, cluster } = scene;
  const to = about('NodePool', target.nodePool);
  const shrinking = (['cpu', 'memory', 'gpus'] as const).filter((name) => added && added[name] < removed[name]);
  const timeout = source.nodePool.spec.nodeDrainTimeout;
  const tooFew = providerOf(target) === 'BareMetal' && freeServers.length < addedNodesOf(move);
  return condense([
    ...(added ? [] : [caution('CapacityUnknown', to)]),
    ...(shrinking.length > 0 ? [caution('LessCapacity', to, shrinking.join(', '))] : []),
    ...(tooFew ? [caution('FreeServers', to, `${freeServers.length}/${addedNodesOf(move)}`)] : []),
    ...(parseDuration(timeout ?? '0') ? [caution('DrainTimeout', about('NodePool', source.nodePool), timeout)] : []),
    ...[source, target]
      .filter(({ nodePool }) => nodePool.spec.autoScaling)
      .map(({ nodePool }) => caution('AutoscalingSuspended', about('NodePool', nodePool))),
    ...pods.filter((pod) => isUnmanaged(pod, cluster)).map((pod) => caution('UnmanagedPod', about('Pod', pod, true))),
  ]);
}

/** The plan of a move that has not started, and what keeps it from starting. */
export function assess(scene: Scene): { plan: MoveStatus; hindrances: Hindrance[] } {
  const { move, target, cluster } = scene;
  const departures = chooseDepartures(scene, []);
  const leaving = leavingNodes(departures, cluster);
  const comparison = compare(scene, leaving, addedNodesOf(move));
  // A real move checks these after its cordon, which is what makes some operators open their budgets.
  const budgets = move.spec.dryRun ? leaving.flatMap((node) => hopelessBudgets(scene, node)) : [];
  return {
    plan: {
      departures,
      capacity: comparison.capacity,
      cannotFollow: comparison.cannotFollow.slice(0, MAX_LISTED_PODS),
      cannotFollowCount: comparison.cannotFollow.length,
      target: { wanted: sizeOf(target) + addedNodesOf(move), ready: nodesOf(target, cluster).filter(takesPods).length },
      warnings: warningsOf(scene, comparison),
    },
    hindrances: [...refusals(scene), ...strandedPods(scene, comparison), ...budgets],
  };
}
