import { Checkbox, ExpandableSection, Stack } from '@patternfly/react-core';
import type { ReactNode } from 'react';
import { parseQuantity } from '../../../core/objects/units';
import { TextField } from '../../shared/forms/fields';
import { type Translate, useT } from '../../shared/i18n';
import { useId } from '../../shared/useId';
import { CountField } from '../CountField';
import { parseSize } from '../input';
import { formatAmount } from '../text/labels';
import { CORES } from './form';
import { NamespaceField } from './NamespaceField';
import { Picker } from './Picker';
import { bind, type StepProps } from './steps';

/** Shows how the text was understood, since 16G is less than 16Gi. */
function echo(t: Translate, text: string): string {
  const bytes = parseQuantity(parseSize(text) ?? '');
  return bytes ? formatAmount(t, 'memory', bytes) : t('Enter a size with a unit, such as 16Gi, 16 GiB or 16G.');
}

function networkHelp(t: Translate, { form, inventory: { networks } }: StepProps): string {
  if (!form.isHybrid) return t("Choose the network of the tenant's other VMs, or nodes may not reach each other.");
  if (networks.state === 'ready' && networks.data.length === 0) {
    return t('There is none. Create a NetworkAttachmentDefinition in {{namespace}} that reaches the servers.', {
      namespace: form.namespace,
    });
  }
  return t("It must reach the tenant's servers without NAT, and have DHCP.");
}

export function VirtualMachinesStep(props: StepProps): ReactNode {
  const { form, change, inventory } = props;
  const { networks, storageClasses, isElsewhere } = inventory;
  const t = useT();
  const id = useId();
  return (
    <>
      <NamespaceField {...props} label={t('Namespace')} help={t('Where the VMs run.')} />
      <Picker
        label={t('Network')}
        isRequired={form.isHybrid}
        {...bind(t, props, 'network')}
        help={networkHelp(t, props)}
        source={networks}
        names={networks.data}
        emptyLabel={form.isHybrid ? t('Select a network') : t('Pod network')}
        isElsewhere={isElsewhere}
      />
      {!form.isHybrid && form.network && (
        <Checkbox
          id={id}
          label={t('Also attach the pod network')}
          description={t('A tenant with VMs on the pod network cannot take bare metal.')}
          isChecked={form.keepsPodNetwork}
          onChange={(_event, keepsPodNetwork) => change({ keepsPodNetwork })}
        />
      )}
      <div className="guest-drain-pools__sizes">
        <CountField label={t('Cores')} range={CORES} value={form.cores} onChange={(cores) => change({ cores })} />
        <TextField isRequired label={t('Memory')} {...bind(t, props, 'memory')} help={echo(t, form.memory)} />
        <TextField isRequired label={t('Disk size')} {...bind(t, props, 'diskSize')} help={echo(t, form.diskSize)} />
      </div>
      <Picker
        label={t('Storage class')}
        {...bind(t, props, 'storageClass')}
        source={storageClasses}
        names={storageClasses.data.map(({ metadata }) => metadata.name)}
        emptyLabel={t("The cluster's default")}
        isElsewhere={isElsewhere}
      />
      <ExpandableSection toggleText={t('More options')}>
        <Stack hasGutter>
          <TextField
            label={t('Host selector')}
            {...bind(t, props, 'selector')}
            help={t('The VMs run only on hosts with these labels, given as key=value.')}
          />
          {form.isHybrid && (
            <TextField
              label={t('Pull secret')}
              {...bind(t, props, 'pullSecretName')}
              help={t("A Secret in the tenant's Agent namespace. If empty, the one that its InfraEnv uses.")}
            />
          )}
        </Stack>
      </ExpandableSection>
    </>
  );
}
