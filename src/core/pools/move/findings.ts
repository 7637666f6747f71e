import type { Subject, Warning } from '../../../api/ours/maintenance';
import { keyOf } from '../../../api/object';
import {
  type MoveBlockerReason,
  type MoveWarningReason,
  type Obstacle,
  SHARED_BLOCKER_REASONS,
  SHARED_WARNING_REASONS,
} from '../../../api/ours/pool-reasons';
import type { MoveBlocker, MoveWarning } from '../../../api/ours/pools';
import { type Blocker, tidy } from '../../requests/findings';
import { BLOCKER_TEXT } from '../../requests/messages';

export type Hindrance = Omit<MoveBlocker, 'since'>;

type Text = (name: string, detail: string | undefined) => string;

type SharedBlocker = (typeof SHARED_BLOCKER_REASONS)[number];
type SharedWarning = (typeof SHARED_WARNING_REASONS)[number];
type OwnBlocker = Exclude<MoveBlockerReason, SharedBlocker>;
type OwnWarning = Exclude<MoveWarningReason, SharedWarning>;

const BLOCKERS: Record<OwnBlocker, [selfResolving: boolean, Text]> = {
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
  TenantTooLarge: [
    false,
    (tenant, limit) => `Tenant ${tenant} is too large for guest-drain (${limit}). Scale its pools yourself.`,
  ],
  PodsStranded: [
    false,
    (pod, why) => `Pod ${pod} could run nowhere afterwards (${why}). Change it, or set allowStrandedPods.`,
  ],
  TargetNotReady: [true, (pool, counts) => `Waiting for the nodes of ${pool} to be Ready: ${counts}.`],
  NodeLeaving: [true, (node, pods) => `Cluster API is draining and removing ${node}. Pods left: ${pods}.`],
  MachineMissing: [true, (node) => `Node ${node} is still Ready, but its Machine cannot be seen, so it has not left.`],
  Paused: [false, () => 'The move is paused. Set spec.paused to false to go on.'],
};

const WARNINGS: Record<OwnWarning, Text> = {
  LessCapacity: (pool, resources) => `The new nodes of ${pool} offer less than those that leave: ${resources}.`,
  CapacityUnknown: (pool) => `The size of the new nodes of ${pool} is not known yet.`,
  AutoscalingSuspended: (pool) => `NodePool ${pool} stops autoscaling until the move ends.`,
  DrainTimeout: (pool, timeout) => `After ${timeout}, NodePool ${pool} removes a node whatever is still on it.`,
  FreeServers: (pool, counts) => `Too few servers are free for ${pool}: ${counts}.`,
  TargetDegraded: (pool, why) => `Pool ${pool} may not get new nodes: ${why}.`,
  PodStranded: (pod, why) => `Pod ${pod} can run nowhere afterwards (${why}).`,
  PodsCannotFollow: (pool, count) => `Pods that cannot run on ${pool} go to the nodes that stay: ${count}.`,
  GraceOutlastsDrainTimeout: (pod, grace) =>
    `Pod ${pod} has a grace period of ${grace}, which the source's nodeDrainTimeout cuts short.`,
};

export const OBSTACLE_TEXT: Record<Obstacle, (detail: string | undefined) => string> = {
  Gpu: (resource) => `It needs ${resource}, which the target lacks.`,
  NodeSelector: () => 'Its node selector or affinity excludes the target.',
  Taint: (key) => `It does not tolerate the target's taint ${key}.`,
  LocalVolume: (volume) => `Its volume ${volume} cannot be reached from the target.`,
  KubeVirtVolume: (volume) => `Its KubeVirt CSI volume ${volume} cannot attach to a server.`,
  SchedulingRule: (rule) => `A rule of the scheduler keeps it off the target: ${rule}.`,
  NoRoom: () => 'The target has no room for it.',
};

export function hindrance(reason: OwnBlocker, object?: Subject, text?: string): Hindrance {
  const [selfResolving, describe] = BLOCKERS[reason];
  const detail = tidy(text);
  return { reason, object, detail, message: describe(object ? keyOf(object) : '', detail), selfResolving };
}

export function caution(reason: OwnWarning, object: Subject, text?: string): MoveWarning {
  const detail = tidy(text);
  return { reason, object, detail, message: WARNINGS[reason](keyOf(object), detail) };
}

const among = <T extends { reason: string }, R extends string>(
  findings: T[],
  reasons: readonly R[],
): (T & { reason: R })[] =>
  findings.filter((finding): finding is T & { reason: R } => reasons.includes(finding.reason as R));

/** The rest concern only evictions that we send ourselves. */
export const fromDrain = (obstacles: Blocker[]): Hindrance[] => among(obstacles, SHARED_BLOCKER_REASONS);

/** The rest assume that the node comes back. */
export const costsFromDrain = (warnings: Warning[]): MoveWarning[] => among(warnings, SHARED_WARNING_REASONS);
