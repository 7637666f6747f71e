import { type ReactNode, useEffect, useState } from 'react';
import { LEADER_LEASE } from '../../api/ours/installation';
import { Leases } from '../../api/upstream/kubernetes';
import { useControllerNamespace } from './cluster/installation';
import { useObject } from './cluster/watch';
import { useT } from './i18n';
import { InlineAlert } from './InlineAlert';

/** Twice the time that a standby takes to replace a dead leader. */
const SILENCE_MS = 30_000;
/** A Lease that already looks old gets time for a few renewals, in case it is the browser's clock that is wrong. */
const SECOND_LOOK_MS = 6000;

/** Warns when the leader stops renewing its Lease, since every status on the page then stands still. */
export function ControllerAlert(): ReactNode {
  const t = useT();
  const namespace = useControllerNamespace();
  const lease = useObject(Leases, namespace ? { namespace, name: LEADER_LEASE } : undefined);
  const renewal = namespace && lease.state === 'ready' ? (lease.data?.spec?.renewTime ?? 'never') : undefined;
  const [lastRenewal, setLastRenewal] = useState<string>();

  useEffect(() => {
    if (renewal === undefined) return;
    const looksRecent = Date.now() - Date.parse(renewal) < SILENCE_MS;
    const timer = setTimeout(() => setLastRenewal(renewal), looksRecent ? SILENCE_MS : SECOND_LOOK_MS);
    return () => clearTimeout(timer);
  }, [renewal]);

  if (renewal === undefined || renewal !== lastRenewal) return null;
  return (
    <InlineAlert role="alert" variant="warning" title={t('The guest-drain controller is not responding')}>
      {t(
        'What you see may be out of date, and requests wait until it is back. Check its pods in namespace {{namespace}}.',
        { namespace },
      )}
    </InlineAlert>
  );
}
