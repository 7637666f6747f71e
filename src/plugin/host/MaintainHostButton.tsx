import { useOverlay } from '@openshift-console/dynamic-plugin-sdk';
import type { ReactNode } from 'react';
import { HostMaintenances } from '../../api/ours/maintenance';
import { rightsOverHost } from '../../core/requests/rights';
import { accessTo, asAccess } from '../shared/cluster/permissions';
import { useT } from '../shared/i18n';
import { PermittedButton } from '../shared/PermittedButton';
import { MaintainHostDialog } from './dialogs';

export function MaintainHostButton({ host }: { host: string }): ReactNode {
  const t = useT();
  const launch = useOverlay();
  return (
    <PermittedButton
      access={[accessTo('create', HostMaintenances), ...rightsOverHost(host).map(asAccess)]}
      onClick={() => launch(MaintainHostDialog, { host })}
    >
      {t('Maintain with guest drain')}
    </PermittedButton>
  );
}
