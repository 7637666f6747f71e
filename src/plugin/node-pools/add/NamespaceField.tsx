import type { ReactNode } from 'react';
import { SelectField } from '../../shared/forms/fields';
import type { StepProps } from './steps';

/** A mixed pool chooses among the namespaces that the chart allows. A native one has no choice. */
export function NamespaceField({
  state,
  form,
  change,
  ...text
}: StepProps & { label: string; help: string }): ReactNode {
  if (!form.isHybrid) return null;
  const namespaces = new Set([...(state.report?.hybrid?.namespaces ?? []), form.namespace]);
  return (
    <SelectField
      label={text.label}
      help={text.help}
      value={form.namespace}
      choices={[...namespaces].map((value) => ({ value, label: value }))}
      onChange={(namespace) => change({ namespace, network: '' })}
    />
  );
}
