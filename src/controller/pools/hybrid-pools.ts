import { type HostedCluster, type Machine, NodePools } from '../../api/upstream/hypershift';
import { FINALIZER } from '../../api/ours/labels';
import { isDeleting, keyOf, type KubeObject, refOf } from '../../api/object';
import { type HybridNodePool, HybridNodePools, type PoolStatus } from '../../api/ours/pools';
import { expiryOf } from '../../core/requests/expiry';
import { isBeingDrained, planLeftBehind } from '../../core/pools/left-behind';
import { ownMachines, ownNodePool, retirementOf, tenantOfPool } from '../../core/pools/lookups';
import { nodePoolFor } from '../../core/pools/manifests';
import { belongsTo, hasStarted, machineNamespaceOf } from '../../core/pools/ownership';
import { type Findings, poolStatus, watchLostStatus } from '../../core/pools/pool-status';
import { agentNamespaceOf, connectionCheck, firstBlock, permissionChecks } from '../../core/pools/preflight';
import { untilOverdue } from '../../core/pools/stages';
import { quote } from '../../core/pools/text';
import { ignoring } from '../../kube/errors';
import { WatchLostError } from '../../kube/staleness';
import { saveStatus, setFinalizer } from '../../kube/writes';
import { allOf, type Pass } from '../runtime/loop';
import { announce, type Happening, newsOf } from '../telemetry/events';
import type { Backing, PoolView } from './backing';
import { onHealthChange, type PoolContext, startPoolLoop } from './context';
import { Preflight, SURVEY_MS } from './preflight';
import { AgentProviders } from './providers';
import { backWithServers } from './servers';
import { backWithVirtualMachines } from './virtual-machines';

const RETIREMENTS = {
  Deleting: undefined,
  TenantDeleted: 'The tenant has been deleted. Delete this pool too',
  NodePoolDeleted: 'Its NodePool has been deleted. Delete this pool too',
};

const failed = (failure: string | undefined): Findings['trouble'] =>
  failure === undefined
    ? undefined
    : { reason: 'RequestFailed', message: `A request failed and is being retried: ${quote(failure)}` };

function newStalls(before: PoolStatus = {}, after: PoolStatus): Happening[] {
  const known = new Set(before.members?.map(({ stall }) => stall?.reason));
  const fresh = (after.members ?? []).flatMap(({ stall }) => (stall && !known.has(stall.reason) ? stall : []));
  return [
    ...new Map(fresh.map(({ reason, message }) => [reason, { type: 'Warning', reason, message } as const])).values(),
  ];
}

class PoolReconciler {
  private readonly preflight: Preflight;

  constructor(
    private readonly context: PoolContext,
    private readonly providers: AgentProviders | undefined,
  ) {
    this.preflight = new Preflight(context);
  }

  async reconcile(pass: Pass): Promise<number | undefined> {
    const { hybridPools } = this.context.management;
    const pool = hybridPools.get(refOf(pass.key));
    try {
      return pool && (await this.advance(pool, pass));
    } catch (error) {
      const isLost = pool && error instanceof WatchLostError;
      if (isLost) await saveStatus(hybridPools, pool, watchLostStatus(pool, error.message, Date.now()));
      throw error;
    }
  }

  private async advance(pool: HybridNodePool, pass: Pass): Promise<number | undefined> {
    const { hybridPools } = this.context.management;
    if (hasStarted(pool))
      return this.serve(isDeleting(pool) ? pool : await setFinalizer(hybridPools, pool, FINALIZER, true), pass);
    if (isDeleting(pool)) return void (await setFinalizer(hybridPools, pool, FINALIZER, false));

    const checks = await this.preflight.run(pool);
    const tenant = tenantOfPool(pool, this.context.management);
    if (pool.spec.dryRun && tenant && !firstBlock(checks)) {
      checks.push(pass.withTenant(tenant, (access) => connectionCheck(pool, access)));
    }
    if (pool.spec.dryRun || firstBlock(checks)) {
      await this.save(pool, { checks });
      return Date.now() + SURVEY_MS;
    }
    const agentNamespace = agentNamespaceOf(pool, tenant);
    await this.save(await setFinalizer(hybridPools, pool, FINALIZER, true), { checks, agentNamespace });
    return undefined;
  }

