import { type Action, type ExtensionHook, useOverlay } from '@openshift-console/dynamic-plugin-sdk';
import { useMemo } from 'react';
import { GuestMaintenances, HostMaintenances } from '../api/ours/maintenance';
import type { Node } from '../api/upstream/kubernetes';
import { currentOf, isEnding, type Maintenance } from '../core/records/maintenance';
import { MaintainGuestDialog } from './guest/dialogs';
import { type ListedVirtualMachine, whyNoGuest } from './guest/eligibility';
import { MaintainHostDialog } from './host/dialogs';
import { EndDialog } from './maintenance/dialogs';
import { endLabel, whyEnded } from './maintenance/ending';
import { rightsToChange, rightsToMaintainGuest, rightsToMaintainHost } from './maintenance/rights';
import { usePermissions } from './shared/cluster/permissions';
import { useList } from './shared/cluster/watch';
import { type Translate, useT } from './shared/i18n';

// A menu waits for every provider, so these always report that they are loaded, and offer "Maintain" until a watch
// says otherwise. All the rows of a list ask for the same watch, which the console shares.

type Launch = ReturnType<typeof useOverlay>;

const endAction = (t: Translate, launch: Launch, record: Maintenance): Action => ({
  id: 'guest-drain-end',
  label: endLabel(t, record),
  cta: () => launch(EndDialog, { record }),
});

/** An action's own `accessReview` would check only one right, and grey the item without a word. */
const guarded = (action: Action, isAllowed: boolean, whyNot: string | undefined): Action => ({
  ...action,
  disabled: !isAllowed || whyNot !== undefined,
  // The console's menus show the tooltip, and kubevirt-plugin's the description.
  disabledTooltip: whyNot,
  description: whyNot,
});

export const useHostActions: ExtensionHook<Action[], Node> = ({ metadata: { name } }) => {
  const t = useT();
  const launch = useOverlay();
  const latest = currentOf(useList(HostMaintenances).data, name);
  // An ended host may stay off for long, and can be maintained again meanwhile.
  const current = latest && !isEnding(latest) ? latest : undefined;
  const { isAllowed, whyNot } = usePermissions(current ? rightsToChange(current) : rightsToMaintainHost(name));
  return useMemo(() => {
    const maintain: Action = {
      id: 'guest-drain-maintain',
      label: t('Maintain with guest drain'),
      cta: () => launch(MaintainHostDialog, { host: name }),
    };
    const action = guarded(current ? endAction(t, launch, current) : maintain, isAllowed, whyNot);
    return [[{ ...action, insertAfter: ['mark-as-unschedulable', 'mark-as-schedulable'] }], true, undefined];
  }, [t, launch, name, current, isAllowed, whyNot]);
};

export const useVirtualMachineActions: ExtensionHook<Action[], ListedVirtualMachine> = (vm) => {
  const t = useT();
  const launch = useOverlay();
  const { namespace, name } = vm.metadata;
  const objection = whyNoGuest(t, vm);
  const current = currentOf(useList(GuestMaintenances, objection ? null : { namespace }).data, name);
  const { isAllowed, whyNot } = usePermissions(current ? rightsToChange(current) : rightsToMaintainGuest(vm.metadata));
  return useMemo(() => {
    const maintain: Action = {
      id: 'guest-drain-maintain',
      label: t('Maintain with guest drain'),
      cta: () => launch(MaintainGuestDialog, { vm: { namespace, name } }),
    };
    const obstacle = current ? whyEnded(t, current) : objection;
    const action = guarded(current ? endAction(t, launch, current) : maintain, isAllowed, obstacle ?? whyNot);
    return [[action], true, undefined];
  }, [t, launch, namespace, name, objection, current, isAllowed, whyNot]);
};
