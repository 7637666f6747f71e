import {
  Flex,
  FlexItem,
  FormSelect,
  FormSelectOption,
  Label,
  Masthead,
  MastheadContent,
  MastheadMain,
  MastheadToggle,
  PageToggleButton,
} from '@patternfly/react-core';
import { BarsIcon } from '@patternfly/react-icons';
import type { ReactNode } from 'react';
import { USERS } from '../../lab/users';
import { preferences, setPreference } from './preferences';

interface ChoiceProps {
  name: keyof typeof preferences;
  label: string;
  options: Record<string, string>;
}

function Choice({ name, label, options }: ChoiceProps): ReactNode {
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

// The console's server is the administrator, so that choice impersonates nobody. The cookie may name anyone else.
const { admin, ...others } = USERS;
const users = { [preferences.user]: preferences.user, '': admin, ...others };

export function Header(): ReactNode {
  return (
    <Masthead display={{ default: 'stack', lg: 'inline' }}>
      <MastheadMain>
        <MastheadToggle>
          <PageToggleButton aria-label="Navigation">
            <BarsIcon />
          </PageToggleButton>
        </MastheadToggle>
        <strong className="pf-v6-u-align-self-center">guest-drain development console</strong>
      </MastheadMain>
      <MastheadContent>
        <Flex className="pf-v6-u-w-100" alignItems={{ default: 'alignItemsCenter' }} gap={{ default: 'gapSm' }}>
          <FlexItem grow={{ default: 'grow' }}>
            <Label status="warning">This is not the OpenShift console</Label>
          </FlexItem>
          <Choice name="user" label="User" options={users} />
          <Choice name="theme" label="Theme" options={{ light: 'Light', dark: 'Dark' }} />
          <Choice name="language" label="Language" options={{ en: 'English', ja: '日本語 (model-translated)' }} />
        </Flex>
      </MastheadContent>
    </Masthead>
  );
}
