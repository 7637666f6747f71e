import { Badge, ToggleGroup, ToggleGroupItem, ToolbarItem } from '@patternfly/react-core';
import { WrenchIcon } from '@patternfly/react-icons';
import { type ReactNode, useMemo } from 'react';
import { GuestMaintenances, HostMaintenances } from '../../api/ours/maintenance';
import {
  forcesOf,
  guestStatusOf,
  isReal,
  isUnfinished,
  type Maintenance,
  needsAction,
  newestFirst,
  targetOf,
  urgencyOf,
} from '../../core/records/maintenance';
import { recordColumns } from '../maintenance/columns';
import { DownloadRecords } from '../maintenance/DownloadRecords';
import { type Query, useList } from '../shared/cluster/watch';
import { useT } from '../shared/i18n';
import { Loaded } from '../shared/Loaded';
import { Notice } from '../shared/Notice';
import { PagedTable, useSorted } from '../shared/PagedTable';
import { useUrlView } from '../shared/view';
import { labels } from '../shared/vocabulary';
import { ObservedSummary } from './ObservedSummary';
import { matches, NoMatches, Search } from './Search';

const FILTERS = {
  all: () => true,
  needsAction,
  active: isUnfinished,
  finished: (record) => !isUnfinished(record),
  forced: (record) => forcesOf(record).length > 0,
  observed: (record) => guestStatusOf(record).observed !== undefined,
} satisfies Record<string, (record: Maintenance) => boolean>;

type Filter = keyof typeof FILTERS;
const FILTER_NAMES = Object.keys(FILTERS) as Filter[];

const filterLabel = labels<Filter>((t) => ({
  all: t('All'),
  needsAction: t('Needs action'),
  active: t('Active'),
  finished: t('Finished'),
  forced: t('Forced'),
  observed: t('Observed'),
}));

function searchableFields(record: Maintenance): (string | undefined)[] {
  const { tenant, fromHost, toHost } = guestStatusOf(record);
  const { metadata, spec, status } = record;
  return [
    targetOf(record),
    metadata.name,
    tenant?.name,
    fromHost,
    toHost,
    spec.reason,
    status?.requester,
    status?.endedBy,
    ...forcesOf(record).flatMap(({ by, reason }) => [by, reason]),
  ];
}

export function MaintenanceList({ query }: { query: Query }): ReactNode {
  const t = useT();
  const hosts = useList(HostMaintenances, query.namespace ? null : {});
  const guests = useList(GuestMaintenances, query);
  const view = useUrlView();
  const search = view.get('search');
  const filter = FILTER_NAMES.find((name) => name === view.get('status')) ?? 'all';

  const records = useMemo(
    () =>
      [...hosts.data, ...guests.data].filter(isReal).sort((a, b) => urgencyOf(a) - urgencyOf(b) || newestFirst(a, b)),
    [hosts.data, guests.data],
  );
  const found = useMemo(() => records.filter((record) => matches(search, searchableFields(record))), [records, search]);
  const rows = useMemo(() => found.filter(FILTERS[filter]), [found, filter]);
  const columns = useMemo(() => Object.values(recordColumns(t)), [t]);
  const sorted = useSorted(rows, columns, view);

  const filters = FILTER_NAMES.filter(
    (name) => name !== 'observed' || name === filter || records.some(FILTERS.observed),
  );

  const toolbar = (
    <>
      <Search label={t('Filter by host, VM, tenant or reason')} view={view} />
      <ToolbarItem>
        <ToggleGroup aria-label={t('Status')} className="pf-v6-u-flex-wrap">
          {filters.map((name) => (
            <ToggleGroupItem
              key={name}
              isSelected={name === filter}
              onChange={() => view.set({ status: name === 'all' ? '' : name, page: '' })}
              text={
                <>
                  {filterLabel(t, name)} <Badge isRead>{found.filter(FILTERS[name]).length}</Badge>
                </>
              }
            />
          ))}
        </ToggleGroup>
      </ToolbarItem>
      <ToolbarItem>
        <DownloadRecords name="guest-drain" records={sorted} />
      </ToolbarItem>
    </>
  );
  return (
    <Loaded watches={[hosts, guests]}>
      <ObservedSummary records={records} />
      {records.length === 0 ? (
        <Notice icon={WrenchIcon} title={t('No active or recent maintenance')}>
          {t(
            'Choose "Maintain with guest drain" on a Node or a VirtualMachine. Drains from the command line or an upgrade appear here too.',
          )}
        </Notice>
      ) : (
        <PagedTable
          label={t('Maintenance')}
          rows={rows}
          columns={columns}
          keyOf={({ metadata }) => metadata.uid}
          view={view}
          toolbar={toolbar}
          empty={<NoMatches view={view} />}
        />
      )}
    </Loaded>
  );
}
