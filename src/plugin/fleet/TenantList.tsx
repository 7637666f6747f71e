import { ClusterIcon } from '@patternfly/react-icons';
import { type ReactNode, useMemo } from 'react';
import { MaintenancePolicies } from '../../api/ours/maintenance';
import { EditPolicyButton } from '../policy/EditPolicyButton';
import { ProtectionLabel } from '../policy/ProtectionLabel';
import { describeValue, type SettingName, settingsOf, valueOf } from '../policy/settings';
import type { Query } from '../shared/cluster/watch';
import { type Translate, useT } from '../shared/i18n';
import { Loaded } from '../shared/Loaded';
import { Notice } from '../shared/Notice';
import { ObjectLink, TenantLink } from '../shared/ObjectLink';
import { type Column, PagedTable } from '../shared/PagedTable';
import { Subtle } from '../shared/Subtle';
import { useUrlView } from '../shared/view';
import { matches, NoMatches, Search } from './Search';
import { type TenantRow, useTenants } from './useTenants';

const SHOWN_SETTINGS: SettingName[] = ['maxUnavailable', 'drain.timeout', 'drain.onTimeout'];

function columnsOf(t: Translate): Column<TenantRow>[] {
  const settings = settingsOf(t);
  return [
    {
      title: t('Tenant'),
      sortBy: ({ tenant }) => tenant.metadata.name,
      cell: ({ tenant: { metadata } }) => (
        <>
          <TenantLink to={metadata} />
          <Subtle>{metadata.namespace}</Subtle>
        </>
      ),
    },
    {
      title: t('Protection'),
      sortBy: ({ protection }) => protection,
      cell: ({ protection, unreachable }) => <ProtectionLabel protection={protection} unreachable={unreachable} />,
    },
    {
      title: t('Policy'),
      cell: ({ tenant, hasPolicy }) =>
        hasPolicy ? <ObjectLink resource={MaintenancePolicies} to={tenant.metadata} /> : t('Defaults'),
    },
    ...SHOWN_SETTINGS.map((name) => ({
      title: settings[name].label,
      cell: ({ policy }: TenantRow) => describeValue(settings[name], valueOf(policy, name)),
    })),
    {
      title: t('Actions'),
      isActions: true,
      cell: ({ tenant, hasPolicy }) => <EditPolicyButton tenant={tenant.metadata} hasPolicy={hasPolicy} />,
    },
  ];
}

export function TenantList({ query }: { query: Query }): ReactNode {
  const t = useT();
  const { rows, watches } = useTenants(query);
  const view = useUrlView();
  const search = view.get('search');
  const columns = useMemo(() => columnsOf(t), [t]);
  return (
    <Loaded watches={watches}>
      {rows.length === 0 ? (
        <Notice icon={ClusterIcon} title={t('No tenants')}>
          {t('Each HostedCluster appears here once it is created.')}
        </Notice>
      ) : (
        <PagedTable
          label={t('Tenants')}
          rows={rows.filter(({ tenant: { metadata } }) => matches(search, [metadata.name, metadata.namespace]))}
          columns={columns}
          keyOf={({ tenant }) => tenant.metadata.uid}
          view={view}
          toolbar={<Search label={t('Filter by name or namespace')} view={view} />}
          empty={<NoMatches view={view} />}
        />
      )}
    </Loaded>
  );
}
