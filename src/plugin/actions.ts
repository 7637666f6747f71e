import { type Action, type ExtensionHook, useOverlay } from '@openshift-console/dynamic-plugin-sdk';
import { useMemo } from 'react';
import { GuestMaintenances, HostMaintenances } from '../api/ours/maintenance';
import type { Node } from '../api/upstream/kubernetes';
import { currentOf, isEnding, type Maintenance } from '../core/records/maintenance';
import { MaintainGuestDialog } from './guest/dialogs';
import { type ListedVirtualMachine, whyNoGuest } from './guest/eligibility';
import { MaintainHostDialog } from './host/dialogs';
import { EndDialog } from './maintenance/dialogs';
import { rightsToChange } from './maintenance/rights';
import { accessTo } from './shared/cluster/permissions';
import { useList } from './shared/cluster/watch';
import { type Translate, useT } from './shared/i18n';

// A menu waits for every provider, so these always report that they are loaded, and offer "Maintain" until a watch
// says otherwise. All the rows of a list ask for the same watch, which the console shares.

type Launch = ReturnType<typeof useOverlay>;

const endAction = (t: Translate, launch: Launch, record: Maintenance): Action => ({
  id: 'guest-drain-end',
  label: t('End maintenance'),
  cta: () => launch(EndDialog, { record }),
  disabled: isEnding(record),
  disabledTooltip: t('The maintenance is already ending'),
  accessReview: rightsToChange(record)[0],
});

export const useHostActions: ExtensionHook<Action[], Node> = ({ metadata: { name } }) => {
  const t = useT();
  const launch = useOverlay();
  const current = currentOf(useList(HostMaintenances).data, name);
  return useMemo(() => {
    const maintain: Action = {
      id: 'guest-drain-maintain',
      label: t('Maintain with guest drain'),
      cta: () => launch(MaintainHostDialog, { host: name }),
      accessReview: accessTo('create', HostMaintenances),
    };
    // An ended host may stay off for long, and can be maintained again meanwhile.
    const action = current && !isEnding(current) ? endAction(t, launch, current) : maintain;
    return [[{ ...action, insertAfter: ['mark-as-unschedulable', 'mark-as-schedulable'] }], true, undefined];
  }, [t, launch, name, current]);
};

export const useVirtualMachineActions: ExtensionHook<Action[], ListedVirtualMachine> = (vm) => {
  const t = useT();
  const launch = useOverlay();
  const { namespace, name } = vm.metadata;
  const objection = whyNoGuest(t, vm);
  const current = currentOf(useList(GuestMaintenances, objection ? null : { namespace }).data, name);
  return useMemo(() => {
    const maintain: Action = {
      id: 'guest-drain-maintain',
      label: t('Maintain with guest drain'),
      cta: () => launch(MaintainGuestDialog, { vm: { namespace, name } }),
      disabled: objection !== undefined,
      // The console's menus show the tooltip, and kubevirt-plugin's the description.
      disabledTooltip: objection,
      description: objection,
      accessReview: accessTo('create', GuestMaintenances, namespace),
    };
    return [[current ? endAction(t, launch, current) : maintain], true, undefined];
  }, [t, launch, namespace, name, objection, current]);
};
