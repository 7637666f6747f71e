import { Nodes } from '../../../src/api/upstream/kubernetes';
import type { Cluster } from '../cluster';
import { Drainer } from './drain';

export const DESIRED_DRAIN = 'machineconfiguration.openshift.io/desiredDrain';
export const LAST_APPLIED_DRAIN = 'machineconfiguration.openshift.io/lastAppliedDrain';

/**
 * The drainer of upgrades: the machine-config operator's on hosts, and HyperShift's in-place upgrader's on guests.
 * It obeys `drain-HASH` and `uncordon-HASH` in the Node's annotation, whoever else has cordoned.
 */
export function startUpgradeDrainer(cluster: Cluster): void {
  const drainer = new Drainer(
    cluster,
    'system:serviceaccount:openshift-machine-config-operator:machine-config-controller',
  );
  cluster.control('upgrade drainer', Nodes, async (node) => {
    const { [DESIRED_DRAIN]: desired, [LAST_APPLIED_DRAIN]: applied } = node.metadata.annotations ?? {};
    if (!desired?.startsWith('drain-')) drainer.abandonRound(node);
    if (!desired || desired === applied) return;
    if (desired.startsWith('drain-')) {
      const { waitMs } = await drainer.drain(node.metadata.name, node);
      if (waitMs) return waitMs;
    } else {
      await drainer.setCordon(node, false);
    }
    await cluster.update(Nodes, node, { metadata: { annotations: { [LAST_APPLIED_DRAIN]: desired } } }, drainer.client);
  });
}
