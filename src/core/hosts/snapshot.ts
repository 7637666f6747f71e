import type { Ref } from '../../api/object';
import type { HostMaintenance, HostStatus } from '../../api/ours/maintenance';
import type { Lease, Node } from '../../api/upstream/kubernetes';
import type { Attempt, Eviction } from '../drain/evictions';
import type { NewOperation } from '../gates/operations';
import type { Snapshot } from '../objects/cluster';
import type { HoldPatch } from '../objects/holds';
import type { Inquiries } from '../requests/inquiries';
import { maintenancesOfHost } from '../requests/records';
import { DONE, type Wait } from '../requests/waits';
import { NO_OCCUPANTS, type Occupants, occupantsOf } from './occupants';

export type HostStep =
  /** A check: the host is as it was seen, and has no pod that a drain would have to remove. */
  | { do: 'ConfirmEmpty'; host: Node }
  /** A check: the host's Lease is as it was seen, or still absent. */
  | { do: 'ConfirmLease'; ref: Ref; seen?: Lease }
  | { do: 'TakeLease'; host: Node; lease?: Lease }
  | { do: 'DropLease'; lease: Lease }
  | { do: 'PatchHost'; host: Node; patch: HoldPatch }
  | { do: 'StartOperations'; operations: NewOperation[] }
  | { do: 'Evict'; evictions: Eviction[] };

export interface HostObservations {
  inquiries: Inquiries;
  attempts: ReadonlyMap<string, Attempt>;
}

/** What is asked for. A rollout's preview asks it of each host with no HostMaintenance behind it. */
export interface HostAsk {
  request?: HostMaintenance;
  hostName: string;
  isPreview: boolean;
}

/** One host's maintenance and everything around it, as it is now. */
export interface HostSnapshot extends Snapshot, HostObservations, HostAsk {
  status: HostStatus & {
    /** This pass has found the host cordoned, with no VM or evictable pod on it. */
    isEmpty?: boolean;
    /** A preview has yet to see one of the tenants, or lacks another answer. */
    isConnecting?: boolean;
  };
  host?: Node;
  /** Worked out on first use, since a request that waits or is ending has no need of it. */
  occupants(): Occupants;
}

export type HostWait = Wait<HostSnapshot, HostStep>;
export type HostProgress = ReturnType<HostWait>;

export function observeHost(ask: HostAsk, base: Snapshot, observations: HostObservations): HostSnapshot {
  const status = ask.request?.status ?? {};
  const host = base.management.nodes.get({ name: ask.hostName });
  const attempts = status.startedAt ? observations.attempts : new Map<string, Attempt>();
  let occupants: Occupants | undefined;
  return {
    ...base,
    ...observations,
    ...ask,
    // Nothing that a preview found carries over, into the next preview or the real run.
    status: status.startedAt ? status : { blockers: status.blockers, endedAt: status.endedAt },
    host,
    occupants: () => (occupants ??= host ? occupantsOf(host, attempts, base) : NO_OCCUPANTS),
  };
}

/** For a wait that has nothing to do unless the host's Node exists. */
export const onHost =
  (wait: (snapshot: HostSnapshot, host: Node) => HostProgress): HostWait =>
  (snapshot) =>
    snapshot.host ? wait(snapshot, snapshot.host) : DONE;

/** Whether another request that has not ended is for the same host. */
export const hasSuccessor = ({ request, hostName, management }: HostSnapshot): boolean =>
  maintenancesOfHost(hostName, management).some(({ metadata }) => metadata.uid !== request?.metadata.uid);
