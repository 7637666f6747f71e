import { Flex } from '@patternfly/react-core';
import type { ReactNode } from 'react';
import { isScheduled, type Maintenance, resourceOf } from '../../core/records/maintenance';
import { useWrite } from '../shared/cluster/useWrite';
import { patch } from '../shared/cluster/write';
import { WriteError } from '../shared/forms/WriteError';
import { useT } from '../shared/i18n';
import { PagedTable } from '../shared/PagedTable';
import { PermittedButton } from '../shared/PermittedButton';
import { Section } from '../shared/Section';
import { formatTime } from '../shared/time';
import { recordColumns } from './columns';
import { EndButton } from './EndButton';
import { rightsToChange } from './rights';

function Actions({ record }: { record: Maintenance }): ReactNode {
  const t = useT();
  const { error, run } = useWrite();
  const startNow = (): Promise<unknown> =>
    patch(resourceOf(record), record, [{ op: 'remove', path: '/spec/notBefore' }]);
  return (
    <>
      <Flex gap={{ default: 'gapSm' }} flexWrap={{ default: 'nowrap' }}>
        <PermittedButton variant="secondary" access={rightsToChange(record)} onClick={() => run(startNow)}>
          {t('Start now')}
        </PermittedButton>
        <EndButton record={record} />
      </Flex>
      <WriteError error={error} />
    </>
  );
}

/** Those of one host's or VM's requests that wait for their time, soonest first. */
export function ScheduledList({ records }: { records: Maintenance[] }): ReactNode {
  const t = useT();
  const dueAt = ({ spec }: Maintenance): number => Date.parse(spec.notBefore ?? '');
  const rows = records.filter(isScheduled).sort((a, b) => dueAt(a) - dueAt(b));
  const { cause, details } = recordColumns(t);
  if (rows.length === 0) return null;
  return (
    <Section title={t('Scheduled')}>
      <PagedTable
        label={t('Scheduled')}
        rows={rows}
        keyOf={({ metadata }) => metadata.uid}
        columns={[
          { title: t('Not before'), cell: ({ spec }) => formatTime(spec.notBefore ?? '') },
          cause,
          details,
          { title: t('Actions'), isActions: true, cell: (record) => <Actions record={record} /> },
        ]}
      />
    </Section>
  );
}
