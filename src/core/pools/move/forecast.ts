import type { Node, Pod } from '../../../api/upstream/kubernetes';
import { allowanceOf } from '../../drain/budgets';
import { planEvictions, type RemainingPod } from '../../drain/evictions';
import { deadEndsOf } from '../../drain/forecast';
import { EVICT_ALL } from '../../drain/pod-rules';
import type { Cluster } from '../../objects/cluster';
import { asOpen } from '../../objects/cordon';
import { isLongRunning } from '../../objects/terms';
import { findMisfits } from '../../placement/misfits';
import { type Blocker, needsAPerson } from '../../requests/findings';
import { fromDrain, type MoveBlocker } from './findings';
import { afterDraining, type ConnectedSnapshot, stayingNodes, without } from './snapshot';

// Cluster API's drain cannot be called off, so a move must not start one that cannot end.

function remainingOn({ cluster, now }: ConnectedSnapshot, node: Node): RemainingPod[] {
  const input = { cluster, inTenant: true, rules: EVICT_ALL, attempts: new Map(), now };
  const { remaining, returned } = planEvictions({ ...input, node, pods: cluster.podsOn(node.metadata.name) });
  // Cluster API evicts even the pods that came past our cordon, if they were there when its own drain began.
  const again = planEvictions({ ...input, node: asOpen(node), pods: returned }).remaining;
  return [...remaining, ...again].map((one) =>
    one.blocker && one.waitingFor === 'Completion' && isLongRunning(one.pod)
      ? { ...one, blocker: { ...one.blocker, selfResolving: false } }
      : one,
  );
}

/** What holds pods on the node now. */
export const holdUpsOn = (snapshot: ConnectedSnapshot, node: Node): MoveBlocker[] =>
  fromDrain(remainingOn(snapshot, node).flatMap(({ blocker }) => blocker ?? []));

/** Each node alone once those before it have gone, then all their pods together, since stranded ones add up. */
function deadEndsAlong(snapshot: ConnectedSnapshot, leaving: Node[], homes: Node[]): ReturnType<typeof deadEndsOf> {
  const { cluster, now } = snapshot;
  const on = (node: Node, seen: Cluster): ReturnType<typeof deadEndsOf> =>
    deadEndsOf(node, homes, { cluster: seen, inTenant: true, closedAt: Infinity, now });
  const each = leaving.flatMap((node, index) => on(node, without(leaving.slice(0, index), cluster)));
  const last = leaving.at(-1);
  if (!last || leaving.length === 1) return each;
  const all = leaving.flatMap(({ metadata }) => cluster.podsOn(metadata.name));
  const podsOn = (name: string): Pod[] => (name === last.metadata.name ? all : cluster.podsOn(name));
  return [...each, ...on(last, { ...afterDraining(leaving.slice(0, -1), snapshot), podsOn })];
}

export interface Forecast {
  /** No cordon will change these. */
  hopeless: MoveBlocker[];
  /** Budgets that spare no pod. An operator may open one once it sees the cordon. */
  shut: MoveBlocker[];
  /** Cluster API's drain would outwait these. */
  passing: MoveBlocker[];
}

/** What would hold up the drains of `leaving`, in that order, once the nodes `toCome` have joined. */
export function forecast(snapshot: ConnectedSnapshot, leaving: Node[], toCome: Node[] = []): Forecast {
  const { cluster } = snapshot;
  const homes = [...toCome, ...stayingNodes(snapshot, leaving)];
  const isCuredByGrowth = ({ reason, object }: Blocker): boolean => {
    const pod = reason === 'ReplacementUnschedulable' && toCome.length > 0 && object && cluster.pods.get(object);
    return !!pod && findMisfits([pod], toCome, cluster).size === 0;
  };
  const held = leaving
    .flatMap((node) => remainingOn(snapshot, node))
    // An open budget only sets the pace.
    .flatMap(({ blocker, budget }) =>
      blocker && (!budget || allowanceOf(budget) === 0 || needsAPerson(blocker)) ? blocker : [],
    )
    .filter((blocker) => !isCuredByGrowth(blocker));
  const isShut = ({ reason }: Blocker): boolean =>
    reason === 'DisruptionBudgetUnsatisfiable' || reason === 'AwaitingOperator';
  const others = held.filter((blocker) => !isShut(blocker));
  const deadEnds = deadEndsAlong(snapshot, leaving, homes);
  const ends = (shut: boolean): Blocker[] => deadEnds.flatMap((end) => (end.isShut === shut ? end.blocker : []));
  return {
    hopeless: fromDrain([...others.filter(needsAPerson), ...ends(false)]),
    shut: fromDrain([...held.filter(isShut), ...ends(true)]),
    passing: fromDrain(others.filter(({ selfResolving }) => selfResolving)),
  };
}
