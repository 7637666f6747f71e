import { DELETE_MACHINE_ANNOTATION } from '../../../api/agents';
import type { Machine } from '../../../api/hypershift';
import { NOTICE_ANNOTATION } from '../../../api/labels';
import { isDeleting, keyOf } from '../../../api/object';
import type { DepartureStage } from '../../../api/pool-reasons';
import { type Departure, MOVE_ANNOTATION } from '../../../api/pools';
import { activeMaintenancesIn, budgetObstacles } from '../../budget';
import { displacedWorkloads, unreadyReplacements } from '../../drain/workloads';
import { about } from '../../findings';
import { policyOf } from '../../guest';
import { takeHold } from '../../holds';
import { workloadsOn } from '../../pods';
import { holdsSlot } from '../../records';
import { parseDuration, toTimestamp } from '../../units';
import { chooseDepartures, closedBudgets, hopelessBudgets, sourceBusy, strandedPods } from './assessment';
import { compare } from './comparison';
import { type Hindrance, hindrance } from './findings';
import { ledgerOf, liveCountOf, scaleBy, sizeOf } from './scaling';
import { holderOf, leavingNodes, machineOf, type MoveStep, nodeNamed, type Scene, type Turn } from './scene';

/** A turn for one departure; `becomes` replaces it in the status. */
type Stride = Omit<Turn, 'changes'> & { becomes?: Departure };

const enter = (departure: Departure, stage: DepartureStage, now: number): Departure => ({
  ...departure,
  stage,
  since: toTimestamp(now),
});

const isCommitted = ({ source, move }: Scene, departure: Departure): boolean =>
  ['Recovering', 'Removed'].includes(departure.stage) || ledgerOf(source.nodePool, move)?.machine === departure.machine;

/** A Machine that left by itself gets replaced and shrinks nothing, so another is chosen, unless it was named. */
function withoutDeserters(scene: Scene, departures: Departure[]): Departure[] {
  return departures.flatMap((departure) => {
    const machine = machineOf(scene.source, departure);
    if (isCommitted(scene, departure) || (machine && !isDeleting(machine))) return departure;
    return scene.move.spec.sourceNodes?.includes(departure.node ?? '') ? enter(departure, 'Removed', scene.now) : [];
  });
}

function budgetHindrances(scene: Scene, { node, stage }: Departure): Hindrance[] {
  if (node === undefined) return [];
  const { tenant, cluster, fleet } = scene;
  const maintenances = activeMaintenancesIn(tenant, fleet);
  // Guests that wait for nothing but a slot go first. Once we have ours, they wait for us.
  const ahead = maintenances.filter(
    (other) =>
      stage === 'Waiting' &&
      !holdsSlot(other) &&
      (other.status?.blockers ?? []).every(({ reason }) => reason === 'TenantBudgetFull'),
  );
  const onThisNode = maintenances.filter((other) => holdsSlot(other) && other.status?.guestNode === node);
  return [
    ...onThisNode.map((other) => hindrance('TenantBudgetFull', about('GuestMaintenance', other), '1')),
    ...budgetObstacles({ tenant, nodes: cluster.nodes.list(), nodeName: node, ahead }, scene).map(
      ({ object, detail, selfResolving }) => ({ ...hindrance('TenantBudgetFull', object, detail), selfResolving }),
    ),
  ];
}

function awaitTurn(scene: Scene, departure: Departure, remaining: Departure[], objections: Hindrance[]): Stride {
  const { move, cluster, now } = scene;
  const leaving = leavingNodes(remaining, cluster);
  const hindrances = [...objections, ...sourceBusy(scene), ...budgetHindrances(scene, departure)];
  if (hindrances.length === 0) hindrances.push(...strandedPods(scene, compare(scene, leaving, 0)));
  if (hindrances.length > 0) return { hindrances };

  // All of them at once, or a pod could be moved to the node that leaves next.
  const marks = {
    cordon: true,
    annotations: { [NOTICE_ANNOTATION]: `NodePoolMove ${keyOf(move.metadata)} removes it` },
  };
  const steps = leaving.flatMap((node): MoveStep[] => {
    const patch = takeHold(node, holderOf(move), marks, now);
    return patch ? [{ do: 'MarkNode', node, patch }] : [];
  });
  if (steps.length > 0) return { steps };

  // Cluster API's drain cannot be called off, so it must not start what it cannot finish.
  const node = nodeNamed(departure.node, cluster);
  const hopeless = node ? hopelessBudgets(scene, node) : [];
  if (hopeless.length > 0) return { hindrances: hopeless };
  const workloads = node ? displacedWorkloads(workloadsOn(node.metadata.name, cluster)) : [];
  return { becomes: { ...enter(departure, 'Draining', now), workloads } };
}

