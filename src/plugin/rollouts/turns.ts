import { type HostMaintenance, HostMaintenances } from '../../api/ours/maintenance';
import { type HostRollout, HostRollouts, type RolloutHost } from '../../api/ours/rollouts';
import { canBeEnded, isSafeToPowerOff } from '../../core/records/maintenance';
import { patch, setSpec } from '../shared/cluster/write';
import { isAwaitingTurn } from './rollouts';

/** A host of a rollout, with the maintenance that it is under now. */
export type Turn = RolloutHost & { record?: HostMaintenance };

export function turnsOf({ status }: HostRollout, records: HostMaintenance[]): Turn[] {
  const byName = new Map(records.map((record) => [record.metadata.name, record]));
  return (status?.hosts ?? []).map((host) => ({ ...host, record: byName.get(host.maintenance ?? '') }));
}

/** The host's own maintenance has the last word, since the rollout's copy of it lags. */
export const isHandedOver = ({ record }: Turn): boolean => record !== undefined && isSafeToPowerOff(record);

export type TurnAction = 'done' | 'skip';

/** What ending the host's turn now would mean. Once a host has been safe to power off, that counts as done. */
export function actionOf(rollout: HostRollout, { name, record }: Turn): TurnAction | undefined {
  if (record && canBeEnded(record)) return record.status?.safeAt ? 'done' : 'skip';
  return isAwaitingTurn(rollout, name) ? 'skip' : undefined;
}

export function endTurn(rollout: HostRollout, { name, record }: Turn): Promise<unknown> {
  if (record && canBeEnded(record)) return setSpec(HostMaintenances, record, 'ended', true);
  if (rollout.spec.skipHosts)
    return patch(HostRollouts, rollout, [{ op: 'add', path: '/spec/skipHosts/-', value: name }]);
  return patch(HostRollouts, rollout, [
    // A new list must not replace one that someone else has just begun. Null passes for a field that is absent.
    { op: 'test', path: '/spec/skipHosts', value: null },
    { op: 'add', path: '/spec/skipHosts', value: [name] },
  ]);
}
