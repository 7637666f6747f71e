import { Button, SearchInput, ToolbarItem } from '@patternfly/react-core';
import { SearchIcon } from '@patternfly/react-icons';
import type { ReactNode } from 'react';
import { useT } from '../shared/i18n';
import { Notice } from '../shared/Notice';
import './fleet.css';

/** True if every word of the search is in one of the fields, in any letter case. */
export function matches(search: string, fields: (string | undefined)[]): boolean {
  const text = fields.join(' ').toLowerCase();
  return search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}

export function Search({
  label,
  value,
  onChange,
}: {
  label: string;
  value: string;
  onChange: (value: string) => void;
}): ReactNode {
  const t = useT();
  return (
    <ToolbarItem className="guest-drain-search">
      <SearchInput
        aria-label={label}
        placeholder={label}
        resetButtonLabel={t('Clear filters')}
        value={value}
        onChange={(_event, text) => onChange(text)}
        onClear={() => onChange('')}
      />
    </ToolbarItem>
  );
}

export function NoMatches({ onClear }: { onClear: () => void }): ReactNode {
  const t = useT();
  const action = (
    <Button variant="link" onClick={onClear}>
      {t('Clear filters')}
    </Button>
  );
  return <Notice icon={SearchIcon} title={t('Nothing matches the filters')} action={action} />;
}
