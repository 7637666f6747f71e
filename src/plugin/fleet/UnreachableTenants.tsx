import type { ReactNode } from 'react';
import { keyOf } from '../../api/object';
import { NameList } from '../shared/NameList';
import type { Query } from '../shared/cluster/watch';
import { useT } from '../shared/i18n';
import { InlineAlert } from '../shared/InlineAlert';
import { useTenants } from './useTenants';

const MAX_LISTED = 5;

export function UnreachableTenants({ query }: { query: Query }): ReactNode {
  const t = useT();
  const names = useTenants(query).rows.flatMap(({ tenant, unreachable }) =>
    unreachable ? keyOf(tenant.metadata) : [],
  );
  if (names.length === 0) return null;
  const title = t('{{count}} tenants cannot be drained', {
    count: names.length,
    defaultValue_one: '{{count}} tenant cannot be drained',
  });
  return (
    <InlineAlert variant="danger" title={title}>
      <NameList names={names.slice(0, MAX_LISTED)} total={names.length} />
      <p>
        {t(
          "The controller cannot reach the tenant's API server, so maintenance would wait. The Tenants tab has the error.",
        )}
      </p>
    </InlineAlert>
  );
}
