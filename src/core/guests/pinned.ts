import type { Treatment } from '../../api/maintenance';
import { isDeleting } from '../../api/object';
import { activeMaintenancesIn, slotLimitOf } from '../budget';
import { about, type Obstacle, stuckOn, waitFor } from '../findings';
import { findGuest, isBeingRemoved } from '../guest';
import { isPinnedToHost } from '../launchers';
import { operationMoving } from '../operations';
import { isRunning } from '../vms';
import { type Situation, theVM } from './situation';

/** A drainer asks for all of a host's pods at once, or again within this time. One that has not asked may never. */
const DRAINER_ROUND_MS = 10_000;

/**
 * A pinned VM, one that can run only on its host, keeps its slot in the tenant's budget until the host is back. So it
 * goes after the tenant's other VMs on that host, and not at all unless there are slots for all the pinned ones.
 */
export function pinnedObstacles(
  situation: Situation,
  { reason }: Treatment,
): { obstacles: Obstacle[]; wakeAt?: number } {
  const { maintenance, trigger, status, host, vmi, guest, cluster, fleet, now } = situation;
  if (reason !== 'PinnedToHost' || !host || !guest) return { obstacles: [] };
  const siblings = fleet.vmisOn(host.metadata.name).filter((other) => {
    const itsGuest = other !== vmi && (isRunning(other) || isDeleting(other)) && findGuest(other.metadata, fleet);
    return itsGuest && itsGuest.tenant === guest.tenant && !isBeingRemoved(itsGuest);
  });
  const movable = siblings.filter((other) => !isPinnedToHost(other, fleet));
  const pinned = 1 + siblings.length - movable.length;
  const heldElsewhere = activeMaintenancesIn(guest.tenant, fleet).filter(
    (other) => other.status?.phase === 'Held' && other.status.fromHost !== host.metadata.name,
  );
  const together = pinned + heldElsewhere.length;
  if (pinned > 1 && together > slotLimitOf(guest.tenant, cluster?.nodes.list(), situation)) {
    return { obstacles: [stuckOn('PinnedBeyondBudget', theVM(situation), `${together}`)] };
  }
  if (maintenance.spec.dryRun) return { obstacles: [] };

  const askedBy = (Date.parse(status.phaseTimes?.Queued ?? '') || now) + DRAINER_ROUND_MS;
  const willBeAsked = trigger === 'HostMaintenance' || now < askedBy;
  const first = movable.filter((other) => willBeAsked || operationMoving(other, fleet));
  return {
    obstacles: first.map((other) => waitFor('PinnedGoesLast', about('VirtualMachine', other))),
    wakeAt: first.length > 0 && now < askedBy ? askedBy : undefined,
  };
}
