import type { Agent } from '../../../api/upstream/agents';
import { controlPlaneNamespaceOf, type HostedCluster } from '../../../api/upstream/hypershift';
import type { Pod } from '../../../api/upstream/kubernetes';
import { isDeleting, keyOf } from '../../../api/object';
import { MOVE_OUTCOMES, type MoveOutcome } from '../../../api/ours/pool-reasons';
import type { NodePoolMove } from '../../../api/ours/pools';
import type { Cluster, TenantAccess, Snapshot } from '../../objects/cluster';
import { about } from '../../requests/findings';
import { isTenantGoing } from '../../tenants/guest';
import { workloadsOn } from '../../objects/pods';
import { hasFinalizer, isEnded } from '../../requests/records';
import { parseDuration, toTimestamp } from '../../objects/units';
import { expectsReturns, planLeftBehind, stopLeavingBehind } from '../left-behind';
import type { PoolSource } from '../source';
import { assess } from './assessment';
import { drainSource } from './departures';
import { type Hindrance, hindrance } from './findings';
import { isShrinking, restoreNodes, restorePools } from './give-back';
import { ledgerOf, scaleBy, sizeOf } from './scaling';
import { machineOf, nodesOf, type Scene, takesPods, type Turn } from './scene';
import { withCurrentTimeout } from './warnings';

export interface MoveView extends Snapshot {
  move: NodePoolMove;
  tenant?: HostedCluster;
  source?: PoolSource;
  target?: PoolSource;
  /** Present if `needsTenant` asked for it. */
  access?: TenantAccess;
  freeServers: Agent[];
  /** Every move of the tenant. */
  moves: NodePoolMove[];
}

/** Long enough for a pod with the default grace period to be evicted and replaced. */
const RETURNS_MS = 60_000;

export const isFinished = ({ status }: NodePoolMove): boolean => status?.finishedAt !== undefined;

/** It still needs a pass, if only to lose its finalizer. */
export const isOpen = (move: NodePoolMove): boolean => !isFinished(move) || hasFinalizer(move);

const hasStarted = ({ status }: NodePoolMove): boolean => status?.startedAt !== undefined;

/** Nothing in the tenant is changed before the target has grown, so until then an ending needs no connection. */
export const needsTenant = (move: NodePoolMove): boolean =>
  !isFinished(move) && (move.status?.phase === 'Draining' || !(move.status?.outcome ?? isEnded(move)));

const seniorityOf = (move: NodePoolMove): string =>
  `${hasStarted(move) ? 0 : 1} ${move.metadata.creationTimestamp} ${move.metadata.name}`;

/** A move that waits for a person holds up no other. */
function rivalOf({ move, moves }: MoveView): NodePoolMove | undefined {
  const isContending = (other: NodePoolMove): boolean =>
    hasStarted(other) || (other.status?.blockers ?? []).every(({ selfResolving }) => selfResolving);
  return moves
    .filter((other) => !other.spec.dryRun && !isFinished(other) && isContending(other))
    .find(
      (other) =>
        keyOf(other.metadata) !== keyOf(move.metadata) && (move.spec.dryRun || seniorityOf(other) < seniorityOf(move)),
    );
}

const pauseOf = ({ spec }: NodePoolMove): Hindrance[] => (spec.paused ? [hindrance('Paused')] : []);

function prepare(scene: Scene, rival: NodePoolMove | undefined): Turn {
  const { move, now } = scene;
  const { plan, hindrances } = assess(scene);
  hindrances.push(...pauseOf(move), ...(rival ? [hindrance('AnotherMove', about('NodePoolMove', rival))] : []));
  if (move.spec.dryRun || hindrances.length > 0) return { changes: plan, hindrances };
  return { changes: { ...plan, phase: 'Growing', startedAt: toTimestamp(now) } };
}

