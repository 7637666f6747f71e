import { isDeleting } from '../../api/object';
import { operationMoving } from '../gates/operations';
import { isRunning } from '../objects/vms';
import { isPinnedToHost } from '../placement/launchers';
import { about, stuckOn, waitFor } from '../requests/findings';
import { blockedBy, DONE } from '../requests/waits';
import { activeMaintenancesIn, slotLimitOf } from '../tenants/budget';
import { findGuest, isBeingRemoved } from '../tenants/guest';
import { type GuestWait, theVM } from './snapshot';

/** A drainer asks for all of a host's pods at once, or again within this time. One that has not asked may never. */
const DRAINER_ROUND_MS = 10_000;

/**
 * A pinned VM, one that can run only on its host, keeps its slot in the tenant's budget until the host is back. So it
 * goes after the tenant's other VMs on that host, and not at all unless there are slots for all the pinned ones.
 */
export const awaitMovableSiblings: GuestWait = (snapshot) => {
  const { isPreview, trigger, status, host, vmi, guest, cluster, management, now } = snapshot;
  if (status.treatment?.reason !== 'PinnedToHost' || !host || !guest) return DONE;
  const siblings = management.vmisOn(host.metadata.name).filter((other) => {
    const itsGuest = other !== vmi && (isRunning(other) || isDeleting(other)) && findGuest(other.metadata, management);
    return itsGuest && itsGuest.tenant === guest.tenant && !isBeingRemoved(itsGuest);
  });
  const movable = siblings.filter((other) => !isPinnedToHost(other, management));
  const pinned = 1 + siblings.length - movable.length;
  const heldElsewhere = activeMaintenancesIn(guest.tenant, management).filter(
    (other) => other.status?.phase === 'Held' && other.status.fromHost !== host.metadata.name,
  );
  const together = pinned + heldElsewhere.length;
  if (pinned > 1 && together > slotLimitOf(guest.tenant, cluster?.nodes.list(), snapshot)) {
    return { blockers: [stuckOn('PinnedBeyondBudget', theVM(snapshot), `${together}`)] };
  }
  if (isPreview) return DONE;

  const askedBy = (Date.parse(status.phaseTimes?.Queued ?? '') || now) + DRAINER_ROUND_MS;
  const willBeAsked = trigger === 'HostMaintenance' || now < askedBy;
  const first = movable.filter((other) => willBeAsked || operationMoving(other, management));
  return {
    ...blockedBy(first.map((other) => waitFor('PinnedGoesLast', about('VirtualMachine', other)))),
    wakeAt: first.length > 0 && now < askedBy ? askedBy : undefined,
  };
};
