import type { HostMaintenance } from '../../api/ours/maintenance';
import type { ManagementCluster } from '../objects/cluster';
import { hasVote, isNodeReady } from '../objects/nodes';
import { isReady } from '../objects/pods';
import { toTimestamp } from '../objects/units';
import { about, type Blocker, stuckOn, waitFor } from '../requests/findings';
import { maintenancesOfHost, oldestFirst } from '../requests/records';
import { awaitTime } from '../requests/schedule';
import { blockedBy, DONE } from '../requests/waits';
import { lackOfTurn } from './room';
import { type HostSnapshot, type HostWait, onHost } from './snapshot';

const ETCD_NAMESPACE = 'openshift-etcd';

/** What no amount of waiting puts right. Admission refuses these too. */
export function targetBlocker(
  nodeName: string,
  earlier: HostMaintenance | undefined,
  management: ManagementCluster,
): Blocker | undefined {
  if (!management.nodes.get({ name: nodeName })) return stuckOn('NodeNotFound', about('Node', { name: nodeName }));
  return earlier && stuckOn('AlreadyUnderMaintenance', about('HostMaintenance', earlier));
}

export const awaitNotBefore: HostWait = ({ request, now }) => awaitTime(request?.spec.notBefore, now);

export const awaitHost: HostWait = ({ hostName, host }) =>
  host ? DONE : { blockers: [stuckOn('NodeNotFound', about('Node', { name: hostName }))] };

export const awaitEarlierRequest: HostWait = (snapshot) => {
  const earlier = maintenancesOfHost(snapshot.hostName, snapshot.management).find((other) =>
    comesBefore(other, snapshot),
  );
  return earlier ? { blockers: [stuckOn('AlreadyUnderMaintenance', about('HostMaintenance', earlier))] } : DONE;
};

export const awaitQuorum: HostWait = (snapshot) => blockedBy(quorumBlockers(snapshot));

export const awaitRoom = onHost((snapshot, host) => blockedBy(lackOfTurn(host, snapshot)));

/** Storing `startedAt` claims the host's share of the room and of the control plane's quorum. */
export const start: HostWait = ({ now }) => ({ ...DONE, notes: { startedAt: toTimestamp(now) }, claim: [] });

const comesBefore = (other: HostMaintenance, { request, isPreview }: HostSnapshot): boolean =>
  !request || isPreview || oldestFirst(other, request) < 0;

function quorumBlockers(snapshot: HostSnapshot): Blocker[] {
  const { hostName, management } = snapshot;
  const members = management.nodes.list().filter(hasVote);
  const host = members.find(({ metadata }) => metadata.name === hostName);
  if (!host || !isNodeReady(host)) return [];

  // etcd's budget reacts only once a guard pod has gone, too late for two requests made together.
  const others = members.filter((member) => member !== host);
  const out = others.filter(
    (member) =>
      !isNodeReady(member) ||
      maintenancesOfHost(member.metadata.name, management).some((other) => comesBefore(other, snapshot)),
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
