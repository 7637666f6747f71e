import {
  type GuestMaintenance,
  GuestMaintenances,
  type GuestStatus,
  type HostMaintenance,
  HostMaintenances,
} from '../../api/ours/maintenance';
import { hasCondition, isDeleting, type Resource } from '../../api/object';
import { FINAL_PHASES, GUEST_PHASES, type GuestPhase } from '../../api/ours/reasons';

export type Maintenance = HostMaintenance | GuestMaintenance;

export const isForHost = (record: Maintenance): record is HostMaintenance => 'nodeName' in record.spec;

export const resourceOf = (record: Maintenance): Resource => (isForHost(record) ? HostMaintenances : GuestMaintenances);

export const targetOf = (record: Maintenance): string =>
  isForHost(record) ? record.spec.nodeName : record.spec.virtualMachineName;

/** Empty for a host's maintenance. */
export const guestStatusOf = (record: Maintenance): GuestStatus => (isForHost(record) ? {} : (record.status ?? {}));

export const isReal = ({ spec }: Maintenance): boolean => !spec.dryRun;

const isFinal = (phase: string | undefined): boolean => FINAL_PHASES.some((final) => final === phase);

/** A host's maintenance lasts until it is deleted. */
export const isActive = (record: Maintenance): boolean =>
  isReal(record) && (isForHost(record) || !isFinal(record.status?.phase));

export const needsAction = (record: Maintenance): boolean =>
  isActive(record) && (record.status?.blockers ?? []).some(({ selfResolving }) => !selfResolving);

export const isSafeToPowerOff = (record: HostMaintenance): boolean =>
  isActive(record) && !isDeleting(record) && hasCondition(record, 'SafeToPowerOff');

/** Lower is more urgent. */
export function urgencyOf(record: Maintenance): number {
  if (needsAction(record)) return 0;
  if (!isActive(record)) return 3;
  return record.status?.blockers?.length ? 1 : 2;
}

export const newestFirst = (a: Maintenance, b: Maintenance): number =>
  Date.parse(b.metadata.creationTimestamp) - Date.parse(a.metadata.creationTimestamp);

/** The oldest that is active, because later requests for the same target wait or are refused. */
export const currentOf = <T extends Maintenance>(records: T[], target: string): T | undefined =>
  records
    .filter((record) => targetOf(record) === target && isActive(record))
    .sort(newestFirst)
    .at(-1);

export function finishedAt(record: Maintenance): string | undefined {
  if (isForHost(record) || !record.status?.phase || !isFinal(record.status.phase)) return undefined;
  return record.status.phaseTimes?.[record.status.phase] ?? record.metadata.creationTimestamp;
}

export interface Span {
  phase: GuestPhase;
  since: string;
  /** Absent while the phase lasts. */
  until?: string;
}

/** The phases that the work has been through, in order. */
export function spansOf({ status }: GuestMaintenance): Span[] {
  return GUEST_PHASES.flatMap((phase) => {
    const since = status?.phaseTimes?.[phase];
    return since ? [{ phase, since }] : [];
  })
    .sort((a, b) => Date.parse(a.since) - Date.parse(b.since))
    .map((span, index, all) => ({ ...span, until: all[index + 1]?.since }))
    .filter(({ phase }) => phase !== 'Planned' && !isFinal(phase));
}

export const canBeForced = (record: GuestMaintenance): boolean =>
  !isDeleting(record) && !record.spec.force && ['Queued', 'Draining'].includes(record.status?.phase ?? '');
