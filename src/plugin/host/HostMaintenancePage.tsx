import type { ReactNode } from 'react';
import { type HostMaintenance, HostMaintenances } from '../../api/ours/maintenance';
import { isReal } from '../../core/records/maintenance';
import { PhaseLabel } from '../maintenance/PhaseLabel';
import { Facts } from '../shared/Facts';
import { useT } from '../shared/i18n';
import { HostLink } from '../shared/ObjectLink';
import { ObjectPage } from '../shared/ObjectPage';
import { FLEET_PATH } from '../shared/paths';
import { Section } from '../shared/Section';
import { TabBody } from '../shared/TabBody';
import { HostPlan } from './HostPlan';
import { HostProgress } from './HostProgress';

function Details({ obj: record }: { obj: HostMaintenance }): ReactNode {
  const t = useT();
  return (
    <TabBody>
      <Facts facts={[[t('Host'), <HostLink name={record.spec.nodeName} />]]} />
      {isReal(record) ? (
        <HostProgress record={record} />
      ) : (
        <Section title={t('What will happen')} badge={<PhaseLabel record={record} />}>
          {record.status && <HostPlan status={record.status} />}
        </Section>
      )}
    </TabBody>
  );
}

export default function HostMaintenancePage(): ReactNode {
  const t = useT();
  return (
    <ObjectPage
      resource={HostMaintenances}
      parentPath={FLEET_PATH}
      details={Details}
      whenMissing={t('This request was deleted, or its record has expired.')}
    />
  );
}
