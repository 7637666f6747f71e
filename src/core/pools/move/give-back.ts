import { isDeleting } from '../../../api/object';
import { MOVE_OUTCOMES } from '../../../api/ours/pool-reasons';
import type { NodePoolMove } from '../../../api/ours/pools';
import { DELETE_MACHINE_ANNOTATION } from '../../../api/upstream/agents';
import { controlPlaneNamespaceOf, type HostedCluster } from '../../../api/upstream/hypershift';
import type { Cluster } from '../../objects/cluster';
import { releaseHold, takeHold } from '../../objects/holds';
import { workloadsOn } from '../../objects/pods';
import { toTimestamp } from '../../objects/units';
import { about } from '../../requests/findings';
import { isEnded } from '../../requests/records';
import { DONE, doneAfter } from '../../requests/waits';
import { isTenantGoing } from '../../tenants/guest';
import { expectsReturns, planLeftBehind, stopLeavingBehind } from '../left-behind';
import type { PoolSource } from '../source';
import { waitFor } from './findings';
import { awaitTenant, hasPoolsAndTenant } from './preconditions';
import { handBack, ledgerOf, liveCountOf, scaleBy, sizeOf } from './scaling';
import { unmark } from './slot';
import { holderOf, machineOf, type MoveSnapshot, type MoveStep, type MoveWait, needsTenant } from './snapshot';

/** Long enough for a pod with the default grace period to be evicted and replaced. */
const RETURNS_MS = 60_000;

/** Decides the outcome of a move that cannot go on. It is stored before anything is given back. */
export const noteEnding: MoveWait<MoveSnapshot> = (snapshot) => {
  const { move, status } = snapshot;
  if (status.outcome) return DONE;
  if (isEnded(move)) return { notes: { outcome: move.spec.ended ? 'RequestEnded' : 'RequestDeleted' } };
  return status.startedAt && !hasPoolsAndTenant(snapshot) ? { notes: { outcome: 'PoolDeleted' } } : DONE;
};

/** Nodes that have joined may already run workloads, and stay. Only growth that came to nothing is undone. */
function restoreTarget(move: NodePoolMove, target: PoolSource, now: number): MoveStep[] {
  const { nodePool, machines } = target;
  const ledger = ledgerOf(nodePool, move);
  if (!ledger) return [];
  const unjoined = machines.filter((machine) => !isDeleting(machine) && !machine.status?.nodeRef);
  const missing = sizeOf(target) - (liveCountOf(target) - unjoined.length);
  const undo = move.status?.outcome !== 'Moved' && !nodePool.spec.autoScaling;
  const takeBack = undo ? Math.min(ledger.change, missing) : 0;
  if (takeBack <= 0)
    return [...unmark(move, machines), { do: 'Scale', pool: target, patch: handBack(nodePool, ledger) }];

  const surplus = unjoined
    .toSorted((a, b) => b.metadata.creationTimestamp.localeCompare(a.metadata.creationTimestamp))
    .slice(0, Math.max(0, liveCountOf(target) - (sizeOf(target) - takeBack)));
  const marks = surplus.flatMap((machine): MoveStep[] => {
    const patch = takeHold(machine, holderOf(move), { annotations: { [DELETE_MACHINE_ANNOTATION]: 'true' } }, now);
    return patch ? [{ do: 'MarkMachine', machine, patch }] : [];
  });
  // A pass that was cut short may have marked a Machine that has joined since.
  const kept = machines.filter((machine) => !surplus.includes(machine));
  return [...unmark(move, kept), ...marks, { do: 'Scale', pool: target, patch: scaleBy(target, move, -takeBack) }];
}

/**
 * True between our lowering of replicas and Cluster API's acting on it. Unmarking a Machine then would cost another
 * node, and turning autoscaling on would keep the old size.
 */
const isShrinking = (move: NodePoolMove, pool: PoolSource): boolean =>
  ledgerOf(pool.nodePool, move) !== undefined && !isDeleting(pool.nodePool) && liveCountOf(pool) > sizeOf(pool);

export const awaitShrinking: MoveWait<MoveSnapshot> = ({ move, source, target, tenant, management }) => {
  const shrinking = [source, target].find((pool) => pool && isShrinking(move, pool));
  if (!shrinking || isTenantGoing(tenant, management)) return DONE;
  return { blockers: [waitFor('PoolBusy', about('NodePool', shrinking.nodePool))] };
};

export const restorePools: MoveWait<MoveSnapshot> = ({ move, source, target, now }) => {
  const steps = unmark(move, source?.machines ?? []);
  const ledger = source && ledgerOf(source.nodePool, move);
  if (source && ledger) steps.push({ do: 'Scale', pool: source, patch: handBack(source.nodePool, ledger) });
  return doneAfter([...steps, ...(target ? restoreTarget(move, target, now) : [])]);
};

/** For a wait that has nothing to do unless the move has changed something in a tenant that stays. */
const inTenant =
  (
    wait: (snapshot: MoveSnapshot, tenant: HostedCluster, cluster: Cluster) => ReturnType<MoveWait>,
  ): MoveWait<MoveSnapshot> =>
  (snapshot) => {
    const { move, tenant, access, management } = snapshot;
    if (!tenant || isTenantGoing(tenant, management) || !needsTenant(move)) return DONE;
    return access?.state === 'Connected' ? wait(snapshot, tenant, access.cluster) : awaitTenant(snapshot);
  };

/** A node that Cluster API is draining keeps its cordon. Its Machine can outlast its NodePool. */
export const restoreNodes = inTenant(({ move, management }, tenant, cluster) => {
  const machines = management.machinesIn(controlPlaneNamespaceOf(tenant));
  const going = new Set(machines.filter(isDeleting).map(({ status }) => status?.nodeRef?.name));
  return doneAfter(
    cluster.nodes.list().flatMap((node): MoveStep[] => {
      const patch = releaseHold(node, holderOf(move), { keepCordon: going.has(node.metadata.name) });
      return patch ? [{ do: 'MarkNode', node, patch }] : [];
    }),
  );
});

/** A drain that is under way outlasts the move, and would never end if a pod came back with nobody to label it. */
export const awaitReturns = inTenant(({ status, source, now }, _, cluster) => {
  const departure = status.departures?.find(({ stage }) => stage === 'Draining');
  const machine = departure && machineOf(source, departure);
  if (!machine) return DONE;
  const wakeAt = Date.parse(machine.metadata.deletionTimestamp ?? '') + RETURNS_MS;
  const isExpecting = expectsReturns(machine, cluster);
  if (isExpecting && now >= wakeAt) return doneAfter(stopLeavingBehind(machine, cluster));
  const { relabellings } = planLeftBehind(machine, cluster, now);
  if (relabellings.length > 0 || !isExpecting) return doneAfter(relabellings);
  const { node = '' } = departure;
  const pods = workloadsOn(node, cluster).length;
  return { blockers: [waitFor('NodeLeaving', about('Node', { name: node }, true), `${pods}`)], wakeAt };
});

export const finish: MoveWait<MoveSnapshot> = ({ status: { outcome }, now }) => ({
  notes: { phase: outcome && MOVE_OUTCOMES[outcome], finishedAt: toTimestamp(now) },
});
