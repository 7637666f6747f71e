import type { KubeObject } from '../../api/object';
import { AGENT_CLUSTER_FINALIZER, Clusters } from '../../api/upstream/agents';
import { hasProviderHook } from '../../core/pools/deletion';
import { tenantOfPool } from '../../core/pools/lookups';
import { machineNamespaceOf } from '../../core/pools/ownership';
import {
  isProviderNeeded,
  livePoolIn,
  planProvider,
  type ProviderStep,
  type ProviderSurvey,
  servedBy,
} from '../../core/pools/provider';
import type { Client } from '../../kube/client';
import { evenIfStale } from '../../kube/staleness';
import { setFinalizer } from '../../kube/writes';
import type { Failures } from '../runtime/failures';
import { startLoop } from '../runtime/loop';
import type { ProviderCaches } from './caches';
import { type PoolContext, poolsSnapshotOf } from './context';
import { providerImage } from './surveys';

async function survey(namespace: string, context: PoolContext): Promise<ProviderSurvey> {
  const { client, management } = context;
  const snapshot = poolsSnapshotOf(context);
  if (!isProviderNeeded(namespace, snapshot)) return {};
  const pool = livePoolIn(namespace, snapshot);
  const name = pool && tenantOfPool(pool, management)?.spec.infraID;
  const cluster = name ? await client.find(management.clusterApi(Clusters), { namespace, name }) : undefined;
  return { cluster, image: await providerImage(context) };
}

function take(step: ProviderStep, caches: ProviderCaches, client: Client): Promise<unknown> {
  switch (step.do) {
    case 'Create':
      return client.create(step.kind, step.manifest);
    case 'Delete':
      return client.delete(step.kind, step.object.metadata);
    case 'UpdateDeployment':
      return caches.deployments.patch(step.deployment, { spec: step.spec });
    case 'DropFinalizer':
      return setFinalizer(caches.agentClusters, step.agentCluster, AGENT_CLUSTER_FINALIZER, false);
  }
}

/**
 * Keeps each tenant's Agent provider. It has a loop of its own because a tenant's pools share it and it can outlast
 * them. The loop's key is the control-plane namespace, which is also that of `failures` and what `onPass` is given.
 */
export function runProviders(context: PoolContext, failures: Failures, onPass: (namespace: string) => void): void {
  const {
    management,
    client,
    caches: { provider: caches },
  } = context;
  if (!caches) return;
  const parts = [caches.agentClusters, caches.deployments, caches.serviceAccounts, caches.roleBindings];
  const ofPools = (): string[] =>
    management.hybridPools.list().flatMap((pool) => (pool.spec.bareMetal ? machineNamespaceOf(pool) : []));
  const keys = (): string[] => [
    ...ofPools(),
    ...parts.flatMap((cache) => cache.list().flatMap((part) => servedBy(part) ?? [])),
  ];

  const loop = startLoop(context, { name: 'agent providers', keys }, async ({ key }) => {
    try {
      const { steps = [], problem } = planProvider(key, await survey(key, context), poolsSnapshotOf(context));
      if (problem) throw new Error(problem);
      for (const step of steps) await take(step, caches, client);
      failures.clear(key);
      return undefined;
    } catch (error) {
      failures.note(key, error);
      throw error;
    } finally {
      evenIfStale(() => onPass(key));
    }
  });

  const wake = (namespace: string | undefined): void => void (namespace && loop.add(namespace));
  for (const cache of parts) cache.onChange((object: KubeObject) => wake(servedBy(object)));
  caches.agentMachines.onChange(({ metadata }, _, deleted) => deleted && wake(metadata.namespace));
  management.machines.onChange((machine, previous, deleted) => {
    const isReleased = hasProviderHook(machine) ? deleted : previous && hasProviderHook(previous);
    if (isReleased) wake(machine.metadata.namespace);
  });
  management.hybridPools.onChange((pool) => wake(pool.spec.bareMetal && machineNamespaceOf(pool)));
  management.tenants.onChange(() => ofPools().forEach(wake));
  management.nodePools.onChange((_, __, deleted) => deleted && ofPools().forEach(wake));
}
