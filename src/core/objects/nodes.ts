import type { Node } from '../../api/upstream/kubernetes';
import { conditionOf, hasCondition } from '../../api/object';

const MACHINE_CONFIG_PREFIX = 'machineconfiguration.openshift.io/';

const hasTaint = (node: Node, key: string): boolean => node.spec?.taints?.some((taint) => taint.key === key) ?? false;

const machineConfig = (node: Node, key: string): string | undefined =>
  node.metadata.annotations?.[MACHINE_CONFIG_PREFIX + key];

export const isNodeReady = (node: Node | undefined): boolean => hasCondition(node, 'Ready');

export const hasReportedSince = (node: Node, time = ''): boolean =>
  Date.parse(conditionOf(node, 'Ready')?.lastHeartbeatTime ?? '') >= Date.parse(time);

export const isCordoned = (node: Node | undefined): boolean => node?.spec?.unschedulable === true;

export const isOpen = (node: Node): boolean => isNodeReady(node) && !isCordoned(node);

/** Nobody will confirm that its pods have stopped. A kubelet that says NotReady is still there. */
export const isSilent = (node: Node | undefined): boolean => conditionOf(node, 'Ready')?.status === 'Unknown';

export const isDeadHost = (host: Node | undefined): boolean =>
  !host || isSilent(host) || hasTaint(host, 'node.kubernetes.io/out-of-service');

export const hasDrainTaint = (host: Node | undefined, keys: string[]): boolean =>
  host?.spec?.taints?.some(({ key, effect }) => effect === 'NoSchedule' && keys.includes(key)) ?? false;

export const isDrainedForUpgrade = (node: Node): boolean =>
  machineConfig(node, 'desiredDrain')?.startsWith('drain-') ?? false;

export const isUpgrading = (node: Node): boolean =>
  isDrainedForUpgrade(node) ||
  machineConfig(node, 'desiredDrain') !== machineConfig(node, 'lastAppliedDrain') ||
  machineConfig(node, 'desiredConfig') !== machineConfig(node, 'currentConfig');

export const hasMedik8sTaint = (node: Node): boolean => hasTaint(node, 'medik8s.io/drain');

/** Cordoning a cordoned node leaves no trace, but these two announce themselves, and uncordon when they finish. */
export function otherDrainerOf(node: Node): string | undefined {
  if (hasMedik8sTaint(node)) return 'a medik8s NodeMaintenance';
  return isDrainedForUpgrade(node) ? 'an upgrade' : undefined;
}

export const cordonManagerOf = ({ metadata }: Node): string | undefined =>
  metadata.managedFields?.find(({ fieldsV1 }) => 'f:unschedulable' in (fieldsV1?.['f:spec'] ?? {}))?.manager;

/** An arbiter runs no API server, but it is a member of etcd and has a vote. */
const VOTING_ROLES = ['control-plane', 'master', 'arbiter'];

export const hasVote = (node: Node | undefined): boolean =>
  VOTING_ROLES.some((role) => `node-role.kubernetes.io/${role}` in (node?.metadata.labels ?? {}));
