import { useMemo } from 'react';
import { keyOf } from '../../api/object';
import { MaintenancePolicies, type Policy } from '../../api/ours/maintenance';
import { HybridNodePools } from '../../api/ours/pools';
import { controlPlaneNamespaceOf, type HostedCluster, HostedClusters } from '../../api/upstream/hypershift';
import { effectivePolicy } from '../../core/tenants/policy';
import { groupBy } from '../../core/objects/group-by';
import { type Protection, protectionOf, useGatedNamespaces, useUnreachable } from '../policy/protection';
import { usePolicyDefaults } from '../shared/cluster/installation';
import { type Query, useList, type Watch } from '../shared/cluster/watch';

export interface TenantRow {
  tenant: HostedCluster;
  policy: Policy;
  hasPolicy: boolean;
  protection: Protection;
  /** The error, if the controller cannot reach it. */
  unreachable?: string;
}

export function useTenants(query: Query): { rows: TenantRow[]; watches: Watch<unknown>[] } {
  const tenants = useList(HostedClusters, query);
  const policies = useList(MaintenancePolicies, query);
  const pools = useList(HybridNodePools, query);
  const defaults = usePolicyDefaults();
  const gates = useGatedNamespaces();
  const errors = useUnreachable();

  const rows = useMemo(() => {
    const specs = new Map(policies.data.map(({ metadata, spec }) => [keyOf(metadata), spec]));
    const realPools = pools.data.filter(({ spec }) => !spec.dryRun);
    const poolsOf = new Map(groupBy(realPools, ({ metadata, spec }) => `${metadata.namespace}/${spec.clusterName}`));
    return tenants.data
      .map((tenant) => {
        const key = keyOf(tenant.metadata);
        const { type, kubevirt } = tenant.spec.platform;
        const policy = effectivePolicy(defaults, specs.get(key));
        const vmNamespaces =
          type === 'KubeVirt'
            ? [controlPlaneNamespaceOf(tenant)]
            : (poolsOf.get(key) ?? []).flatMap(({ spec }) => spec.kubeVirt?.namespace ?? []);
        const protection = protectionOf({
          isExternal: !!kubevirt?.credentials,
          setting: policy.protection,
          vmNamespaces,
          ...gates,
        });
        const unreachable = errors.get(controlPlaneNamespaceOf(tenant));
        return { tenant, policy, hasPolicy: specs.has(key), protection, unreachable };
      })
      .sort((a, b) => a.tenant.metadata.name.localeCompare(b.tenant.metadata.name));
  }, [tenants.data, policies.data, pools.data, defaults, gates, errors]);
  return { rows, watches: [policies, tenants, pools] };
}
