import { Button, SearchInput, ToolbarItem } from '@patternfly/react-core';
import { SearchIcon } from '@patternfly/react-icons';
import type { ReactNode } from 'react';
import { useT } from '../shared/i18n';
import { Notice } from '../shared/Notice';
import type { View } from '../shared/view';
import './fleet.css';

/** True if every word of the search is in one of the fields, in any letter case. */
export function matches(search: string, fields: (string | undefined)[]): boolean {
  const text = fields.join(' ').toLowerCase();
  return search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}

export function Search({ label, view }: { label: string; view: View }): ReactNode {
  const t = useT();
  const onChange = (search: string): void => view.set({ search, page: '' });
  return (
    <ToolbarItem className="guest-drain-search">
      <SearchInput
        aria-label={label}
        placeholder={label}
        resetButtonLabel={t('Clear filters')}
        value={view.get('search')}
        onChange={(_event, text) => onChange(text)}
        onClear={() => onChange('')}
      />
    </ToolbarItem>
  );
}

export function NoMatches({ view }: { view: View }): ReactNode {
  const t = useT();
  const action = (
    <Button variant="link" onClick={() => view.set({ search: '', status: '' })}>
      {t('Clear filters')}
    </Button>
  );
  return <Notice icon={SearchIcon} title={t('Nothing matches the filters')} action={action} />;
}
