import { useOverlay } from '@openshift-console/dynamic-plugin-sdk';
import { type ReactNode, useState } from 'react';
import { HostMaintenances } from '../../api/ours/maintenance';
import type { EndWhen } from '../../api/ours/reasons';
import { Nodes } from '../../api/upstream/kubernetes';
import { EndWhenField } from '../maintenance/EndWhenField';
import { MaintainDialog } from '../maintenance/MaintainDialog';
import { rightsToMaintainHost } from '../maintenance/rights';
import { StartDialog } from '../rollouts/dialogs';
import { rightsTo } from '../rollouts/rollouts';
import { useDryRun } from '../shared/cluster/useDryRun';
import type { DialogProps } from '../shared/forms/FormDialog';
import { Preview } from '../shared/forms/Preview';
import { useT } from '../shared/i18n';
import { MAINTENANCE_TAB, pathOf } from '../shared/paths';
import { PermittedButton } from '../shared/PermittedButton';
import { HostPlan } from './HostPlan';

export default function MaintainHostDialog({ host, closeOverlay }: DialogProps & { host: string }): ReactNode {
  const t = useT();
  const launch = useOverlay();
  const [endWhen, setEndWhen] = useState<EndWhen>('Manual');
  const { plan, error } = useDryRun(HostMaintenances, { nodeName: host });
  const startRollout = (): void => {
    closeOverlay();
    launch(StartDialog, { host });
  };
  return (
    <MaintainDialog
      resource={HostMaintenances}
      target={{ name: host }}
      spec={{ nodeName: host, endWhen }}
      access={rightsToMaintainHost(host)}
      description={t('The host is cordoned and emptied. Each guest is drained before its VM moves.')}
      progressPath={pathOf(Nodes, { name: host }, MAINTENANCE_TAB)}
      closeOverlay={closeOverlay}
      fields={<EndWhenField label={t('The maintenance ends')} value={endWhen} onChange={setEndWhen} />}
    >
      <div>
        <PermittedButton variant="link" isInline access={rightsTo('create')} onClick={startRollout}>
          {t('Maintain this and other hosts in turn')}
        </PermittedButton>
      </div>
      <Preview plan={plan} error={error}>
        <HostPlan status={plan?.status ?? {}} />
      </Preview>
    </MaintainDialog>
  );
}
