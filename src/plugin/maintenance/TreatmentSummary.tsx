import type { ReactNode } from 'react';
import type { Treatment } from '../../api/ours/maintenance';
import { useT } from '../shared/i18n';
import { Subtle } from '../shared/Subtle';
import { withDetail } from '../shared/vocabulary';
import { actionLabel, treatmentReasonLabel } from './text/labels';

/** What happens to a VM, and why. */
export function TreatmentSummary({ treatment }: { treatment: Treatment | undefined }): ReactNode {
  const t = useT();
  if (!treatment) return '-';
  const { action, reason, detail, drainFirst } = treatment;
  return (
    <div>
      {drainFirst ? actionLabel(t, action) : t('Live migrate without a drain')}
      <Subtle>{withDetail(treatmentReasonLabel(t, reason), detail)}</Subtle>
    </div>
  );
}
