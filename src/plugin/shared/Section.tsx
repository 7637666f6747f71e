import { Flex, FlexItem, Title } from '@patternfly/react-core';
import type { ReactNode } from 'react';

interface Props {
  title: string;
  /** Beside the title. */
  badge?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Section({ title, badge, actions, children }: Props): ReactNode {
  return (
    <Flex
      component="section"
      direction={{ default: 'column' }}
      flexWrap={{ default: 'nowrap' }}
      gap={{ default: 'gapMd' }}
    >
      <Flex alignItems={{ default: 'alignItemsCenter' }} gap={{ default: 'gapSm' }}>
        <Title headingLevel="h2">{title}</Title>
        <FlexItem grow={{ default: 'grow' }}>{badge}</FlexItem>
        <Flex gap={{ default: 'gapSm' }}>{actions}</Flex>
      </Flex>
      {children}
    </Flex>
  );
}
