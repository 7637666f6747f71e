import type { HostedCluster, Machine, NodePool } from '../../api/upstream/hypershift';
import type { HybridNodePool, Member } from '../../api/ours/pools';
import type { Verdict } from '../../core/requests/conditions';

/** A pool that has started, as one pass sees it. */
export interface PoolView {
  pool: HybridNodePool;
  agentNamespace: string;
  tenant?: HostedCluster;
  nodePool?: NodePool;
  machines: Machine[];
  /** It will never have nodes again, so what it made goes as soon as nothing needs it. */
  retired: boolean;
  /** Whether its settings would make a usable machine. */
  sound: boolean;
}

/** What VMs or servers make of that. */
export interface Backing {
  members: Member[];
  provider: Verdict;
  /** Runs once the members have been stored. Resolves to true if nothing that it made is left. */
  act: () => Promise<boolean>;
}
