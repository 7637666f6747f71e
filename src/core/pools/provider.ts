// One stock Agent provider for each KubeVirt tenant with a pool of servers, named by its control-plane namespace. It
// stays until the last AgentMachine and the last of its hooks on a Machine have gone, because only it can remove either.

import { isDeleting, keyOf, type KubeObject, type Resource } from '../../api/object';
import { type HybridNodePool, PROVIDER_LABEL } from '../../api/ours/pools';
import { type AgentCluster, AgentClusters, type Cluster } from '../../api/upstream/agents';
import { RoleBindings, ServiceAccounts } from '../../api/upstream/infrastructure';
import { type Deployment, Deployments } from '../../api/upstream/kubernetes';
import type { Lookup } from '../objects/cluster';
import { hasProviderHook } from './deletion';
import { retirementOf, tenantOfPool } from './lookups';
import type { Manifest } from './manifests';
import type { PoolsSnapshot } from './objects';
import { machineNamespaceOf } from './ownership';
import {
  agentClusterFor,
  deploymentFor,
  PROVIDER_NAME,
  roleBindingsFor,
  serviceAccountFor,
} from './provider-manifests';

export type ProviderStep =
  | { do: 'Create'; kind: Resource; manifest: Manifest }
  | { do: 'Delete'; kind: Resource; object: KubeObject }
  | { do: 'UpdateDeployment'; deployment: Deployment; spec?: object }
  | { do: 'DropFinalizer'; agentCluster: AgentCluster };

/** What has to be asked for, as no cache holds it. */
export interface ProviderSurvey {
  image?: string;
  cluster?: Cluster;
}

export const servedBy = ({ metadata }: KubeObject): string | undefined => metadata.labels?.[PROVIDER_LABEL];

/** Oldest first. */
const poolsIn = (namespace: string, { pools, chart }: PoolsSnapshot): HybridNodePool[] =>
  pools.hybridPools
    .list()
    .filter((pool) => pool.spec.bareMetal && machineNamespaceOf(pool) === namespace)
    .filter(({ status }) => chart.bareMetal.agentNamespaces.includes(status?.agentNamespace ?? ''))
    .sort((a, b) => a.metadata.creationTimestamp.localeCompare(b.metadata.creationTimestamp));

export const livePoolIn = (namespace: string, snapshot: PoolsSnapshot): HybridNodePool | undefined =>
  poolsIn(namespace, snapshot).find((pool) => !retirementOf(pool, snapshot.management));

export const isProviderNeeded = (namespace: string, snapshot: PoolsSnapshot): boolean =>
  livePoolIn(namespace, snapshot) !== undefined ||
  (snapshot.pools.provider?.agentMachines.list() ?? []).some(({ metadata }) => metadata.namespace === namespace) ||
  snapshot.management.machinesIn(namespace).some(hasProviderHook);

const agentClusterIn = (namespace: string, { pools }: PoolsSnapshot): AgentCluster | undefined =>
  pools.provider?.agentClusters.list().find((one) => one.metadata.namespace === namespace && servedBy(one));

/** The AgentCluster goes first, while the provider can still clean up after it. */
function removal(namespace: string, snapshot: PoolsSnapshot): ProviderStep[] {
  const agentCluster = agentClusterIn(namespace, snapshot);
  if (agentCluster && !isDeleting(agentCluster)) return [{ do: 'Delete', kind: AgentClusters, object: agentCluster }];
  // The provider may be gone with its namespace already, and then its finalizer would hold the namespace for ever.
  if (agentCluster) return [{ do: 'DropFinalizer', agentCluster }];

  const { deployments, serviceAccounts, roleBindings } = snapshot.pools.provider ?? {};
  const deleteFrom = (kind: Resource, objects?: Lookup<KubeObject>): ProviderStep[] =>
    (objects?.list() ?? []).flatMap((object) => (servedBy(object) === namespace ? { do: 'Delete', kind, object } : []));
  return [
    ...deleteFrom(Deployments, deployments),
    ...deleteFrom(ServiceAccounts, serviceAccounts),
    ...deleteFrom(RoleBindings, roleBindings),
  ];
}

/** Nothing needs it any more, but it has not all gone yet. */
export const isProviderLeftOver = (namespace: string, snapshot: PoolsSnapshot): boolean =>
  !isProviderNeeded(namespace, snapshot) && removal(namespace, snapshot).length > 0;

/** What keeps it from taking machines, in words. */
export function providerLacks(namespace: string, snapshot: PoolsSnapshot): string | undefined {
  const ref = { namespace, name: PROVIDER_NAME };
  if (!snapshot.pools.provider?.deployments.get(ref)?.status?.availableReplicas)
    return `Waiting for Deployment ${keyOf(ref)}`;
  if (agentClusterIn(namespace, snapshot)?.status?.ready) return undefined;
  return `Waiting for the AgentCluster; see the log of Deployment ${keyOf(ref)}`;
}

const createIfMissing = (
  kind: Resource,
  objects: Lookup<KubeObject> | undefined,
  manifest: Manifest,
): ProviderStep[] => (objects?.get(manifest.metadata) ? [] : [{ do: 'Create', kind, manifest }]);

function upkeep(
  namespace: string,
  { status }: HybridNodePool,
  image: string,
  { pools }: PoolsSnapshot,
): ProviderStep[] {
  const { serviceAccounts, roleBindings, deployments } = pools.provider ?? {};
  const agentNamespace = status?.agentNamespace ?? '';
  const wanted = deploymentFor(namespace, agentNamespace, image);
  const deployment = deployments?.get(wanted.metadata);
  const container = deployment?.spec?.template.spec?.containers[0];
  const isOutdated = container?.image !== image || !container.args?.includes(agentNamespace);
  return [
    ...createIfMissing(ServiceAccounts, serviceAccounts, serviceAccountFor(namespace)),
    ...roleBindingsFor(namespace, agentNamespace).flatMap((one) => createIfMissing(RoleBindings, roleBindings, one)),
    ...createIfMissing(Deployments, deployments, wanted),
    ...(deployment && isOutdated ? [{ do: 'UpdateDeployment', deployment, spec: wanted.spec } as const] : []),
  ];
}

/** `problem` says why a provider that is needed cannot be set up. */
export function planProvider(
  namespace: string,
  { image, cluster }: ProviderSurvey,
  snapshot: PoolsSnapshot,
): { steps?: ProviderStep[]; problem?: string } {
  const { management, pools } = snapshot;
  if (!isProviderNeeded(namespace, snapshot)) return { steps: removal(namespace, snapshot) };

  const live = livePoolIn(namespace, snapshot);
  // Machines that are leaving need the provider too, so it is put back if someone deletes it.
  const pool = live ?? poolsIn(namespace, snapshot).find(({ status }) => status?.nodePoolUID);
  if (!pool || isDeleting(management.namespaces.get({ name: namespace }))) return {};
  if (!image) return { problem: 'its image is unknown; set pools.bareMetal.providerImage in the chart' };
  const steps = upkeep(namespace, pool, image, snapshot);
  if (!live) return { steps };

  const tenant = tenantOfPool(live, management);
  // Two tenants' names can spell the same namespace, and only the true one has its Cluster there.
  if (!tenant || cluster?.metadata.name !== tenant.spec.infraID || !cluster)
    return { problem: `the tenant has no Cluster in ${namespace}` };
  return {
    steps: [
      ...steps,
      ...createIfMissing(AgentClusters, pools.provider?.agentClusters, agentClusterFor(tenant, cluster)),
    ],
  };
}
