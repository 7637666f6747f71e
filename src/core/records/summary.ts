import { keyOf } from '../../api/object';
import type { GuestMaintenance, GuestStatus } from '../../api/ours/maintenance';
import type { ObservedEvent } from '../../api/ours/reasons';
import { groupBy } from '../objects/group-by';
import { isObserved } from '../requests/records';
import { finishedAt, isForHost, isReal, type Maintenance } from './maintenance';

/** What became of one VM. Each record has exactly one. */
export const RESULTS = ['graceful', 'migrated', 'forced', 'observed', 'failed', 'cancelled', 'unfinished'] as const;
export type Result = (typeof RESULTS)[number];

/** A guest that has not come back yet is unfinished, however well its drain went. */
export function resultOf({ phase, phaseTimes, forced, treatment }: GuestStatus = {}): Result {
  if (phase === 'Observed') return 'observed';
  if (forced) return 'forced';
  if (phase === 'Failed') return 'failed';
  if (phase === 'Succeeded') return treatment?.action === 'LiveMigrate' ? 'migrated' : 'graceful';
  // A guest that is held empty, or a VM that is held stopped, has got what was asked for.
  if (phase === 'Held' || (phase === 'Cancelled' && phaseTimes?.Held)) return 'graceful';
  return phase === 'Cancelled' ? 'cancelled' : 'unfinished';
}

/** An observed record has nothing to count until its tenant has answered. */
const isUnwritten = (record: Maintenance): boolean => !isForHost(record) && !record.status && isObserved(record);

/** Work that is under way belongs to every period that reaches the present. */
export const isSince = (record: Maintenance, since: number): boolean =>
  isReal(record) && !isUnwritten(record) && !(Date.parse(finishedAt(record) ?? '') < since);

export interface PodsHit {
  pods: number;
  /** How many records have no count, because their tenant could not be asked. */
  uncounted: number;
}

const podsHitBy = (losses: { podCount?: number }[]): PodsHit => ({
  pods: losses.reduce((sum, { podCount = 0 }) => sum + podCount, 0),
  uncounted: losses.filter(({ podCount }) => podCount === undefined).length,
});

/** `pods` went down with a forced or an observed VM. */
export type Totals = Record<Result, number> & PodsHit;

function totalsOf(records: GuestMaintenance[]): Totals {
  const counts = RESULTS.map((result) => [result, records.filter(({ status }) => resultOf(status) === result).length]);
  const losses = records.flatMap(({ status }) => status?.observed ?? status?.forced ?? []);
  return { ...(Object.fromEntries(counts) as Record<Result, number>), ...podsHitBy(losses) };
}

export interface ObservedTotals extends PodsHit {
  events: Record<ObservedEvent, number>;
  /** How many of the events protection would have held. */
  preventable: number;
}

export function observedTotalsOf(records: Maintenance[]): ObservedTotals {
  const statuses = ofGuests(records).flatMap(({ status }) => (status?.observed ? [status] : []));
  const count = (event: ObservedEvent): number => statuses.filter(({ observed }) => observed?.event === event).length;
  return {
    events: { Restarted: count('Restarted'), Stopped: count('Stopped'), Migrated: count('Migrated') },
    preventable: statuses.filter(({ treatment }) => treatment).length,
    ...podsHitBy(statuses.flatMap(({ observed }) => observed ?? [])),
  };
}

export interface Summary {
  total: Totals;
  /** A name is empty for requests that failed before their tenant or host was known. */
  byTenant: ({ name: string } & Totals)[];
  /** By the host that the VM left. */
  byHost: ({ name: string } & Totals)[];
  observed: ObservedTotals;
}

const ofGuests = (records: Maintenance[]): GuestMaintenance[] =>
  records.flatMap((record) => (isForHost(record) ? [] : record));

/** Counts VMs, so a host's own record adds nothing. */
export function summarise(records: Maintenance[]): Summary {
  const guests = ofGuests(records);
  const by = (nameOf: (status: GuestStatus) => string | undefined): Summary['byHost'] =>
    groupBy(guests, ({ status = {} }) => nameOf(status) ?? '')
      .map(([name, group]) => ({ name, ...totalsOf(group) }))
      .sort((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }));
  return {
    total: totalsOf(guests),
    byTenant: by(({ tenant }) => tenant && keyOf(tenant)),
    byHost: by(({ fromHost }) => fromHost),
    observed: observedTotalsOf(guests),
  };
}
