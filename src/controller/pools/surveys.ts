import type { Resource } from '../../api/object';
import type { HybridNodePool, VirtualMachineSettings } from '../../api/ours/pools';
import {
  AgentClusterInstalls,
  AgentClusters,
  AgentMachines,
  Agents,
  ClusterDeployments,
  InfraEnvs,
} from '../../api/upstream/agents';
import { DataVolumes, NetworkAttachments, ResourceQuotas, StorageProfiles } from '../../api/upstream/infrastructure';
import { Deployments, StorageClasses } from '../../api/upstream/kubernetes';
import { VirtualMachines } from '../../api/upstream/kubevirt';
import { tenantOfPool } from '../../core/pools/lookups';
import { agentNamespaceOf } from '../../core/pools/ownership';
import { mayUseNetwork, networkOf, storageClassOf } from '../../core/pools/preflight-vms';
import type { PoolObservations } from '../../core/pools/snapshot';
import { type Survey, surveyLifetimeOf } from '../../core/pools/survey';
import type { Client } from '../../kube/client';
import { ignoring, messageOf } from '../../kube/errors';
import type { Context } from '../runtime/context';
import type { PoolContext } from './context';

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

/** Asks for what the checks of a pool need and no cache holds, and keeps the answers for a while. */
export class Surveys {
  /** By the pool's UID. */
  private readonly known = new Map<string, { generation?: number; takenAt: number; survey: Survey }>();

  constructor(private readonly context: PoolContext) {
    context.management.hybridPools.onChange(({ metadata }, _, deleted) => deleted && this.known.delete(metadata.uid));
  }

  async of(pool: HybridNodePool): Promise<PoolObservations['survey']> {
    const { management, caches } = this.context;
    const {
      metadata: { uid, generation },
      spec,
    } = pool;
    const lostWatch =
      spec.kubeVirt && caches.infraEnvs.get(agentNamespaceOf(pool, tenantOfPool(pool, management)))?.error;
    if (lostWatch) return { error: messageOf(lostWatch) };

    const known = this.known.get(uid);
    const takenAt = Date.now();
    if (known && known.generation === generation && takenAt < known.takenAt + surveyLifetimeOf(pool))
      return known.survey;
    try {
      const survey = await (spec.kubeVirt ? surveyForVMs(spec.kubeVirt, this.context) : surveyForServers(this.context));
      this.known.set(uid, { generation, takenAt, survey });
      return survey;
    } catch (error) {
      return { error: messageOf(error) };
    }
  }
}
