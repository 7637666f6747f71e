import { hasCondition, isDeleting } from '../../../api/object';
import type { Subject } from '../../../api/ours/maintenance';
import type { NodePoolMove } from '../../../api/ours/pools';
import { about, needsAPerson } from '../../requests/findings';
import { blockedBy, DONE, inOrder } from '../../requests/waits';
import { isTenantGoing } from '../../tenants/guest';
import { isMismatched } from '../ownership';
import { isPaused } from '../preflight';
import type { PoolSource } from '../source';
import { stuckOn, waitFor } from './findings';
import { liveCountOf, sizeOf } from './scaling';
import { addedNodesOf, isFinished, isNativeVM, type MoveSnapshot, type MoveWait } from './snapshot';

const isPresent = (pool: PoolSource | undefined): pool is PoolSource => !!pool && !isDeleting(pool.nodePool);

export const hasPoolsAndTenant = ({ source, target, tenant, management }: MoveSnapshot): boolean =>
  isPresent(source) && isPresent(target) && !isTenantGoing(tenant, management);

const awaitPools: MoveWait<MoveSnapshot> = (snapshot) => {
  const { move, source, target } = snapshot;
  const aboutPool = (name: string): Subject => about('NodePool', { namespace: move.metadata.namespace, name });
  if (!hasPoolsAndTenant(snapshot)) {
    const missing = isPresent(source) && !isPresent(target) ? move.spec.to : move.spec.from;
    return { blockers: [stuckOn('PoolNotFound', aboutPool(missing))] };
  }
  const isOneTenant = source?.nodePool.spec.clusterName === target?.nodePool.spec.clusterName;
  return isOneTenant ? DONE : { blockers: [stuckOn('DifferentTenants', aboutPool(move.spec.to))] };
};

export const awaitTenant: MoveWait<MoveSnapshot> = ({ tenant, access }) => {
  if (!tenant || access?.state !== 'Unreachable') return { isDone: access?.state === 'Connected' };
  const facts = [about('HostedCluster', tenant), access.error] as const;
  return { blockers: [access.tooLarge ? stuckOn('TenantTooLarge', ...facts) : waitFor('TenantUnreachable', ...facts)] };
};

/** Runs the waits in order, once both pools exist and the tenant answers. */
export const whenConnected = (...waits: MoveWait[]): MoveWait<MoveSnapshot> =>
  inOrder(awaitPools, awaitTenant, (snapshot) => {
    const { tenant, source, target, access } = snapshot;
    if (!tenant || !source || !target || access?.state !== 'Connected') return {};
    return inOrder(...waits)({ ...snapshot, tenant, source, target, cluster: access.cluster });
  });

export const awaitUnpaused: MoveWait = ({ move }) => blockedBy(move.spec.paused ? [stuckOn('Paused')] : []);

const seniorityOf = ({ metadata, status }: NodePoolMove): string =>
  `${status?.startedAt ? 0 : 1} ${metadata.creationTimestamp} ${metadata.name}`;

/** A move that waits for a person before it has started holds up no other. */
const isContending = (move: NodePoolMove): boolean =>
  !move.spec.dryRun &&
  !isFinished(move) &&
  (move.status?.startedAt !== undefined || !move.status?.blockers?.some(needsAPerson));

export const awaitEarlierMove: MoveWait = ({ move, moves }) => {
  const earlier = moves
    .filter((other) => other.metadata.name !== move.metadata.name && isContending(other))
    .find((other) => move.spec.dryRun || seniorityOf(other) < seniorityOf(move));
  const report = earlier?.status?.phase === 'Held' ? stuckOn : waitFor;
  return earlier ? { blockers: [report('AnotherMove', about('NodePoolMove', earlier))] } : DONE;
};

export const awaitUsableTarget: MoveWait = ({ tenant, target: { nodePool, namesake }, now }) =>
  blockedBy([
    ...(isMismatched(nodePool, tenant, namesake) ? [stuckOn('PlatformMismatch', about('NodePool', nodePool))] : []),
    ...(isPaused(nodePool, now) ? [waitFor('PoolBusy', about('NodePool', nodePool))] : []),
  ]);

const isRollingOut = ({ nodePool }: PoolSource): boolean =>
  ['UpdatingVersion', 'UpdatingConfig', 'UpdatingPlatformMachineTemplate'].some((type) => hasCondition(nodePool, type));

/** Unless the source has exactly its Machines, in one set, lowering replicas may not remove the one that we mark. */
export const awaitSteadySource: MoveWait = ({ tenant, source, now }) => {
  const isBusy =
    [tenant, source.nodePool].some((one) => isPaused(one, now)) ||
    isRollingOut(source) ||
    liveCountOf(source) !== sizeOf(source);
  return isBusy ? { blockers: [waitFor('PoolBusy', about('NodePool', source.nodePool))] } : DONE;
};

export const awaitEnoughNodes: MoveWait = ({ move, source }) => {
  const count = liveCountOf(source);
  return count < move.spec.nodes
    ? { blockers: [stuckOn('NotEnoughNodes', about('NodePool', source.nodePool), `${count}`)] }
    : DONE;
};

export const awaitNamedNodes: MoveWait = ({ move, source }) => {
  const names = source.machines.filter((machine) => !isDeleting(machine)).map(({ status }) => status?.nodeRef?.name);
  const strangers = (move.spec.sourceNodes ?? []).filter((name) => !names.includes(name));
  return blockedBy(strangers.map((name) => stuckOn('NodeNotInPool', about('Node', { name }, true))));
};

export const awaitVMForRouters: MoveWait = ({ move, tenant, source, target, cluster }) => {
  const [leavesVMs, addsVMs] = [source, target].map(({ nodePool }) => nodePool.spec.platform.type === 'KubeVirt');
  const keepsOne =
    cluster.nodes.list().filter(isNativeVM).length > move.spec.nodes || (addsVMs && addedNodesOf(move) > 0);
  if (tenant.spec.platform.type !== 'KubeVirt' || !leavesVMs || keepsOne) return DONE;
  return { blockers: [stuckOn('LastVirtualMachine', about('NodePool', source.nodePool))] };
};
