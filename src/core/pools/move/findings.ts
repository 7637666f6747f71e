import type { Warning } from '../../../api/ours/maintenance';
import {
  type MoveBlockerReason,
  type MoveWarningReason,
  type Obstacle,
  SHARED_BLOCKER_REASONS,
  SHARED_WARNING_REASONS,
} from '../../../api/ours/pool-reasons';
import type { MoveWarning } from '../../../api/ours/pools';
import { type Blocker, findingsOf } from '../../requests/findings';
import { BLOCKER_TEXT, type FindingText, WARNING_TEXT } from '../../requests/messages';

export type MoveBlocker = Blocker<MoveBlockerReason>;

const BLOCKERS: Record<MoveBlockerReason, FindingText> = {
  ...BLOCKER_TEXT,
  PoolNotFound: (pool) => `There is no NodePool ${pool}.`,
  DifferentTenants: (pool) => `NodePool ${pool} belongs to another tenant.`,
  PlatformMismatch: (pool) =>
    `NodePool ${pool} is not of its tenant's platform, so it gets no nodes. Replace it with a HybridNodePool.`,
  PoolBusy: (pool) => `NodePool ${pool} is paused, scaling or rolling out a change. The move waits until that is over.`,
  PoolChanged: (pool) => `Someone else scaled NodePool ${pool} during the move. Undo that, or cancel the move.`,
  NotEnoughNodes: (pool, count) => `NodePool ${pool} has too few nodes for this move: it has ${count}.`,
  NodeNotInPool: (node) => `The source pool has no node named ${node}.`,
  LastVirtualMachine: (pool) =>
    `Keep at least one VM in ${pool}, because the tenant's ingress traffic reaches only routers that run on VMs.`,
  AnotherMove: (move) =>
    `A tenant runs one move at a time, and the move ${move} comes first. Wait for it, or cancel it.`,
  TenantTooLarge: (tenant, limit) =>
    `Tenant ${tenant} is too large for guest-drain (${limit}). Scale its pools yourself.`,
  PodsStranded: (pod, why) =>
    `Pod ${pod} could run on no node after the move (${why}). Change its workload, or set allowStrandedPods.`,
  TargetNotReady: (pool, counts) => `Waiting for the nodes of ${pool} to be Ready: ${counts}.`,
  TargetCordoned: (node) => `Node ${node} of the target pool is cordoned. The move goes on once it is uncordoned.`,
  NodeEmptying: (node, pods) => `Draining ${node}, which stays until it is released. Pods left: ${pods}.`,
  NodeLeaving: (node, pods) => `Cluster API is draining and removing ${node}. Pods left: ${pods}.`,
  MachineMissing: (node) =>
    `Node ${node} is still Ready, but the controller cannot find its Machine, so the node does not count as removed.`,
  Paused: () => 'The move is paused. Set spec.paused to false to go on.',
};

const WARNINGS: Record<MoveWarningReason, FindingText> = {
  ...WARNING_TEXT,
  LessCapacity: (pool, resources) => `The new nodes of ${pool} offer less than those that leave: ${resources}.`,
  CapacityUnknown: (pool) => `The size of the new nodes of ${pool} is not known yet.`,
  AutoscalingSuspended: (pool) => `NodePool ${pool} stops autoscaling until the move ends.`,
  AutoscalingEnds: (pool) =>
    `NodePool ${pool} ends with no nodes and cannot autoscale from zero, so its autoscaling stays off.`,
  NetworksDiffer: (pool) =>
    `Only one of ${pool} and the source pool is on the pod network, so their nodes may not reach each other.`,
  DrainTimeout: (pool, timeout) =>
    `After ${timeout}, NodePool ${pool} removes a node even if pods are still on it, because of its nodeDrainTimeout.`,
  FreeServers: (pool, counts) => `Too few servers are free for ${pool}: ${counts} (free/needed).`,
  TargetDegraded: (pool, why) => `Pool ${pool} may not get new nodes: ${why}.`,
  PodStranded: (pod, why) => `Pod ${pod} can run on no node after the move (${why}).`,
  PodsCannotFollow: (pool, count) => `Some pods (${count}) cannot run on ${pool}, and go to the nodes that stay.`,
  GraceOutlastsDrainTimeout: (pod, grace) =>
    `Pod ${pod} has a grace period of ${grace}, which the source pool's nodeDrainTimeout cuts short.`,
};

export const OBSTACLE_TEXT: Record<Obstacle, (detail: string | undefined) => string> = {
  Gpu: (resource) => `The pod needs ${resource}, which the target pool lacks.`,
  NodeSelector: () => "The pod's node selector or affinity excludes the target pool.",
  Taint: (key) => `The pod does not tolerate the target pool's taint ${key}.`,
  LocalVolume: (volume) => `The pod's volume ${volume} cannot be reached from the target pool.`,
  KubeVirtVolume: (volume) => `The pod's KubeVirt CSI volume ${volume} cannot attach to a server.`,
  SchedulingRule: (rule) => `A rule of the scheduler keeps the pod off the target pool: ${rule}.`,
  NoRoom: () => 'The target pool has no room for the pod.',
};

export const { waitFor, stuckOn, warn } = findingsOf(BLOCKERS, WARNINGS);

const among = <T extends { reason: string }, R extends string>(
  findings: T[],
  reasons: readonly R[],
): (T & { reason: R })[] =>
  findings.filter((finding): finding is T & { reason: R } => reasons.includes(finding.reason as R));

/** The rest concern only a guest's own drain. */
export const fromDrain = (blockers: Blocker[]): MoveBlocker[] => among(blockers, SHARED_BLOCKER_REASONS);

/** The rest assume that the node comes back. */
export const costsFromDrain = (warnings: Warning[]): MoveWarning[] => among(warnings, SHARED_WARNING_REASONS);
