import { type HostedCluster, type NodePool, NodePools } from '../../../api/upstream/hypershift';
import { type Subject, useSubject } from '../../shared/cluster/useSubject';
import { type Translate, useT } from '../../shared/i18n';
import { isInMove } from '../move/moves';
import { type CreatedPool, isGoing, type Pool } from '../pools';
import { type TenantPools, useTenantPools } from '../useTenantPools';

export function whyNotEditable(t: Translate, pool: Pool, state: TenantPools): string | undefined {
  if (isGoing(pool)) return t('This pool is being deleted.');
  return isInMove(pool, state) ? t('A move is changing this pool. Wait for it, or cancel it.') : undefined;
}

export const asNow = (opened: Pool, { pools }: TenantPools): Pool =>
  pools.find(({ key }) => key === opened.key) ?? opened;

/** For a dialog that edits a NodePool: the pool and its tenant's others, as they are now. */
export function usePoolSubject(
  tenant: HostedCluster,
  opened: CreatedPool,
): { subject: Subject<NodePool>; pool: CreatedPool; state: TenantPools } {
  const t = useT();
  const state = useTenantPools(tenant);
  const row = asNow(opened, state);
  const subject = useSubject(NodePools, opened.nodePool, {
    whyOver: (nodePool) => whyNotEditable(t, { ...row, nodePool }, state),
  });
  return { subject, pool: { ...row, nodePool: subject.object }, state };
}
