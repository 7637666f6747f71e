import {
  FormGroup,
  FormHelperText,
  FormSelect,
  FormSelectOption,
  HelperText,
  HelperTextItem,
  TextInput,
} from '@patternfly/react-core';
import { type ReactNode, useId } from 'react';

export interface FieldProps<T> {
  label: string;
  value: T;
  onChange: (value: T) => void;
  help?: ReactNode;
  /** Shown in place of the help. */
  error?: string;
  isRequired?: boolean;
}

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

export function TextField(props: FieldProps<string> & { placeholder?: string; autoFocus?: boolean }): ReactNode {
  const id = useId();
  return (
    <Field id={id} {...props}>
      <TextInput
        id={id}
        value={props.value}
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
