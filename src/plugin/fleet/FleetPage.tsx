import { DocumentTitle, HorizontalNav, ListPageHeader, NamespaceBar } from '@openshift-console/dynamic-plugin-sdk';
import { LockIcon } from '@patternfly/react-icons';
import { type ComponentType, type ReactNode, useMemo } from 'react';
import { RolloutList } from '../rollouts/RolloutList';
import { StartRolloutButton } from '../rollouts/StartButton';
import type { Query } from '../shared/cluster/watch';
import { useLanguage, useT } from '../shared/i18n';
import { Notice } from '../shared/Notice';
import { ROLLOUTS_TAB } from '../shared/paths';
import { Subtle } from '../shared/Subtle';
import { TabBody } from '../shared/TabBody';
import { MaintenanceList } from './MaintenanceList';
import { TenantList } from './TenantList';
import { UnreachableTenants } from './UnreachableTenants';
import { useScope } from './useScope';

function Scoped({ list: List }: { list: ComponentType<{ query: Query }> }): ReactNode {
  const t = useT();
  const { isFleetWide, query } = useScope();
  return (
    <TabBody>
      {query && <List query={query} />}
      {!query && isFleetWide === false && (
        <Notice icon={LockIcon} title={t('Choose a project')}>
          {t(
            "You may not list maintenance across the cluster. Choose the VMs' project for their maintenance, or the HostedCluster's for its policy.",
          )}
        </Notice>
      )}
    </TabBody>
  );
}

const Overview = ({ query }: { query: Query }): ReactNode => (
  <>
    <UnreachableTenants query={query} />
    <MaintenanceList query={query} />
  </>
);

const MaintenanceTab = (): ReactNode => <Scoped list={Overview} />;
const RolloutsTab = (): ReactNode => (
  <TabBody>
    <RolloutList />
  </TabBody>
);
const TenantsTab = (): ReactNode => <Scoped list={TenantList} />;

export default function FleetPage(): ReactNode {
  const t = useT();
  const language = useLanguage();
  const { isFleetWide } = useScope();
  const pages = useMemo(
    () => [
      { href: '', name: t('Maintenance'), component: MaintenanceTab },
      { href: ROLLOUTS_TAB, name: t('Rollouts'), component: RolloutsTab },
      { href: 'tenants', name: t('Tenants'), component: TenantsTab },
    ],
    [t],
  );
  const helpText = (
    <>
      {t("Hosted clusters' workers are drained before their VMs stop, restart or migrate.")}
      {language.startsWith('ja') && (
        <Subtle>{t('This translation was made by a language model, and has not been reviewed.')}</Subtle>
      )}
    </>
  );
  return (
    <>
      <DocumentTitle>{t('Guest drain')}</DocumentTitle>
      {isFleetWide === false && <NamespaceBar />}
      <ListPageHeader title={t('Guest drain')} helpText={helpText}>
        {isFleetWide && <StartRolloutButton />}
      </ListPageHeader>
      <HorizontalNav pages={pages} />
    </>
  );
}
