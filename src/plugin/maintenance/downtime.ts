import { keyOf, type Ref } from '../../api/object';
import type { GuestStatus, HostGuest, HostStatus, Warning } from '../../api/ours/maintenance';
import { type BlockerReason, OUTAGE_REASONS, type WarningReason } from '../../api/ours/reasons';
import type { HostRollout } from '../../api/ours/rollouts';
import { parseDuration } from '../../core/objects/units';

type AnyWarning = Omit<Warning, 'reason'> & { reason: string; vm?: Ref; host?: string };
type Outage = AnyWarning & { reason: (typeof OUTAGE_REASONS)[number] };

/** What a preview knows of downtime. */
export interface Downtime {
  /** The longest first. */
  outages: Outage[];
  /** Nothing has been left out, so that no outages means none. */
  isComplete: boolean;
  /** Something goes down that is no workload of a tenant, or that does not come back. */
  hasOtherLosses: boolean;
}

/** With these, the controller has not seen all that would be drained. */
const BLIND_SPOTS: string[] = [
  'TenantUnreachable',
  'TenantTooLarge',
  'WatchLost',
  'NodeNotFound',
  'RequestFailed',
] satisfies BlockerReason[];

const OTHER_LOSSES: string[] = [
  'SingleReplica',
  'UnmanagedPod',
  'JobWillFail',
  'VirtualMachineShutsDown',
] satisfies WarningReason[];

const isOutage = (warning: AnyWarning): warning is Outage => OUTAGE_REASONS.some((one) => one === warning.reason);

const lengthOf = ({ detail = '' }: Outage): number => parseDuration(detail) ?? 0;

const downtimeOf = (warnings: AnyWarning[], isComplete: boolean): Downtime => ({
  outages: warnings.filter(isOutage).sort((a, b) => lengthOf(b) - lengthOf(a)),
  isComplete,
  hasOtherLosses: warnings.some(({ reason }) => OTHER_LOSSES.includes(reason)),
});

const hasBlindSpot = (blockers: { reason: string }[] = []): boolean =>
  blockers.some(({ reason }) => BLIND_SPOTS.includes(reason));

/** Any blocker hides that a tenant is still being connected to, so then only its counted pods show that it was seen. */
function wasSeen(
  { conditions, blockers }: GuestStatus | HostStatus,
  guests: Pick<HostGuest, 'pods' | 'blockers'>[],
): boolean {
  if (hasBlindSpot(blockers) || guests.some((guest) => hasBlindSpot(guest.blockers))) return false;
  const blocked = conditions?.find(({ type }) => type === 'Blocked')?.status;
  return blocked === 'False' || (blocked === 'True' && guests.every(({ pods }) => pods));
}

export const downtimeOfGuest = (status: GuestStatus): Downtime =>
  downtimeOf(status.warnings ?? [], wasSeen(status, [status]));

export function downtimeOfHost(status: HostStatus): Downtime {
  const { guests = [], warnings = [] } = status;
  const ofGuests = guests.flatMap(({ tenant, warnings = [] }) => warnings.map((one) => ({ ...one, tenant })));
  return downtimeOf([...ofGuests, ...warnings], wasSeen(status, guests));
}

const subjectOf = ({ reason, tenant, object }: AnyWarning): string =>
  [reason, tenant && keyOf(tenant), object?.kind, object && keyOf(object)].join(' ');

/** The rollout's own list repeats a few of its hosts' warnings. */
export function downtimeOfRollout({ metadata, status = {} }: HostRollout): Downtime {
  const { hosts = [], tenants = [], blockers, warnings = [] } = status;
  const rows = hosts.filter(({ skipped }) => !skipped);
  const ofHosts = rows.flatMap(({ name: host, warnings = [] }) => warnings.map((one) => ({ ...one, host })));
  const listed = new Set(ofHosts.map(subjectOf));
  // Outages are the first of a host's warnings, so they are cut only if all are.
  const isComplete =
    status.observedGeneration === metadata.generation &&
    rows.length > 0 &&
    rows.every((row) => row.checkedAt && !hasBlindSpot(row.blockers) && (!row.unlisted || row.warnings?.length)) &&
    tenants.every(({ verdict }) => verdict !== 'Unknown') &&
    !hasBlindSpot(blockers);
  return downtimeOf([...ofHosts, ...warnings.filter((one) => !listed.has(subjectOf(one)))], isComplete);
}

/** The warnings that are left to show under a preview's outages. A lone replica's would only say the same again. */
export function besideOutages<W extends AnyWarning>(warnings: W[] = []): W[] {
  const outages: AnyWarning[] = warnings.filter(isOutage);
  const isRepeat = ({ reason, object: pod, tenant }: W): boolean =>
    reason === 'SingleReplica' &&
    outages.some(
      ({ object, tenant: other }) =>
        object &&
        pod &&
        keyOf(pod).startsWith(`${keyOf(object)}-`) &&
        (tenant && keyOf(tenant)) === (other && keyOf(other)),
    );
  return warnings.filter((warning) => !outages.includes(warning) && !isRepeat(warning));
}
