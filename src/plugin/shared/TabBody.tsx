import { PageSection, Stack } from '@patternfly/react-core';
import type { PropsWithChildren, ReactNode } from 'react';
import { ControllerAlert } from './ControllerAlert';
import './shared.css';

/** The padded column of sections in a tab, under a warning if the controller is down. */
export function TabBody({ children }: PropsWithChildren): ReactNode {
  return (
    <PageSection hasBodyWrapper={false}>
      <Stack className="guest-drain-sections">
        <ControllerAlert />
        {children}
      </Stack>
    </PageSection>
  );
}
