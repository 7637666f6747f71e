import type { ReactNode } from 'react';
import { type FieldProps, TextField } from '../shared/forms/fields';
import { useT } from '../shared/i18n';
import { localTimeZone } from '../shared/time';

/** The API's form of what the field holds, which is a time in the browser's zone. Empty is now. */
export function parseNotBefore(typed: string): string | undefined {
  const time = new Date(typed);
  return time.getFullYear() <= 9999 ? time.toISOString().replace('.000', '') : undefined;
}

export const isValidNotBefore = (typed: string): boolean => typed === '' || parseNotBefore(typed) !== undefined;

export function NotBeforeField(props: Pick<FieldProps<string>, 'value' | 'onChange'>): ReactNode {
  const t = useT();
  const isPast = Date.parse(props.value) < Date.now();
  return (
    <TextField
      type="datetime-local"
      label={t('Not before')}
      help={
        isPast
          ? t('That time has passed, so nothing waits for it.')
          : t('In the zone {{zone}}. Leave it empty to start now.', { zone: localTimeZone() })
      }
      error={isValidNotBefore(props.value) ? undefined : t('Enter a date and a time.')}
      {...props}
    />
  );
}
