import { Checkbox, ExpandableSection, Stack } from '@patternfly/react-core';
import { type ReactNode, useId, useState } from 'react';
import { useNavigate } from 'react-router';
import { KEEP_ANNOTATION } from '../../api/ours/labels';
import { GuestMaintenances } from '../../api/ours/maintenance';
import type { Ref, Resource } from '../../api/object';
import { ControllerAlert } from '../shared/ControllerAlert';
import { TextField } from '../shared/fields';
import { type DialogProps, FormDialog } from '../shared/FormDialog';
import { useT } from '../shared/i18n';
import { parseObjectName } from '../shared/input';
import { create, draftOf, suggestName } from '../shared/write';
import { YamlPreview } from '../shared/YamlPreview';
import { isValidReason, ReasonField } from './ReasonField';

interface Props extends DialogProps {
  resource: Resource;
  /** The host or VM. */
  target: Ref;
  /** All but the reason. */
  spec: object;
  description: string;
  /** Where the progress can be watched. */
  progressPath: string;
  canStart?: boolean;
  children: ReactNode;
}

export function MaintainDialog(props: Props): ReactNode {
  const { resource, target, spec, description, progressPath, canStart = true, closeOverlay, children } = props;
  const t = useT();
  const navigate = useNavigate();
  const keepId = useId();
  const [reason, setReason] = useState('');
  const [typedName, setName] = useState(() => suggestName(target.name));
  const [keep, setKeep] = useState(false);

  const name = parseObjectName(typedName);
  const nameError = name ? undefined : t('Use letters, digits, dashes and dots, with a letter or digit at each end.');
  const annotations = keep ? { [KEEP_ANNOTATION]: 'true' } : undefined;
  const draft = draftOf(
    resource,
    { name, namespace: target.namespace, annotations },
    { ...spec, reason: reason.trim() },
  );
  const start = async (): Promise<void> => {
    await create(resource, draft);
    await navigate(progressPath);
  };

  return (
    <FormDialog
      size="medium"
      title={t('Maintain {{name}} with guest drain', { name: target.name })}
      description={description}
      submitLabel={t('Start maintenance')}
      canSubmit={canStart && isValidReason(reason) && !nameError}
      onSubmit={start}
      closeOverlay={closeOverlay}
    >
      <ControllerAlert />
      <ReasonField
        value={reason}
        onChange={setReason}
        help={t("Kept on record, and shown to the tenant's administrators.")}
      />
      {children}
      <ExpandableSection toggleText={t('More options and YAML')}>
        <Stack hasGutter>
          <TextField label={t('Name of the request')} value={typedName} onChange={setName} error={nameError} />
          {resource === GuestMaintenances && (
            <Checkbox
              id={keepId}
              label={t('Keep the record until someone deletes it')}
              isChecked={keep}
              onChange={(_event, checked) => setKeep(checked)}
            />
          )}
          <YamlPreview objects={[draft]} />
        </Stack>
      </ExpandableSection>
    </FormDialog>
  );
}
