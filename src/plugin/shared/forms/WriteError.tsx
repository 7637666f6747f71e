import type { ReactNode } from 'react';
import { useT } from '../i18n';
import { InlineAlert } from '../InlineAlert';

export function WriteError({ error }: { error: string | undefined }): ReactNode {
  const t = useT();
  if (error === undefined) return null;
  return (
    <InlineAlert role="alert" variant="danger" className="pf-v6-u-w-100 pf-v6-u-mb-md" title={t('The request failed')}>
      {error}
    </InlineAlert>
  );
}
