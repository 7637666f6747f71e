import type { Lease, Node } from '../../api/upstream/kubernetes';
import type { HostMaintenance } from '../../api/ours/maintenance';
import type { NodeMaintenance } from '../../api/upstream/medik8s';
import { isDeleting } from '../../api/object';
import type { ManagementCluster, Snapshot } from '../objects/cluster';
import { about, type Blocker, stuckOn, waitFor } from '../requests/findings';
import { hasMedik8sTaint, isNodeReady } from '../objects/nodes';
import { isReady } from '../objects/pods';
import { maintenancesOfHost, oldestFirst } from '../requests/records';
import { lackOfTurn } from './room';

export const LEASE_HOLDER = 'guest-drain';
export const NODE_LEASE_SECONDS = 3600;
const ETCD_NAMESPACE = 'openshift-etcd';

export const nodeLeaseName = (host: string): string => `node-${host}`;

export const nodeLeaseOf = (host: string, { management, settings }: Snapshot): Lease | undefined =>
  management.nodeLeases.get({ namespace: settings.medik8s.leaseNamespace, name: nodeLeaseName(host) });

export const leaseExpiry = ({ spec }: Lease): number =>
  Date.parse(spec?.renewTime ?? spec?.acquireTime ?? '') + (spec?.leaseDurationSeconds ?? 0) * 1000 || 0;

/** medik8s' operators take this Lease before they work on a node. */
export function foreignLeaseOn(host: string, snapshot: Snapshot): Lease | undefined {
  const lease = nodeLeaseOf(host, snapshot);
  return lease && lease.spec?.holderIdentity !== LEASE_HOLDER && snapshot.now < leaseExpiry(lease) ? lease : undefined;
}

export const leaseBlocker = (lease: Lease): Blocker =>
  waitFor('NodeLeaseHeld', about('Lease', lease), lease.spec?.holderIdentity);

export const nodeMaintenanceOf = (host: string, management: ManagementCluster): NodeMaintenance | undefined =>
  management.nodeMaintenances.list().find((one) => one.spec.nodeName === host && !isDeleting(one));

/** medik8s stops renewing its Lease once the host is empty, so a Lease that has lapsed does not mean that it is done. */
function medik8sBlockers(host: Node, snapshot: Snapshot): Blocker[] {
  const { name } = host.metadata;
  const lease = foreignLeaseOn(name, snapshot);
  if (lease) return [leaseBlocker(lease)];
  // Then it is medik8s that waits for us.
  if (nodeLeaseOf(name, snapshot)?.spec?.holderIdentity === LEASE_HOLDER) return [];
  const other = nodeMaintenanceOf(name, snapshot.management);
  if (other) return [stuckOn('NodeMaintenanceExists', about('NodeMaintenance', other))];
  return hasMedik8sTaint(host) ? [stuckOn('NodeMaintenanceExists', about('Node', host))] : [];
}

/** What no amount of waiting puts right. Admission refuses these too. */
export function targetBlocker(
  nodeName: string,
  earlier: HostMaintenance | undefined,
  management: ManagementCluster,
): Blocker | undefined {
  if (!management.nodes.get({ name: nodeName })) return stuckOn('NodeNotFound', about('Node', { name: nodeName }));
  return earlier && stuckOn('AlreadyUnderMaintenance', about('HostMaintenance', earlier));
}

/** Why the host may not be cordoned yet. */
export function blockersToCordoning(request: HostMaintenance, snapshot: Snapshot): Blocker[] {
  const { management } = snapshot;
  const { nodeName } = request.spec;
  const earlier = maintenancesOfHost(nodeName, management).find((other) => comesBefore(other, request));
  const wrongTarget = targetBlocker(nodeName, earlier, management);
  const host = management.nodes.get({ name: nodeName });
  if (wrongTarget || !host) return wrongTarget ? [wrongTarget] : [];
  return [...medik8sBlockers(host, snapshot), ...quorumBlockers(request, management), ...lackOfTurn(host, snapshot)];
}

const comesBefore = (other: HostMaintenance, request: HostMaintenance): boolean =>
  request.spec.dryRun || oldestFirst(other, request) < 0;

/** An arbiter runs no API server, but it is a member of etcd and has a vote. */
const VOTING_ROLES = ['control-plane', 'master', 'arbiter'];

const hasVote = ({ metadata: { labels = {} } }: Node): boolean =>
  VOTING_ROLES.some((role) => `node-role.kubernetes.io/${role}` in labels);

function quorumBlockers(request: HostMaintenance, management: ManagementCluster): Blocker[] {
  const members = management.nodes.list().filter(hasVote);
  const host = members.find(({ metadata }) => metadata.name === request.spec.nodeName);
  if (!host || !isNodeReady(host)) return [];

  // etcd's budget reacts only once a guard pod has gone, too late for two requests made together.
  const others = members.filter((member) => member !== host);
  const out = others.filter(
    (member) =>
      !isNodeReady(member) ||
      maintenancesOfHost(member.metadata.name, management).some((other) => comesBefore(other, request)),
  );
  if (others.length - out.length <= members.length / 2) {
    return out.length > 0
      ? out.map((member) => waitFor('ControlPlaneQuorum', about('Node', member)))
      : [stuckOn('ControlPlaneQuorum', about('Node', host))];
  }

  const guardIsUp = management
    .podsOn(host.metadata.name)
    .some((pod) => pod.metadata.namespace === ETCD_NAMESPACE && pod.metadata.labels?.app === 'guard' && isReady(pod));
  const closed = management.budgetsIn(ETCD_NAMESPACE).filter(({ status }) => !status?.disruptionsAllowed);
  return guardIsUp ? closed.map((budget) => waitFor('ControlPlaneQuorum', about('PodDisruptionBudget', budget))) : [];
}
