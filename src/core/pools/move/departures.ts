import { isDeleting, keyOf } from '../../../api/object';
import { NOTICE_ANNOTATION } from '../../../api/ours/labels';
import type { DepartureStage } from '../../../api/ours/pool-reasons';
import type { Departure, MoveStatus } from '../../../api/ours/pools';
import type { Machine } from '../../../api/upstream/hypershift';
import { volumesToDetach } from '../../drain/volumes';
import { displacedWorkloads, takeHeadcounts, unrecovered } from '../../drain/workloads';
import { takeHold } from '../../objects/holds';
import { isNodeReady } from '../../objects/nodes';
import { staysOnNode, workloadsOn } from '../../objects/pods';
import { parseDuration, toTimestamp } from '../../objects/units';
import { about, type Blocker, needsAPerson } from '../../requests/findings';
import { blockedBy, DONE, doneAfter, inOrder } from '../../requests/waits';
import { policyOf } from '../../tenants/guest';
import { isBeingDrained, planLeftBehind } from '../left-behind';
import { chooseDepartures, strandedPods } from './assessment';
import { compare } from './comparison';
import { fromDrain, stuckOn, waitFor, warn } from './findings';
import { forecast, holdUpsOn } from './forecast';
import { ledgerOf, liveCountOf, scaleBy, sizeOf } from './scaling';
import { markOf, slotBlockers, type SlotStage } from './slot';
import {
  type ConnectedSnapshot,
  holderOf,
  keepsNodes,
  leavingNodes,
  machineOf,
  type MoveStep,
  type MoveWait,
  nodeNamed,
} from './snapshot';
import { gravestFirst } from './warnings';

/** The one departure that is under way, or next. */
export interface DepartureSnapshot extends ConnectedSnapshot {
  departure: Departure;
  machine?: Machine;
  /** It and the others that have not been removed. */
  remaining: Departure[];
}

export type DepartureWait = MoveWait<DepartureSnapshot>;

export const enter = (departure: Departure, stage: DepartureStage, now: number): Departure => ({
  ...departure,
  stage,
  since: toTimestamp(now),
});

const isCommitted = ({ source, move }: ConnectedSnapshot, departure: Departure): boolean =>
  ['Recovering', 'Removed'].includes(departure.stage) || ledgerOf(source.nodePool, move)?.machine === departure.machine;

/** Cluster API deletes a Node before its Machine, so a Machine that is missing beside a Ready Node is merely unseen. */
const isUnseen = ({ source, cluster }: ConnectedSnapshot, departure: Departure): boolean =>
  !machineOf(source, departure) && isNodeReady(nodeNamed(departure.node, cluster));

/** A Machine that left by itself gets replaced and shrinks nothing, so another is chosen, unless it was named. */
function withoutDeserters(snapshot: ConnectedSnapshot, departures: Departure[]): Departure[] {
  return departures.flatMap((departure) => {
    const machine = machineOf(snapshot.source, departure);
    if (isCommitted(snapshot, departure) || isUnseen(snapshot, departure) || (machine && !isDeleting(machine)))
      return departure;
    return snapshot.move.spec.sourceNodes?.includes(departure.node ?? '')
      ? enter(departure, 'Removed', snapshot.now)
      : [];
  });
}

export const noteDepartures: MoveWait = (snapshot) => ({
  ...DONE,
  notes: {
    phase: 'Draining',
    departures: chooseDepartures(snapshot, withoutDeserters(snapshot, snapshot.status.departures ?? [])),
  },
});

const isAtRest = ({ stage }: Departure): boolean => stage === 'Waiting' || stage === 'Drained';

export const remainingOf = ({ status }: ConnectedSnapshot): Departure[] =>
  (status.departures ?? []).filter(({ stage }) => stage !== 'Removed');

