import type { ReactNode } from 'react';
import { END_WHEN, type EndWhen } from '../../api/ours/reasons';
import { type FieldProps, SelectField } from '../shared/forms/fields';
import { useT } from '../shared/i18n';
import { endWhenHelp, endWhenLabel } from './text/labels';

export function EndWhenField(props: Pick<FieldProps<EndWhen>, 'label' | 'value' | 'onChange'>): ReactNode {
  const t = useT();
  const choices = END_WHEN.map((value) => ({ value, label: endWhenLabel(t, value) }));
  return <SelectField choices={choices} help={endWhenHelp(t, props.value)} {...props} />;
}
