import type { Subject } from '../../../api/maintenance';
import type { MoveBlockerReason, MoveWarningReason, Obstacle } from '../../../api/pool-reasons';
import type { MoveBlocker, MoveWarning } from '../../../api/pools';
import { keyOf } from '../../../api/object';
import { tidy } from '../../findings';
import { BLOCKER_TEXT, WARNING_TEXT } from '../../messages';

export type Hindrance = Omit<MoveBlocker, 'since'>;

type Text = (name: string, detail: string | undefined) => string;

const BLOCKERS: Record<MoveBlockerReason, [selfResolving: boolean, Text]> = {
  PoolNotFound: [false, (pool) => `There is no NodePool ${pool}.`],
  DifferentTenants: [false, (pool) => `NodePool ${pool} belongs to another tenant.`],
  PlatformMismatch: [false, (pool) => `Nothing provisions NodePool ${pool}. Replace it with a HybridNodePool.`],
  PoolBusy: [true, (pool) => `NodePool ${pool} is paused, scaling or rolling out a change.`],
  PoolChanged: [false, (pool) => `Someone else scaled NodePool ${pool} during the move. Undo that, or cancel.`],
  NotEnoughNodes: [false, (pool, count) => `NodePool ${pool} has too few nodes for this move: ${count}.`],
  NodeNotInPool: [false, (node) => `The source pool has no node named ${node}.`],
  LastVirtualMachine: [false, (pool) => `Keep at least one VM in ${pool}: ingress reaches routers only on VMs.`],
  AnotherMove: [true, (move) => `The move ${move} comes first in this tenant.`],
  TenantUnreachable: [true, BLOCKER_TEXT.TenantUnreachable],
  PodsStranded: [
    false,
    (pod, why) => `Pod ${pod} could run nowhere afterwards (${why}). Change it, or set allowStrandedPods.`,
  ],
  TargetNotReady: [true, (pool, counts) => `Waiting for the nodes of ${pool} to be Ready: ${counts}.`],
  TenantBudgetFull: [true, BLOCKER_TEXT.TenantBudgetFull],
  DisruptionBudgetClosed: [true, BLOCKER_TEXT.DisruptionBudgetClosed],
  DisruptionBudgetUnsatisfiable: [false, BLOCKER_TEXT.DisruptionBudgetUnsatisfiable],
  NodeLeaving: [true, (node, pods) => `Cluster API is draining and removing ${node}. Pods left: ${pods}.`],
  WorkloadsRecovering: [true, BLOCKER_TEXT.WorkloadsRecovering],
  Paused: [false, () => 'The move is paused. Set spec.paused to false to go on.'],
  RequestFailed: [true, BLOCKER_TEXT.RequestFailed],
};

const WARNINGS: Record<MoveWarningReason, Text> = {
  LessCapacity: (pool, resources) => `The new nodes of ${pool} offer less than those that leave: ${resources}.`,
  CapacityUnknown: (pool) => `The size of the new nodes of ${pool} is not known yet.`,
  AutoscalingSuspended: (pool) => `NodePool ${pool} stops autoscaling until the move ends.`,
  DrainTimeout: (pool, timeout) => `After ${timeout}, NodePool ${pool} removes a node whatever is still on it.`,
  UnmanagedPod: WARNING_TEXT.UnmanagedPod,
  FreeServers: (pool, counts) => `Too few servers are free for ${pool}: ${counts}.`,
};

export const OBSTACLE_TEXT: Record<Obstacle, (detail: string | undefined) => string> = {
  Gpu: (resource) => `It needs ${resource}, which the target lacks.`,
  NodeSelector: () => 'Its node selector or affinity excludes the target.',
  Taint: (key) => `It does not tolerate the target's taint ${key}.`,
  LocalVolume: (volume) => `Its volume ${volume} cannot be reached from the target.`,
  KubeVirtVolume: (volume) => `Its KubeVirt CSI volume ${volume} cannot attach to a server.`,
  NoRoom: () => 'The target has no room for it.',
};

export function hindrance(reason: MoveBlockerReason, object?: Subject, text?: string): Hindrance {
  const [selfResolving, describe] = BLOCKERS[reason];
  const detail = tidy(text);
  return { reason, object, detail, message: describe(object ? keyOf(object) : '', detail), selfResolving };
}

export const caution = (reason: MoveWarningReason, object: Subject, detail?: string): MoveWarning => ({
  reason,
  object,
  detail,
  message: WARNINGS[reason](keyOf(object), detail),
});
