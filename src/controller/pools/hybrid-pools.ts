import { randomUUID } from 'node:crypto';
import type { KubeObject } from '../../api/object';
import { TENANT_LABEL } from '../../api/ours/labels';
import type { HybridNodePool } from '../../api/ours/pools';
import type { WithTenant } from '../../core/objects/cluster';
import { needsSurvey } from '../../core/pools/checks';
import { tenantOfPool } from '../../core/pools/lookups';
import { agentNamespaceOf, machineNamespaceOf } from '../../core/pools/ownership';
import { planPool } from '../../core/pools/plan';
import { observePool, type PoolStep } from '../../core/pools/snapshot';
import { toLabels } from '../../core/requests/labels';
import type { TenantCaches } from '../clusters/tenant-caches';
import { Driver } from '../runtime/driver';
import { Failures } from '../runtime/failures';
import type { RequestKind } from '../runtime/request-kind';
import { awaitCaches, onHealthChange, type PoolContext, poolsSnapshotOf } from './context';
import { runProviders } from './providers';
import { takePoolSteps } from './steps';
import { Surveys } from './surveys';

/** To the driver a plan's steps are a single one, because none of them depends on another. */
const asBatch = (steps: PoolStep[] = []): PoolStep[][] => (steps.length > 0 ? [steps] : []);

function poolKind(context: PoolContext, providerFailures: Failures): RequestKind<HybridNodePool, PoolStep[]> {
  const surveys = new Surveys(context);
  return {
    name: 'pools',
    cache: context.management.hybridPools,
    isOver: () => false,
    labelsOf: ({ spec }) => toLabels({ [TENANT_LABEL]: spec.clusterName }),
    perishableConditions: ['Ready'],

    async plan(pool, pass) {
      const deferral = awaitCaches(context);
      if (deferral) return deferral;
      const survey = needsSurvey(pool, poolsSnapshotOf(context)) ? await surveys.of(pool) : undefined;
      const providerFailure = pool.spec.bareMetal && providerFailures.messageFor(machineNamespaceOf(pool));

      let tenant: TenantCaches | undefined;
      const withTenant: WithTenant = (hosted, look) =>
        pass.withTenant(hosted, (access) => {
          if (access.state === 'Connected') tenant = access.cluster;
          return look(access);
        });
      const observations = { survey, providerFailure, withTenant, newUUID: randomUUID };
      const plan = planPool(observePool(pool, poolsSnapshotOf(context), observations));
      return {
        ...plan,
        steps: asBatch(plan.steps),
        checks: asBatch(plan.checks),
        claim: undefined,
        take: (steps, holds) => takePoolSteps(steps, pool, { tenant, holds }, context),
      };
    },
  };
}

export function runHybridPools(context: PoolContext): void {
  const { management, caches } = context;
  const providerFailures = new Failures();
  const driver = new Driver(poolKind(context, providerFailures), context);
  runProviders(context, providerFailures, (namespace) => driver.wake((pool) => machineNamespaceOf(pool) === namespace));

  for (const cache of [management.tenants, management.nodePools]) cache.onChange(() => driver.wake());
  management.machines.onChange(({ metadata: { namespace, name } }) =>
    driver.wake(
      (pool) =>
        machineNamespaceOf(pool) === namespace || !!pool.status?.members?.some(({ machine }) => machine === name),
    ),
  );
  for (const cache of [management.vms, management.vmis]) {
    cache.onChange(({ metadata }: KubeObject) =>
      driver.wake(({ spec }) => spec.kubeVirt?.namespace === metadata.namespace),
    );
  }
  for (const cache of [caches.agents, ...caches.infraEnvs.values()]) {
    cache.onChange(({ metadata }: KubeObject) =>
      driver.wake((pool) => agentNamespaceOf(pool, tenantOfPool(pool, management)) === metadata.namespace),
    );
  }
  onHealthChange(context, () => driver.wake());
}
