import { useOverlay } from '@openshift-console/dynamic-plugin-sdk';
import type { ReactNode } from 'react';
import { rightsToMaintainHost } from '../maintenance/rights';
import { useT } from '../shared/i18n';
import { PermittedButton } from '../shared/PermittedButton';
import { MaintainHostDialog } from './dialogs';

export function MaintainHostButton({ host }: { host: string }): ReactNode {
  const t = useT();
  const launch = useOverlay();
  return (
    <PermittedButton access={rightsToMaintainHost(host)} onClick={() => launch(MaintainHostDialog, { host })}>
      {t('Maintain with guest drain')}
    </PermittedButton>
  );
}
