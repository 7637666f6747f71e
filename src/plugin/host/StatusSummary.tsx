import { Stack } from '@patternfly/react-core';
import type { ReactNode } from 'react';
import type { HostRollout } from '../../api/ours/rollouts';
import { Nodes } from '../../api/upstream/kubernetes';
import { isForHost, type Maintenance, targetOf, urgencyOf } from '../../core/records/maintenance';
import { RecordStatus } from '../maintenance/PhaseLabel';
import { AwaitedTurns } from '../rollouts/AwaitedTurns';
import { ControllerAlert } from '../shared/ControllerAlert';
import { useT } from '../shared/i18n';
import { MAINTENANCE_TAB, pathOf } from '../shared/paths';
import { Link } from '../shared/router';

const MAX_LISTED = 3;

interface Props {
  host: string;
  records: Maintenance[];
  rollouts: HostRollout[];
}

export default function StatusSummary({ host, records, rollouts }: Props): ReactNode {
  const t = useT();
  return (
    <Stack hasGutter className="pf-v6-u-mt-md">
      <strong>{t('Guest drain')}</strong>
      <ControllerAlert />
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
      <AwaitedTurns host={host} rollouts={rollouts} />
      <Link to={pathOf(Nodes, { name: host }, MAINTENANCE_TAB)}>{t('View guest drain')}</Link>
    </Stack>
  );
}
