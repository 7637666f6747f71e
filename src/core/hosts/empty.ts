import { controllerOf, hasCondition, isDeleting } from '../../api/object';
import { NOTICE_ANNOTATION, ROLLOUT_LABEL } from '../../api/ours/labels';
import type { Pod } from '../../api/upstream/kubernetes';
import { budgetsOf } from '../drain/budgets';
import { foreignCordonOn } from '../drain/costs';
import { isLasting } from '../drain/evictions';
import { newOperation, operationMoving } from '../gates/operations';
import type { ManagementCluster } from '../objects/cluster';
import { holderName, holdOn, SETTLE_MS, takeHold } from '../objects/holds';
import { isFinished } from '../objects/pods';
import { toTimestamp } from '../objects/units';
import { instanceOf, isLauncher, isRunning } from '../objects/vms';
import { needsAPerson, tidy } from '../requests/findings';
import { requesterOf } from '../requests/records';
import { DONE } from '../requests/waits';
import { findGuest, isBeingRemoved, isTenantGoing } from '../tenants/guest';
import { deadEndsOn, gapsOn } from './occupants';
import { type HostSnapshot, type HostWait, onHost } from './snapshot';

export const holderOf = ({ request }: HostSnapshot): string => (request ? holderName('HostMaintenance', request) : '');

function isGuestsPod(pod: Pod, management: ManagementCluster): boolean {
  // After a restart the instance goes before its launcher does.
  const name =
    isLauncher(pod) && isDeleting(pod) ? controllerOf(pod)?.name : instanceOf(pod, management)?.metadata.name;
  return name !== undefined && findGuest({ namespace: pod.metadata.namespace, name }, management) !== undefined;
}

export const noteOccupants = onHost(({ status, occupants, management }, host) => {
  const { others, warnings } = occupants();
  // A guest's launcher stays a moment after its VM has gone, and has been counted as that guest.
  const remaining = others.remaining.filter(({ pod }) => !isGuestsPod(pod, management)).length;
  // Such as the launcher that a migration left behind. They are evicted too, and nothing waits for them.
  const finished = others.evictions.filter(({ pod }) => isFinished(pod)).length;
  return {
    ...DONE,
    notes: { pods: { total: Math.max(status.pods?.total ?? remaining + finished, remaining), remaining } },
    warnings: [...warnings, ...foreignCordonOn(host, false)],
  };
});

export const holdHost = onHost((snapshot, host) => {
  const { request, status, now } = snapshot;
  const notice = `Cordoned since ${status.startedAt} for maintenance: ${tidy(request?.spec.reason) || 'no reason was given'}`;
  const marks = {
    cordon: true,
    // Or powering the host off would get it fenced.
    labels: { 'remediation.medik8s.io/exclude-from-remediation': 'true' },
    annotations: { [NOTICE_ANNOTATION]: notice },
  };
  const patch = takeHold(host, holderOf(snapshot), marks, now);
  return patch ? { steps: [{ do: 'PatchHost', host, patch }] } : DONE;
});

/** Starts a GuestMaintenance for each guest. They go before the other pods, which include their own API servers. */
export const awaitGuestsGone: HostWait = ({ request, management, occupants }) => {
  const { guests, others } = occupants();
  if (guests.length === 0) return DONE;
  const order = {
    cause: { trigger: 'HostMaintenance' },
    action: 'Auto',
    reason: request?.spec.reason,
    requester: request && requesterOf(request),
    rollout: request?.metadata.labels?.[ROLLOUT_LABEL],
  } as const;
  const operations = guests
    .filter((vmi) => {
      const guest = findGuest(vmi.metadata, management);
      const isOurs = guest && !isBeingRemoved(guest) && !isTenantGoing(guest.tenant, management);
      return isOurs && isRunning(vmi) && !operationMoving(vmi, management);
    })
    .map((vmi) => newOperation(vmi, order, management));
  return {
    steps: operations.length > 0 ? [{ do: 'StartOperations', operations }] : [],
    blockers: others.blockers.filter(needsAPerson),
    wakeAt: others.wakeAt,
  };
};

export const awaitOtherPods = onHost((snapshot, host) => {
  const { others } = snapshot.occupants();
  // Under a budget that cannot be emptied, an eviction would only leave a pod Pending. A shut one is asked all the same.
  const deadEnds = others.evictions.length > 0 ? deadEndsOn(host, snapshot).filter(({ isShut }) => !isShut) : [];
  const evictions = others.evictions.filter(
    ({ pod }) => !deadEnds.some(({ budget }) => budget && budgetsOf(pod, snapshot.management).includes(budget)),
  );
  return {
    isDone: others.remaining.length === 0 && others.evictions.length === 0,
    blockers: [...others.blockers, ...deadEnds.map(({ blocker }) => blocker)],
    steps: evictions.length > 0 ? [{ do: 'Evict', evictions }] : [],
    wakeAt: others.wakeAt,
  };
});

/** What `awaitOtherPods` would meet once the guests have gone. */
export const foreseeOtherPods = onHost((snapshot, host) => {
  const { others, workloads } = snapshot.occupants();
  return {
    blockers: [...others.blockers.filter(isLasting), ...deadEndsOn(host, snapshot).map(({ blocker }) => blocker)],
    warnings: gapsOn(host, workloads, snapshot),
  };
});

export const awaitSettledCordon = onHost(({ now }, host) => {
  const settledAt = Date.parse(holdOn(host)?.since ?? '') + SETTLE_MS;
  return now >= settledAt ? DONE : { wakeAt: settledAt };
});

/** People cut the power on this verdict, so the host is looked at live before it is given. */
export const noteEmpty = onHost(({ request, status, now }, host) => ({
  ...DONE,
  notes: { isEmpty: true, ...(!status.safeAt && { safeAt: toTimestamp(now), bootID: host.status?.nodeInfo?.bootID }) },
  checks: hasCondition(request, 'SafeToPowerOff') ? [] : [{ do: 'ConfirmEmpty', host }],
}));
