import { useOverlay } from '@openshift-console/dynamic-plugin-sdk';
import type { ReactNode } from 'react';
import { type GuestMaintenance, GuestMaintenances, HostMaintenances } from '../../api/ours/maintenance';
import { isDeleting, type Ref } from '../../api/object';
import { canBeForced, isActive, isForHost, type Maintenance, resourceOf } from '../maintenance/records';
import { useT } from '../shared/i18n';
import { accessTo } from '../shared/permissions';
import { PermittedButton } from '../shared/PermittedButton';
import { EndDialog, ForceDialog, MaintainGuestDialog, MaintainHostDialog } from './dialogs';

export function MaintainHostButton({ host }: { host: string }): ReactNode {
  const t = useT();
  const launch = useOverlay();
  return (
    <PermittedButton access={accessTo('create', HostMaintenances)} onClick={() => launch(MaintainHostDialog, { host })}>
      {t('Maintain with guest drain')}
    </PermittedButton>
  );
}

export function MaintainGuestButton({ vm }: { vm: Ref }): ReactNode {
  const t = useT();
  const launch = useOverlay();
  return (
    <PermittedButton
      access={accessTo('create', GuestMaintenances, vm.namespace)}
      onClick={() => launch(MaintainGuestDialog, { vm })}
    >
      {t('Maintain with guest drain')}
    </PermittedButton>
  );
}

export function EndButton({ record }: { record: Maintenance }): ReactNode {
  const t = useT();
  const launch = useOverlay();
  if (!isActive(record) || isDeleting(record)) return null;
  const isCancellation = !isForHost(record) && record.status?.phase !== 'Held';
  return (
    <PermittedButton
      variant="secondary"
      access={accessTo('delete', resourceOf(record), record.metadata.namespace)}
      onClick={() => launch(EndDialog, { record })}
    >
      {isCancellation ? t('Cancel maintenance') : t('End maintenance')}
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
      access={accessTo('force', GuestMaintenances, record.metadata.namespace)}
      onClick={() => launch(ForceDialog, { record })}
    >
      {t('Force')}
    </PermittedButton>
  );
}
