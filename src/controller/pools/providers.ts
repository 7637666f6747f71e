import { isDeleting, type KubeObject } from '../../api/object';
import { type HybridNodePool, PROVIDER_LABEL } from '../../api/ours/pools';
import { AGENT_CLUSTER_FINALIZER, type AgentCluster, Clusters } from '../../api/upstream/agents';
import { hasProviderHook } from '../../core/pools/deletion';
import { retirementOf, tenantOfPool } from '../../core/pools/lookups';
import type { Manifest } from '../../core/pools/manifests';
import { machineNamespaceOf } from '../../core/pools/ownership';
import {
  agentClusterFor,
  deploymentFor,
  PROVIDER_NAME,
  roleBindingsFor,
  serviceAccountFor,
} from '../../core/pools/provider-manifests';
import type { Verdict } from '../../core/requests/conditions';
import type { Cache } from '../../kube/cache';
import { hasCode, messageOf } from '../../kube/errors';
import { WatchLostError } from '../../kube/staleness';
import { setFinalizer } from '../../kube/writes';
import type { ProviderCaches } from './caches';
import { type PoolContext, startPoolLoop } from './context';
import { providerImage } from './preflight';

type Part = [cache: Pick<Cache<KubeObject>, 'resource'>, object: KubeObject];

const servedBy = ({ metadata }: KubeObject): string | undefined => metadata.labels?.[PROVIDER_LABEL];

async function createIfMissing<T extends KubeObject>(cache: Cache<T>, manifest: Manifest): Promise<void> {
  if (!cache.get(manifest.metadata)) await cache.client.create(cache.resource, manifest);
}

/**
 * One stock Agent provider for each KubeVirt tenant with a pool of servers, keyed by control-plane namespace. It stays
 * until the last AgentMachine and the last of its hooks on a Machine have gone, because only it can remove either.
 */
export class AgentProviders {
  private readonly failures = new Map<string, string>();

  constructor(
    private readonly context: PoolContext,
    private readonly caches: ProviderCaches,
    onChange: (namespace: string) => void,
  ) {
    const { management } = context;
    const loop = startPoolLoop(context, 'agent providers', async ({ key }) => {
      try {
        await this.reconcile(key);
        this.failures.delete(key);
      } catch (error) {
        if (!hasCode(error, 404, 409) && !(error instanceof WatchLostError)) this.failures.set(key, messageOf(error));
        throw error;
      } finally {
        onChange(key);
      }
      return undefined;
    });

    const wake = (namespace: string | undefined): void => void (namespace && loop.add(namespace));
    const wakeFor = (pool: HybridNodePool): void => wake(pool.spec.bareMetal && machineNamespaceOf(pool));
    const wakePools = (): void => management.hybridPools.list().forEach(wakeFor);
    for (const cache of [caches.agentClusters, caches.deployments, caches.serviceAccounts, caches.roleBindings]) {
      cache.onChange((object: KubeObject) => wake(servedBy(object)));
    }
    caches.agentMachines.onChange(({ metadata }, _, deleted) => deleted && wake(metadata.namespace));
    management.machines.onChange((machine, previous, deleted) => {
      const isReleased = hasProviderHook(machine) ? deleted : previous && hasProviderHook(previous);
      if (isReleased) wake(machine.metadata.namespace);
    });
    management.hybridPools.onChange(wakeFor);
    management.tenants.onChange(wakePools);
    management.nodePools.onChange((_, __, deleted) => deleted && wakePools());
    wakePools();
  }

  verdict(namespace: string): Verdict {
    const failure = this.failures.get(namespace);
    const waiting = (message: string): Verdict => ({ holds: false, reason: 'ProviderNotReady', message });
    if (failure) return waiting(`The Agent provider could not be set up: ${failure}`);
    if (!this.caches.deployments.get({ namespace, name: PROVIDER_NAME })?.status?.availableReplicas) {
      return waiting(`Waiting for Deployment ${namespace}/${PROVIDER_NAME}`);
    }
    return this.agentClusterIn(namespace)?.status?.ready
      ? { holds: true, reason: 'ProviderRunning', message: 'The Agent provider is running' }
      : waiting(`Waiting for the AgentCluster; see the log of Deployment ${namespace}/${PROVIDER_NAME}`);
  }

