import { useOverlay } from '@openshift-console/dynamic-plugin-sdk';
import type { ReactNode } from 'react';
import type { Ref } from '../../api/object';
import type { GuestMaintenance } from '../../api/ours/maintenance';
import { canBeForced } from '../../core/records/maintenance';
import { rightsToChange, rightsToForce, rightsToMaintainGuest } from '../maintenance/rights';
import { useT } from '../shared/i18n';
import { PermittedButton } from '../shared/PermittedButton';
import { canBeExtended } from './deadline';
import { ExtendDialog, ForceDialog, MaintainGuestDialog } from './dialogs';

export function MaintainGuestButton({ vm }: { vm: Ref }): ReactNode {
  const t = useT();
  const launch = useOverlay();
  return (
    <PermittedButton access={rightsToMaintainGuest(vm)} onClick={() => launch(MaintainGuestDialog, { vm })}>
      {t('Maintain with guest drain')}
    </PermittedButton>
  );
}

export function ForceButton({ record }: { record: GuestMaintenance }): ReactNode {
  const t = useT();
  const launch = useOverlay();
  if (!canBeForced(record)) return null;
  return (
    <PermittedButton
      variant="secondary"
      isDanger
      access={rightsToForce(record)}
      onClick={() => launch(ForceDialog, { record })}
    >
      {t('Force')}
    </PermittedButton>
  );
}

export function ExtendButton({ record }: { record: GuestMaintenance }): ReactNode {
  const t = useT();
  const launch = useOverlay();
  if (!canBeExtended(record)) return null;
  return (
    <PermittedButton
      variant="secondary"
      access={rightsToChange(record)}
      onClick={() => launch(ExtendDialog, { record })}
    >
      {t('Extend deadline')}
    </PermittedButton>
  );
}
