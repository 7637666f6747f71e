// A host's or a VM's maintenance as people see it, in the console and on the command line.

import { hasCondition, type KubeObject, type Resource } from '../../api/object';
import {
  type GuestMaintenance,
  GuestMaintenances,
  type GuestStatus,
  type HostGuest,
  type HostMaintenance,
  HostMaintenances,
} from '../../api/ours/maintenance';
import { FINAL_PHASES, GUEST_PHASES, type GuestPhase } from '../../api/ours/reasons';
import { isEnded } from '../requests/records';

export type Maintenance = HostMaintenance | GuestMaintenance;

export const isForHost = (record: Maintenance): record is HostMaintenance => 'nodeName' in record.spec;

export const resourceOf = (record: Maintenance): Resource => (isForHost(record) ? HostMaintenances : GuestMaintenances);

export const targetOf = (record: Maintenance): string =>
  isForHost(record) ? record.spec.nodeName : record.spec.virtualMachineName;

/** Empty for a host's maintenance. */
export const guestStatusOf = (record: Maintenance): GuestStatus => (isForHost(record) ? {} : (record.status ?? {}));

export const isReal = ({ spec }: Maintenance): boolean => !spec.dryRun;

const isFinal = (phase: string | undefined): boolean => FINAL_PHASES.some((final) => final === phase);

/** A host that has Succeeded is still under maintenance. */
const isOver = (record: Maintenance): boolean =>
  isForHost(record) ? record.status?.phase === 'Ended' : isFinal(record.status?.phase);

export const isUnfinished = (record: Maintenance): boolean => isReal(record) && !isOver(record);

/** It was ended or deleted, or has ended itself, and has not given everything back yet. */
export const isEnding = (record: Maintenance): boolean =>
  isUnfinished(record) && (isEnded(record) || record.status?.endedAt !== undefined);

export const canBeEnded = (record: Maintenance): boolean => isUnfinished(record) && !isEnding(record);

export const isAwaited = (record: GuestMaintenance): boolean => canBeEnded(record) && !record.spec.force;

/** Force lets a VM go early, so it means nothing to one that stays where it is. */
export const canBeForced = (record: GuestMaintenance): boolean =>
  isAwaited(record) &&
  record.spec.action !== 'DrainOnly' &&
  ['Queued', 'Draining'].includes(record.status?.phase ?? '');

/** A safe migration takes the guest's pods along. */
export const keepsPodsWhenForced = ({ treatment, warnings = [] }: GuestStatus = {}): boolean =>
  treatment?.action === 'LiveMigrate' && !warnings.some(({ reason }) => reason === 'UnsafeMigration');

/** It waits for its `notBefore`, and until then stands in nobody's way. */
export const isScheduled = (record: Maintenance): boolean =>
  canBeEnded(record) &&
  record.spec.notBefore !== undefined &&
  (!record.status || (record.status.blockers ?? []).some(({ reason }) => reason === 'NotYetDue'));

/** Ending it gives up what was asked for. A host that is out, or a guest that is held, is ended once it has served. */
export const isCancellation = (record: Maintenance): boolean =>
  isForHost(record) ? isScheduled(record) || record.status?.phase === 'Planned' : record.status?.phase !== 'Held';

export const isUnderWay = (record: Maintenance): boolean => isUnfinished(record) && !isScheduled(record);

export const needsAction = (record: Maintenance): boolean =>
  isUnfinished(record) && (record.status?.blockers ?? []).some(({ selfResolving }) => !selfResolving);

export const isSafeToPowerOff = (record: HostMaintenance): boolean =>
  canBeEnded(record) && hasCondition(record, 'SafeToPowerOff');

/** Lower is more urgent. */
export function urgencyOf(record: Maintenance): number {
  if (needsAction(record)) return 0;
  if (!isUnfinished(record)) return 4;
  if (isScheduled(record)) return 3;
  return record.status?.blockers?.length ? 1 : 2;
}

export const newestFirst = (a: KubeObject, b: KubeObject): number =>
  Date.parse(b.metadata.creationTimestamp) - Date.parse(a.metadata.creationTimestamp);

/** The oldest under way, because later requests wait or are refused. One that is ending gives way to its successor. */
export const currentOf = <T extends Maintenance>(records: T[], target: string): T | undefined =>
  records
    .filter((record) => targetOf(record) === target && isUnderWay(record))
    .sort((a, b) => Number(isEnding(b)) - Number(isEnding(a)) || newestFirst(a, b))
    .at(-1);

export function finishedAt(record: Maintenance): string | undefined {
  if (!isOver(record)) return undefined;
  const { phase = 'Queued', phaseTimes } = guestStatusOf(record);
  return (isForHost(record) ? record.status?.finishedAt : phaseTimes?.[phase]) ?? record.metadata.creationTimestamp;
}

export type Force = NonNullable<HostGuest['forced']>;

/** The VMs that went before their guests were drained. */
export function forcesOf(record: Maintenance): (Force & { vm: string })[] {
  const guests = isForHost(record)
    ? (record.status?.guests ?? [])
    : [{ virtualMachine: targetOf(record), forced: record.status?.forced }];
  return guests.flatMap(({ virtualMachine: vm, forced }) => (forced ? [{ ...forced, vm }] : []));
}

/** A safe migration takes its pods along. A count that is absent is unknown, never none. */
export const isLoss = ({ podCount }: Force): boolean => podCount !== 0;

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
