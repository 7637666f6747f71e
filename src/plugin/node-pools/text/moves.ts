import {
  type DepartureStage,
  type MoveBlockerReason,
  type MoveOutcome,
  type MovePhase,
  type MoveWarningReason,
  type Obstacle,
  SHARED_BLOCKER_REASONS,
  SHARED_WARNING_REASONS,
} from '../../../api/ours/pool-reasons';
import { blockerText } from '../../maintenance/text/blockers';
import { warningText } from '../../maintenance/text/warnings';
import { type FindingText, findingTexts, labels } from '../../shared/vocabulary';
import { formatFreeServers, formatNodes, formatReady, resourceLabel, type ResourceName } from './labels';

export const movePhaseLabel = labels<MovePhase>((t) => ({
  Planned: t('Planned'),
  Pending: t('Pending'),
  Growing: t('Adding nodes'),
  Draining: t('Draining nodes'),
  Held: t('Awaiting release'),
  Succeeded: t('Succeeded'),
  Cancelled: t('Cancelled'),
  Failed: t('Failed'),
}));

export const departureLabel = labels<DepartureStage>((t) => ({
  Waiting: t('Waiting'),
  Evicting: t('Draining'),
  Settling: t('Workloads restarting'),
  Drained: t('Drained'),
  Draining: t('Draining and removing'),
  Recovering: t('Workloads restarting'),
  Removed: t('Removed'),
}));

export const moveOutcomeLabel = labels<MoveOutcome>((t) => ({
  Moved: t('The capacity was moved.'),
  RequestDeleted: t('Someone cancelled the move.'),
  RequestEnded: t('Someone cancelled the move.'),
  TargetTimedOut: t("The new nodes were not ready in time, so the source was not touched. Check the target's nodes."),
  PoolDeleted: t('One of the pools was deleted during the move.'),
}));

export const obstacleLabel = labels<Obstacle>((t) => ({
  Gpu: t('Needs a GPU that the target lacks'),
  NodeSelector: t('Its selector or affinity excludes the target'),
  Taint: t("Does not tolerate the target's taint"),
  LocalVolume: t('Its volume cannot be reached from the target'),
  KubeVirtVolume: t('Its KubeVirt CSI volume cannot attach to a server'),
  SchedulingRule: t('A rule of the scheduler keeps it off the target'),
  NoRoom: t('The target has no room for it'),
}));

const textsOf = <R extends string>(reasons: readonly R[], textOf: (reason: R) => FindingText): Record<R, FindingText> =>
  Object.fromEntries(reasons.map((reason) => [reason, textOf(reason)])) as Record<R, FindingText>;

