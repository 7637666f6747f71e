import {
  DescriptionList,
  DescriptionListDescription,
  DescriptionListGroup,
  DescriptionListTerm,
} from '@patternfly/react-core';
import type { ReactNode } from 'react';

/** Terms and their values, in as many columns as fit. A term with no value is left out. */
export function Facts({ facts }: { facts: [term: string, value: ReactNode][] }): ReactNode {
  return (
    <DescriptionList isAutoFit autoFitMinModifier={{ default: '12rem' }}>
      {facts
        .filter(([, value]) => value || value === 0)
        .map(([term, value]) => (
          <DescriptionListGroup key={term}>
            <DescriptionListTerm>{term}</DescriptionListTerm>
            <DescriptionListDescription className="pf-v6-u-text-break-word">{value}</DescriptionListDescription>
          </DescriptionListGroup>
        ))}
    </DescriptionList>
  );
}
