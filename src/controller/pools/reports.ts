import { isDeleting, keyOf, ownerReferenceTo, type Ref, refOf } from '../../api/object';
import { NodePoolReports } from '../../api/ours/pools';
import { HostedClusters } from '../../api/upstream/hypershift';
import { tenantRefOf } from '../../core/pools/lookups';
import { agentNamespaceOf } from '../../core/pools/ownership';
import { reportStatus } from '../../core/pools/report';
import { messageOf } from '../../kube/errors';
import { saveStatus } from '../../kube/writes';
import type { Context } from '../runtime/context';
import { startLoop, UNHURRIED_MS } from '../runtime/loop';
import { type PoolContext, poolsSnapshotOf } from './context';

/** Keeps a NodePoolReport beside each tenant, from the management cluster alone. */
export function runReports(context: PoolContext): void {
  const { management, caches, client } = context;
  const keys = (): string[] => management.tenants.list().map(({ metadata }) => keyOf(metadata));

  const loop = startLoop(context, { name: 'reports', keys }, async ({ key }) => {
    const ref = refOf(key);
    const tenant = management.tenants.get(ref);
    if (!tenant || !['Agent', 'KubeVirt'].includes(tenant.spec.platform.type)) return undefined;
    const report = caches.reports.get(ref);
    if (report) {
      await saveStatus(caches.reports, report, reportStatus(report, tenant, poolsSnapshotOf(context)));
    } else if (!isDeleting(tenant)) {
      const metadata = { ...ref, ownerReferences: [ownerReferenceTo(HostedClusters, tenant)] };
      await client.create(NodePoolReports, { metadata, spec: {} });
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
  caches.agents.onChange(({ metadata: { namespace } }) => {
    const natives = management.tenants.list().filter(({ spec }) => spec.platform.agent?.agentNamespace === namespace);
    const mixed = management.hybridPools.list().filter((pool) => agentNamespaceOf(pool) === namespace);
    for (const ref of [...natives.map(({ metadata }) => metadata), ...mixed.map(tenantRefOf)]) wake(ref, UNHURRIED_MS);
  });
  management.vmis.onChange(({ metadata: { namespace = '' }, status }, previous, deleted) => {
    if (previous && !deleted && status?.nodeName === previous.status?.nodeName) return;
    wakeOwnerOf(namespace);
    for (const pool of management.poolsWithVMsIn(namespace)) wake(tenantRefOf(pool), UNHURRIED_MS);
  });
}

/** A report that nobody keeps current would go on offering pools, and showing nodes that have gone. */
export async function deleteReports({ client, log }: Context): Promise<void> {
  try {
    for (const { metadata } of await client.list(NodePoolReports)) await client.delete(NodePoolReports, metadata);
  } catch (error) {
    log.warn({ error: messageOf(error) }, 'could not delete the NodePoolReports, which are out of date');
  }
}
