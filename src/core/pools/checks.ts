import { keyOf } from '../../api/object';
import { type Check, type HybridNodePool, PROVIDER_LABEL } from '../../api/ours/pools';
import { controlPlaneNamespaceOf, type HostedCluster, type NodePool } from '../../api/upstream/hypershift';
import { blockedBy, DONE } from '../requests/waits';
import { choiceAmong, freeAgents, serverSelector } from './agents';
import { unchecked } from './check-texts';
import { checkBlockers } from './findings';
import { tenantOfPool, tenantRefOf } from './lookups';
import type { PoolsSnapshot } from './objects';
import { agentNamespaceOf, hasStarted } from './ownership';
import { connectionCheck, firstBlock, nameChecks, permissionChecks, providerChecks, tenantChecks } from './preflight';
import type { PoolSnapshot, PoolWait } from './snapshot';
import { agentNamespaceOfPool, sourceOf } from './source';
import { type CheckInputs, type Survey, SURVEY_MS } from './survey';
import { quote } from './text';

/** Nothing is read for a pool that the chart forbids, or that is of no use to its tenant. */
export function needsSurvey(pool: HybridNodePool, { management, chart, now }: PoolsSnapshot): boolean {
  const tenant = tenantOfPool(pool, management);
  const platform = tenantChecks(pool, tenant, now).filter(({ id }) => id === 'TenantPlatform');
  return tenant !== undefined && !firstBlock([...permissionChecks(pool, tenant, chart), ...platform]);
}

function inputsOf(snapshot: PoolSnapshot, tenant: HostedCluster, survey: Survey): CheckInputs {
  const { pool, status, machines, management, pools } = snapshot;
  const agentNamespace = agentNamespaceOf(pool, tenant) ?? '';
  const controlPlane = controlPlaneNamespaceOf(tenant);
  const drawsOnSameAgents = (nodePool: NodePool): boolean => {
    const owner = nodePool.spec.platform.type === 'Agent' && tenantOfPool(nodePool, management);
    return !!owner && agentNamespaceOfPool(sourceOf(nodePool, snapshot), owner) === agentNamespace;
  };
  const foreign = pools.provider?.agentClusters
    .list()
    .find(({ metadata }) => metadata.namespace === controlPlane && !metadata.labels?.[PROVIDER_LABEL]);
  const served = (status.members ?? []).filter(({ agent }) => agent);
  return {
    pool,
    tenant,
    survey: { ...survey, foreignAgentCluster: foreign?.metadata.name },
    wanted: hasStarted(pool) ? machines.length - served.length : pool.spec.initialReplicas,
    agents: pools.agentsIn(agentNamespace),
    infraEnvs: pools.infraEnvs.get(agentNamespace)?.list() ?? [],
    competitors: management.nodePools.list().filter(drawsOnSameAgents),
    nodePools: pools.nodePoolsOf(tenant.metadata),
    hybridPools: pools.hybridPools.list().filter((other) => keyOf(tenantRefOf(other)) === keyOf(tenant.metadata)),
    virtualMachineNames: management
      .machinesIn(controlPlane)
      .map(({ spec }) => spec.infrastructureRef)
      .flatMap(({ kind, name = '' }) => (kind === 'KubevirtMachine' ? name : [])),
  };
}

function surveyChecks(snapshot: PoolSnapshot): Check[] {
  const { tenant, survey } = snapshot;
  if (!tenant || !survey) return [];
  // Nothing new may start, but machines that are leaving must still be seen out.
  if ('error' in survey) return [{ ...unchecked('Operators', quote(survey.error)), result: 'Block' }];
  return providerChecks(inputsOf(snapshot, tenant, survey));
}

export const noteChecks: PoolWait = (snapshot) => {
  const { pool, tenant, retirement, management, chart, now } = snapshot;
  const checks = [
    ...permissionChecks(pool, tenant, chart),
    ...tenantChecks(pool, tenant, now),
    ...nameChecks(pool, management.nodePools.get(pool.metadata)),
    ...surveyChecks(snapshot),
  ];
  const waitsOnChecks = !hasStarted(pool) || (!retirement && firstBlock(checks));
  return { ...DONE, notes: { checks }, wakeAt: waitsOnChecks ? now + SURVEY_MS : Infinity };
};

export const awaitChecks: PoolWait = ({ status }) => blockedBy(checkBlockers(status.checks));

/** For a preview. A pool that may not use the namespace is told nothing of what is in it. */
export const noteServers: PoolWait = ({ pool: { spec }, survey, pools }) => {
  const { bareMetal, initialReplicas } = spec;
  if (!bareMetal || !survey) return { ...DONE, notes: { servers: undefined } };
  const free = freeAgents(pools.agentsIn(bareMetal.agentNamespace), serverSelector(bareMetal.agentSelector));
  return { ...DONE, notes: { servers: choiceAmong(free, initialReplicas) } };
};

/** Only a preview connects for this. */
export const noteConnection: PoolWait = ({ pool, tenant, status: { checks = [] }, withTenant }) => ({
  ...DONE,
  notes: tenant && { checks: [...checks, withTenant(tenant, (access) => connectionCheck(pool, access))] },
});

/** Storing the Agent namespace is what starts a pool, so nothing is created before it. */
export const start: PoolWait = ({ pool, tenant }) => ({ notes: { agentNamespace: agentNamespaceOf(pool, tenant) } });

/** The chart may have taken back what it allowed, and our rights with it. */
export const awaitPermission: PoolWait = ({ pool, tenant, chart }) =>
  blockedBy(checkBlockers(permissionChecks(pool, tenant, chart)));
