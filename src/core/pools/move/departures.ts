import { DELETE_MACHINE_ANNOTATION } from '../../../api/upstream/agents';
import type { Machine } from '../../../api/upstream/hypershift';
import { NOTICE_ANNOTATION } from '../../../api/ours/labels';
import { isDeleting, keyOf } from '../../../api/object';
import type { DepartureStage } from '../../../api/ours/pool-reasons';
import { type Departure, MOVE_ANNOTATION, type MoveWarning } from '../../../api/ours/pools';
import { volumesToDetach } from '../../drain/volumes';
import { displacedWorkloads, takeHeadcounts, unrecovered } from '../../drain/workloads';
import { about, needsAPerson, type Blocker, waitFor, warn } from '../../requests/findings';
import { policyOf } from '../../tenants/guest';
import { takeHold } from '../../objects/holds';
import { isNodeReady } from '../../objects/nodes';
import { staysOnNode, workloadsOn } from '../../objects/pods';
import { parseDuration, toTimestamp } from '../../objects/units';
import { isBeingDrained, planLeftBehind } from '../left-behind';
import { budgetHindrances, chooseDepartures, sourceBusy, strandedPods } from './assessment';
import { compare } from './comparison';
import { costsFromDrain, fromDrain, type Hindrance, hindrance } from './findings';
import { forecast, holdUpsOn } from './forecast';
import { ledgerOf, liveCountOf, scaleBy, sizeOf } from './scaling';
import { holderOf, leavingNodes, machineOf, type MoveStep, nodeNamed, type Scene, type Turn } from './scene';
import { inOrder } from './warnings';

/** A turn for one departure; `becomes` replaces it in the status. */
type Stride = Omit<Turn, 'changes'> & { becomes?: Departure; warnings?: MoveWarning[] };

const enter = (departure: Departure, stage: DepartureStage, now: number): Departure => ({
  ...departure,
  stage,
  since: toTimestamp(now),
});

const isCommitted = ({ source, move }: Scene, departure: Departure): boolean =>
  ['Recovering', 'Removed'].includes(departure.stage) || ledgerOf(source.nodePool, move)?.machine === departure.machine;

/** Cluster API deletes a Node before its Machine, so a Machine that is missing beside a Ready Node is merely unseen. */
const isUnseen = ({ source, cluster }: Scene, departure: Departure): boolean =>
  !machineOf(source, departure) && isNodeReady(nodeNamed(departure.node, cluster));

/** A Machine that left by itself gets replaced and shrinks nothing, so another is chosen, unless it was named. */
function withoutDeserters(scene: Scene, departures: Departure[]): Departure[] {
  return departures.flatMap((departure) => {
    const machine = machineOf(scene.source, departure);
    if (isCommitted(scene, departure) || isUnseen(scene, departure) || (machine && !isDeleting(machine)))
      return departure;
    return scene.move.spec.sourceNodes?.includes(departure.node ?? '') ? enter(departure, 'Removed', scene.now) : [];
  });
}

/** Any departure that could not finish holds up the first. One that awaits an operator holds up only itself. */
function drainHindrances(scene: Scene, departure: Departure, remaining: Departure[]): Hindrance[] {
  const { hopeless, shut } = forecast(scene, leavingNodes(remaining, scene.cluster));
  const own = leavingNodes([departure], scene.cluster).flatMap((node) => holdUpsOn(scene, node));
  return [...hopeless, ...shut.filter(needsAPerson), ...own.filter(({ reason }) => reason === 'AwaitingOperator')];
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

  const holdUps = drainHindrances(scene, departure, remaining);
  if (holdUps.length > 0) return { hindrances: holdUps };
  const pods = departure.node ? cluster.podsOn(departure.node).filter((pod) => !staysOnNode(pod, cluster)) : [];
  const displaced = { workloads: displacedWorkloads(pods), headcounts: takeHeadcounts(pods, cluster) };
  return { becomes: { ...enter(departure, 'Draining', now), ...displaced } };
}

