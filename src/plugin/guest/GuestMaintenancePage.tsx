import type { ReactNode } from 'react';
import { type GuestMaintenance, GuestMaintenances } from '../../api/ours/maintenance';
import { Facts } from '../shared/Facts';
import { useT } from '../shared/i18n';
import { TenantLink, VirtualMachineLink } from '../shared/ObjectLink';
import { ObjectPage } from '../shared/ObjectPage';
import { FLEET_PATH } from '../shared/paths';
import { TabBody } from '../shared/TabBody';
import { GuestProgress } from './GuestProgress';

function Details({ obj: record }: { obj: GuestMaintenance }): ReactNode {
  const t = useT();
  const { metadata, spec, status } = record;
  const vm = { namespace: metadata.namespace, name: spec.virtualMachineName };
  return (
    <TabBody>
      <Facts
        facts={[
          [t('VM'), <VirtualMachineLink to={vm} />],
          [t('Tenant'), <TenantLink to={status?.tenant} />],
          [t('Guest node'), status?.guestNode],
          [t('NodePool'), status?.nodePool],
        ]}
      />
      <GuestProgress title={t('Maintenance')} record={record} />
    </TabBody>
  );
}

export default function GuestMaintenancePage(): ReactNode {
  const t = useT();
  return (
    <ObjectPage
      resource={GuestMaintenances}
      parentPath={FLEET_PATH}
      details={Details}
      whenMissing={t('This request was deleted, or its record has expired.')}
    />
  );
}
