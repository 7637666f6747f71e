import type { HybridNodePool } from '../../api/ours/pools';
import type { Agent, InfraEnv } from '../../api/upstream/agents';
import type { HostedCluster, NodePool } from '../../api/upstream/hypershift';
import type { ResourceQuota, StorageProfile } from '../../api/upstream/infrastructure';
import type { StorageClass } from '../../api/upstream/kubernetes';

/** What has to be asked for, as no cache holds it. */
export interface Survey {
  missingKinds: string[];
  networkExists?: boolean;
  storageClasses?: StorageClass[];
  storageProfile?: StorageProfile;
  quotas?: ResourceQuota[];
  providerImage?: string;
  foreignAgentCluster?: string;
}

/** All that the checks of one provider look at. */
export interface CheckInputs {
  pool: HybridNodePool;
  tenant: HostedCluster;
  survey: Survey;
  /** How many more machines the pool is about to need. */
  wanted: number;
  /** Those in the pool's Agent namespace. */
  agents: Agent[];
  infraEnvs: InfraEnv[];
  /** The NodePools of any tenant that draw on that namespace. */
  competitors: NodePool[];
  /** The tenant's own. */
  nodePools: NodePool[];
  hybridPools: HybridNodePool[];
  virtualMachineNames: string[];
}

/** No watch covers a survey, so a pool that waits on one asks again this often. */
export const SURVEY_MS = 5000;
const RUNNING_SURVEY_MS = 300_000;

export const surveyLifetimeOf = ({ status }: HybridNodePool): number =>
  status?.nodePoolUID && !status.checks?.some(({ result }) => result === 'Block') ? RUNNING_SURVEY_MS : SURVEY_MS;
