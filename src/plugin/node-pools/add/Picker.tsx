import type { ReactNode } from 'react';
import type { Watch } from '../../shared/cluster/watch';
import { messageOf } from '../../shared/cluster/write';
import { type FieldProps, SelectField, TextField } from '../../shared/forms/fields';
import { type Translate, useT } from '../../shared/i18n';

/** Why a list that is not loading has nothing to offer. */
export function whyUnlisted(t: Translate, { state, resource, error }: Watch<unknown>): string | undefined {
  const { kind, plural, apiVersion } = resource;
  if (state === 'forbidden') return t('You may not list {{plural}}, so none can be offered.', { plural });
  if (state === 'failed') return messageOf(error);
  if (state !== 'notInstalled') return undefined;
  return t('This cluster has no {{kind}} API. Install the operator that provides {{apiVersion}}.', {
    kind,
    apiVersion,
  });
}

interface Props extends FieldProps<string> {
  source: Watch<unknown>;
  names: string[];
  /** What the empty value means. */
  emptyLabel: string;
  isElsewhere: boolean;
}

/** A choice from the cluster, or a text field for someone who cannot see the list. */
export function Picker({ source, names, emptyLabel, isElsewhere, ...field }: Props): ReactNode {
  const t = useT();
  const reason = isElsewhere ? t('The VMs run on another cluster, so enter the name.') : whyUnlisted(t, source);
  if (reason) return <TextField {...field} placeholder={field.isRequired ? undefined : emptyLabel} help={reason} />;
  const choices = [...new Set([...names, field.value])].filter(Boolean).map((value) => ({ value, label: value }));
  return (
    <SelectField {...field} choices={[{ value: '', label: emptyLabel, isDisabled: field.isRequired }, ...choices]} />
  );
}
