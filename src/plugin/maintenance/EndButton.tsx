import { useOverlay } from '@openshift-console/dynamic-plugin-sdk';
import type { ReactNode } from 'react';
import { canBeEnded, type Maintenance } from '../../core/records/maintenance';
import { useT } from '../shared/i18n';
import { PermittedButton } from '../shared/PermittedButton';
import { EndDialog } from './dialogs';
import { endLabel } from './ending';
import { rightsToChange } from './rights';

export function EndButton({ record }: { record: Maintenance }): ReactNode {
  const t = useT();
  const launch = useOverlay();
  if (!canBeEnded(record)) return null;
  return (
    <PermittedButton variant="secondary" access={rightsToChange(record)} onClick={() => launch(EndDialog, { record })}>
      {endLabel(t, record)}
    </PermittedButton>
  );
}
