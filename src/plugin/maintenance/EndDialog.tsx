import type { ReactNode } from 'react';
import { COMMAND_ANNOTATION, ROLLOUT_LABEL } from '../../api/ours/labels';
import { guestStatusOf, isForHost, type Maintenance, resourceOf, targetOf } from '../../core/records/maintenance';
import { setSpec } from '../shared/cluster/write';
import { type DialogProps, FormDialog } from '../shared/forms/FormDialog';
import { type Translate, useT } from '../shared/i18n';
import { InlineAlert } from '../shared/InlineAlert';
import { Subtle } from '../shared/Subtle';
import { rightsToChange } from './rights';
import { withdrawalHelp } from './text/labels';

function consequenceOf(t: Translate, record: Maintenance): string {
  if (isForHost(record)) {
    return t(
      'The host takes workloads again, and VMs that were stopped for it start. Drains under way are cancelled. VMs that have moved stay where they are.',
    );
  }
  if (record.status?.phase === 'Held')
    return t('The VM starts if it was stopped, and the guest takes workloads again.');
  return t('The work stops and the guest takes workloads again. Pods that have left stay where they are.');
}

/** Ends a host's maintenance, ends a hold, or cancels. The request stays as a record. */
export default function EndDialog({ record, closeOverlay }: DialogProps & { record: Maintenance }): ReactNode {
  const t = useT();
  const { trigger } = guestStatusOf(record);
  return (
    <FormDialog
      title={t('End the maintenance of {{name}}?', { name: targetOf(record) })}
      submitLabel={t('End maintenance')}
      cancelLabel={t('Keep it')}
      access={rightsToChange(record)}
      onSubmit={() => setSpec(resourceOf(record), record, 'ended', true)}
      closeOverlay={closeOverlay}
    >
      <p>{consequenceOf(t, record)}</p>
      {isForHost(record) && <p>{t('A host that is off stays cordoned until it is Ready.')}</p>}
      {isForHost(record) && record.metadata.labels?.[ROLLOUT_LABEL] && (
        <p>
          {record.status?.safeAt
            ? t('Its rollout counts the host as done, and goes on.')
            : t('Its rollout skips the host, and goes on.')}
        </p>
      )}
      {record.metadata.annotations?.[COMMAND_ANNOTATION] && (
        <InlineAlert variant="danger" title={t('A command is still working on this host')}>
          {t(
            'If it reboots the host after VMs have returned, their workloads are lost. It ends the maintenance itself.',
          )}
        </InlineAlert>
      )}
      <Subtle>{t('The record is kept, with your name.')}</Subtle>
      {trigger && trigger !== 'Request' && trigger !== 'Outside' && (
        <InlineAlert variant="warning" title={t('What started this will start it again')}>
          {withdrawalHelp(t, trigger)}
        </InlineAlert>
      )}
    </FormDialog>
  );
}
