import { Agents } from '../../../src/api/upstream/agents';
import { HybridNodePools } from '../../../src/api/ours/pools';
import { until } from '../wait';
import type { World } from '../world';
import { startAgentClusters, startNativeAgentClusters } from './agent-clusters';
import { startAgentMachines } from './agent-machines';
import { startAssistedService, stateOf } from './assisted-service';
import { startDiscovery } from './discovery';
import { createInventory, createMetalPool, restoreInventory } from './fixture';
import { startImageService, startImporter } from './images';
import { providerFinder } from './provider-process';

/** Everything that turns a machine into a node through an Agent, and the servers that the lab starts with. */
export async function startAgents(world: World): Promise<void> {
  const { management } = world;
  const providerIn = providerFinder(world);
  startImageService(management);
  startImporter(management);
  startDiscovery(world);
  startAssistedService(world);
  startNativeAgentClusters(world);
  startAgentClusters(management, providerIn);
  startAgentMachines(world, providerIn);

  await createInventory(management);
  for (const tenant of world.tenants) if (tenant.platform === 'Agent') await createMetalPool(management, tenant);

  world.onReset(async () => {
    await restoreInventory(management);
    const [agents, pools] = [management.cache(Agents), management.cache(HybridNodePools)];
    const isAtRest = (state = ''): boolean => ['known-unbound', 'added-to-existing-cluster'].includes(state);
    await until('the servers to settle', () => pools.size === 0 && agents.list().map(stateOf).every(isAtRest));
  });
}
