import type { ReactNode } from 'react';
import { MaintenancePolicies, type MaintenancePolicy } from '../../api/ours/maintenance';
import { HostedClusters } from '../../api/upstream/hypershift';
import { usePolicyDefaults } from '../shared/cluster/installation';
import { useObject } from '../shared/cluster/watch';
import { Facts } from '../shared/Facts';
import { useT } from '../shared/i18n';
import { InlineAlert } from '../shared/InlineAlert';
import { TenantLink } from '../shared/ObjectLink';
import { ObjectPage } from '../shared/ObjectPage';
import { FLEET_PATH } from '../shared/paths';
import { Section } from '../shared/Section';
import { TabBody } from '../shared/TabBody';
import { EditPolicyButton } from './EditPolicyButton';
import { describeValue, entriesOf, settingsOf, valueOf } from './settings';

function Details({ obj: { metadata, spec } }: { obj: MaintenancePolicy }): ReactNode {
  const t = useT();
  const defaults = usePolicyDefaults();
  const tenant = useObject(HostedClusters, metadata);
  const facts = entriesOf(settingsOf(t)).map(([name, setting]): [string, string] => [
    setting.label,
    describeValue(setting, valueOf(spec, name)) ||
      t('Default: {{value}}', { value: describeValue(setting, valueOf(defaults, name)) }),
  ]);
  return (
    <TabBody>
      {tenant.state === 'ready' && !tenant.data ? (
        <InlineAlert variant="warning" title={t('This policy applies to no tenant')}>
          {t('A policy must have the namespace and name of a HostedCluster.')}
        </InlineAlert>
      ) : (
        <Facts facts={[[t('Tenant'), <TenantLink to={metadata} />]]} />
      )}
      <Section title={t('Settings')} actions={<EditPolicyButton tenant={metadata} hasPolicy />}>
        <Facts facts={facts} />
      </Section>
    </TabBody>
  );
}

export default function PolicyPage(): ReactNode {
  const t = useT();
  return (
    <ObjectPage
      resource={MaintenancePolicies}
      parentPath={`${FLEET_PATH}/tenants`}
      details={Details}
      whenMissing={t('A tenant without a policy follows the defaults.')}
    />
  );
}
