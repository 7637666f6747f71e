import { ExpandableSection, Grid } from '@patternfly/react-core';
import { type ReactNode, useState } from 'react';
import type { Ref } from '../../api/object';
import { MaintenancePolicies } from '../../api/ours/maintenance';
import { NodePools } from '../../api/upstream/hypershift';
import { usePolicyDefaults } from '../shared/cluster/installation';
import { accessTo, describeLack, usePermission } from '../shared/cluster/permissions';
import { useStanding } from '../shared/cluster/useSubject';
import { useObject } from '../shared/cluster/watch';
import { create, draftOf, patch, versionSeen } from '../shared/cluster/write';
import { SelectField, TextField } from '../shared/forms/fields';
import { type DialogProps, FormDialog } from '../shared/forms/FormDialog';
import { YamlPreview } from '../shared/forms/YamlPreview';
import { useT } from '../shared/i18n';
import { Loaded } from '../shared/Loaded';
import {
  applyEdits,
  describeValue,
  type Edits,
  entriesOf,
  errorOf,
  type Setting,
  type SettingName,
  settingsOf,
  valueOf,
} from './settings';

interface FieldProps {
  setting: Setting;
  value: string;
  defaultValue: string;
  error?: string;
  onChange: (value: string) => void;
}

function SettingField({ setting, defaultValue, ...field }: FieldProps): ReactNode {
  const t = useT();
  const { label, help, choices } = setting;
  const unset = t('Default: {{value}}', { value: describeValue(setting, defaultValue) });
  if (!choices) return <TextField label={label} help={help} placeholder={unset} {...field} />;
  const options = Object.entries({ '': unset, ...choices }).map(([value, label]) => ({ value, label }));
  return <SelectField label={label} help={help} choices={options} {...field} />;
}

export function PolicyDialog({ tenant: { namespace, name }, closeOverlay }: DialogProps & { tenant: Ref }): ReactNode {
  const t = useT();
  const defaults = usePolicyDefaults();
  const watch = useObject(MaintenancePolicies, { namespace, name });
  const [edits, setEdits] = useState<Edits>({});
  const settings = settingsOf(t);
  const stored = watch.data;
  const version = watch.state === 'ready' ? (stored ? versionSeen(stored) : 'defaults') : undefined;
  const standing = useStanding(version, version);
  const spec = applyEdits(settings, stored?.spec ?? {}, edits);
  const draft = draftOf(MaintenancePolicies, { namespace, name }, spec);
  const rightToAddGuests = accessTo('create', NodePools, namespace);
  const mayAddGuests = usePermission(rightToAddGuests);
  const turnsOnSpares =
    spec.drain?.whenPodsDoNotFit === 'AddGuest' && stored?.spec.drain?.whenPodsDoNotFit !== 'AddGuest';
  const problemWith = (key: SettingName): string | undefined =>
    key === 'drain.whenPodsDoNotFit' && turnsOnSpares && mayAddGuests === false
      ? describeLack(t, rightToAddGuests)
      : errorOf(settings[key], edits[key]);
  const isValid = entriesOf(settings).every(([key]) => !problemWith(key));

  const save = (): Promise<unknown> =>
    stored
      ? patch(MaintenancePolicies, stored, [{ op: 'replace', path: '/spec', value: spec }])
      : create(MaintenancePolicies, draft);

  return (
    <FormDialog
      size="medium"
      title={t('Maintenance policy of {{name}}', { name })}
      description={t('Settings that you leave at the default follow the installation.')}
      submitLabel={t('Save')}
      subject={standing}
      canSubmit={isValid && watch.state === 'ready' && Object.keys(edits).length > 0}
      onSubmit={save}
      closeOverlay={closeOverlay}
    >
      <Loaded watches={[watch]}>
        <Grid hasGutter md={6}>
          {entriesOf(settings).map(([key, setting]) => (
            <SettingField
              key={key}
              setting={setting}
              value={edits[key] ?? valueOf(stored?.spec ?? {}, key)}
              defaultValue={valueOf(defaults, key)}
              error={problemWith(key)}
              onChange={(value) => setEdits({ ...edits, [key]: value })}
            />
          ))}
        </Grid>
        <ExpandableSection toggleText={t('YAML')}>
          <YamlPreview objects={[draft]} />
        </ExpandableSection>
      </Loaded>
    </FormDialog>
  );
}
