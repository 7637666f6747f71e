import { useOverlay } from '@openshift-console/dynamic-plugin-sdk';
import type { ReactNode } from 'react';
import type { Ref } from '../../api/object';
import { MaintenancePolicies } from '../../api/ours/maintenance';
import { accessTo } from '../shared/cluster/permissions';
import { useT } from '../shared/i18n';
import { PermittedButton } from '../shared/PermittedButton';
import { PolicyDialog } from './PolicyDialog';

export function EditPolicyButton({ tenant, hasPolicy }: { tenant: Ref; hasPolicy: boolean }): ReactNode {
  const t = useT();
  const launch = useOverlay();
  return (
    <PermittedButton
      variant="secondary"
      size="sm"
      access={accessTo(hasPolicy ? 'patch' : 'create', MaintenancePolicies, tenant.namespace)}
      onClick={() => launch(PolicyDialog, { tenant })}
    >
      {t('Edit policy')}
    </PermittedButton>
  );
}
