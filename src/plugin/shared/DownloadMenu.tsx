import { DropdownItem, type MenuToggleProps } from '@patternfly/react-core';
import { DownloadIcon } from '@patternfly/react-icons';
import type { ReactNode } from 'react';
import { useT } from './i18n';
import { MenuButton } from './MenuButton';

function save(file: File): void {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement('a'), { href, download: file.name }).click();
  // The browser reads the file after the click has returned.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

interface Props extends Pick<MenuToggleProps, 'isDisabled' | 'aria-label' | 'size'> {
  /** The file's name, without its extension. */
  name: string;
  label?: string;
  json: () => string;
  csv: () => string;
}

export function DownloadMenu({ name, label, json, csv, ...toggle }: Props): ReactNode {
  const t = useT();
  return (
    <MenuButton label={label ?? t('Download')} icon={<DownloadIcon />} {...toggle}>
      <DropdownItem onClick={() => save(new File([json()], `${name}.json`, { type: 'application/json' }))}>
        JSON
      </DropdownItem>
      <DropdownItem onClick={() => save(new File([csv()], `${name}.csv`, { type: 'text/csv' }))}>CSV</DropdownItem>
    </MenuButton>
  );
}
