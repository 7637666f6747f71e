import {
  Flex,
  FlexItem,
  FormSelect,
  FormSelectOption,
  Label,
  Masthead,
  MastheadContent,
  MastheadMain,
  TextInput,
} from '@patternfly/react-core';
import type { ReactNode } from 'react';
import { preferences, setPreference } from './preferences';

function Choice(props: { name: 'theme' | 'language'; label: string; options: Record<string, string> }): ReactNode {
  const { name, label, options } = props;
  return (
    <FlexItem>
      <FormSelect aria-label={label} value={preferences[name]} onChange={(_event, value) => setPreference(name, value)}>
        {Object.entries(options).map(([value, text]) => (
          <FormSelectOption key={value} value={value} label={text} />
        ))}
      </FormSelect>
    </FlexItem>
  );
}

export function Header(): ReactNode {
  return (
    <Masthead display={{ default: 'inline' }}>
      <MastheadMain>
        <strong className="pf-v6-u-align-self-center">guest-drain development console</strong>
      </MastheadMain>
      <MastheadContent>
        <Flex className="pf-v6-u-w-100" alignItems={{ default: 'alignItemsCenter' }}>
          <FlexItem grow={{ default: 'grow' }}>
            <Label status="warning">This is not the OpenShift console</Label>
          </FlexItem>
          <FlexItem>
            <TextInput
              aria-label="User to impersonate"
              placeholder="Impersonate a user"
              defaultValue={preferences.user}
              onKeyDown={({ key, currentTarget }) =>
                key === 'Enter' && setPreference('user', currentTarget.value.trim())
              }
            />
          </FlexItem>
          <Choice name="theme" label="Theme" options={{ light: 'Light', dark: 'Dark' }} />
          <Choice name="language" label="Language" options={{ en: 'English', ja: '日本語 (model-translated)' }} />
        </Flex>
      </MastheadContent>
    </Masthead>
  );
}
