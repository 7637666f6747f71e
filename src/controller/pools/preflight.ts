import {
  AgentClusterInstalls,
  AgentClusters,
  AgentMachines,
  Agents,
  ClusterDeployments,
  InfraEnvs,
} from '../../api/upstream/agents';
import { controlPlaneNamespaceOf, type HostedCluster, type NodePool } from '../../api/upstream/hypershift';
import { DataVolumes, NetworkAttachments, ResourceQuotas, StorageProfiles } from '../../api/upstream/infrastructure';
import { Deployments, StorageClasses } from '../../api/upstream/kubernetes';
import { VirtualMachines } from '../../api/upstream/kubevirt';
import { keyOf, type Resource } from '../../api/object';
import { type Check, type HybridNodePool, PROVIDER_LABEL, type VirtualMachineSettings } from '../../api/ours/pools';
import { unchecked } from '../../core/pools/check-texts';
import { ownMachines, tenantOfPool, tenantRefOf } from '../../core/pools/lookups';
import { hasStarted } from '../../core/pools/ownership';
import {
  agentNamespaceOf,
  firstBlock,
  nameChecks,
  permissionChecks,
  providerChecks,
  type Survey,
  tenantChecks,
} from '../../core/pools/preflight';
import { mayUseNetwork, networkOf, storageClassOf } from '../../core/pools/preflight-vms';
import { agentNamespaceOfPool } from '../../core/pools/source';
import { quote } from '../../core/pools/text';
import type { Client } from '../../kube/client';
import { ignoring, messageOf } from '../../kube/errors';
import type { Context } from '../runtime/context';
import { type PoolContext, sourceOf } from './context';

/** No watch covers what a survey asks for, so a pool that waits on one asks again this often. */
export const SURVEY_MS = 5000;
const RUNNING_SURVEY_MS = 300_000;

const HYPERSHIFT_OPERATOR = { namespace: 'hypershift', name: 'operator' };

export async function providerImage({ client, config }: Context): Promise<string | undefined> {
  if (config.pools.bareMetal.providerImage) return config.pools.bareMetal.providerImage;
  const operator = await client.find(Deployments, HYPERSHIFT_OPERATOR);
  const variables = operator?.spec?.template.spec?.containers.flatMap(({ env = [] }) => env);
  return variables?.find(({ name }) => name === 'IMAGE_AGENT_CAPI_PROVIDER')?.value;
}

async function missingAmong(client: Client, kinds: Resource[]): Promise<string[]> {
  const missing = kinds.map(async ({ apiVersion, kind, plural }) => {
    const group = await client
      .request<{ resources: { name: string }[] }>('GET', `/apis/${apiVersion}`)
      .catch(ignoring(404));
    return group?.resources.some(({ name }) => name === plural) ? [] : [kind];
  });
  return (await Promise.all(missing)).flat();
}

async function surveyForVMs(settings: VirtualMachineSettings, { client }: Context): Promise<Survey> {
  const [missingKinds, network, storageClasses, quotas] = await Promise.all([
    missingAmong(client, [Agents, InfraEnvs, VirtualMachines, DataVolumes]),
    mayUseNetwork(settings) ? client.find(NetworkAttachments, networkOf(settings)) : undefined,
    client.list(StorageClasses),
    client.list(ResourceQuotas, { namespace: settings.namespace }),
  ]);
  const name = storageClassOf(settings, storageClasses);
  const storageProfile = name ? await client.find(StorageProfiles, { name }) : undefined;
  return { missingKinds, networkExists: network !== undefined, storageClasses, storageProfile, quotas };
}

const surveyForServers = async (context: Context): Promise<Survey> => ({
  missingKinds: await missingAmong(context.client, [
    Agents,
    AgentClusters,
    AgentMachines,
    ClusterDeployments,
    AgentClusterInstalls,
  ]),
  providerImage: await providerImage(context),
});

