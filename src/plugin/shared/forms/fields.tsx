import {
  FormGroup,
  FormHelperText,
  FormSelect,
  FormSelectOption,
  HelperText,
  HelperTextItem,
  TextInput,
  type TextInputProps,
} from '@patternfly/react-core';
import type { ReactNode } from 'react';
import { useId } from '../useId';
import '../shared.css';

export interface FieldProps<T> {
  label: string;
  value: T;
  onChange: (value: T) => void;
  help?: ReactNode;
  /** Shown in place of the help. */
  error?: string;
  isRequired?: boolean;
}

/** Short fields side by side, as many as fit. */
export const FieldRow = ({ children }: { children: ReactNode }): ReactNode => (
  <div className="guest-drain-fields">{children}</div>
);

export function Field<T>(props: FieldProps<T> & { id: string; children: ReactNode }): ReactNode {
  const { id, label, isRequired, help, error, children } = props;
  return (
    <FormGroup fieldId={id} label={label} isRequired={isRequired}>
      {children}
      <FormHelperText>
        <HelperText id={`${id}-help`} aria-live="polite">
          {(error ?? help) && <HelperTextItem variant={error ? 'error' : 'default'}>{error ?? help}</HelperTextItem>}
        </HelperText>
      </FormHelperText>
    </FormGroup>
  );
}

export function TextField(
  props: FieldProps<string> & Pick<TextInputProps, 'type' | 'placeholder' | 'autoFocus' | 'list'>,
): ReactNode {
  const id = useId();
  return (
    <Field id={id} {...props}>
      <TextInput
        id={id}
        value={props.value}
        type={props.type}
        list={props.list}
        placeholder={props.placeholder}
        autoFocus={props.autoFocus}
        autoComplete="off"
        isRequired={props.isRequired}
        validated={props.error ? 'error' : 'default'}
        aria-describedby={`${id}-help`}
        onChange={(_event, value) => props.onChange(value)}
      />
    </Field>
  );
}

export interface Choice<T extends string> {
  value: T;
  label: string;
  isDisabled?: boolean;
}

export function SelectField<T extends string>(props: FieldProps<T> & { choices: Choice<T>[] }): ReactNode {
  const id = useId();
  return (
    <Field id={id} {...props}>
      <FormSelect
        id={id}
        value={props.value}
        validated={props.error ? 'error' : 'default'}
        aria-describedby={`${id}-help`}
        onChange={(_event, value) => props.onChange(value as T)}
      >
        {props.choices.map((choice) => (
          <FormSelectOption key={choice.value} {...choice} />
        ))}
      </FormSelect>
    </Field>
  );
}
