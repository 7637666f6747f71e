import { useOverlay } from '@openshift-console/dynamic-plugin-sdk';
import type { ReactNode } from 'react';
import { canBeEnded, isForHost, type Maintenance } from '../../core/records/maintenance';
import { useT } from '../shared/i18n';
import { PermittedButton } from '../shared/PermittedButton';
import { EndDialog } from './dialogs';
import { rightsToChange } from './rights';

export function EndButton({ record }: { record: Maintenance }): ReactNode {
  const t = useT();
  const launch = useOverlay();
  if (!canBeEnded(record)) return null;
  const isCancellation = !isForHost(record) && record.status?.phase !== 'Held';
  return (
    <PermittedButton variant="secondary" access={rightsToChange(record)} onClick={() => launch(EndDialog, { record })}>
      {isCancellation ? t('Cancel maintenance') : t('End maintenance')}
    </PermittedButton>
  );
}
