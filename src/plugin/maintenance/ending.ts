import { isCancellation, isEnding, isUnfinished, type Maintenance, targetOf } from '../../core/records/maintenance';
import type { Subject } from '../shared/cluster/useSubject';
import type { FormDialogProps } from '../shared/forms/FormDialog';
import type { Translate } from '../shared/i18n';
import { rightsToChange } from './rights';

export const endLabel = (t: Translate, record: Maintenance): string =>
  isCancellation(record) ? t('Cancel maintenance') : t('End maintenance');

/** Undefined while the maintenance can still be changed. */
export function whyEnded(t: Translate, record: Maintenance): string | undefined {
  if (!isUnfinished(record)) return t('The maintenance is already over');
  return isEnding(record) ? t('The maintenance is already ending') : undefined;
}

/** What the dialogs that end a host's and a VM's maintenance have in common. */
export function endingForm(t: Translate, subject: Subject<Maintenance>): Omit<FormDialogProps, 'closeOverlay'> {
  const { object: record } = subject;
  const name = targetOf(record);
  return {
    title: isCancellation(record)
      ? t('Cancel the maintenance of {{name}}?', { name })
      : t('End the maintenance of {{name}}?', { name }),
    submitLabel: endLabel(t, record),
    cancelLabel: t('Keep it'),
    subject,
    access: rightsToChange(record),
    onSubmit: () => subject.setSpec('ended', true),
  };
}
