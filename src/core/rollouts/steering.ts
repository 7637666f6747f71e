// While a turn is under way, the hosts that wait have a PreferNoSchedule taint, so VMs go to finished hosts if they can.

import { type RolloutHost, STEERING_TAINT_PREFIX } from '../../api/ours/rollouts';
import type { Node, Taint } from '../../api/upstream/kubernetes';
import type { ManagementCluster } from '../objects/cluster';
import { doneAfter } from '../requests/waits';
import { isOver, isUnderWay, type RolloutStep, type RolloutWait } from './snapshot';

/** A host that has not been cordoned yet still takes VMs. */
const stillWaits = ({ phase, unsteered }: RolloutHost): boolean =>
  (phase === 'Waiting' && !unsteered) || phase === 'Starting';

/** Taints go on only as a turn begins, so there is no fight with something that keeps taking them off. */
export const steer: RolloutWait = ({ request, status: { hosts, endedAt }, management }) => {
  const key = STEERING_TAINT_PREFIX + request.metadata.name;
  const steered = new Set(hosts.some(isUnderWay) && !endedAt ? hosts.filter(stillWaits).map(({ name }) => name) : []);
  const isBeginning = hosts.some(({ phase, maintenanceUID }) => phase === 'Starting' && !maintenanceUID);
  return doneAfter(
    management.nodes.list().flatMap((host): RolloutStep[] => {
      const all = host.spec?.taints ?? [];
      const others = all.filter((taint) => taint.key !== key);
      const isTainted = others.length < all.length;
      if (!steered.has(host.metadata.name)) return isTainted ? [{ do: 'SetTaints', host, taints: others }] : [];
      const taints = [...others, { key, effect: 'PreferNoSchedule' }];
      return !isTainted && isBeginning ? [{ do: 'SetTaints', host, taints }] : [];
    }),
  );
};

/** The host's taints without those whose rollout is gone, as when a finalizer was removed by hand. Undefined if it has none. */
export function withoutStrayTaints({ spec }: Node, management: ManagementCluster): Taint[] | undefined {
  const isStray = ({ key }: Taint): boolean => {
    if (!key.startsWith(STEERING_TAINT_PREFIX)) return false;
    const rollout = management.rollouts.get({ name: key.slice(STEERING_TAINT_PREFIX.length) });
    return !rollout || rollout.spec.dryRun || isOver(rollout);
  };
  return spec?.taints?.some(isStray) ? spec.taints.filter((taint) => !isStray(taint)) : undefined;
}
