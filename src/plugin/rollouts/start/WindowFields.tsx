import { Checkbox, FormGroup, HelperText, HelperTextItem } from '@patternfly/react-core';
import type { ReactNode } from 'react';
import { WEEKDAYS } from '../../../api/ours/rollout-reasons';
import { parseTimeOfDay, parseTimeZone, parseWindowLength } from '../../../core/objects/input';
import { FieldRow, TextField } from '../../shared/forms/fields';
import { useLanguage, useT } from '../../shared/i18n';
import { useId } from '../../shared/useId';
import { dayLabel } from '../text';
import { type FormProps, toggled } from './form';

const TIME_ZONES = Intl.supportedValuesOf('timeZone');

export function WindowFields({ form, onChange }: FormProps): ReactNode {
  const t = useT();
  const language = useLanguage();
  const id = useId();
  return (
    <>
      <Checkbox
        id={id}
        label={t('Start hosts only in a window')}
        description={form.hasWindow && t('A host that is under way when the window closes is finished.')}
        isChecked={form.hasWindow}
        onChange={(_event, hasWindow) => onChange({ hasWindow })}
      />
      {form.hasWindow && (
        <>
          <FormGroup role="group" isInline fieldId={`${id}-days`} label={t('Days')}>
            {WEEKDAYS.map((day) => (
              <Checkbox
                key={day}
                id={`${id}-${day}`}
                label={dayLabel(language, day)}
                isChecked={form.days.includes(day)}
                onChange={() => onChange({ days: toggled(form.days, day) })}
              />
            ))}
          </FormGroup>
          {form.days.length === 0 && (
            <HelperText role="alert">
              <HelperTextItem variant="error">{t('Choose at least one day.')}</HelperTextItem>
            </HelperText>
          )}
          <FieldRow>
            <TextField
              label={t('Opens at')}
              value={form.start}
              onChange={(start) => onChange({ start })}
              error={parseTimeOfDay(form.start) ? undefined : t('Enter a time from 00:00 to 23:59.')}
            />
            <TextField
              label={t('Stays open for')}
              value={form.duration}
              onChange={(duration) => onChange({ duration })}
              error={parseWindowLength(form.duration) ? undefined : t('Enter a duration of up to 7d, such as 8h.')}
            />
            <TextField
              label={t('Time zone')}
              list={`${id}-zones`}
              value={form.timeZone}
              onChange={(timeZone) => onChange({ timeZone })}
              error={parseTimeZone(form.timeZone) ? undefined : t('Enter a zone such as Europe/Berlin.')}
            />
          </FieldRow>
          <datalist id={`${id}-zones`}>
            {TIME_ZONES.map((zone) => (
              <option key={zone} value={zone} />
            ))}
          </datalist>
        </>
      )}
    </>
  );
}
