import { Stack } from '@patternfly/react-core';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { Nodes } from '../../api/kubernetes';
import { RecordStatus, urgencyOf } from '../maintenance/columns';
import { isForHost, type Maintenance, TAB, targetOf } from '../maintenance/records';
import { useT } from '../shared/i18n';
import { pathOf } from '../shared/models';

const MAX_LISTED = 3;

export default function StatusSummary({ host, records }: { host: string; records: Maintenance[] }): ReactNode {
  const t = useT();
  return (
    <Stack hasGutter className="pf-v6-u-mt-md">
      <strong>{t('Guest drain')}</strong>
      {records
        .toSorted((a, b) => urgencyOf(a) - urgencyOf(b))
        .slice(0, MAX_LISTED)
        .map((record) => (
          <div key={record.metadata.uid}>
            <p className="guest-drain-clamp pf-v6-u-mb-xs">
              {isForHost(record) ? record.spec.reason : targetOf(record)}
            </p>
            <RecordStatus record={record} />
          </div>
        ))}
      <Link to={pathOf(Nodes, { name: host }, TAB)}>{t('View guest drain')}</Link>
    </Stack>
  );
}
