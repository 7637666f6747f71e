import type { ReactNode } from 'react';
import { useT } from '../../shared/i18n';
import { InlineAlert } from '../../shared/InlineAlert';
import { desiredNodesOf, isGoing, type Pool, readyNodesOf } from '../pools';

const hasNativeVMs = ({ nodePool }: Pool): boolean => nodePool?.spec.platform.type === 'KubeVirt';

const goesOnServing = (pool: Pool): boolean =>
  !isGoing(pool) && !pool.isMismatched && readyNodesOf(pool) > 0 && desiredNodesOf(pool) > 0;

/** What the tenant loses with the last node of this pool, whether that is scaled away or deleted. */
export function EmptyingWarnings({ pool, pools }: { pool: Pool; pools: Pool[] }): ReactNode {
  const t = useT();
  const others = pools.filter((other) => other.key !== pool.key && goesOnServing(other));
  if (readyNodesOf(pool) === 0) return null;
  if (others.length === 0)
    return <InlineAlert variant="warning" title={t('No other pool has a ready node, so every workload will stop')} />;
  if (!hasNativeVMs(pool) || others.some(hasNativeVMs)) return null;
  return (
    <InlineAlert
      variant="warning"
      title={t('The tenant will have no VM left, and ingress reaches routers only on VMs')}
    />
  );
}
