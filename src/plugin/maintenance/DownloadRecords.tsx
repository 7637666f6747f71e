import type { ReactNode } from 'react';
import { toCsv, toJson } from '../../core/records/export';
import type { Maintenance } from '../../core/records/maintenance';
import { DownloadMenu } from '../shared/DownloadMenu';

export const DownloadRecords = ({ name, records }: { name: string; records: Maintenance[] }): ReactNode => (
  <DownloadMenu name={name} isDisabled={records.length === 0} json={() => toJson(records)} csv={() => toCsv(records)} />
);
