import type { Policy, Subject } from '../../api/ours/maintenance';
import type { PodWait } from '../../api/ours/reasons';
import type { Node, Pod } from '../../api/upstream/kubernetes';
import type { Cluster } from '../objects/cluster';
import { isSilent } from '../objects/nodes';
import { hasEmptyDir, isPlatformPod, isUnmanaged } from '../objects/pods';
import { mustComplete, whyAwaited } from '../objects/terms';
import { type Blocker, stuckOn, waitFor } from '../requests/findings';

/** The part of a policy that says which pods may be evicted. */
export type PodSettings = Pick<Policy['drain'], 'emptyDir' | 'unmanagedPods'>;

/** For drains that no tenant's policy governs: a host's own pods, and those that Cluster API evicts. */
export const EVICT_ALL: PodSettings = { emptyDir: 'Delete', unmanagedPods: 'Delete' };

interface PodRule {
  applies(pod: Pod, drain: { rules: PodSettings; node: Node; cluster: Cluster }): boolean;
  waitingFor: PodWait;
  blocker(subject: Subject, pod: Pod, cluster: Cluster): Blocker;
}

/** The reasons not to evict a pod that has to leave. The first that applies counts. */
export const POD_RULES: PodRule[] = [
  {
    // A silent kubelet will never report that the pod has completed.
    applies: (pod, { node, cluster }) => mustComplete(pod, cluster) && !isSilent(node),
    waitingFor: 'Completion',
    blocker: (subject, pod, cluster) => waitFor('PodMustComplete', subject, whyAwaited(pod, cluster)),
  },
  {
    applies: (pod, { rules }) => rules.emptyDir === 'Block' && !isPlatformPod(pod) && hasEmptyDir(pod),
    waitingFor: 'Policy',
    blocker: (subject) => stuckOn('EmptyDirData', subject),
  },
  {
    applies: (pod, { rules, cluster }) =>
      rules.unmanagedPods === 'Block' && !isPlatformPod(pod) && isUnmanaged(pod, cluster),
    waitingFor: 'Policy',
    blocker: (subject) => stuckOn('UnmanagedPod', subject),
  },
];
