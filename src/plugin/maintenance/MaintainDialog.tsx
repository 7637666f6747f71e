import { Checkbox, ExpandableSection, Stack } from '@patternfly/react-core';
import { type ReactNode, useState } from 'react';
import type { Ref, Resource } from '../../api/object';
import { KEEP_ANNOTATION } from '../../api/ours/labels';
import { parseObjectName } from '../../core/objects/input';
import type { Rights } from '../shared/cluster/permissions';
import { create, draftOf, suggestName } from '../shared/cluster/write';
import { ControllerAlert } from '../shared/ControllerAlert';
import { FieldRow, TextField } from '../shared/forms/fields';
import { type DialogProps, FormDialog } from '../shared/forms/FormDialog';
import { YamlPreview } from '../shared/forms/YamlPreview';
import { useT } from '../shared/i18n';
import { pathOf } from '../shared/paths';
import { useNavigate } from '../shared/router';
import { useId } from '../shared/useId';
import { isValidNotBefore, NotBeforeField, parseNotBefore } from './NotBeforeField';
import { isValidReason, ReasonField } from './ReasonField';

interface Props extends DialogProps {
  resource: Resource;
  /** What the request is named after, and its namespace. */
  target: Ref;
  /** All but the reason and the time. */
  spec: object;
  access: Rights;
  title?: string;
  submitLabel?: string;
  description: string;
  /** Where the progress can be watched, if not on the request's own page. */
  progressPath?: string;
  canStart?: boolean;
  /** The fields of this kind of request: above the time, beside it, and among the further options. */
  leadingFields?: ReactNode;
  fields: ReactNode;
  moreFields?: ReactNode;
  /** The preview. A function, if it depends on the time. */
  children: ReactNode | ((notBefore?: string) => ReactNode);
}

export function MaintainDialog(props: Props): ReactNode {
  const { resource, target, spec, description, progressPath, canStart = true, closeOverlay, fields, children } = props;
  const t = useT();
  const navigate = useNavigate();
  const keepId = useId();
  const [reason, setReason] = useState('');
  const [typedName, setName] = useState(() => suggestName(target.name));
  const [typedTime, setTime] = useState('');
  const [keep, setKeep] = useState(false);

  const name = parseObjectName(typedName);
  const nameError = name ? undefined : t('Use letters, digits, dashes and dots, with a letter or digit at each end.');
  const annotations = keep ? { [KEEP_ANNOTATION]: 'true' } : undefined;
  const notBefore = parseNotBefore(typedTime);
  const draft = draftOf(
    resource,
    { name, namespace: target.namespace, annotations },
    { ...spec, reason: reason.trim(), notBefore },
  );
  const start = async (): Promise<void> => {
    const { metadata } = await create(resource, draft);
    await navigate(progressPath ?? pathOf(resource, metadata));
  };

  return (
    <FormDialog
      size="medium"
      title={props.title ?? t('Maintain {{name}} with guest drain', { name: target.name })}
      description={description}
      submitLabel={
        props.submitLabel ?? (Date.parse(typedTime) > Date.now() ? t('Schedule maintenance') : t('Start maintenance'))
      }
      access={props.access}
      canSubmit={canStart && isValidReason(reason) && isValidNotBefore(typedTime) && !nameError}
      onSubmit={start}
      closeOverlay={closeOverlay}
    >
      <ControllerAlert />
      <ReasonField
        value={reason}
        onChange={setReason}
        help={t("Kept on record, and shown to the tenant's administrators.")}
      />
      {props.leadingFields}
      <FieldRow>
        {fields}
        <NotBeforeField value={typedTime} onChange={setTime} />
      </FieldRow>
      {typeof children === 'function' ? children(notBefore) : children}
      <ExpandableSection toggleText={t('More options and YAML')}>
        <Stack hasGutter>
          <TextField label={t('Name of the request')} value={typedName} onChange={setName} error={nameError} />
          {props.moreFields}
          <Checkbox
            id={keepId}
            label={t('Keep the record until someone deletes it')}
            isChecked={keep}
            onChange={(_event, checked) => setKeep(checked)}
          />
          <YamlPreview objects={[draft]} />
        </Stack>
      </ExpandableSection>
    </FormDialog>
  );
}
