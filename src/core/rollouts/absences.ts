import { isDeleting } from '../../api/object';
import type { Node } from '../../api/upstream/kubernetes';
import {
  cordonManagerOf,
  hasDrainTaint,
  hasMedik8sTaint,
  isCordoned,
  isNodeReady,
  isUpgrading,
} from '../objects/nodes';
import { about } from '../requests/findings';
import { maintenancesOfHost } from '../requests/records';
import { stuckOn, waitFor } from './findings';
import { isUnderWay, rivalsOf, type RolloutSnapshot } from './snapshot';

/** Why a host is out of service, as a blocker. */
export type Absence = ReturnType<typeof waitFor>;

/** The hosts of the whole cluster that are down or closed, and not because it is their turn in this rollout. */
export function absencesAround(snapshot: RolloutSnapshot): Map<string, Absence> {
  const ours = new Set(snapshot.status.hosts.filter(isUnderWay).map(({ name }) => name));
  const others = snapshot.management.nodes.list().filter(({ metadata }) => !ours.has(metadata.name));
  return new Map(
    others.flatMap((host) => {
      const absence = absenceOf(host, snapshot);
      return absence ? [[host.metadata.name, absence]] : [];
    }),
  );
}

const closedBy = (host: Node, cause: string): Absence => stuckOn('HostClosed', about('Node', host), cause);

/** Another request or program that has the host. */
export function otherWorkOn(host: Node, snapshot: RolloutSnapshot): Absence | undefined {
  const { management } = snapshot;
  const { name } = host.metadata;
  const theHost = about('Node', host);

  const rollout = rivalsOf(snapshot).find(({ status }) =>
    status?.hosts?.some((row) => row.name === name && isUnderWay(row)),
  );
  if (rollout) return waitFor('HostClosed', theHost, `HostRollout ${rollout.metadata.name}`);
  if (isUpgrading(host)) return waitFor('HostClosed', theHost, 'an upgrade');
  const [maintenance] = maintenancesOfHost(name, management);
  if (maintenance) return closedBy(host, `HostMaintenance ${maintenance.metadata.name}`);
  const isInMedik8s = management.nodeMaintenances.list().some((one) => one.spec.nodeName === name && !isDeleting(one));
  return isInMedik8s || hasMedik8sTaint(host) ? closedBy(host, 'a medik8s NodeMaintenance') : undefined;
}

function absenceOf(host: Node, snapshot: RolloutSnapshot): Absence | undefined {
  const work = otherWorkOn(host, snapshot);
  if (work) return work;
  if (!isNodeReady(host)) return stuckOn('HostDown', about('Node', host));
  if (isCordoned(host)) return closedBy(host, `a cordon from ${cordonManagerOf(host) ?? 'someone else'}`);
  return hasDrainTaint(host, snapshot.settings.drainTaints) ? closedBy(host, 'a drain taint') : undefined;
}

const SCHEDULABLE_LABEL = 'kubevirt.io/schedulable';
const KVM_DEVICE = 'devices.kubevirt.io/kvm';

/** What keeps VMs off a host. New firmware can switch virtualization off, and the host is Ready all the same. */
export const limitsOf = (host: Node): string[] => [
  ...(isCordoned(host) ? ['cordon'] : []),
  ...(host.spec?.taints ?? []).filter(({ effect }) => effect !== 'PreferNoSchedule').map(({ key }) => `taint ${key}`),
  ...(host.metadata.labels?.[SCHEDULABLE_LABEL] === 'true' ? [] : [`label ${SCHEDULABLE_LABEL} is not true`]),
  ...(Number.parseInt(host.status?.allocatable?.[KVM_DEVICE] ?? '', 10) > 0 ? [] : [`no device ${KVM_DEVICE}`]),
];
