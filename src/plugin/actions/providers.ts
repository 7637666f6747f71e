import { type Action, type ExtensionHook, useOverlay } from '@openshift-console/dynamic-plugin-sdk';
import { useMemo } from 'react';
import type { Node } from '../../api/upstream/kubernetes';
import { GuestMaintenances, HostMaintenances } from '../../api/ours/maintenance';
import { isDeleting } from '../../api/object';
import { currentOf, type Maintenance, resourceOf } from '../maintenance/records';
import { type Translate, useT } from '../shared/i18n';
import { accessTo } from '../shared/permissions';
import { useList } from '../shared/watch';
import { EndDialog, MaintainGuestDialog, MaintainHostDialog } from './dialogs';
import { type ListedVirtualMachine, whyNoGuest } from './eligibility';

// A menu waits for every provider, so these always report that they are loaded, and offer "Maintain" until a watch
// says otherwise. All the rows of a list ask for the same watch, which the console shares.

type Launch = ReturnType<typeof useOverlay>;

const endAction = (t: Translate, launch: Launch, record: Maintenance): Action => ({
  id: 'guest-drain-end',
  label: t('End maintenance'),
  cta: () => launch(EndDialog, { record }),
  disabled: isDeleting(record),
  disabledTooltip: t('The maintenance is already ending'),
  accessReview: accessTo('delete', resourceOf(record), record.metadata.namespace),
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
    const action = current ? endAction(t, launch, current) : maintain;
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
