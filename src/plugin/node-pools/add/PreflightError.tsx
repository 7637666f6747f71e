import type { ReactNode } from 'react';
import { useT } from '../../shared/i18n';
import { InlineAlert } from '../../shared/InlineAlert';

export function PreflightError({ error }: { error: string }): ReactNode {
  const t = useT();
  return (
    <InlineAlert variant="warning" className="pf-v6-u-w-100" title={t('The preflight is not available')}>
      {error}
    </InlineAlert>
  );
}
