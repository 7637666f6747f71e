import { type ReactNode, useMemo } from 'react';
import { finishedAt, type Maintenance, newestFirst } from '../../core/records/maintenance';
import { useT } from '../shared/i18n';
import { PagedTable, useSorted } from '../shared/PagedTable';
import { Section } from '../shared/Section';
import { useLocalView } from '../shared/view';
import { recordColumns } from './columns';
import { DownloadRecords } from './DownloadRecords';

interface Props {
  /** The host or VM that the records are about. */
  name: string;
  records: Maintenance[];
  showTargets?: boolean;
}

export function History({ name, records, showTargets }: Props): ReactNode {
  const t = useT();
  const finished = useMemo(() => records.filter(finishedAt).sort(newestFirst), [records]);
  const columns = useMemo(() => {
    const { target, started, status, treatment, cause, details } = recordColumns(t);
    return [...(showTargets ? [target] : []), started, status, treatment, cause, details];
  }, [t, showTargets]);
  const view = useLocalView();
  const sorted = useSorted(finished, columns, view);
  return (
    <Section
      title={t('History')}
      actions={finished.length > 0 && <DownloadRecords name={`${name}-history`} records={sorted} />}
    >
      <PagedTable
        label={t('History')}
        rows={finished}
        columns={columns}
        view={view}
        keyOf={({ metadata }) => metadata.uid}
        empty={t('No finished maintenance is on record.')}
      />
    </Section>
  );
}
