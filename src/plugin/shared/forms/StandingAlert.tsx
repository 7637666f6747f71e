import { AlertActionLink } from '@patternfly/react-core';
import type { ReactNode } from 'react';
import type { Standing } from '../cluster/useSubject';
import { useT } from '../i18n';
import { InlineAlert } from '../InlineAlert';

/** Says that a dialog's subject has changed, has finished or is gone. */
export function StandingAlert({ standing }: { standing: Standing | undefined }): ReactNode {
  const t = useT();
  if (standing?.whyOver)
    return <InlineAlert role="alert" className="pf-v6-u-w-100 pf-v6-u-mb-md" title={standing.whyOver} />;
  if (!standing?.hasChanged) return null;
  return (
    <InlineAlert
      role="alert"
      variant="warning"
      className="pf-v6-u-w-100 pf-v6-u-mb-md"
      title={t('This changed while the dialog was open')}
      actionLinks={<AlertActionLink onClick={standing.accept}>{t('I have checked')}</AlertActionLink>}
    >
      {t('The dialog now shows how things stand. Check it before you go on.')}
    </InlineAlert>
  );
}
