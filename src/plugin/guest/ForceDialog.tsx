import { type ReactNode, useState } from 'react';
import { keyOf } from '../../api/object';
import { type GuestMaintenance, GuestMaintenances, type GuestStatus } from '../../api/ours/maintenance';
import { canBeForced, keepsPodsWhenForced } from '../../core/records/maintenance';
import { isValidReason, ReasonField } from '../maintenance/ReasonField';
import { rightsToForce } from '../maintenance/rights';
import { useSubject } from '../shared/cluster/useSubject';
import { type DialogProps, FormDialog } from '../shared/forms/FormDialog';
import { useT } from '../shared/i18n';
import { InlineAlert } from '../shared/InlineAlert';
import { NameList } from '../shared/NameList';

function Losses({ status }: { status: GuestStatus }): ReactNode {
  const t = useT();
  const { phase, pods, remainingPods = [], blockers = [] } = status;
  if (keepsPodsWhenForced(status)) {
    return (
      <InlineAlert title={t('The pods keep running while the VM migrates')}>
        {t("If every attempt fails and the tenant's policy restarts the VM instead, they are cut short.")}
      </InlineAlert>
    );
  }
  const volumes = blockers.flatMap(({ reason, object }) =>
    reason === 'VolumeAttached' && object ? [object.name] : [],
  );
  // An unreachable guest is unknown, never empty, and one that is still queued has not been drained at all.
  const isKnown = pods && phase === 'Draining' && !blockers.some(({ reason }) => reason === 'TenantUnreachable');
  const title = isKnown
    ? t('{{count}} pods will be cut short', {
        count: pods.remaining,
        defaultValue_one: '{{count}} pod will be cut short',
      })
    : t('Every pod that is still on the guest will be cut short');
  return (
    <InlineAlert variant="danger" title={title}>
      <NameList names={remainingPods.map(keyOf)} total={pods?.remaining} />
      {volumes.length > 0 && <p>{t('These volumes are still attached, and may lose data:')}</p>}
      <NameList names={volumes} />
    </InlineAlert>
  );
}

export default function ForceDialog({
  record: opened,
  closeOverlay,
}: DialogProps & { record: GuestMaintenance }): ReactNode {
  const t = useT();
  const [reason, setReason] = useState('');
  // The drain goes on behind the dialog, and what would be lost shrinks with it.
  const subject = useSubject(GuestMaintenances, opened, {
    facts: ({ status }) => keepsPodsWhenForced(status),
    whyOver: (record) => (canBeForced(record) ? undefined : t('The wait is over, so there is nothing to force')),
  });
  const record = subject.object;
  return (
    <FormDialog
      isDanger
      title={t('Force the maintenance of {{name}}?', { name: record.spec.virtualMachineName })}
      description={t(
        "The VM goes ahead without waiting for its guest, for disruption budgets or for the tenant's other nodes. This cannot be undone.",
      )}
      submitLabel={t('Force')}
      subject={subject}
      access={rightsToForce(record)}
      canSubmit={isValidReason(reason)}
      onSubmit={() => subject.setSpec('force', { reason: reason.trim() })}
      closeOverlay={closeOverlay}
    >
      <Losses status={record.status ?? {}} />
      <ReasonField value={reason} onChange={setReason} help={t('Kept on record with your name and what was lost.')} />
    </FormDialog>
  );
}
