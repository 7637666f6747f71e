import type { ReactNode } from 'react';
import { ROLLOUT_LABEL } from '../../api/ours/labels';
import { type HostMaintenance, HostMaintenances } from '../../api/ours/maintenance';
import { isCancellation, isForHost, type Maintenance } from '../../core/records/maintenance';
import { EndGuestDialog } from '../guest/EndGuestDialog';
import { CommandAlert, hasCommand } from '../host/CommandAlert';
import { useSubject } from '../shared/cluster/useSubject';
import { type DialogProps, FormDialog } from '../shared/forms/FormDialog';
import { useT } from '../shared/i18n';
import { Subtle } from '../shared/Subtle';
import { endingForm, whyEnded } from './ending';

function EndHostDialog({ record: opened, closeOverlay }: DialogProps & { record: HostMaintenance }): ReactNode {
  const t = useT();
  const subject = useSubject(HostMaintenances, opened, {
    facts: (record) => [isCancellation(record), record.status?.safeAt, hasCommand(record)],
    whyOver: (record) => whyEnded(t, record),
  });
  const { metadata, status } = subject.object;
  return (
    <FormDialog {...endingForm(t, subject)} closeOverlay={closeOverlay}>
      {isCancellation(subject.object) ? (
        <p>{t('The work has not begun, so there is nothing to undo.')}</p>
      ) : (
        <>
          <p>
            {t(
              'The host takes workloads again, and VMs that were stopped for it start. Drains under way are cancelled. VMs that have moved stay where they are.',
            )}
          </p>
          <p>{t('A host that is off stays cordoned until it is Ready.')}</p>
        </>
      )}
      {metadata.labels?.[ROLLOUT_LABEL] && (
        <p>
          {status?.safeAt
            ? t('Its rollout counts the host as done, and goes on.')
            : t('Its rollout skips the host, and goes on.')}
        </p>
      )}
      <CommandAlert record={subject.object} />
      <Subtle>{t('The record is kept, with your name.')}</Subtle>
    </FormDialog>
  );
}

/** Ends a host's maintenance, ends a hold, or cancels. The request stays as a record. */
export default function EndDialog({ record, closeOverlay }: DialogProps & { record: Maintenance }): ReactNode {
  return isForHost(record) ? (
    <EndHostDialog record={record} closeOverlay={closeOverlay} />
  ) : (
    <EndGuestDialog record={record} closeOverlay={closeOverlay} />
  );
}
