import type { ReactNode } from 'react';
import { useControllerNamespace } from './cluster/useControllerNamespace';
import { usePulse } from './cluster/usePulse';
import { useT } from './i18n';
import { InlineAlert } from './InlineAlert';

/** Warns when the leader stops renewing its Lease, since every status on the page then stands still. */
export function ControllerAlert(): ReactNode {
  const t = useT();
  const namespace = useControllerNamespace();
  if (usePulse(namespace) !== 'silent') return null;
  return (
    <InlineAlert role="alert" variant="warning" title={t('The guest-drain controller is not responding')}>
      {t(
        'What you see may be out of date, and requests wait until it is back. Check its pods in namespace {{namespace}}.',
        { namespace },
      )}
    </InlineAlert>
  );
}
