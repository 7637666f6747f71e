import { Label, type LabelProps } from '@patternfly/react-core';
import type { ReactNode } from 'react';
import { useT } from '../shared/i18n';
import { Subtle } from '../shared/Subtle';
import { withDetail } from '../shared/vocabulary';
import type { Protection } from './protection';

interface Props {
  protection: Protection;
  /** The error, if the controller cannot reach the tenant. */
  unreachable?: string;
}

export function ProtectionLabel({ protection, unreachable }: Props): ReactNode {
  const t = useT();
  const texts: Record<Protection, [label: string, status: LabelProps['status'], why: string]> = {
    Protected: [t('Protected'), 'success', t('Stops, restarts and host drains wait for the guest.')],
    Observe: [t('Only observed'), 'info', t('Nothing is held. Each VM that goes down leaves a record.')],
    Disabled: [t('Not protected'), 'warning', t("The tenant's policy turns protection off.")],
    NotGated: [
      t('Not protected'),
      'danger',
      t("The VMs' namespace is not gated. Check the controller and the off switch."),
    ],
    WatchLost: [
      t('Holding every VM'),
      'danger',
      t('The controller cannot watch the cluster, so no guest is drained. See its log.'),
    ],
    External: [t('Not protected'), 'warning', t('The VMs run on another cluster.')],
    NoVirtualMachines: [t('No VMs'), undefined, t('There is nothing to protect.')],
    Loading: [t('Loading'), undefined, ''],
    Unknown: [t('Unknown'), undefined, t('Telling needs permission to list namespaces and policies.')],
  };
  const [label, status, why] = texts[protection];
  // VMs that are held for a drain which cannot begin deserve no green label.
  const isMisleading = protection === 'Protected' && unreachable;
  return (
    <>
      {!isMisleading && (
        <>
          <Label variant="outline" status={status}>
            {label}
          </Label>
          <Subtle>{why}</Subtle>
        </>
      )}
      {unreachable && (
        <>
          <Label status="danger">{t('Cannot be drained')}</Label>
          <Subtle>{withDetail(t("The controller cannot reach the tenant's API server"), unreachable)}</Subtle>
        </>
      )}
    </>
  );
}
