import { isDeleting, keyOf, type KubeObject, type Ref } from '../../api/object';
import { CAUSE_ANNOTATION, ENDED_BY_ANNOTATION, FINALIZER, REQUESTER_ANNOTATION } from '../../api/ours/labels';
import type { GuestMaintenance, GuestStatus, HostMaintenance, Treatment } from '../../api/ours/maintenance';
import { FINAL_PHASES, type ObservedEvent, type Trigger } from '../../api/ours/reasons';
import type { ManagementCluster } from '../objects/cluster';
import { toTimestamp } from '../objects/units';
import type { Request } from './plan';

/** What was seen of an observed tenant's VM. Its record asks for no work. */
export interface Sighting {
  event: ObservedEvent;
  time: string;
  /** What protection would have done, if it could have held the VM. */
  treatment?: Treatment;
}

/** Why a GuestMaintenance exists. Only the controller can write one down; without it, someone asked. */
export interface Cause {
  trigger: Trigger;
  vmiUID?: string;
  host?: string;
  /** The migration that someone else started. */
  migration?: string;
  /** For an evacuation: a drain set the mark, so reopening the host calls it off. */
  hostWasClosed?: boolean;
  /** The descheduler's doing, which is no maintenance. */
  rebalancing?: boolean;
  sighting?: Sighting;
}

export function causeOf({ metadata }: GuestMaintenance): Cause {
  try {
    return { trigger: 'Request', ...(JSON.parse(metadata.annotations?.[CAUSE_ANNOTATION] ?? '{}') as Partial<Cause>) };
  } catch {
    return { trigger: 'Request' };
  }
}

/** Stands in a record, in the place of a user, for what the controller decided by itself. */
export const CONTROLLER_NAME = 'guest-drain';

export const requesterOf = ({ metadata }: KubeObject): string | undefined =>
  metadata.annotations?.[REQUESTER_ANNOTATION];

/** Someone has ended or cancelled the request, in either of the two ways. */
export const isEnded = (request: Request): boolean => isDeleting(request) || request.spec.ended === true;

/** What a status says of a request that has been ended. */
export const endingOf = (
  request: Request & { status?: { endedAt?: string; endedBy?: string } },
  now: number,
): { endedAt?: string; endedBy?: string } => ({
  endedAt: request.status?.endedAt ?? (isEnded(request) ? toTimestamp(now) : undefined),
  endedBy: request.status?.endedBy ?? request.metadata.annotations?.[ENDED_BY_ANNOTATION],
});

export const hasFinalizer = ({ metadata }: KubeObject): boolean => metadata.finalizers?.includes(FINALIZER) ?? false;

export const vmOf = ({ metadata, spec }: GuestMaintenance): Ref => ({
  namespace: metadata.namespace,
  name: spec.virtualMachineName,
});

export const isOver = ({ status }: GuestMaintenance): boolean => FINAL_PHASES.some((phase) => phase === status?.phase);

/** It waits for its `notBefore`, and until then stands in nobody's way. */
export const isScheduled = ({ spec, status }: GuestMaintenance): boolean =>
  spec.notBefore !== undefined && (status?.phase ?? 'Planned') === 'Planned';

/** Its cause says so, until its status does. */
export const isObserved = (maintenance: GuestMaintenance): boolean =>
  maintenance.status?.phase ? maintenance.status.phase === 'Observed' : causeOf(maintenance).sighting !== undefined;

export const isActive = (maintenance: GuestMaintenance): boolean =>
  !maintenance.spec.dryRun && !isScheduled(maintenance) && !isOver(maintenance) && !isObserved(maintenance);

/** From taking its slot in the tenant's budget until it is over. */
export const holdsSlot = (maintenance: GuestMaintenance): boolean =>
  isActive(maintenance) && maintenance.status?.prior !== undefined;

/** A preview joins the queue when it becomes real, so whatever has not been seen yet comes last. */
function queuedAt({ status = {} }: GuestMaintenance | HostMaintenance): string {
  const time = 'phaseTimes' in status ? status.phaseTimes?.Queued : 'startedAt' in status && status.startedAt;
  return time || 'unseen';
}

const compare = (a: string, b: string): number => Number(a > b) - Number(a < b);

export const oldestFirst = <T extends GuestMaintenance | HostMaintenance>(a: T, b: T): number =>
  compare(queuedAt(a), queuedAt(b)) ||
  compare(a.metadata.creationTimestamp, b.metadata.creationTimestamp) ||
  compare(keyOf(a.metadata), keyOf(b.metadata));

export const slotHoldersFirst = (a: GuestMaintenance, b: GuestMaintenance): number =>
  Number(holdsSlot(b)) - Number(holdsSlot(a)) || oldestFirst(a, b);

/** The requests that keep a host under maintenance, oldest first. One with `notBefore` counts only once it has started. */
export const maintenancesOfHost = (host: string | undefined, management: ManagementCluster): HostMaintenance[] =>
  management.hostMaintenances
    .list()
    .filter(
      (request) =>
        request.spec.nodeName === host && !request.spec.dryRun && !isEnded(request) && !request.status?.endedAt,
    )
    .filter(({ spec, status }) => !spec.notBefore || status?.startedAt)
    .sort(oldestFirst);

/** It is ours to keep closed, even in a moment in which someone else has uncordoned it. */
export const isUnderMaintenance = (host: string | undefined, management: ManagementCluster): boolean =>
  maintenancesOfHost(host, management).some(({ status }) => status?.startedAt);

/** The guest's cordon has been announced, and is there or about to be. */
export const hasCordoned = (status: GuestStatus | undefined): boolean => status?.prior?.nodeUID !== undefined;

/** Its first evictions have been announced. */
export const hasBegunEvicting = (status: GuestStatus): boolean => status.prior?.workloads !== undefined;
