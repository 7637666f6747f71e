// Cluster API drains only a node that it is deleting. So a node that is to stay is drained here, by the same rules.

import type { Departure } from '../../../api/ours/pools';
import { mustLeave, planEvictions } from '../../drain/evictions';
import { EVICT_ALL } from '../../drain/pod-rules';
import type { Cluster } from '../../objects/cluster';
import { about } from '../../requests/findings';
import { DONE, doneAfter } from '../../requests/waits';
import { becoming, canBeCalledOff, type DepartureSnapshot, type DepartureWait, enter, remainingOf } from './departures';
import { fromDrain, waitFor } from './findings';
import { unmark } from './slot';
import { type ConnectedSnapshot, keepsNodes, machineOf, type MoveWait, nodeNamed } from './snapshot';

/** A drain of ours runs to its end although the nodes are released meanwhile, since it has the tenant's slot. */
export const isToBeKept = (snapshot: DepartureSnapshot): boolean =>
  ['Evicting', 'Settling'].includes(snapshot.departure.stage) || (keepsNodes(snapshot) && canBeCalledOff(snapshot));

export const isEvicting = ({ departure }: DepartureSnapshot): boolean => departure.stage === 'Evicting';

const countPodsToEvict = ({ node }: Departure, cluster: Cluster): number =>
  node ? cluster.podsOn(node).filter((pod) => mustLeave(pod, nodeNamed(node, cluster), cluster)).length : 0;

export const awaitEvictions: DepartureWait = (snapshot) => {
  const { departure, cluster, attempts = new Map(), now } = snapshot;
  const node = nodeNamed(departure.node, cluster);
  const left = countPodsToEvict(departure, cluster);
  if (!node || left === 0) return { notes: becoming(snapshot, { ...enter(departure, 'Settling', now), pods: 0 }) };

  const pods = cluster.podsOn(node.metadata.name);
  const { evictions, blockers, wakeAt } = planEvictions({
    cluster,
    inTenant: true,
    node,
    pods,
    rules: EVICT_ALL,
    attempts,
    now,
  });
  return {
    notes: becoming(snapshot, { ...departure, pods: left }),
    steps: evictions.length > 0 ? [{ do: 'Evict', evictions }] : [],
    blockers: [...fromDrain(blockers), waitFor('NodeEmptying', about('Node', node, true), `${left}`)],
    wakeAt,
  };
};

/** The target has made up for a drained node, so it must not keep the tenant's maintenance waiting all night. */
export const freeSlots: MoveWait = (snapshot) => {
  const drained = remainingOf(snapshot).filter(({ stage }) => stage === 'Drained');
  return doneAfter(
    unmark(
      snapshot.move,
      drained.flatMap((departure) => machineOf(snapshot.source, departure) ?? []),
    ),
  );
};

/** A node that someone uncordoned, or that registered anew, may have taken pods again. */
export const noteRefilled: MoveWait = ({ status, cluster, now }) => ({
  ...DONE,
  notes: {
    departures: status.departures?.map((departure) => {
      const pods = departure.stage === 'Drained' ? countPodsToEvict(departure, cluster) : 0;
      return pods > 0 ? { ...enter(departure, 'Waiting', now), pods } : departure;
    }),
  },
});

export const hasKeptNodes = (snapshot: ConnectedSnapshot): boolean => remainingOf(snapshot).length > 0;

export const awaitRelease: MoveWait = () => ({ notes: { phase: 'Held' } });
