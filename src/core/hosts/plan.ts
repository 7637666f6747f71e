import type { Lease, Node } from '../../api/upstream/kubernetes';
import { NOTICE_ANNOTATION } from '../../api/ours/labels';
import type { HostMaintenance, HostStatus } from '../../api/ours/maintenance';
import { isDeleting } from '../../api/object';
import type { WithTenant, Snapshot } from '../objects/cluster';
import { budgetsOf } from '../drain/budgets';
import { foreignCordonOn } from '../drain/costs';
import { type Attempt, type Eviction, isLasting } from '../drain/evictions';
import { expiryOf, previewHeartbeat } from '../requests/expiry';
import { about, needsAPerson, nextImpatience, stuckOn, tidy, waitFor, warn } from '../requests/findings';
import { findGuest, isBeingRemoved, isTenantGoing } from '../tenants/guest';
import { holderName, holdOn, type HoldPatch, isHolderGone, releaseHold, SETTLE_MS, takeHold } from '../objects/holds';
import { otherDrainerOf } from '../objects/nodes';
import { type NewOperation, newOperation, operationMoving } from '../gates/operations';
import { isActive, maintenancesOfHost, requesterOf } from '../requests/records';
import { toTimestamp } from '../objects/units';
import { isRunning } from '../objects/vms';
import { blockersOfGuests, previewGuests, trackGuests } from './guest-rows';
import { deadEndsOn, gapsOn, occupantsOf } from './occupants';
import {
  foreignLeaseOn,
  LEASE_HOLDER,
  leaseExpiry,
  leaseBlocker,
  NODE_LEASE_SECONDS,
  nodeLeaseOf,
  nodeMaintenanceOf,
  blockersToCordoning,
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

export function planHost(request: HostMaintenance, snapshot: Snapshot, observations: HostObservations): HostPlan {
  const { steps = [], wakeAt = Infinity, isOver, notes, ...findings } = decide(request, snapshot, observations);
  const failed =
    observations.failure && steps.length > 0 ? [waitFor('RequestFailed', undefined, observations.failure)] : [];
  const blockers = [...(findings.blockers ?? []), ...failed];
  const status = { ...reportHost(request, { ...findings, blockers }, snapshot.now), ...notes };
  return { status, steps, wakeAt: Math.min(wakeAt, nextImpatience(status.blockers)), isOver };
}

function decide(request: HostMaintenance, snapshot: Snapshot, observations: HostObservations): Decision {
  const host = snapshot.management.nodes.get({ name: request.spec.nodeName });
  if (request.spec.dryRun) return preview(request, host, snapshot, observations);
  if (isDeleting(request)) return end(request, host, snapshot);
  if (!request.status?.startedAt) return start(request, host, snapshot);
  if (host) return empty(request, host, snapshot, observations);
  const tracked = trackGuests(request, [], snapshot);
  return {
    stage: 'Started',
    guests: tracked.map(({ row }) => row),
    blockers: [
      stuckOn('NodeNotFound', about('Node', { name: request.spec.nodeName })),
      ...blockersOfGuests(tracked.map(({ maintenance }) => maintenance?.status)),
    ],
  };
}

function preview(
  request: HostMaintenance,
  host: Node | undefined,
  snapshot: Snapshot,
  { withTenant }: HostObservations,
): Decision {
  const { observedAt, wakeAt } = previewHeartbeat(request.status?.observedAt, snapshot.now);
  const expiresAt = expiryOf(request, request.metadata.creationTimestamp, snapshot.settings.retention.previews);
  const blockers = blockersToCordoning(request, snapshot);
  const common = { stage: 'Preview', notes: { observedAt, expiresAt }, blockers, wakeAt } as const;
  if (!host) return common;

  const { guests, others, workloads, warnings } = occupantsOf(host, new Map(), snapshot);
  const previews = previewGuests(request, guests, withTenant, snapshot);
  const rows = previews.map(({ row }) => row);
  const foreseen = deadEndsOn(host, snapshot).map(({ blocker }) => blocker);
  return {
    ...common,
    guests: rows,
    isConnecting: previews.some(({ isConnecting }) => isConnecting),
    remainingPods: others.remaining.length,
    blockers: [...blockers, ...others.blockers.filter(isLasting), ...foreseen, ...blockersOfGuests(rows)],
    warnings: [...warnings, ...gapsOn(host, workloads, snapshot), ...foreignCordonOn(host, false)],
  };
}

function start(request: HostMaintenance, host: Node | undefined, snapshot: Snapshot): Decision {
  const blockers = blockersToCordoning(request, snapshot);
  if (!host || blockers.length > 0) {
    const lease = foreignLeaseOn(request.spec.nodeName, snapshot);
    return { stage: 'Waiting', blockers, wakeAt: lease && leaseExpiry(lease) };
  }
  const { steps } = keepLease(host, snapshot);
  if (steps.length > 0) return { stage: 'Waiting', steps };

  const { guests, others } = occupantsOf(host, new Map(), snapshot);
  return {
    stage: 'Started',
    notes: { startedAt: toTimestamp(snapshot.now) },
    guests: trackGuests(request, guests, snapshot).map(({ row }) => row),
    remainingPods: others.remaining.length,
  };
}

function keepLease(host: Node, snapshot: Snapshot): { steps: HostStep[]; wakeAt: number } {
  const { management, settings, now } = snapshot;
  if (!management.namespaces.get({ name: settings.medik8s.leaseNamespace })) return { steps: [], wakeAt: Infinity };
  const foreign = foreignLeaseOn(host.metadata.name, snapshot);
  if (foreign) return { steps: [], wakeAt: leaseExpiry(foreign) };

  const lease = nodeLeaseOf(host.metadata.name, snapshot);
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

function empty(request: HostMaintenance, host: Node, snapshot: Snapshot, { attempts }: HostObservations): Decision {
  const { management, now } = snapshot;
  const { guests, others, warnings } = occupantsOf(host, attempts, snapshot);
  const tracked = trackGuests(request, guests, snapshot);
  const lease = keepLease(host, snapshot);
  const foreignLease = foreignLeaseOn(host.metadata.name, snapshot);
  const rival = nodeMaintenanceOf(host.metadata.name, management);
  const holds = holdHost(request, host, now);

  const operations = guests
    .filter((vmi) => {
      const guest = findGuest(vmi.metadata, management);
      const isOurs = guest && !isBeingRemoved(guest) && !isTenantGoing(guest.tenant, management);
      return isOurs && isRunning(vmi) && !operationMoving(vmi, management);
    })
    .map((vmi) => {
      const cause = { trigger: 'HostMaintenance' } as const;
      return newOperation(
        vmi,
        { cause, action: 'Auto', reason: request.spec.reason, requester: requesterOf(request) },
        management,
      );
    });
  // The other pods go last: among them are the guests' own API servers, and their storage and network.
  const othersMayGo = guests.length === 0;

  // Under a budget that cannot be emptied, an eviction would only leave a pod Pending. A shut one is asked all the same.
  const deadEnds =
    othersMayGo && others.evictions.length > 0 ? deadEndsOn(host, snapshot).filter(({ isShut }) => !isShut) : [];
  const evictions = others.evictions.filter(
    ({ pod }) => !deadEnds.some(({ budget }) => budget && budgetsOf(pod, management).includes(budget)),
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
    blockers: [
      ...(foreignLease ? [leaseBlocker(foreignLease)] : []),
      ...(othersMayGo ? others.blockers : others.blockers.filter(needsAPerson)),
      ...deadEnds.map(({ blocker }) => blocker),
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

function end(request: HostMaintenance, host: Node | undefined, snapshot: Snapshot): Decision {
  const { management } = snapshot;
  const { nodeName } = request.spec;
  const steps: HostStep[] = [];

  const options = {
    // A NodeMaintenance that waits for our Lease may take a minute to notice that it is free.
    keepCordon: host && (otherDrainerOf(host) ?? nodeMaintenanceOf(nodeName, management)) !== undefined,
    isGone: (holder: string): boolean => isHolderGone(holder, management),
  };
  const patch = host && releaseHold(host, holderName('HostMaintenance', request), options);
  if (patch) steps.push({ do: 'PatchHost', host, patch });
  const lease = nodeLeaseOf(nodeName, snapshot);
  const hasSuccessor = maintenancesOfHost(nodeName, management).length > 0;
  if (lease?.spec?.holderIdentity === LEASE_HOLDER && !hasSuccessor) steps.push({ do: 'DropLease', lease });

  // An operation that was started in the last pass may not be on record yet, so look on the host too.
  const present = management
    .vmisOn(nodeName)
    .filter((vmi) => request.status?.startedAt && operationMoving(vmi, management));
  const tracked = trackGuests(request, present, snapshot);
  const unfinished = tracked
    .flatMap(({ maintenance }) => maintenance ?? [])
    .filter((one) => isActive(one) && one.status?.trigger === 'HostMaintenance' && one.status.phase !== 'Held');
  return {
    stage: 'Ending',
    guests: tracked.map(({ row }) => row),
    blockers: blockersOfGuests(unfinished.map(({ status }) => status)),
    steps,
    isOver: steps.length === 0 && (unfinished.length === 0 || hasSuccessor),
  };
}
