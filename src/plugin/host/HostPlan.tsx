import type { ReactNode } from 'react';
import type { HostStatus } from '../../api/ours/maintenance';
import { keyOf } from '../../api/object';
import { groupBy } from '../../core/objects/group-by';
import { besideOutages, downtimeOfHost } from '../maintenance/downtime';
import { Findings } from '../maintenance/Findings';
import { Outages } from '../maintenance/Outages';
import { TenantPlan } from '../maintenance/TenantPlan';
import { useT } from '../shared/i18n';

export function HostPlan({ status }: { status: HostStatus }): ReactNode {
  const t = useT();
  const { guests = [], pods, blockers, warnings } = status;
  const tenants = groupBy(guests, ({ tenant, namespace }) => (tenant ? keyOf(tenant) : namespace));
  return (
    <>
      <Outages {...downtimeOfHost(status)} />
      <Findings blockers={blockers?.filter(({ tenant }) => !tenant)} warnings={besideOutages(warnings)} isPreview />
      {tenants.map(([key, group]) => (
        <TenantPlan key={key} tenant={group[0]?.tenant} guests={group} />
      ))}
      {guests.length === 0 && <p>{t('No guest runs on this host.')}</p>}
      {guests.length > tenants.length && <p>{t("Tenants go in parallel, and each tenant's guests take turns.")}</p>}
      {!!pods?.total && (
        <p>
          {t('{{count}} other pods and VMs will be evicted from the host.', {
            count: pods.total,
            defaultValue_one: '{{count}} other pod or VM will be evicted from the host.',
          })}
        </p>
      )}
    </>
  );
}
