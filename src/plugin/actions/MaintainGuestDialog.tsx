import { type ReactNode, useState } from 'react';
import { VirtualMachines } from '../../api/upstream/kubevirt';
import { GuestMaintenances } from '../../api/ours/maintenance';
import type { Ref } from '../../api/object';
import { type Action, ACTIONS } from '../../api/ours/reasons';
import { TenantPlan } from '../maintenance/TenantPlan';
import { actionHelp, actionLabel, outcomeLabel } from '../maintenance/text/labels';
import { SelectField } from '../shared/fields';
import type { DialogProps } from '../shared/FormDialog';
import { useT } from '../shared/i18n';
import { InlineAlert } from '../shared/InlineAlert';
import { MAINTENANCE_TAB, pathOf } from '../shared/paths';
import { Preview } from '../shared/Preview';
import { useDryRun } from '../shared/useDryRun';
import { withDetail } from '../shared/vocabulary';
import { MaintainDialog } from './MaintainDialog';

export default function MaintainGuestDialog({ vm, closeOverlay }: DialogProps & { vm: Ref }): ReactNode {
  const t = useT();
  const [action, setAction] = useState<Action>('Auto');
  const spec = { virtualMachineName: vm.name, action };
  const { plan, error } = useDryRun(GuestMaintenances, spec, vm.namespace);
  const { outcome: refusal, tenant, ...guest } = plan?.status ?? {};
  return (
    <MaintainDialog
      resource={GuestMaintenances}
      target={vm}
      spec={spec}
      description={t('The guest is cordoned and drained before anything happens to its VM.')}
      progressPath={pathOf(VirtualMachines, vm, MAINTENANCE_TAB)}
      canStart={!refusal}
      closeOverlay={closeOverlay}
    >
      <SelectField
        label={t('After the drain')}
        value={action}
        onChange={setAction}
        choices={ACTIONS.map((value) => ({ value, label: actionLabel(t, value) }))}
        help={actionHelp(t, action)}
      />
      <Preview plan={plan} error={error}>
        {refusal ? (
          <InlineAlert variant="danger" title={withDetail(outcomeLabel(t, refusal.reason), refusal.detail)} />
        ) : (
          <TenantPlan tenant={tenant} guests={[{ ...guest, virtualMachine: vm.name }]} />
        )}
      </Preview>
    </MaintainDialog>
  );
}
