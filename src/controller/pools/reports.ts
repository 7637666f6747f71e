import { HostedClusters } from '../../api/upstream/hypershift';
import { isDeleting, keyOf, ownerReferenceTo, type Ref, refOf } from '../../api/object';
import { NodePoolReports } from '../../api/ours/pools';
import { claimOf } from '../../core/pools/agents';
import { tenantRefOf } from '../../core/pools/lookups';
import { type Lookups, reportStatus } from '../../core/pools/report';
import { ignoring } from '../../kube/errors';
import { saveStatus } from '../../kube/writes';
import { UNHURRIED_MS } from '../runtime/loop';
import { type PoolContext, sourceOf, startPoolLoop } from './context';

/** Keeps a NodePoolReport beside each tenant, from the management cluster alone. */
export function runReports(context: PoolContext): void {
  const { management, caches, client, config } = context;
  const find: Lookups = { vmi: (ref) => management.vmis.get(ref), agent: (ref) => caches.agents.get(ref) };

  const loop = startPoolLoop(context, 'reports', async ({ key }) => {
    const ref = refOf(key);
    const tenant = management.tenants.get(ref);
    if (!tenant || !['Agent', 'KubeVirt'].includes(tenant.spec.platform.type)) return undefined;
    const report = caches.reports.get(ref);
    if (report) {
      const sources = caches.nodePoolsOf(ref).map((nodePool) => sourceOf(nodePool, context));
      await saveStatus(
        caches.reports,
        report,
        reportStatus(report, { tenant, sources, find, chart: config.pools }, Date.now()),
      );
    } else if (!isDeleting(tenant)) {
      const metadata = { ...ref, ownerReferences: [ownerReferenceTo(HostedClusters, tenant)] };
      await client.create(NodePoolReports, { metadata, spec: {} }).catch(ignoring(409));
    }
    return undefined;
  });

  const wake = (tenant: Ref, delayMs = 0): void => loop.add(keyOf(tenant), delayMs);
  const wakeOwnerOf = (namespace = ''): void =>
    management.tenantsWithControlPlaneIn(namespace).forEach(({ metadata }) => wake(metadata, UNHURRIED_MS));
  management.tenants.onChange(({ metadata }) => wake(metadata));
  caches.reports.onChange(({ metadata }) => wake(metadata));
  management.nodePools.onChange((nodePool) => wake(tenantRefOf(nodePool)));
  management.hybridPools.onChange((pool) => wake(tenantRefOf(pool), UNHURRIED_MS));
  management.machines.onChange(({ metadata }) => wakeOwnerOf(metadata.namespace));
  caches.agents.onChange((agent) => wakeOwnerOf(claimOf(agent)?.namespace));
  management.vmis.onChange(({ metadata: { namespace = '' }, status }, previous, deleted) => {
    if (previous && !deleted && status?.nodeName === previous.status?.nodeName) return;
    wakeOwnerOf(namespace);
    for (const pool of management.poolsWithVMsIn(namespace)) wake(tenantRefOf(pool), UNHURRIED_MS);
  });
  for (const { metadata } of management.tenants.list()) wake(metadata);
}
