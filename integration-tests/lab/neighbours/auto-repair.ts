import { type Machine, Machines, type NodePool, NodePools } from '../../../src/api/upstream/hypershift';
import { Nodes } from '../../../src/api/upstream/kubernetes';
import { conditionOf, isDeleting, keyOf } from '../../../src/api/object';
import { parseDelay } from '../faults';
import { poolOf } from '../hypershift/machine-templates';
import { nodeOf } from '../hypershift/machines';
import type { NodePoolController } from '../hypershift/node-pools';
import { tenantIn, type World } from '../world';

const SETTING_PREFIX = 'hypershift.openshift.io/machine-health-check-';
const MAX_UNHEALTHY = 2;

/** The MachineHealthCheck that `autoRepair` stands for. It replaces a Machine by deleting it. */
export function startAutoRepair(world: World, pools: NodePoolController): void {
  const { management } = world;

  /** Milliseconds until the Machine counts as unhealthy. */
  function patienceWith(machine: Machine, pool: NodePool): number {
    const left = (since: string | undefined, setting: string, fallback: string): number =>
      Date.parse(since ?? '') +
      parseDelay(pool.metadata.annotations?.[SETTING_PREFIX + setting] ?? fallback) -
      Date.now();
    if (machine.status?.failureReason) return 0;
    if (!machine.status?.nodeRef) return left(machine.metadata.creationTimestamp, 'node-startup-timeout', '20m');
    const tenant = tenantIn(world, machine.metadata.namespace);
    const node = nodeOf(machine, tenant);
    // A Node that has gone gets no time at all. One that has just registered again has no provider ID yet.
    if (!node) return tenant?.cluster.cache(Nodes).get({ name: machine.status.nodeRef.name ?? '' }) ? Infinity : 0;
    const ready = conditionOf(node, 'Ready');
    return !ready || ready.status === 'True' ? Infinity : left(ready.lastTransitionTime, 'timeout', '8m');
  }

  const loop = management
    .control('auto-repair', NodePools, async (pool) => {
      if (!pool.spec.management?.autoRepair) return;
      const targets = pools
        .machinesOf(keyOf(pool.metadata))
        .filter((machine) => machine.metadata.annotations?.['cluster.x-k8s.io/skip-remediation'] === undefined)
        .map((machine) => ({ machine, patience: patienceWith(machine, pool) }));
      const unhealthy = targets.filter(({ patience }) => patience <= 0);
      for (const { machine } of unhealthy.length > MAX_UNHEALTHY ? [] : unhealthy) {
        if (!isDeleting(machine)) await management.client.delete(Machines, machine.metadata);
      }
      return Math.min(...targets.map(({ patience }) => patience).filter((patience) => patience > 0));
    })
    .on(Machines, (machine) => [poolOf(machine)]);
  for (const { cluster } of world.tenants) loop.on(Nodes, undefined, cluster);
}
