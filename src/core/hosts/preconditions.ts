import type { Lease, Node } from '../../api/kubernetes';
import type { HostMaintenance } from '../../api/maintenance';
import type { NodeMaintenance } from '../../api/medik8s';
import { isDeleting } from '../../api/object';
import type { Fleet, World } from '../cluster';
import { about, type Obstacle, stuckOn, waitFor } from '../findings';
import { hasMedik8sTaint, isNodeReady } from '../nodes';
import { isReady } from '../pods';
import { maintenancesOfHost, oldestFirst } from '../records';
import { lackOfTurn } from './room';

export const LEASE_HOLDER = 'guest-drain';
export const NODE_LEASE_SECONDS = 3600;
const ETCD_NAMESPACE = 'openshift-etcd';

export const nodeLeaseName = (host: string): string => `node-${host}`;

export const nodeLeaseOf = (host: string, { fleet, settings }: World): Lease | undefined =>
  fleet.nodeLeases.get({ namespace: settings.medik8s.leaseNamespace, name: nodeLeaseName(host) });

export const leaseExpiry = ({ spec }: Lease): number =>
  Date.parse(spec?.renewTime ?? spec?.acquireTime ?? '') + (spec?.leaseDurationSeconds ?? 0) * 1000 || 0;

/** medik8s' operators take this Lease before they work on a node. */
export function foreignLeaseOn(host: string, world: World): Lease | undefined {
  const lease = nodeLeaseOf(host, world);
  return lease && lease.spec?.holderIdentity !== LEASE_HOLDER && world.now < leaseExpiry(lease) ? lease : undefined;
}

export const leaseObstacle = (lease: Lease): Obstacle =>
  waitFor('NodeLeaseHeld', about('Lease', lease), lease.spec?.holderIdentity);

export const nodeMaintenanceOf = (host: string, fleet: Fleet): NodeMaintenance | undefined =>
  fleet.nodeMaintenances.list().find((one) => one.spec.nodeName === host && !isDeleting(one));

/** medik8s stops renewing its Lease once the host is empty, so a Lease that has lapsed does not mean that it is done. */
function medik8sObstacles(host: Node, world: World): Obstacle[] {
  const { name } = host.metadata;
  const lease = foreignLeaseOn(name, world);
  if (lease) return [leaseObstacle(lease)];
  // Then it is medik8s that waits for us.
  if (nodeLeaseOf(name, world)?.spec?.holderIdentity === LEASE_HOLDER) return [];
  const other = nodeMaintenanceOf(name, world.fleet);
  if (other) return [stuckOn('NodeMaintenanceExists', about('NodeMaintenance', other))];
  return hasMedik8sTaint(host) ? [stuckOn('NodeMaintenanceExists', about('Node', host))] : [];
}

/** What no amount of waiting puts right. Admission refuses these too. */
export function targetObstacle(
  nodeName: string,
  earlier: HostMaintenance | undefined,
  fleet: Fleet,
): Obstacle | undefined {
  if (!fleet.nodes.get({ name: nodeName })) return stuckOn('NodeNotFound', about('Node', { name: nodeName }));
  return earlier && stuckOn('AlreadyUnderMaintenance', about('HostMaintenance', earlier));
}

/** Why the host may not be cordoned yet. */
export function obstaclesToCordoning(request: HostMaintenance, world: World): Obstacle[] {
  const { fleet } = world;
  const { nodeName } = request.spec;
  const earlier = maintenancesOfHost(nodeName, fleet).find((other) => comesBefore(other, request));
  const wrongTarget = targetObstacle(nodeName, earlier, fleet);
  const host = fleet.nodes.get({ name: nodeName });
  if (wrongTarget || !host) return wrongTarget ? [wrongTarget] : [];
  return [...medik8sObstacles(host, world), ...quorumObstacles(request, fleet), ...lackOfTurn(host, world)];
}

const comesBefore = (other: HostMaintenance, request: HostMaintenance): boolean =>
  request.spec.dryRun || oldestFirst(other, request) < 0;

/** An arbiter runs no API server, but it is a member of etcd and has a vote. */
const VOTING_ROLES = ['control-plane', 'master', 'arbiter'];

const hasVote = ({ metadata: { labels = {} } }: Node): boolean =>
  VOTING_ROLES.some((role) => `node-role.kubernetes.io/${role}` in labels);

function quorumObstacles(request: HostMaintenance, fleet: Fleet): Obstacle[] {
  const members = fleet.nodes.list().filter(hasVote);
  const host = members.find(({ metadata }) => metadata.name === request.spec.nodeName);
  if (!host || !isNodeReady(host)) return [];

  // etcd's budget reacts only once a guard pod has gone, too late for two requests made together.
  const others = members.filter((member) => member !== host);
  const out = others.filter(
    (member) =>
      !isNodeReady(member) ||
      maintenancesOfHost(member.metadata.name, fleet).some((other) => comesBefore(other, request)),
  );
  if (others.length - out.length <= members.length / 2) {
    return out.length > 0
      ? out.map((member) => waitFor('ControlPlaneQuorum', about('Node', member)))
      : [stuckOn('ControlPlaneQuorum', about('Node', host))];
  }

  const guardIsUp = fleet
    .podsOn(host.metadata.name)
    .some((pod) => pod.metadata.namespace === ETCD_NAMESPACE && pod.metadata.labels?.app === 'guard' && isReady(pod));
  const closed = fleet.budgetsIn(ETCD_NAMESPACE).filter(({ status }) => !status?.disruptionsAllowed);
  return guardIsUp ? closed.map((budget) => waitFor('ControlPlaneQuorum', about('PodDisruptionBudget', budget))) : [];
}
