import type { ReactNode } from 'react';
import { type GuestMaintenance, GuestMaintenances } from '../../api/ours/maintenance';
import { type VirtualMachine, VirtualMachines } from '../../api/upstream/kubevirt';
import { isHalted } from '../../core/objects/vms';
import { effectOfEnding, standingCauseOf } from '../../core/records/ending';
import { vmOf } from '../../core/requests/records';
import { endingForm, whyEnded } from '../maintenance/ending';
import { endEffectHelp, withdrawalHelp } from '../maintenance/text/labels';
import { accessTo } from '../shared/cluster/permissions';
import { useSubject } from '../shared/cluster/useSubject';
import { useObject } from '../shared/cluster/watch';
import { setSpec } from '../shared/cluster/write';
import { type DialogProps, FormDialog } from '../shared/forms/FormDialog';
import { useT } from '../shared/i18n';
import { InlineAlert } from '../shared/InlineAlert';
import { Subtle } from '../shared/Subtle';

/** What KubeVirt's Start does to a halted VM, and refuses to do while the VM still runs. */
const unhalt = (vm: VirtualMachine): Promise<void> =>
  vm.spec.runStrategy
    ? setSpec(VirtualMachines, vm, 'runStrategy', 'Always')
    : setSpec(VirtualMachines, vm, 'running', true);

export function EndGuestDialog({
  record: opened,
  closeOverlay,
}: DialogProps & { record: GuestMaintenance }): ReactNode {
  const t = useT();
  const subject = useSubject(GuestMaintenances, opened, {
    facts: (record) => [effectOfEnding(record), standingCauseOf(record)],
    whyOver: (record) => whyEnded(t, record),
  });
  const { namespace, name } = vmOf(opened);
  const { data: vm, state } = useObject(VirtualMachines, { namespace, name });
  const effect = effectOfEnding(subject.object, vm);
  const cause = standingCauseOf(subject.object);
  const form = { ...endingForm(t, subject), canSubmit: state !== 'loading', closeOverlay };

  // Cancelling would only make way for another drain, since the stop stands.
  if (cause === 'VMStop' && vm && isHalted(vm)) {
    return (
      <FormDialog
        {...form}
        title={t('Cancel the stop of {{name}}?', { name })}
        submitLabel={t('Cancel the stop')}
        access={[accessTo('patch', VirtualMachines, namespace, name)]}
        onSubmit={() => unhalt(vm)}
      >
        <p>{t('Someone stopped the VM, and it waits for this drain. Its run strategy is set back to Always.')}</p>
        <p>
          {subject.object.status?.trigger === 'VMStop'
            ? endEffectHelp(t, effect)
            : t('The maintenance goes on, because something else began it.')}
        </p>
      </FormDialog>
    );
  }
  return (
    <FormDialog {...form}>
      {effect === 'StaysStopped' ? (
        <InlineAlert variant="warning" title={t('The VM stays stopped')}>
          {endEffectHelp(t, effect)}
        </InlineAlert>
      ) : (
        <p>{endEffectHelp(t, effect)}</p>
      )}
      <Subtle>{t('The record is kept, with your name.')}</Subtle>
      {cause && (
        <InlineAlert variant="warning" title={t('What started this will start it again')}>
          {withdrawalHelp(t, cause)}
        </InlineAlert>
      )}
    </FormDialog>
  );
}
