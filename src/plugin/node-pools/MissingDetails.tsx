import type { ReactNode } from 'react';
import type { Watch } from '../shared/cluster/watch';
import { messageOf } from '../shared/cluster/write';
import { type Translate, useT } from '../shared/i18n';
import { InlineAlert } from '../shared/InlineAlert';
import { nativeProviderOf } from './pools';
import type { TenantPools } from './useTenantPools';

/** Why our own kinds tell nothing about this tenant, and what to do. */
export function whyDetailsAreMissing(t: Translate, { tenant, report, extras }: TenantPools): string | undefined {
  const platform = tenant.spec.platform.type;
  if (!nativeProviderOf(tenant)) {
    return t('Only Agent and KubeVirt tenants have them, and this one runs on {{platform}}.', { platform });
  }
  const having = (wanted: Watch<unknown>['state']): Watch<unknown>[] => extras.filter(({ state }) => state === wanted);
  if (having('notInstalled').length > 0)
    return t('Install or upgrade the guest-drain Helm chart, then reload this page.');
  const plural = having('forbidden')
    .map(({ resource }) => resource.plural)
    .join(', ');
  if (plural) return t('Ask a cluster administrator for permission to list and watch {{plural}}.', { plural });
  const [failed] = having('failed');
  if (failed) return `${messageOf(failed.error)} ${t('This is retried every 15 seconds.')}`;
  if (report || having('loading').length > 0) return undefined;
  return t('The guest-drain controller has not reported on this tenant. If this stays, check that it is running.');
}

export function MissingDetails({ state }: { state: TenantPools }): ReactNode {
  const t = useT();
  const reason = whyDetailsAreMissing(t, state);
  if (!reason) return null;
  return (
    <InlineAlert variant="info" title={t('Node details, mixed pools and moves may be missing')}>
      {reason}
    </InlineAlert>
  );
}
