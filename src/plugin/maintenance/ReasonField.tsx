import type { ReactNode } from 'react';
import { TextField } from '../shared/forms/fields';
import { useT } from '../shared/i18n';

/** The API's limit, which it counts in code points. */
const MAX_LENGTH = 1024;

const isTooLong = (reason: string): boolean => [...reason.trim()].length > MAX_LENGTH;

export const isValidReason = (reason: string): boolean => reason.trim() !== '' && !isTooLong(reason);

export function ReasonField(props: { value: string; onChange: (value: string) => void; help: string }): ReactNode {
  const t = useT();
  const error = isTooLong(props.value) ? t('Use at most {{limit}} characters.', { limit: MAX_LENGTH }) : undefined;
  return <TextField label={t('Reason')} isRequired autoFocus error={error} {...props} />;
}
