import { type ReactNode, useState } from 'react';
import { type GuestMaintenance, GuestMaintenances } from '../../api/ours/maintenance';
import { parseTimeSpan } from '../../core/objects/input';
import { useObject } from '../shared/cluster/watch';
import { setSpec } from '../shared/cluster/write';
import { TextField } from '../shared/forms/fields';
import { type DialogProps, FormDialog } from '../shared/forms/FormDialog';
import { useT } from '../shared/i18n';
import { InlineAlert } from '../shared/InlineAlert';
import { canBeExtended, extensionOf } from './deadline';

export default function ExtendDialog({
  record: opened,
  closeOverlay,
}: DialogProps & { record: GuestMaintenance }): ReactNode {
  const t = useT();
  const [typed, setTyped] = useState('30m');
  // Someone else may extend the deadline, or the drain may finish, behind the dialog.
  const record = useObject(GuestMaintenances, opened.metadata).data ?? opened;
  const more = parseTimeSpan(typed) ?? '0s';
  return (
    <FormDialog
      title={t('Give the drain of {{name}} more time?', { name: record.spec.virtualMachineName })}
      submitLabel={t('Extend deadline')}
      canSubmit={canBeExtended(record) && more !== '0s'}
      onSubmit={() => setSpec(GuestMaintenances, opened, 'extendBy', extensionOf(record, more, Date.now()))}
      closeOverlay={closeOverlay}
    >
      {!canBeExtended(record) && <InlineAlert title={t('The drain no longer has a deadline')} />}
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
