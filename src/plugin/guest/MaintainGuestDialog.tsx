import { type ReactNode, useState } from 'react';
import type { Ref } from '../../api/object';
import { GuestMaintenances } from '../../api/ours/maintenance';
import { type Action, ACTIONS } from '../../api/ours/reasons';
import { VirtualMachines } from '../../api/upstream/kubevirt';
import { parseObjectName } from '../../core/objects/input';
import { downtimeOfGuest } from '../maintenance/downtime';
import { MaintainDialog } from '../maintenance/MaintainDialog';
import { Outages } from '../maintenance/Outages';
import { rightsToMaintainGuest } from '../maintenance/rights';
import { TenantPlan } from '../maintenance/TenantPlan';
import { actionHelp, actionLabel, outcomeLabel } from '../maintenance/text/labels';
import { usePermissions } from '../shared/cluster/permissions';
import { useDryRun } from '../shared/cluster/useDryRun';
import { SelectField } from '../shared/forms/fields';
import type { DialogProps } from '../shared/forms/FormDialog';
import { Preview } from '../shared/forms/Preview';
import { useT } from '../shared/i18n';
import { InlineAlert } from '../shared/InlineAlert';
import { MAINTENANCE_TAB, pathOf } from '../shared/paths';
import { withDetail } from '../shared/vocabulary';
import { TargetHostField } from './TargetHostField';

export default function MaintainGuestDialog({ vm, closeOverlay }: DialogProps & { vm: Ref }): ReactNode {
  const t = useT();
  const [action, setAction] = useState<Action>('Auto');
  const [typedHost, setHost] = useState('');
  const mayMigrate = action === 'Auto' || action === 'LiveMigrate';
  const targetHost = mayMigrate ? parseObjectName(typedHost) : undefined;
  const isBadHost = mayMigrate && typedHost.trim() !== '' && !targetHost;
  const spec = { virtualMachineName: vm.name, action, targetHost };
  const access = rightsToMaintainGuest(vm, action);
  const { whyNot } = usePermissions(access);
  const { plan, error } = useDryRun(GuestMaintenances, isBadHost || whyNot ? undefined : spec, vm.namespace);
  const { outcome: refusal, tenant, ...guest } = plan?.status ?? {};
  return (
    <MaintainDialog
      resource={GuestMaintenances}
      target={vm}
      spec={spec}
      access={access}
      description={t('The guest is cordoned and drained before anything happens to its VM.')}
      progressPath={pathOf(VirtualMachines, vm, MAINTENANCE_TAB)}
      canStart={!refusal && !isBadHost}
      closeOverlay={closeOverlay}
      fields={
        <>
          <SelectField
            label={t('After the drain')}
            value={action}
            onChange={setAction}
            choices={ACTIONS.map((value) => ({ value, label: actionLabel(t, value) }))}
            help={actionHelp(t, action)}
          />
          {mayMigrate && (
            <TargetHostField
              vm={vm}
              value={typedHost}
              onChange={setHost}
              error={
                isBadHost ? t('Use letters, digits, dashes and dots, with a letter or digit at each end.') : undefined
              }
            />
          )}
        </>
      }
    >
      <Preview plan={plan} error={whyNot ?? error}>
        {refusal ? (
          <InlineAlert variant="danger" title={withDetail(outcomeLabel(t, refusal.reason), refusal.detail)} />
        ) : (
          <>
            <Outages {...downtimeOfGuest(guest)} />
            <TenantPlan tenant={tenant} guests={[{ ...guest, virtualMachine: vm.name }]} />
          </>
        )}
      </Preview>
    </MaintainDialog>
  );
}