/** Runs the waits in order for the departure that is under way, or else for the next. Done once there is none. */
export const forNextDeparture =
  (...waits: DepartureWait[]): MoveWait =>
  (snapshot) => {
    const remaining = remainingOf(snapshot);
    const departure =
      remaining.find((one) => !isAtRest(one)) ??
      remaining.find(({ stage }) => stage === 'Waiting' || !keepsNodes(snapshot));
    if (!departure) return DONE;
    return inOrder(...waits)({ ...snapshot, departure, remaining, machine: machineOf(snapshot.source, departure) });
  };

export const noteMoved: MoveWait = ({ move, status, source }) =>
  (status.departures?.length ?? 0) < move.spec.nodes
    ? { blockers: [stuckOn('NotEnoughNodes', about('NodePool', source.nodePool), '0')] }
    : { notes: { outcome: 'Moved' } };

/** The notes that put `next` in the place of the snapshot's departure. */
export const becoming = ({ status, departure }: DepartureSnapshot, next: Departure): MoveStatus => ({
  departures: status.departures?.map((one) => (one.machine === departure.machine ? next : one)),
});

/** A departure that is in the stage can still lack its mark, if the leader died between the two writes. */
export const lacksSlotFor =
  (stage: SlotStage) =>
  (snapshot: DepartureSnapshot): boolean => {
    const { departure, machine } = snapshot;
    if (!canBeCalledOff(snapshot) || departure.stage === 'Settling') return false;
    return departure.stage !== stage || (machine !== undefined && markOf(snapshot, machine, stage) !== undefined);
  };

export const canBeCalledOff = (snapshot: DepartureSnapshot): boolean => !isCommitted(snapshot, snapshot.departure);

export const fixSourceSize: DepartureWait = ({ move, source }) =>
  ledgerOf(source.nodePool, move) || move.spec.paused
    ? DONE
    : { steps: [{ do: 'Scale', pool: source, patch: scaleBy(source, move, 0) }] };

export const noteMachineGone: DepartureWait = (snapshot) => {
  const { departure, machine, now } = snapshot;
  if (machine || departure.stage === 'Recovering') return DONE;
  if (isUnseen(snapshot, departure))
    return { blockers: [waitFor('MachineMissing', about('Node', { name: departure.node ?? '' }, true))] };
  return { notes: becoming(snapshot, { ...enter(departure, 'Recovering', now), pods: 0 }) };
};

export const awaitSlot: DepartureWait = (snapshot) => blockedBy(slotBlockers(snapshot, snapshot.departure));

export const awaitHomesForRemainingPods: DepartureWait = (snapshot) =>
  blockedBy(strandedPods(snapshot, compare(snapshot, leavingNodes(snapshot.remaining, snapshot.cluster), 0)));

/** All of them at once, or a pod could be moved to the node that leaves next. */
export const cordonRemaining: MoveWait = (snapshot) => {
  const { move, cluster, now } = snapshot;
  const marks = {
    cordon: true,
    annotations: { [NOTICE_ANNOTATION]: `NodePoolMove ${keyOf(move.metadata)} removes it` },
  };
  return doneAfter(
    leavingNodes(remainingOf(snapshot), cluster).flatMap((node): MoveStep[] => {
      const patch = takeHold(node, holderOf(move), marks, now);
      return patch ? [{ do: 'MarkNode', node, patch }] : [];
    }),
  );
};

/** Any departure that could not finish holds up the first. One that awaits an operator holds up only itself. */
export const awaitDrainable: DepartureWait = (snapshot) => {
  const { departure, remaining, cluster } = snapshot;
  const { hopeless, shut } = forecast(snapshot, leavingNodes(remaining, cluster));
  const own = leavingNodes([departure], cluster).flatMap((node) => holdUpsOn(snapshot, node));
  return blockedBy([
    ...hopeless,
    ...shut.filter(needsAPerson),
    ...own.filter(({ reason }) => reason === 'AwaitingOperator'),
  ]);
};