function advance(scene: Scene): Turn {
  const { move, target, cluster, now } = scene;
  const { phase, startedAt = '', target: { wanted = 0 } = {}, departures = [], warnings = [] } = move.status ?? {};
  const ready = nodesOf(target, cluster).filter(takesPods).length;
  const podsLeft = (): Pod[] => departures.flatMap(({ node }) => (node ? workloadsOn(node, cluster) : []));
  const progress = { target: { wanted, ready }, warnings: withCurrentTimeout(scene, warnings, podsLeft) };
  const to = about('NodePool', target.nodePool);
  const ledger = ledgerOf(target.nodePool, move);

  const objections = pauseOf(move);
  if (ledger && (sizeOf(target) < wanted || target.nodePool.spec.autoScaling))
    objections.push(hindrance('PoolChanged', to));
  if (ready < wanted) objections.push(hindrance('TargetNotReady', to, `${ready}/${wanted}`));

  if (phase === 'Draining') {
    const turn = drainSource(scene, objections);
    return { ...turn, changes: { ...progress, ...turn.changes } };
  }
  if (move.spec.paused) return { changes: progress, hindrances: objections };
  if (!ledger) {
    const patch = scaleBy(target, move, Math.max(0, wanted - sizeOf(target)));
    return { steps: [{ do: 'Scale', pool: target, patch }], hindrances: objections };
  }
  if (objections.length === 0) return { changes: { ...progress, phase: 'Draining' } };
  const wakeAt = Date.parse(startedAt) + (parseDuration(move.spec.targetTimeout) || Infinity);
  if (now >= wakeAt) return { changes: { ...progress, outcome: 'TargetTimedOut' } };
  return { changes: progress, hindrances: objections, wakeAt };
}

function unconnected(tenant: HostedCluster, access: TenantAccess | undefined): Turn {
  if (access?.state !== 'Unreachable') return { isConnecting: true };
  const reason = access.tooLarge ? 'TenantTooLarge' : 'TenantUnreachable';
  return { hindrances: [hindrance(reason, about('HostedCluster', tenant), access.error)] };
}

/** A drain that is under way outlasts the move, and would never end if a pod came back with nobody to label it. */
function awaitReturns({ move, source, now }: MoveView, cluster: Cluster): Turn | undefined {
  const departure = move.status?.departures?.find(({ stage }) => stage === 'Draining');
  const machine = departure && machineOf(source, departure);
  if (!machine) return undefined;
  const wakeAt = Date.parse(machine.metadata.deletionTimestamp ?? '') + RETURNS_MS;
  const isExpecting = expectsReturns(machine, cluster);
  const givesUp = isExpecting && now >= wakeAt;
  const relabellings = givesUp
    ? stopLeavingBehind(machine, cluster)
    : planLeftBehind(machine, cluster, now).relabellings;
  if (relabellings.length > 0) return { steps: relabellings.map((one) => ({ do: 'LabelPod', ...one })) };
  if (!isExpecting || givesUp) return undefined;
  const { node = '' } = departure;
  return {
    hindrances: [hindrance('NodeLeaving', about('Node', { name: node }, true), `${workloadsOn(node, cluster).length}`)],
    wakeAt,
  };
}

function end(view: MoveView, outcome: MoveOutcome): Turn {
  const { move, tenant, source, target, access, management, now } = view;
  const present = tenant && !isTenantGoing(tenant, management);
  const shrinking = [source, target].find((pool) => pool && isShrinking(move, pool));
  if (present && shrinking) return { hindrances: [hindrance('PoolBusy', about('NodePool', shrinking.nodePool))] };
  const steps = restorePools(move, source, target, now);
  if (present && needsTenant(move)) {
    if (access?.state !== 'Connected') return { steps, ...unconnected(tenant, access) };
    steps.push(
      ...restoreNodes(move, access.cluster.nodes.list(), management.machinesIn(controlPlaneNamespaceOf(tenant))),
    );
    const returns = steps.length === 0 && awaitReturns(view, access.cluster);
    if (returns) return returns;
  }
  return steps.length > 0 ? { steps } : { changes: { phase: MOVE_OUTCOMES[outcome], finishedAt: toTimestamp(now) } };
}

export function planMove(view: MoveView): Turn {
  const { move, tenant, source, target, access, management } = view;
  if (move.status?.outcome) return end(view, move.status.outcome);
  if (isEnded(move)) return { changes: { outcome: move.spec.ended ? 'RequestEnded' : 'RequestDeleted' } };

  const present = (pool: PoolSource | undefined): pool is PoolSource => !!pool && !isDeleting(pool.nodePool);
  if (!present(source) || !present(target) || !tenant || isTenantGoing(tenant, management)) {
    if (hasStarted(move)) return { changes: { outcome: 'PoolDeleted' } };
    const name = present(source) && !present(target) ? move.spec.to : move.spec.from;
    return { hindrances: [hindrance('PoolNotFound', about('NodePool', { namespace: move.metadata.namespace, name }))] };
  }
  if (source.nodePool.spec.clusterName !== target.nodePool.spec.clusterName) {
    return { hindrances: [hindrance('DifferentTenants', about('NodePool', target.nodePool))] };
  }
  if (access?.state !== 'Connected') return unconnected(tenant, access);
  const scene: Scene = { ...view, tenant, source, target, cluster: access.cluster };
  return hasStarted(move) ? advance(scene) : prepare(scene, rivalOf(view));
}
