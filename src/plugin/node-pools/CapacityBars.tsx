import { Card, CardBody, Flex, Grid, Title } from '@patternfly/react-core';
import type { ReactNode } from 'react';
import { PROVIDERS } from '../../api/ours/pool-reasons';
import { totalOf } from '../../core/pools/source';
import { useT } from '../shared/i18n';
import type { Pool } from './pools';
import { formatAmount, providerLabel, RESOURCE_NAMES, resourceLabel, type ResourceName } from './text/labels';

function CapacityBar({ pools, resource }: { pools: Pool[]; resource: ResourceName }): ReactNode {
  const t = useT();
  const amountIn = (some: Pool[]): number => totalOf(some.map(({ report }) => report?.capacity))[resource];
  const shares = PROVIDERS.map((provider) => ({
    provider,
    amount: amountIn(pools.filter((pool) => pool.provider === provider)),
  }));
  return (
    <Card isCompact role="group" aria-label={resourceLabel(t, resource)}>
      <CardBody>
        <Flex justifyContent={{ default: 'justifyContentSpaceBetween' }} alignItems={{ default: 'alignItemsBaseline' }}>
          <Title headingLevel="h3" size="md">
            {resourceLabel(t, resource)}
          </Title>
          <span className="guest-drain-capacity__total">{formatAmount(t, resource, amountIn(pools))}</span>
        </Flex>
        <div className="guest-drain-capacity__bar" aria-hidden>
          {shares
            .filter(({ amount }) => amount > 0)
            .map(({ provider, amount }) => (
              <span key={provider} data-provider={provider} style={{ flexGrow: amount / amountIn(pools) }} />
            ))}
        </div>
        <dl className="guest-drain-capacity__legend">
          {shares.map(({ provider, amount }) => (
            <div key={provider} data-provider={provider}>
              <dt>{providerLabel(t, provider)}</dt>
              <dd>{formatAmount(t, resource, amount)}</dd>
            </div>
          ))}
        </dl>
      </CardBody>
    </Card>
  );
}

/** The Ready nodes' CPU, memory and GPUs, split by provider. */
export function CapacityBars({ pools }: { pools: Pool[] }): ReactNode {
  return (
    <Grid hasGutter md={4}>
      {RESOURCE_NAMES.map((resource) => (
        <CapacityBar key={resource} pools={pools} resource={resource} />
      ))}
    </Grid>
  );
}
