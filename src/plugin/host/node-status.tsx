import type { WatchK8sResultsObject } from '@openshift-console/dynamic-plugin-sdk';
import type { ReactNode } from 'react';
import type { KubeObject } from '../../api/object';
import type { GuestMaintenance, HostMaintenance } from '../../api/ours/maintenance';
import type { HostRollout } from '../../api/ours/rollouts';
import type { Node } from '../../api/upstream/kubernetes';
import {
  currentOf,
  isEnding,
  isSafeToPowerOff,
  isUnderWay,
  type Maintenance,
  needsAction,
} from '../../core/records/maintenance';
import { lazy } from '../shared/lazy';
import { isAwaitingTurn } from '../rollouts/rollouts';

// A status extension has one fixed title, so each of these is its own extension. At most one is active for a Node.

/** The watches that console-extensions.json asks for. They may be forbidden, or not loaded yet. */
interface Resources {
  hosts?: WatchK8sResultsObject<HostMaintenance[]>;
  guests?: WatchK8sResultsObject<GuestMaintenance[]>;
  rollouts?: WatchK8sResultsObject<HostRollout[]>;
}

const itemsOf = <T extends KubeObject>(watch?: WatchK8sResultsObject<T[]>): T[] =>
  watch?.loaded && !watch.loadError ? watch.data : [];

function maintenanceOf({ metadata: { name } }: Node, { hosts, guests }: Resources): Maintenance[] {
  const own = currentOf(itemsOf(hosts), name);
  return own ? [own] : itemsOf(guests).filter((record) => record.status?.fromHost === name && isUnderWay(record));
}

function statusOf(node: Node, resources: Resources): 'safe' | 'blocked' | 'ending' | 'host' | 'guests' | undefined {
  const own = currentOf(itemsOf(resources.hosts), node.metadata.name);
  if (own && isSafeToPowerOff(own) && node.spec?.unschedulable) return 'safe';
  const records = maintenanceOf(node, resources);
  if (records.some(needsAction)) return 'blocked';
  if (own) return isEnding(own) ? 'ending' : 'host';
  return records.length > 0 ? 'guests' : undefined;
}

/** Two extensions share this one, and the flag of `usePulseFlag` picks between them. */
export const isSafe = (node: Node, resources: Resources): boolean => statusOf(node, resources) === 'safe';
export const isBlocked = (node: Node, resources: Resources): boolean => statusOf(node, resources) === 'blocked';
export const isEmptying = (node: Node, resources: Resources): boolean => statusOf(node, resources) === 'host';
export const isReopening = (node: Node, resources: Resources): boolean => statusOf(node, resources) === 'ending';
export const hasBusyGuests = (node: Node, resources: Resources): boolean => statusOf(node, resources) === 'guests';

export const isInRollout = (node: Node, resources: Resources): boolean =>
  !statusOf(node, resources) &&
  itemsOf(resources.rollouts).some((rollout) => isAwaitingTurn(rollout, node.metadata.name));

const StatusSummary = lazy(() => import('./StatusSummary'));

export const PopoverContent = ({ node, resources }: { node: Node; resources: Resources }): ReactNode => (
  <StatusSummary
    host={node.metadata.name}
    records={maintenanceOf(node, resources)}
    rollouts={itemsOf(resources.rollouts)}
  />
);