function commit(scene: Scene, departure: Departure, machine: Machine, objections: Hindrance[]): Stride {
  const { move, source, now } = scene;
  const annotations = { [DELETE_MACHINE_ANNOTATION]: 'true', [MOVE_ANNOTATION]: move.metadata.name };
  const patch = takeHold(machine, holderOf(move), { annotations }, now);
  if (patch) return { steps: [{ do: 'MarkMachine', machine, patch }] };
  // The mark is our slot in the budget. A guest may have taken the last one while it was being written.
  const hindrances = [...objections, ...sourceBusy(scene), ...budgetHindrances(scene, departure)];
  if (hindrances.length > 0) return { hindrances };
  return { steps: [{ do: 'Scale', pool: source, patch: scaleBy(source, move, -1, departure.machine) }] };
}

function awaitRemoval(scene: Scene, departure: Departure, machine: Machine): Stride {
  const { source, cluster } = scene;
  if (!isDeleting(machine) && liveCountOf(source) <= sizeOf(source)) {
    return { hindrances: [hindrance('PoolChanged', about('NodePool', source.nodePool))] };
  }
  const node = nodeNamed(departure.node, cluster);
  const pods = node ? workloadsOn(node.metadata.name, cluster).length : 0;
  const leaving = hindrance(
    'NodeLeaving',
    about('Node', { name: departure.node ?? departure.machine }, true),
    `${pods}`,
  );
  return { becomes: { ...departure, pods }, hindrances: [...(node ? closedBudgets(scene, node) : []), leaving] };
}

function awaitWorkloads(scene: Scene, departure: Departure): Stride {
  const { move, tenant, cluster, now } = scene;
  const patience = parseDuration(policyOf(tenant, scene).recoveryTimeout) ?? 0;
  const wakeAt = Date.parse(departure.since ?? '') + patience;
  const replacements = unreadyReplacements(departure.workloads ?? [], move.status?.startedAt, cluster);
  // One that has found no node by the time the old node has gone is taken for stranded.
  const unready = replacements.filter(({ spec }) => spec.nodeName || !move.spec.allowStrandedPods);
  if (unready.length === 0 || now >= wakeAt) {
    return { becomes: { ...enter(departure, 'Removed', now), workloads: undefined } };
  }
  return { hindrances: unready.map((pod) => hindrance('WorkloadsRecovering', about('Pod', pod, true))), wakeAt };
}

function strideOf(scene: Scene, departure: Departure, remaining: Departure[], objections: Hindrance[]): Stride {
  const machine = machineOf(scene.source, departure);
  if (departure.stage === 'Recovering') return awaitWorkloads(scene, departure);
  if (!machine) return { becomes: { ...enter(departure, 'Recovering', scene.now), pods: 0 } };
  if (departure.stage === 'Waiting') return awaitTurn(scene, departure, remaining, objections);
  return isCommitted(scene, departure)
    ? awaitRemoval(scene, departure, machine)
    : commit(scene, departure, machine, objections);
}

/** Removes the source's nodes one at a time. `objections` keep the next from starting, and stop none under way. */
export function drainSource(scene: Scene, objections: Hindrance[]): Turn {
  const { move, source } = scene;
  const stored = move.status?.departures ?? [];
  const departures = chooseDepartures(scene, withoutDeserters(scene, stored));
  if (departures.length !== stored.length || departures.some((one, index) => one !== stored[index])) {
    return { changes: { departures } };
  }

  const remaining = departures.filter(({ stage }) => stage !== 'Removed');
  const [current] = remaining;
  const from = about('NodePool', source.nodePool);
  if (!current && departures.length < move.spec.nodes) return { hindrances: [hindrance('NotEnoughNodes', from, '0')] };
  if (!current) return { changes: { outcome: 'Moved' } };

  const ledger = ledgerOf(source.nodePool, move);
  if (!ledger && !move.spec.paused) return { steps: [{ do: 'Scale', pool: source, patch: scaleBy(source, move, 0) }] };
  // Whoever turned autoscaling back on would only do it again.
  const contested = ledger && source.nodePool.spec.autoScaling ? [hindrance('PoolChanged', from)] : [];
  const { becomes = current, ...turn } = strideOf(scene, current, remaining, [...objections, ...contested]);
  return { ...turn, changes: { departures: departures.map((one) => (one === current ? becomes : one)) } };
}
