import type { Lease, Node } from '../../api/kubernetes';
import { NOTICE_ANNOTATION } from '../../api/labels';
import type { HostMaintenance, HostStatus } from '../../api/maintenance';
import { isDeleting } from '../../api/object';
import type { WithTenant, World } from '../cluster';
import { budgetsOf } from '../drain/budgets';
import { foreignCordonOn } from '../drain/costs';
import { type Attempt, type Eviction, isLasting } from '../drain/evictions';
import { expiryOf, previewHeartbeat } from '../expiry';
import { about, needsAPerson, nextImpatience, stuckOn, tidy, waitFor, warn } from '../findings';
import { findGuest, isBeingRemoved, isTenantGoing } from '../guest';
import { holderName, holdOn, type HoldPatch, isHolderGone, releaseHold, SETTLE_MS, takeHold } from '../holds';
import { otherDrainerOf } from '../nodes';
import { type NewOperation, newOperation, operationMoving } from '../operations';
import { isActive, maintenancesOfHost, requesterOf } from '../records';
import { toTimestamp } from '../units';
import { isRunning } from '../vms';
import { blockersOfGuests, previewGuests, trackGuests } from './guest-rows';
import { deadEndsOn, gapsOn, occupantsOf } from './occupants';
import {
  foreignLeaseOn,
  LEASE_HOLDER,
  leaseExpiry,
  leaseObstacle,
  NODE_LEASE_SECONDS,
  nodeLeaseOf,
  nodeMaintenanceOf,
  obstaclesToCordoning,
} from './preconditions';
import { type HostFindings, reportHost } from './report';

export type HostStep =
  | { do: 'TakeLease'; host: Node; lease?: Lease }
  | { do: 'DropLease'; lease: Lease }
  | { do: 'PatchHost'; host: Node; patch: HoldPatch }
  | { do: 'StartOperations'; operations: NewOperation[] }
  | { do: 'Evict'; evictions: Eviction[] };

export interface HostObservations {
  withTenant: WithTenant;
  attempts: ReadonlyMap<string, Attempt>;
  failure?: string;
}

export interface HostPlan {
  /** Stored before any step is taken. */
  status: HostStatus;
  steps: HostStep[];
  wakeAt: number;
  /** Everything has been given back, so the request may go. */
  isOver?: boolean;
}

type Decision = HostFindings & Partial<Omit<HostPlan, 'status'>> & { notes?: HostStatus };

export function planHost(request: HostMaintenance, world: World, observations: HostObservations): HostPlan {
  const { steps = [], wakeAt = Infinity, isOver, notes, ...findings } = decide(request, world, observations);
  const failed =
    observations.failure && steps.length > 0 ? [waitFor('RequestFailed', undefined, observations.failure)] : [];
  const obstacles = [...(findings.obstacles ?? []), ...failed];
  const status = { ...reportHost(request, { ...findings, obstacles }, world.now), ...notes };
  return { status, steps, wakeAt: Math.min(wakeAt, nextImpatience(status.blockers)), isOver };
}

function decide(request: HostMaintenance, world: World, observations: HostObservations): Decision {
  const host = world.fleet.nodes.get({ name: request.spec.nodeName });
  if (request.spec.dryRun) return preview(request, host, world, observations);
  if (isDeleting(request)) return end(request, host, world);
  if (!request.status?.startedAt) return start(request, host, world);
  if (host) return empty(request, host, world, observations);
  const tracked = trackGuests(request, [], world);
  return {
    stage: 'Started',
    guests: tracked.map(({ row }) => row),
    obstacles: [
      stuckOn('NodeNotFound', about('Node', { name: request.spec.nodeName })),
      ...blockersOfGuests(tracked.map(({ maintenance }) => maintenance?.status)),
    ],
  };
}

