import { Pagination, Toolbar, ToolbarContent, ToolbarItem } from '@patternfly/react-core';
import { Table, Tbody, Td, Th, Thead, type ThProps, Tr } from '@patternfly/react-table';
import { type ReactNode, useMemo } from 'react';
import { useT } from './i18n';
import { compareNames } from './order';
import { useLocalView, type View } from './view';

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ReactNode;
  /** Makes the column sortable. */
  sortBy?: (row: Row) => string | number;
  /** A column of buttons, whose title only screen readers get. */
  isActions?: boolean;
  width?: ThProps['width'];
  /** Under the title, such as an axis. */
  subtitle?: ReactNode;
}

interface Props<Row> {
  label: string;
  /** In the order to show until the user sorts. */
  rows: Row[];
  columns: Column<Row>[];
  keyOf: (row: Row) => string;
  /** Toolbar items. */
  toolbar?: ReactNode;
  empty?: ReactNode;
  /** Holds the order and the page, if anything else needs to know them. */
  view?: View;
}

const PAGE_SIZES = [20, 50, 100] as const;

const compare = (a: string | number, b: string | number): number =>
  typeof a === 'number' && typeof b === 'number' ? a - b : compareNames(String(a), String(b));

/** The user's choice of column, counted from 1, is negative for descending order. */
function sortOf(view: View): { index?: number; direction?: 'asc' | 'desc' } {
  const choice = Number(view.get('sort'));
  return choice ? { index: Math.abs(choice) - 1, direction: choice < 0 ? 'desc' : 'asc' } : {};
}

/** In the order in which a table with these columns and this view shows them. */
export function useSorted<Row>(rows: Row[], columns: Column<Row>[], view: View): Row[] {
  const { index = -1, direction } = sortOf(view);
  const sortBy = columns[index]?.sortBy;
  return useMemo(() => {
    const sign = direction === 'desc' ? -1 : 1;
    return sortBy ? rows.toSorted((a, b) => sign * compare(sortBy(a), sortBy(b))) : rows;
  }, [rows, sortBy, direction]);
}

/** Draws one page at a time, so thousands of rows cost no more than twenty. */
export function PagedTable<Row>({ label, rows, columns, keyOf, toolbar, empty, view: given }: Props<Row>): ReactNode {
  const t = useT();
  const local = useLocalView();
  const view = given ?? local;
  const perPage = PAGE_SIZES.find((size) => String(size) === view.get('perPage')) ?? PAGE_SIZES[0];
  const page = Math.max(1, Math.min(parseInt(view.get('page')) || 1, Math.ceil(rows.length / perPage)));

  const sorted = useSorted(rows, columns, view);
  const onSort: NonNullable<ThProps['sort']>['onSort'] = (_event, index, direction) =>
    view.set({ sort: `${direction === 'desc' ? '-' : ''}${index + 1}`, page: '' });

  const pagination = rows.length > PAGE_SIZES[0] && (
    <ToolbarItem variant="pagination">
      <Pagination
        isCompact
        itemCount={rows.length}
        page={page}
        perPage={perPage}
        perPageOptions={PAGE_SIZES.map((value) => ({ value, title: String(value) }))}
        onSetPage={(_event, next) => view.set({ page: String(next) })}
        onPerPageSelect={(_event, size) => view.set({ perPage: String(size) })}
        toggleTemplate={({ firstIndex, lastIndex }) => (
          <>{t('{{firstIndex}} - {{lastIndex}} of {{total}}', { firstIndex, lastIndex, total: rows.length })}</>
        )}
        titles={{
          paginationAriaLabel: t('Pages of {{label}}', { label }),
          perPageSuffix: t('per page'),
          toPreviousPageAriaLabel: t('Previous page'),
          toNextPageAriaLabel: t('Next page'),
        }}
      />
    </ToolbarItem>
  );
  return (
    <div>
      {(toolbar ?? pagination) && (
        <Toolbar>
          <ToolbarContent>
            {toolbar}
            {pagination}
          </ToolbarContent>
        </Toolbar>
      )}
      {rows.length === 0 ? (
        empty
      ) : (
        <Table aria-label={label} variant="compact">
          <Thead>
            <Tr>
              {columns.map(({ title, sortBy, isActions, width, subtitle }, columnIndex) =>
                isActions ? (
                  <Th key={title} screenReaderText={title} />
                ) : (
                  <Th
                    key={title}
                    modifier="wrap"
                    width={width}
                    sort={sortBy && { sortBy: sortOf(view), columnIndex, onSort }}
                  >
                    {title}
                    {subtitle}
                  </Th>
                ),
              )}
            </Tr>
          </Thead>
          <Tbody>
            {sorted.slice((page - 1) * perPage, page * perPage).map((row) => (
              <Tr key={keyOf(row)}>
                {columns.map(({ title, cell, isActions }) => (
                  <Td
                    key={title}
                    dataLabel={isActions ? undefined : title}
                    modifier={isActions ? 'fitContent' : undefined}
                  >
                    {cell(row)}
                  </Td>
                ))}
              </Tr>
            ))}
          </Tbody>
        </Table>
      )}
    </div>
  );
}
