import type { Pod, Taint } from '../../api/kubernetes';
import { whyUnschedulable } from '../drain/startup';
import { unmountedVolumes } from '../drain/volumes';
import { about, type Obstacle, stuckOn } from '../findings';
import { untoleratedTaints } from '../selectors';
import { instanceOf, isAttachmentPod } from '../vms';
import type { Situation } from './situation';

// A guest's volumes are hotplugged into its VM through one attachment pod on the VM's host. To unplug one of several,
// KubeVirt replaces that pod, and before version 1.8 the new one cannot be scheduled on a cordoned host.

/** The taints of a closed host that an attachment pod must learn to tolerate. */
export const taintsToTolerate = (pod: Pod, drainTaints: string[]): Taint[] =>
  untoleratedTaints(
    pod,
    ['node.kubernetes.io/unschedulable', ...drainTaints].map((key) => ({ key, effect: 'NoSchedule' })),
  );

const attachmentPodsOn = (host: string, { vmi, fleet }: Situation): Pod[] =>
  fleet.podsOn(host).filter((pod) => vmi && isAttachmentPod(pod) && instanceOf(pod, fleet) === vmi);

export const hotplugObstacles = (situation: Situation): Obstacle[] =>
  attachmentPodsOn('', situation)
    .filter((pod) => situation.hostIsClosed && whyUnschedulable(pod))
    .map((pod) => stuckOn('HotplugPodUnschedulable', about('Pod', pod)));

/** Our webhook adds the tolerations, but only in the namespaces that the gates guard. */
export function hotplugMayStall(situation: Situation): boolean {
  const { vmi, host, hostIsClosed, policy } = situation;
  const hasSeveral = (vmi?.status?.volumeStatus?.filter(({ hotplugVolume }) => hotplugVolume).length ?? 0) > 1;
  if (!hasSeveral || !host || !hostIsClosed || policy.protection === 'Enabled') return false;
  return attachmentPodsOn(host.metadata.name, situation).some((pod) => taintsToTolerate(pod, []).length > 0);
}

/**
 * While the gate holds a stop, restart or deletion, KubeVirt does nothing else for the VM, and so unplugs nothing. These
 * volumes are unmounted, so they can safely go with the VM, and waiting for them to detach would never end.
 */
export const volumesHeldByTheGate = ({ intent, node, cluster }: Situation): string[] =>
  intent && node && cluster ? unmountedVolumes(node, cluster) : [];
