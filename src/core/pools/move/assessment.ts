import { isDeleting } from '../../../api/object';
import type { Departure } from '../../../api/ours/pools';
import { DELETE_MACHINE_ANNOTATION } from '../../../api/upstream/agents';
import type { Machine } from '../../../api/upstream/hypershift';
import { workloadsOn } from '../../objects/pods';
import { about } from '../../requests/findings';
import { blockedBy, DONE, together } from '../../requests/waits';
import { choiceAmong } from '../agents';
import { isServing } from '../ownership';
import { providerOf } from '../source';
import { compare, type Comparison, tiedPodCounter } from './comparison';
import { type MoveBlocker, stuckOn } from './findings';
import { type Forecast, forecast } from './forecast';
import { readyCountOf, targetBlockers } from './growth';
import { sizeOf } from './scaling';
import { slotBlockers } from './slot';
import { addedNodesOf, type ConnectedSnapshot, leavingNodes, type MoveWait } from './snapshot';
import { warningsOf } from './warnings';

const MAX_LISTED_PODS = 50;

const nodeNameOf = (machine: Machine): string | undefined => machine.status?.nodeRef?.name;

/** Fills the list up to spec.nodes. Cluster API removes marked and broken Machines first whatever we choose. */
export function chooseDepartures(snapshot: ConnectedSnapshot, chosen: Departure[]): Departure[] {
  const { move, source, cluster } = snapshot;
  if (chosen.length >= move.spec.nodes) return chosen;
  const taken = new Set(chosen.map(({ machine }) => machine));
  const machines = source.machines.filter((machine) => !isDeleting(machine) && !taken.has(machine.metadata.name));
  const named = move.spec.sourceNodes ?? [];
  const countTied = tiedPodCounter(snapshot);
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

export const strandedPods = ({ move }: ConnectedSnapshot, { cannotFollow }: Comparison): MoveBlocker[] =>
  cannotFollow
    .filter(({ stranded }) => stranded && !move.spec.allowStrandedPods)
    .map((pod) => stuckOn('PodsStranded', about('Pod', pod, true), pod.obstacle));

/** A move that has not started, with what it would do. */
export interface AssessedSnapshot extends ConnectedSnapshot {
  departures: Departure[];
  comparison: Comparison;
  forecast: Forecast;
}

/** Works that out once, and runs all of the waits. */
export const assessed =
  (...waits: MoveWait<AssessedSnapshot>[]): MoveWait =>
  (snapshot) => {
    const departures = chooseDepartures(snapshot, []);
    const leaving = leavingNodes(departures, snapshot.cluster);
    const comparison = compare(snapshot, leaving, addedNodesOf(snapshot.move));
    return together(...waits)({
      ...snapshot,
      departures,
      comparison,
      forecast: forecast(snapshot, leaving, comparison.imagined),
    });
  };

export const notePlan: MoveWait<AssessedSnapshot> = (snapshot) => {
  const { move, target, cluster, departures, comparison, freeServers } = snapshot;
  const namesServers = move.spec.dryRun && providerOf(target) === 'BareMetal';
  const notes = {
    departures,
    capacity: comparison.capacity,
    cannotFollow: comparison.cannotFollow.slice(0, MAX_LISTED_PODS),
    cannotFollowCount: comparison.cannotFollow.length,
    target: { wanted: sizeOf(target) + addedNodesOf(move), ready: readyCountOf(snapshot) },
    servers: namesServers ? choiceAmong(freeServers, addedNodesOf(move)) : undefined,
    warnings: warningsOf(snapshot, leavingNodes(departures, cluster), comparison),
  };
  return { ...DONE, notes };
};

export const awaitHomesForPods: MoveWait<AssessedSnapshot> = (snapshot) =>
  blockedBy(strandedPods(snapshot, snapshot.comparison));

/** Shut budgets are judged only after the cordon, which is what makes some operators open them. */
export const awaitDrainsThatCanEnd: MoveWait<AssessedSnapshot> = (snapshot) => blockedBy(snapshot.forecast.hopeless);

/** For a preview: what the move would wait for after its start, if nothing changed. */
export const foreseeLaterWaits: MoveWait<AssessedSnapshot> = (snapshot) =>
  blockedBy([
    ...snapshot.forecast.shut,
    ...snapshot.forecast.passing,
    ...snapshot.departures.slice(0, 1).flatMap((first) => slotBlockers(snapshot, first)),
    ...targetBlockers(snapshot, sizeOf(snapshot.target)),
  ]);
