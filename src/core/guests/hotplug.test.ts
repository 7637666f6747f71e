import { expect, it } from 'vitest';
import { GATES_REMOVED_ANNOTATION, PROTECTED_LABEL } from '../../api/ours/labels';
import { emptyManagement, meta, ownedBy, patched, T0 } from '../testing/objects';
import { ATTACHMENT_TOLERATION, planAttachmentPod } from './hotplug';

const unschedulable = {
  type: 'PodScheduled',
  status: 'False',
  reason: 'Unschedulable',
  lastTransitionTime: new Date(T0).toISOString(),
};
const missed = {
  metadata: meta('guarded/hp-volume', {
    labels: { 'kubevirt.io': 'hotplug-disk' },
    ownerReferences: ownedBy('Pod', 'virt-launcher'),
  }),
  spec: { containers: [] },
  status: { phase: 'Pending', conditions: [unschedulable] },
};

function planAfter(seconds: number, pod) {
  const management = emptyManagement();
  const labels = { [PROTECTED_LABEL]: 'true' };
  management.namespaces.set({ metadata: meta('guarded', { labels }) });
  management.namespaces.set({
    metadata: meta('switched-off', { labels, annotations: { [GATES_REMOVED_ANNOTATION]: 'true' } }),
  });
  management.namespaces.set({ metadata: meta('other') });
  return planAttachmentPod(pod, { management, now: T0 + seconds * 1000 });
}

it('evicts an attachment pod that the webhook missed, once it has been unschedulable for 10 s', () => {
  expect(planAfter(9, missed)).toEqual({ wakeAt: T0 + 10_000 });
  expect(planAfter(10, missed).evictions).toMatchObject([{ pod: missed }]);
});

it.each([
  ['has the toleration', { spec: { tolerations: [ATTACHMENT_TOLERATION] } }],
  ['has a host', { spec: { nodeName: 'host-1' } }],
  ['is in a namespace that the webhook leaves alone', { metadata: { namespace: 'other' } }],
  ['no webhook would see again, after the off switch', { metadata: { namespace: 'switched-off' } }],
  ["is another program's", { metadata: { labels: { 'kubevirt.io': 'other' } } }],
])('leaves a pod alone that %s', (_case, patch) => {
  expect(planAfter(60, patched(missed, patch))).toEqual({});
});
