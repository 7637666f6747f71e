import type { KubeObject, Ref, Resource } from '../../api/object';
import type { HybridNodePool, PoolStatus } from '../../api/ours/pools';
import type { InfraEnv } from '../../api/upstream/agents';
import type { HostedCluster, Machine, NodePool } from '../../api/upstream/hypershift';
import type { Node } from '../../api/upstream/kubernetes';
import type { WithTenant } from '../objects/cluster';
import type { Verdict } from '../requests/conditions';
import type { Wait } from '../requests/waits';
import type { Relabelling } from './left-behind';
import { ownMachines, ownNodePool, type Retirement, retirementOf, tenantOfPool } from './lookups';
import type { Manifest } from './manifests';
import type { PoolsSnapshot } from './objects';
import type { Survey } from './survey';
import type { MemberStep } from './vm-members';

export type PoolStep =
  /** A check: the cache may not have seen an object yet that we have just created. */
  | { do: 'ConfirmUnchanged'; kind: 'nodePools' | 'vms'; ref: Ref; seen?: KubeObject }
  | { do: 'Create'; kind: Resource; manifest: Manifest }
  | { do: 'DeleteIfOurs'; kind: Resource; ref: Ref }
  | { do: 'SetPullSecret'; infraEnv: InfraEnv; name: string }
  | { do: 'LiftCloudTaint'; node: Node }
  | MemberStep
  | Relabelling;

export interface PoolObservations {
  /** Present if `needsSurvey` asked for it. */
  survey?: Survey | { error: string };
  /** Why the tenant's Agent provider could not be set up or removed. */
  providerFailure?: string;
  withTenant: WithTenant;
  newUUID: () => string;
}

/** One HybridNodePool and everything around it, as it is now. */
export interface PoolSnapshot extends PoolsSnapshot, PoolObservations {
  pool: HybridNodePool;
  status: PoolStatus & {
    /** Whether the discovery image or the Agent provider is ready, if this pass has looked. */
    provider?: Verdict;
  };
  tenant?: HostedCluster;
  /** The pool's own. */
  nodePool?: NodePool;
  machines: Machine[];
  retirement?: Retirement;
}

export type PoolWait = Wait<PoolSnapshot, PoolStep>;

export const observePool = (
  pool: HybridNodePool,
  base: PoolsSnapshot,
  observations: PoolObservations,
): PoolSnapshot => ({
  ...base,
  ...observations,
  pool,
  status: pool.status ?? {},
  tenant: tenantOfPool(pool, base.management),
  nodePool: ownNodePool(pool, base.management),
  machines: ownMachines(pool, base.management),
  retirement: retirementOf(pool, base.management),
});
