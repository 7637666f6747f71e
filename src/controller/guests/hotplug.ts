import { keyOf, refOf } from '../../api/object';
import { lacksAttachmentToleration, planAttachmentPod } from '../../core/guests/hotplug';
import { type Context, snapshotOf } from '../runtime/context';
import { startLoop } from '../runtime/loop';

/** Has KubeVirt make again each attachment pod that our webhook missed and that cannot be scheduled. */
export function followAttachmentPods(context: Context): void {
  const { management } = context;
  const missed = management.pods.index((pod) => (lacksAttachmentToleration(pod) ? 'missed' : undefined));
  const keys = (): string[] => missed('missed').map(({ metadata }) => keyOf(metadata));
  const loop = startLoop(context, { name: 'attachment pods', keys }, async ({ key }) => {
    const { evictions, wakeAt } = planAttachmentPod(management.pods.get(refOf(key)), snapshotOf(context));
    if (evictions) await management.evictor.evict(evictions);
    return wakeAt;
  });
  management.pods.onChange((pod) => lacksAttachmentToleration(pod) && loop.add(keyOf(pod.metadata)));
}