function commit(
  scene: Scene,
  departure: Departure,
  machine: Machine,
  remaining: Departure[],
  objections: Hindrance[],
): Stride {
  const { move, source, now } = scene;
  const annotations = { [DELETE_MACHINE_ANNOTATION]: 'true', [MOVE_ANNOTATION]: move.metadata.name };
  const patch = takeHold(machine, holderOf(move), { annotations }, now);
  if (patch) return { steps: [{ do: 'MarkMachine', machine, patch }] };
  // The mark is our slot in the budget. A guest may have taken the last one while it was being written.
  const hindrances = [...objections, ...sourceBusy(scene), ...budgetHindrances(scene, departure)];
  // The last look: the move may have been paused here for any length of time.
  if (hindrances.length === 0) hindrances.push(...drainHindrances(scene, departure, remaining));
  if (hindrances.length > 0) return { hindrances };
  return { steps: [{ do: 'Scale', pool: source, patch: scaleBy(source, move, -1, departure.machine) }] };
}

function awaitRemoval(scene: Scene, departure: Departure, machine: Machine): Stride {
  const { source, cluster, now } = scene;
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
  const { relabellings, blockers } = planLeftBehind(machine, cluster, now);
  const volumes = node && pods === 0 && isBeingDrained(machine) ? volumesToDetach(node, cluster) : [];
  const attached = volumes.map((name) => waitFor('VolumeAttached', about('PersistentVolume', { name }, true)));
  return {
    becomes: { ...departure, pods },
    steps: relabellings.map((one) => ({ do: 'LabelPod', ...one })),
    hindrances: [...(node ? holdUpsOn(scene, node) : []), ...fromDrain([...blockers, ...attached]), leaving],
  };
}

function awaitWorkloads(scene: Scene, departure: Departure, moreWillLeave: boolean): Stride {
  const { move, tenant, cluster, now } = scene;
  const { allowStrandedPods } = move.spec;
  const patience = parseDuration(policyOf(tenant, scene).recoveryTimeout) ?? 0;
  const wakeAt = Date.parse(departure.since ?? '') + patience;
  // A replacement that has found no node by the time the old node has gone is taken for stranded.
  const isStranded = ({ object }: Blocker): boolean =>
    object?.kind === 'Pod' && !cluster.pods.get(object)?.spec.nodeName;
  const lacking = unrecovered(departure, move.status?.startedAt, cluster).filter(
    (one) => !(allowStrandedPods && isStranded(one)),
  );
  if (lacking.length > 0 && now < wakeAt) return { hindrances: fromDrain(lacking), wakeAt };

  // The next node would take more pods from a workload that can make none, and no node comes back to make up for them.
  // That is certain only with a headcount from before, and not of a custom resource, which may have been scaled down since.
  const isCustom = ({ object }: Blocker): boolean =>
    departure.headcounts?.some(
      ({ owner }) => owner && object && owner.kind === object.kind && keyOf(owner) === keyOf(object),
    ) ?? false;
  const short = departure.headcounts ? lacking.filter((one) => one.reason === 'WorkloadShort' && !isCustom(one)) : [];
  if (short.length > 0 && moreWillLeave && !allowStrandedPods) return { hindrances: fromDrain(short) };
  const late = lacking.flatMap(({ object, detail }) => (object ? warn('WorkloadsNotRecovered', object, detail) : []));
  const becomes = { ...enter(departure, 'Removed', now), workloads: undefined, headcounts: undefined };
  return { becomes, warnings: costsFromDrain(late) };
}

function strideOf(scene: Scene, departure: Departure, remaining: Departure[], objections: Hindrance[]): Stride {
  const machine = machineOf(scene.source, departure);
  if (departure.stage === 'Recovering') return awaitWorkloads(scene, departure, remaining.length > 1);
  if (isUnseen(scene, departure))
    return { hindrances: [hindrance('MachineMissing', about('Node', { name: departure.node ?? '' }, true))] };
  if (!machine) return { becomes: { ...enter(departure, 'Recovering', scene.now), pods: 0 } };
  if (departure.stage === 'Waiting') return awaitTurn(scene, departure, remaining, objections);
  return isCommitted(scene, departure)
    ? awaitRemoval(scene, departure, machine)
    : commit(scene, departure, machine, remaining, objections);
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
  const { becomes = current, warnings, ...turn } = strideOf(scene, current, remaining, [...objections, ...contested]);
  const noted = warnings?.length ? { warnings: inOrder([...(move.status?.warnings ?? []), ...warnings]) } : {};
  return { ...turn, changes: { ...noted, departures: departures.map((one) => (one === current ? becomes : one)) } };
}
