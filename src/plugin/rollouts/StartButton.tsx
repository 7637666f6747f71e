import { useOverlay } from '@openshift-console/dynamic-plugin-sdk';
import type { ReactNode } from 'react';
import { useT } from '../shared/i18n';
import { PermittedButton } from '../shared/PermittedButton';
import { StartDialog } from './dialogs';
import { rightsTo } from './rollouts';

export function StartRolloutButton(): ReactNode {
  const t = useT();
  const launch = useOverlay();
  return (
    <PermittedButton access={rightsTo('create')} onClick={() => launch(StartDialog, {})}>
      {t('Maintain hosts in turn')}
    </PermittedButton>
  );
}