export const takeSlotFor =
  (stage: SlotStage): DepartureWait =>
  (snapshot) => {
    const { departure, machine, cluster, now } = snapshot;
    const pods = departure.node ? cluster.podsOn(departure.node).filter((pod) => !staysOnNode(pod, cluster)) : [];
    const displaced = { workloads: displacedWorkloads(pods), headcounts: takeHeadcounts(pods, cluster) };
    const patch = machine && markOf(snapshot, machine, stage);
    return {
      notes: becoming(snapshot, {
        ...(departure.stage === stage ? departure : enter(departure, stage, now)),
        ...displaced,
      }),
      claim: patch ? [{ do: 'MarkMachine', machine, patch }] : [],
    };
  };

/** From here on Cluster API drains and removes the node, and nothing calls that off. */
export const shrinkSource: DepartureWait = ({ move, source, departure }) => ({
  steps: [{ do: 'Scale', pool: source, patch: scaleBy(source, move, -1, departure.machine) }],
});

export const awaitRemoval: DepartureWait = (snapshot) => {
  const { departure, machine, source, cluster, now } = snapshot;
  if (!machine || departure.stage === 'Recovering') return DONE;
  if (!isDeleting(machine) && liveCountOf(source) <= sizeOf(source)) {
    return { blockers: [stuckOn('PoolChanged', about('NodePool', source.nodePool))] };
  }
  const node = nodeNamed(departure.node, cluster);
  const pods = node ? workloadsOn(node.metadata.name, cluster).length : 0;
  const { relabellings, blockers } = planLeftBehind(machine, cluster, now);
  const volumes = node && pods === 0 && isBeingDrained(machine) ? volumesToDetach(node, cluster) : [];
  return {
    notes: becoming(snapshot, { ...departure, pods }),
    steps: relabellings,
    blockers: [
      ...(node ? holdUpsOn(snapshot, node) : []),
      ...fromDrain(blockers),
      ...volumes.map((name) => waitFor('VolumeAttached', about('PersistentVolume', { name }, true))),
      waitFor('NodeLeaving', about('Node', { name: departure.node ?? departure.machine }, true), `${pods}`),
    ],
  };
};

export const awaitWorkloadsThen =
  (next: 'Drained' | 'Removed'): DepartureWait =>
  (snapshot) => {
    const { move, status, departure, remaining, tenant, cluster, now } = snapshot;
    const { allowStrandedPods } = move.spec;
    const patience = parseDuration(policyOf(tenant, snapshot).recoveryTimeout) ?? 0;
    const wakeAt = Date.parse(departure.since ?? '') + patience;
    // A replacement that has found no node by the time the old node has gone is taken for stranded.
    const isStranded = ({ object }: Blocker): boolean =>
      object?.kind === 'Pod' && !cluster.pods.get(object)?.spec.nodeName;
    const lacking = unrecovered(departure, status.startedAt, cluster).filter(
      (one) => !(allowStrandedPods && isStranded(one)),
    );
    if (lacking.length > 0 && now < wakeAt) return { blockers: fromDrain(lacking), wakeAt };

    // The next node would take more pods from a workload that can make none, and no node comes back to make up for them.
    // That is certain only with a headcount from before, and not of a custom resource, which may have been scaled down since.
    const isCustom = ({ object }: Blocker): boolean =>
      departure.headcounts?.some(
        ({ owner }) => owner && object && owner.kind === object.kind && keyOf(owner) === keyOf(object),
      ) ?? false;
    const short = departure.headcounts ? lacking.filter((one) => one.reason === 'WorkloadShort' && !isCustom(one)) : [];
    const hasMoreToDrain = remaining.some(({ stage }) => stage === 'Waiting');
    if (short.length > 0 && hasMoreToDrain && !allowStrandedPods) return { blockers: fromDrain(short) };
    const late = lacking.flatMap(({ object, detail }) => (object ? warn('WorkloadsNotRecovered', object, detail) : []));
    const recovered = { ...enter(departure, next, now), workloads: undefined, headcounts: undefined };
    return {
      notes: { ...becoming(snapshot, recovered), warnings: gravestFirst([...(status.warnings ?? []), ...late]) },
    };
  };
