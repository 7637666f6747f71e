import { isDeleting } from '../../api/object';
import type { GuestStatus } from '../../api/ours/maintenance';
import { HEARTBEAT_NAMESPACE, type Node } from '../../api/upstream/kubernetes';
import type { ManagementCluster } from '../objects/cluster';
import { holdOn, isHolderGone, releaseHold } from '../objects/holds';
import { isNodeReady, isOpen, otherDrainerOf } from '../objects/nodes';
import { toTimestamp } from '../objects/units';
import { about, waitFor } from '../requests/findings';
import { causeOf, CONTROLLER_NAME, endingOf, isActive } from '../requests/records';
import { combine, DONE } from '../requests/waits';
import { holderOf } from './empty';
import { maintenancesOfRows } from './guest-rows';
import { keepLease, nodeMaintenanceOf } from './medik8s';
import { hasSuccessor, type HostSnapshot, type HostWait, onHost } from './snapshot';

/** With `endWhen: Rebooted` the status alone says that the maintenance has ended, since Git may own the spec. */
export const noteEnding: HostWait = ({ request, status, host, now }) => {
  if (!request) return DONE;
  const ending = endingOf(request, now);
  const hasRebooted =
    status.safeAt !== undefined && isNodeReady(host) && host?.status?.nodeInfo?.bootID !== status.bootID;
  const endsItself = !ending.endedAt && request.spec.endWhen === 'Rebooted' && hasRebooted;
  return { ...DONE, notes: endsItself ? { endedAt: toTimestamp(now), endedBy: CONTROLLER_NAME } : ending };
};

/**
 * Opening a host that is off would invite medik8s to fence it, and put VMs on it at the first of several reboots.
 * A deletion does not wait, and neither does a request whose hold another one shares.
 */
export const awaitHostReady = onHost((snapshot, host) => {
  const holders = holdOn(host)?.holders ?? [];
  const isLastHolder = holders.length === 1 && holders[0] === holderOf(snapshot);
  if (isDeleting(snapshot.request) || !isLastHolder) return DONE;
  if (isNodeReady(host)) return mayBeOff(host, snapshot) ? {} : DONE;
  return combine(keepLease(snapshot), { blockers: [waitFor('HostNotReady', about('Node', host))] });
});

const mayBeOff = (host: Node, { status: { safeAt, endedAt, bootID }, management }: HostSnapshot): boolean =>
  safeAt !== undefined && host.status?.nodeInfo?.bootID === bootID && lacksHeartbeatSince(host, endedAt, management);

/** A host shows Ready for up to 50 s after its power is cut. One that is really up renews its heartbeat every 10 s. */
export function lacksHeartbeatSince(host: Node, time: string | undefined, management: ManagementCluster): boolean {
  const heartbeat = management.heartbeats.get({ namespace: HEARTBEAT_NAMESPACE, name: host.metadata.name });
  return Date.parse(heartbeat?.spec?.renewTime ?? '') < Date.parse(time ?? '');
}

export const releaseHost = onHost((snapshot, host) => {
  const patch = releaseHold(host, holderOf(snapshot), {
    // A NodeMaintenance that waits for our Lease may take a minute to notice that it is free.
    keepCordon: (otherDrainerOf(host) ?? nodeMaintenanceOf(snapshot)) !== undefined,
    isGone: (holder) => isHolderGone(holder, snapshot.management),
  });
  return patch ? { steps: [{ do: 'PatchHost', host, patch }] } : DONE;
});

/** Awaits the guests' maintenances that this one started, which end by themselves now that their cause has gone. */
export const awaitGuestsBack: HostWait = (snapshot) => {
  const { request, host } = snapshot;
  // A pinned VM starts again once its host is open. A record should show that, and a deletion need not wait for it.
  const awaitsPinned = host !== undefined && isOpen(host) && !isDeleting(request);
  const isDue = ({ phase, treatment }: GuestStatus = {}): boolean =>
    phase !== 'Held' || (awaitsPinned && treatment?.reason === 'PinnedToHost');
  const unfinished = maintenancesOfRows(snapshot).filter(
    (one) => isActive(one) && causeOf(one).trigger === 'HostMaintenance' && isDue(one.status),
  );
  return { isDone: unfinished.length === 0 || hasSuccessor(snapshot) };
};

export const finish: HostWait = ({ now }) => ({ ...DONE, notes: { finishedAt: toTimestamp(now) } });
