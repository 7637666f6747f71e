import { HybridNodePools, NodePoolMoves } from '../../api/ours/pools';
import { hasFinalizer } from '../../core/requests/records';
import type { Client } from '../../kube/client';
import { ignoring } from '../../kube/errors';
import type { Config } from '../runtime/config';

export const arePoolsEnabled = ({ pools }: Config): boolean => pools.virtualMachines.enabled || pools.bareMetal.enabled;

/**
 * Switching mixed pools off must not abandon what exists: a pool's VMs are guests that the gates protect, and a move
 * has cordons to give back. So the server is asked once, and one that does not answer is taken to have some.
 */
export async function arePoolsInUse(client: Client): Promise<boolean> {
  try {
    const [pools = [], moves = []] = await Promise.all([
      client.list(HybridNodePools).catch(ignoring(404)),
      client.list(NodePoolMoves).catch(ignoring(404)),
    ]);
    const open = moves.filter((move) => !move.status?.finishedAt || hasFinalizer(move));
    return [...pools, ...open].some(({ spec }) => !spec.dryRun);
  } catch {
    return true;
  }
}
