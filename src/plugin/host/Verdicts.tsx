import { Icon } from '@patternfly/react-core';
import { CheckCircleIcon, ExclamationTriangleIcon, InProgressIcon, PowerOffIcon } from '@patternfly/react-icons';
import type { ReactNode } from 'react';
import type { HostMaintenance } from '../../api/ours/maintenance';
import { hasCondition } from '../../api/object';
import { isSafeToPowerOff } from '../../core/records/maintenance';
import { useT } from '../shared/i18n';
import { useSafeHosts } from './useSafeHosts';
import './host.css';

interface VerdictProps {
  status: 'success' | 'warning' | 'info';
  icon: ReactNode;
  title: string;
  /** Only the answer that someone acts on at the rack is filled with colour. */
  isFilled?: boolean;
  children: string;
}

function Verdict({ status, icon, title, isFilled, children }: VerdictProps): ReactNode {
  return (
    <div className={`guest-drain-verdict guest-drain-verdict--${isFilled ? 'safe' : status}`}>
      <Icon size="xl" status={status}>
        {icon}
      </Icon>
      <div>
        <p className="guest-drain-verdict__title">{title}</p>
        <p>{children}</p>
      </div>
    </div>
  );
}

/** Two answers that must not be confused: the host may be empty while its guests are still on their way back. */
export function Verdicts({ record }: { record: HostMaintenance }): ReactNode {
  const t = useT();
  const isSafe = useSafeHosts([record]).length > 0;
  if (!isSafe && isSafeToPowerOff(record)) {
    return (
      <div className="guest-drain-verdicts" role="status">
        <Verdict status="warning" icon={<ExclamationTriangleIcon />} title={t('Do not power off')}>
          {t('The host was empty, but the controller has not confirmed that it still is.')}
        </Verdict>
      </div>
    );
  }
  return (
    <div className="guest-drain-verdicts" role="status">
      {isSafe ? (
        <Verdict isFilled status="success" icon={<PowerOffIcon />} title={t('Safe to power off')}>
          {t('No VM or evictable pod is left on this host.')}
        </Verdict>
      ) : (
        <Verdict status="warning" icon={<ExclamationTriangleIcon />} title={t('Do not power off')}>
          {t('Workloads may still be running on this host.')}
        </Verdict>
      )}
      {hasCondition(record, 'GuestsRecovered') ? (
        <Verdict status="success" icon={<CheckCircleIcon />} title={t('Guests recovered')}>
          {t('The guests that moved are back in service.')}
        </Verdict>
      ) : (
        <Verdict status="info" icon={<InProgressIcon />} title={t('Guests not recovered yet')}>
          {t('Some guests are not back in service.')}
        </Verdict>
      )}
    </div>
  );
}