function preview(
  request: HostMaintenance,
  host: Node | undefined,
  world: World,
  { withTenant }: HostObservations,
): Decision {
  const { observedAt, wakeAt } = previewHeartbeat(request.status?.observedAt, world.now);
  const expiresAt = expiryOf(request, request.metadata.creationTimestamp, world.settings.retention.previews);
  const obstacles = obstaclesToCordoning(request, world);
  const common = { stage: 'Preview', notes: { observedAt, expiresAt }, obstacles, wakeAt } as const;
  if (!host) return common;

  const { guests, others, workloads, warnings } = occupantsOf(host, new Map(), world);
  const previews = previewGuests(request, guests, withTenant, world);
  const rows = previews.map(({ row }) => row);
  const foreseen = deadEndsOn(host, world).map(({ obstacle }) => obstacle);
  return {
    ...common,
    guests: rows,
    isConnecting: previews.some(({ isConnecting }) => isConnecting),
    remainingPods: others.remaining.length,
    obstacles: [...obstacles, ...others.obstacles.filter(isLasting), ...foreseen, ...blockersOfGuests(rows)],
    warnings: [...warnings, ...gapsOn(host, workloads, world), ...foreignCordonOn(host, false)],
  };
}

function start(request: HostMaintenance, host: Node | undefined, world: World): Decision {
  const obstacles = obstaclesToCordoning(request, world);
  if (!host || obstacles.length > 0) {
    const lease = foreignLeaseOn(request.spec.nodeName, world);
    return { stage: 'Waiting', obstacles, wakeAt: lease && leaseExpiry(lease) };
  }
  const { steps } = keepLease(host, world);
  if (steps.length > 0) return { stage: 'Waiting', steps };

  const { guests, others } = occupantsOf(host, new Map(), world);
  return {
    stage: 'Started',
    notes: { startedAt: toTimestamp(world.now) },
    guests: trackGuests(request, guests, world).map(({ row }) => row),
    remainingPods: others.remaining.length,
  };
}

function keepLease(host: Node, world: World): { steps: HostStep[]; wakeAt: number } {
  const { fleet, settings, now } = world;
  if (!fleet.namespaces.get({ name: settings.medik8s.leaseNamespace })) return { steps: [], wakeAt: Infinity };
  const foreign = foreignLeaseOn(host.metadata.name, world);
  if (foreign) return { steps: [], wakeAt: leaseExpiry(foreign) };

  const lease = nodeLeaseOf(host.metadata.name, world);
  const renewAt =
    lease?.spec?.holderIdentity === LEASE_HOLDER ? leaseExpiry(lease) - (NODE_LEASE_SECONDS * 1000) / 2 : now;
  return now < renewAt
    ? { steps: [], wakeAt: renewAt }
    : { steps: [{ do: 'TakeLease', host, lease }], wakeAt: Infinity };
}

function holdHost(request: HostMaintenance, host: Node, now: number): HostStep[] {
  const notice = `Cordoned since ${request.status?.startedAt} for maintenance: ${tidy(request.spec.reason) || 'no reason was given'}`;
  const marks = {
    cordon: true,
    // Or powering the host off would get it fenced.
    labels: { 'remediation.medik8s.io/exclude-from-remediation': 'true' },
    annotations: { [NOTICE_ANNOTATION]: notice },
  };
  const patch = takeHold(host, holderName('HostMaintenance', request), marks, now);
  return patch ? [{ do: 'PatchHost', host, patch }] : [];
}

