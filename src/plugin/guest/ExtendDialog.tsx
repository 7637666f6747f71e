import { type ReactNode, useState } from 'react';
import { type GuestMaintenance, GuestMaintenances } from '../../api/ours/maintenance';
import { parseTimeSpan } from '../../core/objects/input';
import { rightsToChange } from '../maintenance/rights';
import { useSubject } from '../shared/cluster/useSubject';
import { TextField } from '../shared/forms/fields';
import { type DialogProps, FormDialog } from '../shared/forms/FormDialog';
import { useT } from '../shared/i18n';
import { formatTime } from '../shared/time';
import { canBeExtended, extensionOf } from './deadline';

export default function ExtendDialog({
  record: opened,
  closeOverlay,
}: DialogProps & { record: GuestMaintenance }): ReactNode {
  const t = useT();
  const [typed, setTyped] = useState('30m');
  const subject = useSubject(GuestMaintenances, opened, {
    whyOver: (record) => (canBeExtended(record) ? undefined : t('The drain no longer has a deadline')),
  });
  const record = subject.object;
  const deadline = record.status?.deadline;
  const more = parseTimeSpan(typed) ?? '0s';
  return (
    <FormDialog
      title={t('Give the drain of {{name}} more time?', { name: record.spec.virtualMachineName })}
      submitLabel={t('Extend deadline')}
      subject={subject}
      access={rightsToChange(record)}
      canSubmit={more !== '0s'}
      onSubmit={() => subject.setSpec('extendBy', extensionOf(record, more, Date.now()))}
      closeOverlay={closeOverlay}
    >
      {deadline && <p>{t('The deadline is {{time}}.', { time: formatTime(deadline) })}</p>}
      <TextField
        label={t('More time')}
        isRequired
        autoFocus
        value={typed}
        onChange={setTyped}
        help={t('Counted from the deadline, or from now if that has passed.')}
        error={more === '0s' ? t('Enter a duration with units, such as 90s or 1h30m.') : undefined}
      />
    </FormDialog>
  );
}
