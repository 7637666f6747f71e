import type { ReactNode } from 'react';
import type { Ref } from '../../api/object';
import { Nodes } from '../../api/upstream/kubernetes';
import { VirtualMachineInstances } from '../../api/upstream/kubevirt';
import { isOpen } from '../../core/objects/nodes';
import { useList, useObject } from '../shared/cluster/watch';
import { type FieldProps, SelectField, TextField } from '../shared/forms/fields';
import { useT } from '../shared/i18n';
import { compareNames } from '../shared/order';

interface Props extends Pick<FieldProps<string>, 'value' | 'onChange' | 'error'> {
  vm: Ref;
}

/** A choice of hosts, or a name to type for those who may not list Nodes. Empty leaves it to the scheduler. */
export function TargetHostField({ vm, ...props }: Props): ReactNode {
  const t = useT();
  const hosts = useList(Nodes);
  const current = useObject(VirtualMachineInstances, vm).data?.status?.nodeName;
  const field = { ...props, label: t('Migrate to') };
  if (hosts.error && hosts.data.length === 0) return <TextField {...field} placeholder={t('Any host with room')} />;
  const others = hosts.data
    .filter(({ metadata }) => metadata.name !== current)
    .map((host) => ({ value: host.metadata.name, label: host.metadata.name, isDisabled: !isOpen(host) }))
    .sort((a, b) => compareNames(a.value, b.value));
  return <SelectField {...field} choices={[{ value: '', label: t('Any host with room') }, ...others]} />;
}
