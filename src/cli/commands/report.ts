import { keyOf } from '../../api/object';
import { ROLLOUT_LABEL } from '../../api/ours/labels';
import type { GuestMaintenance } from '../../api/ours/maintenance';
import { formatDuration, toTimestamp } from '../../core/objects/units';
import { toCsv, toList } from '../../core/records/export';
import {
  finishedAt,
  guestStatusOf,
  isForHost,
  type Maintenance,
  newestFirst,
  targetOf,
} from '../../core/records/maintenance';
import {
  isSince,
  type ObservedTotals,
  type PodsHit,
  resultOf,
  RESULTS,
  summarise,
  type Summary,
  type Totals,
} from '../../core/records/summary';
import { plural } from '../../core/requests/messages';
import { EXIT, type ExitCode } from '../errors';
import type { Session } from '../session';
import { listRequests } from '../targets';
import { type Screen, type Table, type Text, toned } from '../terminal';

export interface ReportOptions {
  since?: string;
  tenant?: string;
  host?: string;
  rollout?: string;
}

const DEFAULT_PERIOD_MS = 86_400_000;

export async function report(session: Session, options: ReportOptions): Promise<ExitCode> {
  const { terminal } = session;
  const { rollouts, hosts, guests } = await listRequests(session);
  const all: Maintenance[] = [...hosts, ...guests];
  const rollout = rollouts.find(({ metadata }) => metadata.name === options.rollout);
  const since =
    options.since ??
    rollout?.metadata.creationTimestamp ??
    toTimestamp(options.rollout ? 0 : Date.now() - DEFAULT_PERIOD_MS);
  const matching = all.filter((record) => matches(record, options));
  // An empty report would say that nothing went wrong.
  const filters = (['tenant', 'host', 'rollout'] as const).flatMap((flag) =>
    options[flag] ? `${flag} ${options[flag]}` : [],
  );
  if (matching.length === 0 && filters.length > 0 && !rollout)
    throw new Error(`No record names ${filters.join(' and ')}.`);

  const records = matching.filter((record) => isSince(record, Date.parse(since))).sort(newestFirst);
  const summary = summarise(records);
  if (terminal.format === 'csv') process.stdout.write(toCsv(records));
  else if (terminal.isForPrograms) terminal.emit({ ...toList(records), since, summary });
  else
    terminal.show(
      toned('heading', `Worker VMs${filters.map((one) => ` of ${one}`).join('')} since ${since.replace(/\.\d+/, '')}`),
      ...reportScreen(
        summary,
        guests.filter((one) => records.includes(one)),
      ),
    );

  const keptMs = retentionOf(all);
  if (keptMs && Date.parse(since) < Date.now() - keptMs - 60_000)
    terminal.show(toned('warning', `Records are kept for ${formatDuration(keptMs)}, so older work is missing here.`));
  return EXIT.ok;
}

function matches(record: Maintenance, { tenant, host, rollout }: ReportOptions): boolean {
  const status = guestStatusOf(record);
  return (
    (!tenant || status.tenant?.name === tenant) &&
    (!host || (isForHost(record) ? targetOf(record) : status.fromHost) === host) &&
    (!rollout || record.metadata.labels?.[ROLLOUT_LABEL] === rollout)
  );
}

/** Any finished record shows it. */
const retentionOf = (records: Maintenance[]): number | undefined =>
  records
    .map((record) => Date.parse(record.status?.expiresAt ?? '') - Date.parse(finishedAt(record) ?? ''))
    .find((ms) => ms > 0);

const describePods = ({ pods, uncounted }: PodsHit): string => `${uncounted > 0 ? 'at least ' : ''}${pods}`;

function totalsRow(name: Text, totals: Totals): Text[] {
  const counts = RESULTS.map((result) =>
    toned(
      totals[result] > 0 && ['forced', 'failed', 'unfinished'].includes(result) ? 'bad' : undefined,
      String(totals[result]),
    ),
  );
  return [name, ...counts, describePods(totals)];
}

const totalsTable = (title: string, groups: Summary['byHost'], ...more: Text[][]): Table => ({
  head: [title, ...RESULTS.map((result) => result.toUpperCase()), 'PODS HIT'],
  rows: [...groups.map((group) => totalsRow(group.name || '(unknown)', group)), ...more],
});

function describeObserved(totals: ObservedTotals): Text[] {
  const { Restarted, Stopped, Migrated } = totals.events;
  const counts = { restart: Restarted, stop: Stopped, 'unsafe migration': Migrated };
  const events = Object.entries(counts).flatMap(([noun, count]) => (count > 0 ? plural(count, noun) : []));
  if (events.length === 0) return [];
  const pods = `${totals.uncounted > 0 ? 'at least ' : ''}${plural(totals.pods, 'pod')}`;
  return [
    '',
    toned(
      'warning',
      `Observed only: ${new Intl.ListFormat('en').format(events)} hit ${pods}. Protection would have drained the guest first in ${totals.preventable} of these.`,
    ),
  ];
}

function reportScreen({ total, byTenant, byHost, observed }: Summary, guests: GuestMaintenance[]): Screen {
  if (guests.length === 0) return ['None was maintained or observed.'];
  const troubled = guests.filter(({ status }) => ['forced', 'failed', 'unfinished'].includes(resultOf(status)));
  const rows = troubled.map(({ spec, status = {} }) => [
    spec.virtualMachineName,
    status.tenant ? keyOf(status.tenant) : '-',
    toned('bad', resultOf(status)),
    [status.message, status.forced?.reason && `Reason: ${status.forced.reason}`].filter(Boolean).join(' '),
  ]);
  return [
    totalsTable('TENANT', byTenant, totalsRow(toned('heading', 'All'), total)),
    '',
    totalsTable('HOST', byHost),
    ...describeObserved(observed),
    ...(rows.length > 0 ? ['', { head: ['VM', 'TENANT', 'RESULT', 'STATUS'], rows }] : []),
  ];
}