  /** Nothing needs it any more, but it has not all gone yet. */
  isLeftOver(namespace: string): boolean {
    const remains = this.agentClusterIn(namespace) !== undefined || this.partsFor(namespace).length > 0;
    return remains && !this.livePoolIn(namespace) && !this.hasMachines(namespace);
  }

  /** Oldest first. */
  private poolsIn(namespace: string): HybridNodePool[] {
    const { management, config } = this.context;
    return management.hybridPools
      .list()
      .filter((pool) => pool.spec.bareMetal && machineNamespaceOf(pool) === namespace)
      .filter(({ status }) => config.pools.bareMetal.agentNamespaces.includes(status?.agentNamespace ?? ''))
      .sort((a, b) => a.metadata.creationTimestamp.localeCompare(b.metadata.creationTimestamp));
  }

  private livePoolIn(namespace: string): HybridNodePool | undefined {
    return this.poolsIn(namespace).find((pool) => !retirementOf(pool, this.context.management));
  }

  private hasMachines(namespace: string): boolean {
    return (
      this.caches.agentMachines.list().some(({ metadata }) => metadata.namespace === namespace) ||
      this.context.management.machinesIn(namespace).some(hasProviderHook)
    );
  }

  private agentClusterIn(namespace: string): AgentCluster | undefined {
    return this.caches.agentClusters.list().find((one) => one.metadata.namespace === namespace && servedBy(one));
  }

  private partsFor(namespace: string): Part[] {
    const { deployments, serviceAccounts, roleBindings } = this.caches;
    return [deployments, serviceAccounts, roleBindings].flatMap((cache) =>
      cache.list().flatMap((object): Part[] => (servedBy(object) === namespace ? [[cache, object]] : [])),
    );
  }

  private async reconcile(namespace: string): Promise<void> {
    const { client, management } = this.context;
    const live = this.livePoolIn(namespace);
    if (!live && !this.hasMachines(namespace)) return this.remove(namespace);
    if (!live) {
      // Machines that are leaving need the provider too, so it is put back if someone deletes it.
      const [retired] = this.poolsIn(namespace);
      const mayRepair = retired?.status?.nodePoolUID && !isDeleting(management.namespaces.get({ name: namespace }));
      return mayRepair ? this.run(namespace, retired) : undefined;
    }

    const tenant = tenantOfPool(live, management);
    const name = tenant?.spec.infraID;
    // Two tenants' names can spell the same namespace, and only the true one has its Cluster there.
    const cluster = name ? await client.find(management.clusterApi(Clusters), { namespace, name }) : undefined;
    if (!tenant || !cluster) throw new Error(`the tenant has no Cluster in ${namespace}`);
    await this.run(namespace, live);
    await createIfMissing(this.caches.agentClusters, agentClusterFor(tenant, cluster));
  }

  private async run(namespace: string, { status }: HybridNodePool): Promise<void> {
    const { serviceAccounts, roleBindings, deployments } = this.caches;
    const image = await providerImage(this.context);
    if (!image) throw new Error('its image is unknown; set pools.bareMetal.providerImage in the chart');

    const agentNamespace = status?.agentNamespace ?? '';
    const wanted = deploymentFor(namespace, agentNamespace, image);
    await createIfMissing(serviceAccounts, serviceAccountFor(namespace));
    for (const binding of roleBindingsFor(namespace, agentNamespace)) await createIfMissing(roleBindings, binding);
    await createIfMissing(deployments, wanted);

    const running = deployments.get(wanted.metadata);
    const container = running?.spec?.template.spec?.containers[0];
    const isOutdated = container?.image !== image || !container.args?.includes(agentNamespace);
    if (running && isOutdated) await deployments.patch(running, { spec: wanted.spec });
  }

  private async remove(namespace: string): Promise<void> {
    const { client } = this.context;
    const { agentClusters } = this.caches;
    const agentCluster = this.agentClusterIn(namespace);
    if (!agentCluster) {
      for (const [{ resource }, { metadata }] of this.partsFor(namespace)) await client.delete(resource, metadata);
    } else if (!isDeleting(agentCluster)) {
      await client.delete(agentClusters.resource, agentCluster.metadata);
    } else {
      // The provider may be gone with its namespace already, and then this would hold the namespace for ever.
      await setFinalizer(agentClusters, agentCluster, AGENT_CLUSTER_FINALIZER, false);
    }
  }
}