export const moveBlockerText = findingTexts<MoveBlockerReason>((t) => ({
  ...textsOf(SHARED_BLOCKER_REASONS, (reason) => blockerText(t, reason)),
  PoolNotFound: {
    title: t('The pool does not exist'),
    remedy: t('Create it, or cancel the move.'),
  },
  DifferentTenants: {
    title: t('The pools belong to different tenants'),
    remedy: t('Cancel the move, and choose two pools of one tenant.'),
  },
  PlatformMismatch: {
    title: t('Nothing provisions the target'),
    remedy: t('Delete that pool, and add it again from this tab.'),
  },
  PoolBusy: {
    title: t('A pool is paused, scaling or updating'),
    remedy: t('The move goes on when the pool has settled.'),
  },
  PoolChanged: {
    title: t('Someone scaled a pool during the move'),
    remedy: t('Undo that change, or cancel the move.'),
  },
  NotEnoughNodes: {
    title: t('The source has too few nodes'),
    remedy: t('Move fewer nodes.'),
    describe: (count) => formatNodes(t, Number(count)),
  },
  NodeNotInPool: {
    title: t('A chosen node is not in the source'),
    remedy: t('Choose only nodes of the source.'),
  },
  LastVirtualMachine: {
    title: t('The tenant would have no VM left'),
    remedy: t('Keep at least one: ingress reaches routers only on VMs.'),
  },
  AnotherMove: {
    title: t('Another move comes first'),
    remedy: t('A tenant runs one move at a time. This one starts when that one ends.'),
  },
  TenantUnreachable: {
    title: t("The tenant's API server cannot be reached"),
    remedy: t("Check the tenant's control plane."),
  },
  TenantTooLarge: {
    title: t('The tenant is too large to follow'),
    remedy: t('Delete objects that the tenant no longer needs, or scale its pools yourself.'),
  },
  PodsStranded: {
    title: t('Some pods could run nowhere afterwards'),
    remedy: t('Change those pods or the target, or allow the move to strand them.'),
    describe: (obstacle) => obstacleLabel(t, obstacle as Obstacle),
  },
  TargetNotReady: {
    title: t("Waiting for the target's nodes"),
    remedy: t('No node leaves the source until they are ready. Expand the target in the table to follow them.'),
    describe: (counts) => formatReady(t, Number(counts.split('/')[0]), Number(counts.split('/')[1])),
  },
  TargetCordoned: {
    title: t('A node of the target is cordoned'),
    remedy: t('It takes no pods, so no node leaves the source until it is uncordoned in the tenant.'),
  },
  NodeEmptying: {
    title: t('A node is being drained'),
    remedy: t('It stays in its pool, cordoned, until you release it.'),
    describe: (pods) => t('{{count}} pods left', { count: Number(pods), defaultValue_one: '{{count}} pod left' }),
  },
  NodeLeaving: {
    title: t('A node is being drained and removed'),
    remedy: t('If this lasts, look in the tenant for pods that do not stop.'),
    describe: (pods) => t('{{count}} pods left', { count: Number(pods), defaultValue_one: '{{count}} pod left' }),
  },
  MachineMissing: {
    title: t("A node's Machine cannot be seen"),
    remedy: t('The node is still Ready, so it has not left. If this lasts, check that Machines can be listed.'),
  },
  Paused: {
    title: t('The move is paused'),
    remedy: t('Nothing new starts until you resume it. A node that is already being removed still leaves.'),
  },
}));

export const moveWarningText = findingTexts<MoveWarningReason>((t) => ({
  ...textsOf(SHARED_WARNING_REASONS, (reason) => warningText(t, reason)),
  TargetDegraded: {
    title: t('The target may not get new nodes'),
    remedy: t('Repair that pool first.'),
  },
  PodStranded: {
    title: t('Some pods could run nowhere afterwards'),
    remedy: t('Stranded pods stay Pending until the tenant has a node that suits them.'),
    describe: (obstacle) => obstacleLabel(t, obstacle as Obstacle),
  },
  PodsCannotFollow: {
    title: t('Some pods cannot run on the target'),
    remedy: t('They go to the nodes that stay.'),
    describe: (count) => t('Pods: {{pods}}', { pods: count }),
  },
  GraceOutlastsDrainTimeout: {
    ...warningText(t, 'GraceOutlastsDeadline'),
    remedy: t('If they need their whole grace period, raise nodeDrainTimeout on the source.'),
  },
  LessCapacity: {
    title: t('The tenant ends up with less capacity'),
    remedy: t('Add more nodes if its workloads need all of it.'),
    describe: (names) =>
      names
        .split(', ')
        .map((name) => resourceLabel(t, name as ResourceName))
        .join(', '),
  },
  CapacityUnknown: {
    title: t('The size of the new nodes is not known yet'),
    remedy: t('Check that the target will have room for the workloads.'),
  },
  AutoscalingSuspended: {
    title: t('Autoscaling is off during the move'),
    remedy: t('It comes back afterwards, with limits that fit the new size.'),
  },
  AutoscalingEnds: {
    title: t('Autoscaling stays off after the move'),
    remedy: t(
      'The source ends with no nodes, and cannot autoscale from zero. To keep it autoscaling, leave it a node.',
    ),
  },
  NetworksDiffer: {
    title: t("The pools' nodes may not reach each other"),
    remedy: t(
      'Only one side is on the pod network. If you mean to replace one with the other, plan for an outage while both exist.',
    ),
  },
  DrainTimeout: {
    title: t('The source overrides disruption budgets after a time'),
    remedy: t('To have budgets always honoured, remove nodeDrainTimeout from the NodePool.'),
  },
  FreeServers: {
    title: t('Too few servers are free for the target'),
    remedy: t('Approve more Agents, widen the selector or ask for fewer nodes.'),
    describe: (counts) => formatFreeServers(t, counts),
  },
}));
