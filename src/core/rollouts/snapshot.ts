import type { HostMaintenance } from '../../api/ours/maintenance';
import type { HostRollout, RolloutHost, RolloutStatus } from '../../api/ours/rollouts';
import type { Node, Taint } from '../../api/upstream/kubernetes';
import type { HostObservations } from '../hosts/snapshot';
import type { Snapshot } from '../objects/cluster';
import type { Wait } from '../requests/waits';

export type RolloutStep =
  /** A check: the HostMaintenance that the cache lacks is really not there. */
  | { do: 'ConfirmAbsent'; name: string }
  | { do: 'SetTaints'; host: Node; taints: Taint[] }
  | { do: 'CreateMaintenance'; name: string; spec: HostMaintenance['spec'] }
  | { do: 'EndMaintenance'; maintenance: HostMaintenance; by: string };

/** One HostRollout and everything around it, as it is now. */
export interface RolloutSnapshot extends Snapshot, HostObservations {
  request: HostRollout;
  status: RolloutStatus & {
    hosts: RolloutHost[];
    /** The hosts whose turn begins in this pass. */
    starting?: string[];
    /** A preview has yet to see one of the hosts or tenants. */
    isIncomplete?: boolean;
  };
}

export type RolloutWait = Wait<RolloutSnapshot, RolloutStep>;
export type RolloutProgress = ReturnType<RolloutWait>;

export function observeRollout(request: HostRollout, base: Snapshot, observations: HostObservations): RolloutSnapshot {
  const { phase, hosts = [], blockers, receipts, startedAt, endedAt, endedBy } = request.status ?? {};
  // Nothing that a preview found carries over into the real run.
  const isPromoted = phase === 'Planned' && !request.spec.dryRun;
  const status = isPromoted ? { hosts: [] } : { hosts, blockers, receipts, startedAt, endedAt, endedBy };
  return { ...base, ...observations, request, status };
}

export const isOver = ({ status }: HostRollout): boolean => status?.phase === 'Succeeded' || status?.phase === 'Ended';

export const hasEnded = ({ status }: RolloutSnapshot): boolean => status.endedAt !== undefined;

export const isFinal = ({ phase }: RolloutHost): boolean => phase === 'Done' || phase === 'Skipped';

/** It is this host's turn. */
export const isUnderWay = (row: RolloutHost): boolean => row.phase !== 'Waiting' && !isFinal(row);

export const nodeOf = ({ name }: RolloutHost, { management }: Snapshot): Node | undefined =>
  management.nodes.get({ name });

export const maintenanceOf = (row: RolloutHost, { management }: Snapshot): HostMaintenance | undefined =>
  row.maintenance ? management.hostMaintenances.get({ name: row.maintenance }) : undefined;

/** The other rollouts that have been made real, and are not over. */
export const rivalsOf = ({ request, management }: RolloutSnapshot): HostRollout[] =>
  management.rollouts
    .list()
    .filter((other) => other.metadata.uid !== request.metadata.uid && !other.spec.dryRun && !isOver(other));
