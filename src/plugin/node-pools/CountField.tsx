import { NumberInput } from '@patternfly/react-core';
import { type ReactNode, useId } from 'react';
import { Field, type FieldProps } from '../shared/fields';
import { useT } from '../shared/i18n';
import { parseCount, type Range } from './input';

/** The console's spinner. Its value is text, so that a half-typed number is kept. */
export function CountField({ range, ...props }: FieldProps<string> & { range: Range }): ReactNode {
  const t = useT();
  const id = useId();
  const { label, value, onChange } = props;
  const [min, max] = range;
  const count = parseCount(value, range);
  const error = count === undefined ? t('Enter a whole number from {{min}} to {{max}}.', { min, max }) : props.error;
  const step = (by: number): void => onChange(String(count === undefined ? min : count + by));
  return (
    <Field id={id} {...props} error={error}>
      <NumberInput
        value={count ?? ''}
        min={count === undefined ? undefined : min}
        max={max}
        widthChars={5}
        validated={error ? 'error' : 'default'}
        onMinus={() => step(-1)}
        onPlus={() => step(1)}
        onChange={({ currentTarget }) => onChange(currentTarget.value)}
        onBlur={() => undefined}
        inputAriaLabel={label}
        minusBtnAriaLabel={t('Decrease {{label}}', { label })}
        plusBtnAriaLabel={t('Increase {{label}}', { label })}
        inputProps={{ id, value, type: 'text', inputMode: 'numeric', 'aria-describedby': `${id}-help` }}
      />
    </Field>
  );
}
