import { DropdownItem } from '@patternfly/react-core';
import { DownloadIcon } from '@patternfly/react-icons';
import type { ReactNode } from 'react';
import { useT } from '../shared/i18n';
import { MenuButton } from '../shared/MenuButton';
import { toCsv, toJson } from './export';
import type { Maintenance } from './records';

const FORMATS = [
  { label: 'JSON', extension: 'json', type: 'application/json', write: toJson },
  { label: 'CSV', extension: 'csv', type: 'text/csv', write: toCsv },
];

function save(file: File): void {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement('a'), { href, download: file.name }).click();
  // The browser reads the file after the click has returned.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function DownloadMenu({ name, records }: { name: string; records: Maintenance[] }): ReactNode {
  const t = useT();
  return (
    <MenuButton label={t('Download')} icon={<DownloadIcon />} isDisabled={records.length === 0}>
      {FORMATS.map(({ label, extension, type, write }) => (
        <DropdownItem key={label} onClick={() => save(new File([write(records)], `${name}.${extension}`, { type }))}>
          {label}
        </DropdownItem>
      ))}
    </MenuButton>
  );
}
