import { type HostMaintenance, HostMaintenances } from '../../api/ours/maintenance';
import { type HostRollout, HostRollouts, type RolloutHost } from '../../api/ours/rollouts';
import { canBeEnded } from '../../core/records/maintenance';
import { rightsToChange } from '../maintenance/rights';
import type { Rights } from '../shared/cluster/permissions';
import { setSpec } from '../shared/cluster/write';
import { isAwaitingTurn, rightsTo } from './rollouts';

/** A host of a rollout, with the maintenance that it is under now. */
export type Turn = RolloutHost & { record?: HostMaintenance };

export function turnsOf({ status }: HostRollout, records: HostMaintenance[]): Turn[] {
  const byName = new Map(records.map((record) => [record.metadata.name, record]));
  return (status?.hosts ?? []).map((host) => ({ ...host, record: byName.get(host.maintenance ?? '') }));
}

export type TurnAction = 'done' | 'skip';

/** What ending the host's turn now would mean. Once a host has been safe to power off, that counts as done. */
export function actionOf(rollout: HostRollout, { name, record }: Turn): TurnAction | undefined {
  if (record && canBeEnded(record)) return record.status?.safeAt ? 'done' : 'skip';
  return isAwaitingTurn(rollout, name) ? 'skip' : undefined;
}

export const rightsToEnd = ({ metadata }: HostRollout, { record }: Turn): Rights =>
  record && canBeEnded(record) ? rightsToChange(record) : rightsTo('patch', metadata.name);

/** Fails if by now it would mean something else. */
export function endTurn(rollout: HostRollout, turn: Turn): Promise<void> {
  const { name, record } = turn;
  if (record && canBeEnded(record))
    return setSpec(HostMaintenances, record, 'ended', true, (now) => actionOf(rollout, { ...turn, record: now }));
  const skipped = [...(rollout.spec.skipHosts ?? []), name];
  return setSpec(HostRollouts, rollout, 'skipHosts', skipped, (now) => isAwaitingTurn(now, name));
}
