import type { ReactNode } from 'react';
import { Nodes } from '../../api/upstream/kubernetes';
import { HostMaintenances } from '../../api/ours/maintenance';
import { HostPlan } from '../host/HostPlan';
import type { DialogProps } from '../shared/FormDialog';
import { useT } from '../shared/i18n';
import { MAINTENANCE_TAB, pathOf } from '../shared/paths';
import { Preview } from '../shared/Preview';
import { useDryRun } from '../shared/useDryRun';
import { MaintainDialog } from './MaintainDialog';

export default function MaintainHostDialog({ host, closeOverlay }: DialogProps & { host: string }): ReactNode {
  const t = useT();
  const spec = { nodeName: host };
  const { plan, error } = useDryRun(HostMaintenances, spec);
  return (
    <MaintainDialog
      resource={HostMaintenances}
      target={{ name: host }}
      spec={spec}
      description={t('The host is cordoned and emptied. Each guest is drained before its VM moves.')}
      progressPath={pathOf(Nodes, { name: host }, MAINTENANCE_TAB)}
      closeOverlay={closeOverlay}
    >
      <Preview plan={plan} error={error}>
        <HostPlan status={plan?.status ?? {}} />
      </Preview>
    </MaintainDialog>
  );
}
