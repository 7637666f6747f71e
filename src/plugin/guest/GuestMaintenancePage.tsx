import type { ReactNode } from 'react';
import { HostedClusters } from '../../api/hypershift';
import { VirtualMachines } from '../../api/kubevirt';
import { type GuestMaintenance, GuestMaintenances } from '../../api/maintenance';
import { FLEET_PATH, TAB } from '../maintenance/records';
import { Facts } from '../shared/Facts';
import { useT } from '../shared/i18n';
import { ObjectLink } from '../shared/ObjectLink';
import { ObjectPage } from '../shared/ObjectPage';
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
          [t('VM'), <ObjectLink resource={VirtualMachines} to={vm} tab={TAB} />],
          [t('Tenant'), <ObjectLink resource={HostedClusters} to={status?.tenant} tab="node-pools" />],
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
      whenMissing={t('This maintenance was ended or cancelled, or its record has expired.')}
    />
  );
}
