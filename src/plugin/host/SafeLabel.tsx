import { Label } from '@patternfly/react-core';
import type { ReactNode } from 'react';
import type { HostMaintenance } from '../../api/ours/maintenance';
import { useT } from '../shared/i18n';
import { LOOKS } from '../shared/looks';
import { useSafeHosts } from './useSafeHosts';

/** For a record that calls its host safe to power off. */
export function SafeLabel({ record }: { record: HostMaintenance }): ReactNode {
  const t = useT();
  return useSafeHosts([record]).length > 0 ? (
    <Label status="success">{t('Safe to power off')}</Label>
  ) : (
    <Label {...LOOKS.worrying}>{t('Not confirmed empty')}</Label>
  );
}
