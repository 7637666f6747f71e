import type { Pod, Toleration } from '../../api/upstream/kubernetes';
import type { Eviction } from '../drain/evictions';
import { whyUnschedulable } from '../drain/startup';
import { unmountedVolumes } from '../drain/volumes';
import { about, type Blocker, stuckOn } from '../requests/findings';
import type { Snapshot } from '../objects/cluster';
import { toleratesCordon } from '../objects/cordon';
import { volumesOf } from '../objects/pods';
import { instanceOf, isAttachmentPod } from '../objects/vms';
import { isGated } from '../tenants/protection';
import type { GuestSnapshot } from './snapshot';

// A guest's volumes are hotplugged into its VM through one attachment pod on the VM's host. To unplug one of several,
// KubeVirt replaces that pod, and before version 1.8 the new one cannot be scheduled on a cordoned host.

/**
 * Every drainer closes a host with a taint of its own, and so may an administrator. The pod is bound to its VM's host,
 * so tolerating them all lets it in nowhere else.
 */
export const ATTACHMENT_TOLERATION: Toleration = { operator: 'Exists', effect: 'NoSchedule' };

/** While the webhook stays out of reach, a VM's pod is made again no more often than this. */
const REPLACE_AFTER_MS = 10_000;

/** The webhook selects pods by this label. It is skipped if it cannot be reached, as when a replica has just crashed. */
export const lacksAttachmentToleration = ({ metadata, spec }: Pod): boolean =>
  metadata.labels?.['kubevirt.io'] === 'hotplug-disk' &&
  !spec.tolerations?.some(({ key, effect }) => !key && effect === ATTACHMENT_TOLERATION.effect);

/** A pod with no host carries no volume yet. KubeVirt replaces it once it is evicted, and the webhook gets another try. */
export function planAttachmentPod(
  pod: Pod | undefined,
  { management, now }: Pick<Snapshot, 'management' | 'now'>,
): { evictions?: Eviction[]; wakeAt?: number } {
  const stuck = pod && lacksAttachmentToleration(pod) && whyUnschedulable(pod);
  if (!stuck || !isGated(management.namespaces.get({ name: pod.metadata.namespace ?? '' }))) return {};
  const dueAt = stuck.since + REPLACE_AFTER_MS;
  return now < dueAt ? { wakeAt: dueAt } : { evictions: [{ pod, basis: '' }], wakeAt: now + REPLACE_AFTER_MS };
}

const attachmentPodsOn = (host: string, { vmi, management }: GuestSnapshot): Pod[] =>
  management.podsOn(host).filter((pod) => vmi && isAttachmentPod(pod) && instanceOf(pod, management) === vmi);

export const hotplugBlockers = (snapshot: GuestSnapshot): Blocker[] =>
  attachmentPodsOn('', snapshot)
    .filter((pod) => snapshot.hostIsClosed && whyUnschedulable(pod))
    .map((pod) => stuckOn('HotplugPodUnschedulable', about('Pod', pod)));

/** Our webhook adds the toleration, but only in the namespaces that the gates guard. */
export function hotplugMayStall(snapshot: GuestSnapshot): boolean {
  const { vmi, host, hostIsClosed, policy } = snapshot;
  const hasSeveral = (vmi?.status?.volumeStatus?.filter(({ hotplugVolume }) => hotplugVolume).length ?? 0) > 1;
  if (!hasSeveral || !host || !hostIsClosed || policy.protection === 'Enabled') return false;
  return attachmentPodsOn(host.metadata.name, snapshot).some((pod) => !toleratesCordon(pod));
}

/**
 * While the gate holds a stop, restart or deletion, KubeVirt does nothing else for the VM, and so unplugs nothing. These
 * volumes are unmounted, so they can safely go with the VM, and waiting for them to detach would never end.
 */
export const volumesHeldByTheGate = ({ intent, node, cluster }: GuestSnapshot): string[] =>
  intent && node && cluster ? unmountedVolumes(node, cluster) : [];

/** For the same reason, a pod whose volume is plugged into this VM cannot start elsewhere until the VM is down. */
export function awaitsShutdown(pod: Pod, { intent, vmi, cluster }: GuestSnapshot): boolean {
  if (!intent || !cluster) return false;
  const plugged = (vmi?.status?.volumeStatus ?? []).flatMap(({ name, hotplugVolume }) => (hotplugVolume ? name : []));
  return volumesOf(pod, cluster).some(({ metadata, spec }) =>
    plugged.some((name) => name === spec?.csi?.volumeHandle || name === metadata.name),
  );
}
