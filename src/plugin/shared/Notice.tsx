import { EmptyState, EmptyStateActions, EmptyStateBody, EmptyStateFooter } from '@patternfly/react-core';
import type { ComponentType, ReactNode } from 'react';

interface Props {
  title: string;
  icon?: ComponentType;
  action?: ReactNode;
  /** What to do about it. */
  children?: ReactNode;
}

/** Takes the place of content that is not there. */
export function Notice({ title, icon, action, children }: Props): ReactNode {
  return (
    <EmptyState variant="sm" headingLevel="h2" titleText={title} icon={icon}>
      <EmptyStateBody>{children}</EmptyStateBody>
      {action && (
        <EmptyStateFooter>
          <EmptyStateActions>{action}</EmptyStateActions>
        </EmptyStateFooter>
      )}
    </EmptyState>
  );
}
