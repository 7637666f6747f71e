import { NumberInput } from '@patternfly/react-core';
import type { ReactNode } from 'react';
import { parseCount, type Range } from '../../core/objects/input';
import { Field, type FieldProps } from '../shared/forms/fields';
import { useT } from '../shared/i18n';
import { useId } from '../shared/useId';

/** The console's spinner. A number out of range stays as it was typed, under an error. */
export function CountField({ range, ...props }: FieldProps<string> & { range: Range }): ReactNode {
  const t = useT();
  const id = useId();
  const { label, value, onChange } = props;
  const [min, max] = range;
  const count = parseCount(value, range);
  const error = count === undefined ? t('Enter a whole number from {{min}} to {{max}}.', { min, max }) : props.error;
  const step = (by: number): void => onChange(String(Math.min(max, Math.max(min, Math.trunc(Number(value)) + by))));
  return (
    <Field id={id} {...props} error={error}>
      <NumberInput
        value={value === '' ? '' : Number(value)}
        min={min}
        max={max}
        widthChars={5}
        validated={error ? 'error' : 'default'}
        onMinus={() => step(-1)}
        onPlus={() => step(1)}
        onChange={({ currentTarget }) => onChange(currentTarget.value)}
        // PatternFly's own handler would turn an empty field into 0.
        onBlur={() => undefined}
        inputAriaLabel={label}
        minusBtnAriaLabel={t('Decrease {{label}}', { label })}
        plusBtnAriaLabel={t('Increase {{label}}', { label })}
        inputProps={{ id, 'aria-describedby': `${id}-help` }}
      />
    </Field>
  );
}