export class Preflight {
  /** By the pool's UID. */
  private readonly surveys = new Map<string, { generation?: number; takenAt: number; survey: Survey }>();

  constructor(private readonly context: PoolContext) {
    context.management.hybridPools.onChange(({ metadata }, _, deleted) => deleted && this.surveys.delete(metadata.uid));
  }

  async run(pool: HybridNodePool): Promise<Check[]> {
    const { management, config, caches } = this.context;
    const tenant = tenantOfPool(pool, management);
    const permission = permissionChecks(pool, tenant, config.pools);
    const checks = [
      ...permission,
      ...tenantChecks(pool, tenant, Date.now()),
      ...nameChecks(pool, management.nodePools.get(pool.metadata)),
    ];
    const wrongPlatform = checks.some(({ id, result }) => id === 'TenantPlatform' && result === 'Block');
    if (!tenant || firstBlock(permission) || wrongPlatform) return checks;

    const agentNamespace = agentNamespaceOf(pool, tenant) ?? '';
    const infraEnvs = pool.spec.kubeVirt && caches.infraEnvs.get(agentNamespace);
    let survey: Survey;
    try {
      if (infraEnvs?.error) throw infraEnvs.error;
      survey = await this.survey(pool);
    } catch (error) {
      // Nothing new may start, but machines that are leaving must still be seen out.
      return [...checks, { ...unchecked('Operators', quote(messageOf(error))), result: 'Block' }];
    }

    const machines = management.machinesIn(controlPlaneNamespaceOf(tenant));
    const unserved =
      ownMachines(pool, management).length - (pool.status?.members ?? []).filter(({ agent }) => agent).length;
    const surroundings = {
      pool,
      tenant,
      survey: { ...survey, foreignAgentCluster: this.foreignAgentCluster(tenant) },
      wanted: hasStarted(pool) ? unserved : pool.spec.initialReplicas,
      agents: caches.agentsIn(agentNamespace),
      infraEnvs: infraEnvs?.list() ?? [],
      competitors: management.nodePools.list().filter((nodePool) => this.drawsOn(nodePool) === agentNamespace),
      nodePools: caches.nodePoolsOf(tenant.metadata),
      hybridPools: management.hybridPools
        .list()
        .filter((other) => keyOf(tenantRefOf(other)) === keyOf(tenant.metadata)),
      virtualMachineNames: machines
        .map(({ spec }) => spec.infrastructureRef)
        .flatMap(({ kind, name = '' }) => (kind === 'KubevirtMachine' ? name : [])),
    };
    return [...checks, ...providerChecks(surroundings)];
  }

  private drawsOn(nodePool: NodePool): string | undefined {
    const tenant = nodePool.spec.platform.type === 'Agent' && tenantOfPool(nodePool, this.context.management);
    return tenant ? agentNamespaceOfPool(sourceOf(nodePool, this.context), tenant) : undefined;
  }

  private foreignAgentCluster(tenant: HostedCluster): string | undefined {
    return this.context.caches.provider?.agentClusters
      .list()
      .find(
        ({ metadata }) => metadata.namespace === controlPlaneNamespaceOf(tenant) && !metadata.labels?.[PROVIDER_LABEL],
      )?.metadata.name;
  }

  private async survey({ metadata, spec, status }: HybridNodePool): Promise<Survey> {
    const { uid, generation } = metadata;
    const known = this.surveys.get(uid);
    const isRunning = status?.nodePoolUID !== undefined && !firstBlock(status.checks ?? []);
    const age = Date.now() - (known?.takenAt ?? 0);
    if (known && known.generation === generation && age < (isRunning ? RUNNING_SURVEY_MS : SURVEY_MS))
      return known.survey;

    const takenAt = Date.now();
    const survey = await (spec.kubeVirt ? surveyForVMs(spec.kubeVirt, this.context) : surveyForServers(this.context));
    this.surveys.set(uid, { generation, takenAt, survey });
    return survey;
  }
}
