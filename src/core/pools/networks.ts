import type { NodePool } from '../../api/upstream/hypershift';

/** A NodePool, or the draft of one. */
type Pool = Pick<NodePool, 'spec'>;

const hasVMs = ({ spec }: Pool): boolean => spec.platform.type === 'KubeVirt';

/** Attaching a second network is not enough: the cloud controller reports only the default one. */
export const isOnPodNetwork = (pool: Pool): boolean =>
  hasVMs(pool) && pool.spec.platform.kubevirt?.attachDefaultNetwork !== false;

/** Nothing outside the management cluster's pod network can reach an address in it. */
export const isOnOtherNetwork = (one: Pool, other: Pool): boolean =>
  hasVMs(one) && hasVMs(other) && isOnPodNetwork(one) !== isOnPodNetwork(other);
