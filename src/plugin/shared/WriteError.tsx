import { Alert } from '@patternfly/react-core';
import type { ReactNode } from 'react';
import { useT } from './i18n';

export function WriteError({ error }: { error: string | undefined }): ReactNode {
  const t = useT();
  if (error === undefined) return null;
  return (
    <Alert
      isInline
      role="alert"
      component="p"
      variant="danger"
      className="pf-v6-u-w-100"
      title={t('The request failed')}
    >
      {error}
    </Alert>
  );
}
