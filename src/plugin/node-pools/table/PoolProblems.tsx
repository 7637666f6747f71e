import type { ReactNode } from 'react';
import type { HostedCluster } from '../../../api/upstream/hypershift';
import { conditionOf } from '../../../api/object';
import { type HybridNodePool, HybridNodePools } from '../../../api/ours/pools';
import { useT } from '../../shared/i18n';
import { InlineAlert } from '../../shared/InlineAlert';
import { pathOf } from '../../shared/paths';
import { Link } from '../../shared/router';
import { Checks, withResult } from '../Checks';
import { hasNodes, nativeProviderOf, type Pool, rejectionsOf } from '../pools';

/** The controller's own words, for trouble that neither a check nor a stalled member explains. */
function unexplainedTrouble(hybrid: HybridNodePool | undefined): string | undefined {
  const { phase, message, checks, members = [] } = hybrid?.status ?? {};
  // When a phase is all there is to say, the condition gives it as its reason.
  if (phase !== 'Planned' && conditionOf(hybrid, 'Ready')?.reason !== phase) return message;
  const isExplained = withResult(checks, 'Block').length > 0 || members.some(({ stall }) => stall);
  return (phase === 'Blocked' || phase === 'Degraded') && !isExplained ? message : undefined;
}

export function PoolProblems({ pool, tenant }: { pool: Pool; tenant: HostedCluster }): ReactNode {
  const t = useT();
  const { nodePool, hybrid } = pool;
  const trouble = unexplainedTrouble(hybrid);
  const provider = conditionOf(hybrid, 'ProviderReady');
  const platforms = { own: nodePool?.spec.platform.type, tenant: tenant.spec.platform.type };
  const canBeMixed = nodePool && nativeProviderOf(nodePool) && nativeProviderOf(tenant);
  return (
    <>
      {pool.isMismatched && hasNodes(pool) && (
        <InlineAlert variant="danger" title={t("This pool's servers cannot take workloads")}>
          <p>
            {t("Another pool's provider gave it servers, but only a HybridNodePool lifts their cloud provider taint.")}
          </p>
          <p>{t('Delete this pool, and add it again from this tab.')}</p>
        </InlineAlert>
      )}
      {pool.isMismatched && !hasNodes(pool) && (
        <InlineAlert variant="danger" title={t('This pool will never get nodes')}>
          <p>
            {t(
              "Its platform is {{own}} and the tenant's is {{tenant}}. HyperShift accepts such a NodePool, but runs no provider for it.",
              platforms,
            )}
          </p>
          <p>{canBeMixed ? t('Delete this pool, and add it again from this tab.') : t('Delete this pool.')}</p>
        </InlineAlert>
      )}
      <Checks checks={withResult(hybrid?.status?.checks, 'Block')} />
      {trouble && (
        <InlineAlert variant="danger" title={t('The controller cannot serve this pool')}>
          {trouble}
        </InlineAlert>
      )}
      {hybrid?.status?.phase === 'Blocked' && (
        <p>
          {t('Nothing is created until this is put right. To change the settings, edit the HybridNodePool.')}{' '}
          <Link to={pathOf(HybridNodePools, hybrid.metadata, 'yaml')}>{t('Open its YAML')}</Link>
        </p>
      )}
      {hybrid?.status?.phase === 'Provisioning' && provider?.status === 'False' && (
        <InlineAlert isPlain variant="info" title={t('Preparing the provider')}>
          {provider.message}
        </InlineAlert>
      )}
      {rejectionsOf(pool).map(({ type, message }) => (
        <InlineAlert
          key={type}
          variant="warning"
          title={t('HyperShift rejects this NodePool: {{condition}} is false', { condition: type })}
        >
          {message}
        </InlineAlert>
      ))}
    </>
  );
}