function empty(request: HostMaintenance, host: Node, world: World, { attempts }: HostObservations): Decision {
  const { fleet, now } = world;
  const { guests, others, warnings } = occupantsOf(host, attempts, world);
  const tracked = trackGuests(request, guests, world);
  const lease = keepLease(host, world);
  const foreignLease = foreignLeaseOn(host.metadata.name, world);
  const rival = nodeMaintenanceOf(host.metadata.name, fleet);
  const holds = holdHost(request, host, now);

  const operations = guests
    .filter((vmi) => {
      const guest = findGuest(vmi.metadata, fleet);
      const isOurs = guest && !isBeingRemoved(guest) && !isTenantGoing(guest.tenant, fleet);
      return isOurs && isRunning(vmi) && !operationMoving(vmi, fleet);
    })
    .map((vmi) => {
      const cause = { trigger: 'HostMaintenance' } as const;
      return newOperation(
        vmi,
        { cause, action: 'Auto', reason: request.spec.reason, requester: requesterOf(request) },
        fleet,
      );
    });
  // The other pods go last: among them are the guests' own API servers, and their storage and network.
  const othersMayGo = guests.length === 0;

  // Under a budget that cannot be emptied, an eviction would only leave a pod Pending. A shut one is asked all the same.
  const deadEnds =
    othersMayGo && others.evictions.length > 0 ? deadEndsOn(host, world).filter(({ isShut }) => !isShut) : [];
  const evictions = others.evictions.filter(
    ({ pod }) => !deadEnds.some(({ budget }) => budget && budgetsOf(pod, fleet).includes(budget)),
  );

  const steps = [...holds, ...lease.steps];
  if (operations.length > 0) steps.push({ do: 'StartOperations', operations });
  if (othersMayGo && evictions.length > 0) steps.push({ do: 'Evict', evictions });

  const settledAt = Date.parse(holdOn(host)?.since ?? '') + SETTLE_MS;
  const isVacant = othersMayGo && others.remaining.length === 0 && others.evictions.length === 0;
  return {
    stage: 'Started',
    isEmpty: isVacant && holds.length === 0 && now >= settledAt,
    guests: tracked.map(({ row }) => row),
    remainingPods: others.remaining.length,
    obstacles: [
      ...(foreignLease ? [leaseObstacle(foreignLease)] : []),
      ...(othersMayGo ? others.obstacles : others.obstacles.filter(needsAPerson)),
      ...deadEnds.map(({ obstacle }) => obstacle),
      ...blockersOfGuests(tracked.map(({ maintenance }) => maintenance?.status)),
    ],
    warnings: [
      ...(request.status?.warnings ?? []),
      ...warnings,
      ...foreignCordonOn(host, false),
      ...(rival ? [warn('NodeMaintenanceConflict', about('NodeMaintenance', rival))] : []),
    ],
    steps,
    wakeAt: Math.min(lease.wakeAt, others.wakeAt, now < settledAt ? settledAt : Infinity),
  };
}

function end(request: HostMaintenance, host: Node | undefined, world: World): Decision {
  const { fleet } = world;
  const { nodeName } = request.spec;
  const steps: HostStep[] = [];

  const options = {
    // A NodeMaintenance that waits for our Lease may take a minute to notice that it is free.
    keepCordon: host && (otherDrainerOf(host) ?? nodeMaintenanceOf(nodeName, fleet)) !== undefined,
    isGone: (holder: string): boolean => isHolderGone(holder, fleet),
  };
  const patch = host && releaseHold(host, holderName('HostMaintenance', request), options);
  if (patch) steps.push({ do: 'PatchHost', host, patch });
  const lease = nodeLeaseOf(nodeName, world);
  const hasSuccessor = maintenancesOfHost(nodeName, fleet).length > 0;
  if (lease?.spec?.holderIdentity === LEASE_HOLDER && !hasSuccessor) steps.push({ do: 'DropLease', lease });

  // An operation that was started in the last pass may not be on record yet, so look on the host too.
  const present = fleet.vmisOn(nodeName).filter((vmi) => request.status?.startedAt && operationMoving(vmi, fleet));
  const tracked = trackGuests(request, present, world);
  const unfinished = tracked
    .flatMap(({ maintenance }) => maintenance ?? [])
    .filter((one) => isActive(one) && one.status?.trigger === 'HostMaintenance' && one.status.phase !== 'Held');
  return {
    stage: 'Ending',
    guests: tracked.map(({ row }) => row),
    obstacles: blockersOfGuests(unfinished.map(({ status }) => status)),
    steps,
    isOver: steps.length === 0 && (unfinished.length === 0 || hasSuccessor),
  };
}
