import { type ReactNode, useState } from 'react';
import { HostMaintenances } from '../../api/ours/maintenance';
import type { EndWhen } from '../../api/ours/reasons';
import { Nodes } from '../../api/upstream/kubernetes';
import { EndWhenField } from '../maintenance/EndWhenField';
import { MaintainDialog } from '../maintenance/MaintainDialog';
import { useDryRun } from '../shared/cluster/useDryRun';
import type { DialogProps } from '../shared/forms/FormDialog';
import { Preview } from '../shared/forms/Preview';
import { useT } from '../shared/i18n';
import { MAINTENANCE_TAB, pathOf } from '../shared/paths';
import { HostPlan } from './HostPlan';

export default function MaintainHostDialog({ host, closeOverlay }: DialogProps & { host: string }): ReactNode {
  const t = useT();
  const [endWhen, setEndWhen] = useState<EndWhen>('Manual');
  const { plan, error } = useDryRun(HostMaintenances, { nodeName: host });
  return (
    <MaintainDialog
      resource={HostMaintenances}
      target={{ name: host }}
      spec={{ nodeName: host, endWhen }}
      description={t('The host is cordoned and emptied. Each guest is drained before its VM moves.')}
      progressPath={pathOf(Nodes, { name: host }, MAINTENANCE_TAB)}
      closeOverlay={closeOverlay}
      fields={<EndWhenField label={t('The maintenance ends')} value={endWhen} onChange={setEndWhen} />}
    >
      <Preview plan={plan} error={error}>
        <HostPlan status={plan?.status ?? {}} />
      </Preview>
    </MaintainDialog>
  );
}
