import type { ReactNode } from 'react';
import { COMMAND_ANNOTATION } from '../../api/ours/labels';
import type { HostMaintenance } from '../../api/ours/maintenance';
import { canBeEnded } from '../../core/records/maintenance';
import { useT } from '../shared/i18n';
import { InlineAlert } from '../shared/InlineAlert';

/** `oc guest-drain rollout -- COMMAND` is at work on the host. */
export const hasCommand = (record: HostMaintenance | undefined): boolean =>
  record !== undefined && canBeEnded(record) && Boolean(record.metadata.annotations?.[COMMAND_ANNOTATION]);

/** For each dialog that would give the host back. */
export function CommandAlert({ record }: { record: HostMaintenance | undefined }): ReactNode {
  const t = useT();
  if (!hasCommand(record)) return null;
  return (
    <InlineAlert variant="danger" title={`${record?.spec.nodeName}: ${t('A command is still working on this host')}`}>
      {t('If it reboots the host after VMs have returned, their workloads are lost. It ends the maintenance itself.')}
    </InlineAlert>
  );
}
