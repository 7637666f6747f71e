import { AlertActionLink } from '@patternfly/react-core';
import type { ReactNode } from 'react';
import { useT } from '../i18n';
import { InlineAlert } from '../InlineAlert';

/** Says that a dialog's subject is no longer what the user first saw. */
export function ChangeAlert({ onAccept }: { onAccept: () => void }): ReactNode {
  const t = useT();
  return (
    <InlineAlert
      role="alert"
      variant="warning"
      className="pf-v6-u-w-100 pf-v6-u-mb-md"
      title={t('This changed while the dialog was open')}
      actionLinks={<AlertActionLink onClick={onAccept}>{t('I have checked')}</AlertActionLink>}
    >
      {t('The dialog now shows how things stand. Check it before you go on.')}
    </InlineAlert>
  );
}