  private async serve(pool: HybridNodePool, pass: Pass): Promise<number | undefined> {
    const { management, config } = this.context;
    const checks = await this.preflight.run(pool);
    const tenant = tenantOfPool(pool, management);
    const retirement = retirementOf(pool, management);
    const view: PoolView = {
      pool,
      tenant,
      agentNamespace: pool.status?.agentNamespace ?? '',
      nodePool: ownNodePool(pool, management),
      machines: ownMachines(pool, management),
      retired: retirement !== undefined,
      sound: !checks.some(
        ({ id, result }) => result === 'Block' && ['MachineSize', 'NetworkAttachment', 'StorageClass'].includes(id),
      ),
    };

    const refusal = firstBlock(permissionChecks(pool, tenant, config.pools));
    const backing = refusal ? undefined : await this.back(view, pass);
    const ending = retirement && RETIREMENTS[retirement];
    const trouble = refusal
      ? { reason: refusal.id, message: refusal.message }
      : ending
        ? { reason: retirement, message: ending }
        : failed(pass.failure);
    const saved = await this.save(pool, {
      checks,
      nodePool: view.nodePool,
      members: backing?.members,
      provider: backing?.provider,
      trouble,
    });
    if (!backing) return undefined;

    // An AgentMachine that comes before its provider is ready is never looked at again.
    const mayCreate = backing.provider.holds && !view.retired && !firstBlock(checks);
    if (tenant && mayCreate && !view.nodePool)
      await this.context.client.create(NodePools, nodePoolFor(pool, tenant)).catch(ignoring(409));
    const nodePoolGone = isDeleting(pool) && (await this.deleteNodePool(pool));
    const nothingLeft = await backing.act();
    if (nodePoolGone && nothingLeft && view.machines.length === 0)
      await setFinalizer(management.hybridPools, saved, FINALIZER, false);
    // Last, because the tenant can refuse it.
    if (tenant && retirement !== 'TenantDeleted') await this.leaveBehind(view.machines, tenant, pass);

    // The failure that the status shows is over, and only another pass can say so.
    if (pass.failure) return Date.now();
    const recheck = firstBlock(checks) && !view.retired ? SURVEY_MS : Infinity;
    return Date.now() + Math.min(recheck, untilOverdue(backing.members, Date.now()));
  }

  private async back(view: PoolView, pass: Pass): Promise<Backing | undefined> {
    const { kubeVirt } = view.pool.spec;
    if (kubeVirt) return backWithVirtualMachines(view, kubeVirt, this.context);
    return this.providers && backWithServers(view, pass, this.providers, this.context);
  }

  private async leaveBehind(machines: Machine[], tenant: HostedCluster, pass: Pass): Promise<void> {
    const draining = machines.filter(isBeingDrained);
    if (draining.length === 0) return;
    const writes = pass.withTenant(tenant, (access) => {
      if (access.state !== 'Connected') return [];
      const { cluster } = access;
      const relabellings = draining.flatMap((machine) => planLeftBehind(machine, cluster, Date.now()).relabellings);
      return relabellings.map((one) => ({ ...one, pods: cluster.pods }));
    });
    await allOf(writes.map(({ pods, pod, patch }) => pods.patch(pod, patch).catch(ignoring(404, 409))));
  }

  /** True once it is gone. The server is asked, since the cache may not have seen it created. */
  private async deleteNodePool(pool: HybridNodePool): Promise<boolean> {
    const { client, management } = this.context;
    const nodePool = management.nodePools.get(pool.metadata) ?? (await client.find(NodePools, pool.metadata));
    if (!nodePool || !belongsTo(pool, nodePool)) return true;
    if (!isDeleting(nodePool)) await client.delete(NodePools, nodePool.metadata);
    return false;
  }

  private async save(pool: HybridNodePool, findings: Findings): Promise<HybridNodePool> {
    const { management, config } = this.context;
    const { dryRun } = pool.spec;
    const expiresAt = dryRun ? expiryOf(pool, pool.metadata.creationTimestamp, config.retention.previews) : undefined;
    const status = { ...poolStatus(pool, findings, Date.now()), expiresAt };
    const saved = await saveStatus(management.hybridPools, pool, status);
    const news = dryRun ? [] : [...newsOf(pool.status, status), ...newStalls(pool.status, status)];
    for (const happening of news) announce(this.context, HybridNodePools, pool, happening);
    return saved;
  }
}

export function runHybridPools(context: PoolContext): void {
  const { management, caches } = context;
  const wake = (concerns: (pool: HybridNodePool) => boolean = () => true): void => {
    for (const { metadata } of management.hybridPools.list().filter(concerns)) loop.add(keyOf(metadata));
  };
  const providers =
    caches.provider &&
    new AgentProviders(context, caches.provider, (namespace) => wake((pool) => machineNamespaceOf(pool) === namespace));
  const reconciler = new PoolReconciler(context, providers);
  const loop = startPoolLoop(context, 'pools', (pass) => reconciler.reconcile(pass));

  management.hybridPools.onChange(({ metadata }) => loop.add(keyOf(metadata)));
  for (const cache of [management.tenants, management.nodePools]) cache.onChange(() => wake());
  management.machines.onChange(({ metadata: { namespace, name } }) =>
    wake(
      (pool) =>
        machineNamespaceOf(pool) === namespace || !!pool.status?.members?.some(({ machine }) => machine === name),
    ),
  );
  for (const cache of [management.vms, management.vmis]) {
    cache.onChange(({ metadata }: KubeObject) => wake(({ spec }) => spec.kubeVirt?.namespace === metadata.namespace));
  }
  for (const cache of [caches.agents, ...caches.infraEnvs.values()]) {
    cache.onChange(({ metadata }: KubeObject) =>
      wake((pool) => agentNamespaceOf(pool, tenantOfPool(pool, management)) === metadata.namespace),
    );
  }
  onHealthChange(context, wake);
  wake();
}
