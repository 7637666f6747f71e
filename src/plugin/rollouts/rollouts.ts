import {
  type HostRollout,
  HostRollouts,
  type Receipt,
  type RolloutHost,
  type RolloutTenant,
} from '../../api/ours/rollouts';
import { isEnded } from '../../core/requests/records';
import { rightsOverHost } from '../../core/requests/rights';
import type { Force } from '../../core/records/maintenance';
import { accessTo, asAccess, type Rights } from '../shared/cluster/permissions';

export const isUnderWay = ({ spec, status }: HostRollout): boolean => !spec.dryRun && status?.finishedAt === undefined;

export const isEnding = (rollout: HostRollout): boolean => isUnderWay(rollout) && isEnded(rollout);

export const canBeChanged = (rollout: HostRollout): boolean => isUnderWay(rollout) && !isEnded(rollout);

export const needsAction = (rollout: HostRollout): boolean =>
  isUnderWay(rollout) && (rollout.status?.blockers ?? []).some(({ selfResolving }) => !selfResolving);

/** A dry run's answer. It is clear only on the controller's word, about the spec as it is now. */
export function verdictOf({ metadata, status }: HostRollout): RolloutTenant['verdict'] {
  const blocked = status?.conditions?.find(({ type }) => type === 'Blocked')?.status;
  if (status?.observedGeneration !== metadata.generation) return 'Unknown';
  return blocked === 'False' ? 'Clear' : blocked === 'True' ? 'Blocked' : 'Unknown';
}

const hostOf = ({ status }: HostRollout, name: string): RolloutHost | undefined =>
  status?.hosts?.find((host) => host.name === name);

export const isAwaitingTurn = (rollout: HostRollout, name: string): boolean =>
  canBeChanged(rollout) && hostOf(rollout, name)?.phase === 'Waiting' && !rollout.spec.skipHosts?.includes(name);

export const countHosts = ({ status }: HostRollout, phase: RolloutHost['phase']): number =>
  (status?.hosts ?? []).filter((host) => host.phase === phase).length;

export const forcesIn = (receipts: Receipt[] = []): Force[] =>
  receipts.flatMap(({ moves }) => moves.flatMap(({ forced }) => forced ?? []));

/** The right to create or change a rollout, and those that it takes to maintain hosts. */
export const rightsTo = (verb: 'create' | 'patch', name?: string): Rights => [
  accessTo(verb, HostRollouts, undefined, name),
  ...rightsOverHost().map(asAccess),
];
