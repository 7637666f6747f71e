import type { ReactNode } from 'react';
import { DownloadMenu } from '../shared/DownloadMenu';
import { toCsv, toJson } from './export';
import type { Maintenance } from './records';

export const DownloadRecords = ({ name, records }: { name: string; records: Maintenance[] }): ReactNode => (
  <DownloadMenu name={name} isDisabled={records.length === 0} json={() => toJson(records)} csv={() => toCsv(records)} />
);
