import type { FieldProps } from '../../shared/forms/fields';
import type { Translate } from '../../shared/i18n';
import { labels } from '../../shared/vocabulary';
import type { TenantPools } from '../useTenantPools';
import { type FieldName, isValid, type PoolForm } from './form';
import type { Inventory } from './useInventory';

export interface StepProps {
  state: TenantPools;
  inventory: Inventory;
  form: PoolForm;
  change: (changes: Partial<PoolForm>) => void;
}

/** Counts are left out: their field words its own mistakes. */
type TextName = Exclude<FieldName, 'nodes' | 'cores'>;

const mistakeIn = labels<TextName>((t) => {
  const name = t('Use letters, digits, dashes and dots, with a letter or digit at each end.');
  const size = t('Enter a size with a unit, such as 16Gi, 16 GiB or 16G.');
  const labelList = t('Enter up to 50 labels as key=value, with commas between them and each key once.');
  return {
    name: t('Use up to 50 letters, digits and dashes, with a letter or digit at each end.'),
    namespace: name,
    memory: size,
    diskSize: size,
    storageClass: name,
    network: t('Enter a NetworkAttachmentDefinition as namespace/name.'),
    pullSecretName: name,
    selector: labelList,
    nodeLabels: labelList,
    taints: t('Enter up to 50 taints as key=value:effect. The effect is NoSchedule, PreferNoSchedule or NoExecute.'),
    releaseImage: t(
      'Enter a registry, a repository and a tag or digest, as in registry.example/ocp-release:4.22.3-multi.',
    ),
  };
});

/** Ties a field to the form. An empty one is not yet a mistake. */
export const bind = (
  t: Translate,
  { form, change }: StepProps,
  field: TextName,
): Pick<FieldProps<string>, 'value' | 'onChange' | 'error'> => ({
  value: form[field],
  onChange: (value) => change({ [field]: value }),
  error: form[field] && !isValid(form, field) ? mistakeIn(t, field) : undefined,
});
