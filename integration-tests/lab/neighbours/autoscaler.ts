import { Machines, NodePools } from '../../../src/api/upstream/hypershift';
import { Nodes, type Pod, Pods } from '../../../src/api/upstream/kubernetes';
import { hasCondition, isDeleting, keyOf } from '../../../src/api/object';
import { delayOf } from '../faults';
import { isPlatformPod } from '../fixture/platform';
import { nodeOf } from '../hypershift/machines';
import { DELETE_MACHINE_ANNOTATION, type NodePoolController } from '../hypershift/node-pools';
import { isWorkload } from '../kubelet/pod-state';
import type { World } from '../world';

const UNNEEDED_MS = 10 * 60_000;
const SCALE_DOWN_DISABLED = 'cluster-autoscaler.kubernetes.io/scale-down-disabled';

const keepsNode = (pod: Pod): boolean => isWorkload(pod) && !isPlatformPod(pod);

/** The half of the cluster autoscaler that removes nodes with only the platform's pods. It adds none. */
export function startAutoscaler({ management, tenants }: World, pools: NodePoolController): void {
  const loop = management.control('autoscaler', NodePools, async (pool) => {
    const { autoScaling, clusterName } = pool.spec;
    const tenant = tenants.find(({ name }) => name === clusterName);
    const size = pools.sizes.get(pool.metadata.uid) ?? 0;
    const machines = pools.machinesOf(keyOf(pool.metadata)).filter((machine) => !isDeleting(machine));
    if (!tenant || !autoScaling || size <= autoScaling.min || machines.length !== size) return;

    let soonest = Infinity;
    for (const machine of machines) {
      const node = nodeOf(machine, tenant);
      const removable =
        node && hasCondition(node, 'Ready') && node.metadata.annotations?.[SCALE_DOWN_DISABLED] !== 'true';
      if (!removable || tenant.kubelets.podsOn(node.metadata.name).some(keepsNode)) {
        management.forget(machine, 'unneeded');
        continue;
      }
      soonest = Math.min(
        soonest,
        management.remaining(machine, 'unneeded', delayOf(pool, 'unneeded-after', UNNEEDED_MS)),
      );
      if (soonest > 0) continue;
      await management.update(Machines, machine, {
        metadata: { annotations: { [DELETE_MACHINE_ANNOTATION]: 'true' } },
      });
      pools.resize(pool, size - 1);
      return;
    }
    return soonest;
  });
  for (const { cluster } of tenants) loop.on(Nodes, undefined, cluster).on(Pods, undefined, cluster);
}
