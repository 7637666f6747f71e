// medik8s' operators take a Lease on a node before they work on it, and so do we.

import { isDeleting, type Ref } from '../../api/object';
import type { Lease } from '../../api/upstream/kubernetes';
import type { NodeMaintenance } from '../../api/upstream/medik8s';
import { hasMedik8sTaint } from '../objects/nodes';
import { about, stuckOn, waitFor, warn } from '../requests/findings';
import { DONE, inOrder } from '../requests/waits';
import { hasSuccessor, type HostProgress, type HostSnapshot, type HostWait, onHost } from './snapshot';

export const LEASE_HOLDER = 'guest-drain';
export const NODE_LEASE_SECONDS = 3600;

export const nodeLeaseName = (host: string): string => `node-${host}`;

const leaseRefOf = ({ hostName, settings }: HostSnapshot): Ref => ({
  namespace: settings.medik8s.leaseNamespace,
  name: nodeLeaseName(hostName),
});

const leaseOf = (snapshot: HostSnapshot): Lease | undefined => snapshot.management.nodeLeases.get(leaseRefOf(snapshot));

const isOurs = (lease: Lease | undefined): lease is Lease => lease?.spec?.holderIdentity === LEASE_HOLDER;

const expiryOfLease = ({ spec }: Lease): number =>
  Date.parse(spec?.renewTime ?? spec?.acquireTime ?? '') + (spec?.leaseDurationSeconds ?? 0) * 1000 || 0;

export const nodeMaintenanceOf = ({ hostName, management }: HostSnapshot): NodeMaintenance | undefined =>
  management.nodeMaintenances.list().find((one) => one.spec.nodeName === hostName && !isDeleting(one));

function awaitForeignLease(snapshot: HostSnapshot): HostProgress {
  const lease = leaseOf(snapshot);
  if (!lease || lease.spec?.holderIdentity === LEASE_HOLDER || snapshot.now >= expiryOfLease(lease)) return DONE;
  const blocker = waitFor('NodeLeaseHeld', about('Lease', lease), lease.spec?.holderIdentity);
  return { blockers: [blocker], wakeAt: expiryOfLease(lease) };
}

/** medik8s stops renewing its Lease once the host is empty, so a Lease that has lapsed does not mean that it is done. */
const awaitNodeMaintenance = onHost((snapshot, host) => {
  // Then it is medik8s that waits for us.
  if (isOurs(leaseOf(snapshot))) return DONE;
  const other = nodeMaintenanceOf(snapshot);
  if (other) return { blockers: [stuckOn('NodeMaintenanceExists', about('NodeMaintenance', other))] };
  return hasMedik8sTaint(host) ? { blockers: [stuckOn('NodeMaintenanceExists', about('Node', host))] } : DONE;
});

export const awaitMedik8s: HostWait = inOrder(awaitForeignLease, awaitNodeMaintenance);

/** Takes the Lease, and renews it at half its time. A cluster without medik8s' namespace has no Leases to take. */
export const awaitLease = onHost((snapshot, host) => {
  const { management, settings, now } = snapshot;
  if (!management.namespaces.get({ name: settings.medik8s.leaseNamespace })) return DONE;
  const lease = leaseOf(snapshot);
  const renewAt = isOurs(lease) ? expiryOfLease(lease) - (NODE_LEASE_SECONDS * 1000) / 2 : now;
  return now < renewAt ? { ...DONE, wakeAt: renewAt } : { steps: [{ do: 'TakeLease', host, lease }] };
});

/** Once the host is closed, a Lease that is lost or due holds nothing up. */
export const keepLease: HostWait = (snapshot) => {
  const rival = nodeMaintenanceOf(snapshot);
  const warnings = rival ? [warn('NodeMaintenanceConflict', about('NodeMaintenance', rival))] : [];
  return { ...inOrder(awaitForeignLease, awaitLease)(snapshot), ...DONE, warnings };
};

/** The Lease passes to the next request for the host, if there is one. */
export const dropLease: HostWait = (snapshot) => {
  const lease = leaseOf(snapshot);
  return isOurs(lease) && !hasSuccessor(snapshot) ? { steps: [{ do: 'DropLease', lease }] } : DONE;
};

/** A Lease that was taken a moment ago may not be in the cache yet. Left behind, it would keep medik8s out for an hour. */
export const confirmLeaseDropped: HostWait = (snapshot) =>
  snapshot.management.namespaces.get({ name: snapshot.settings.medik8s.leaseNamespace })
    ? { ...DONE, checks: [{ do: 'ConfirmLease', ref: leaseRefOf(snapshot), seen: leaseOf(snapshot) }] }
    : DONE;
