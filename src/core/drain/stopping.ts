import type { Pod } from '../../api/upstream/kubernetes';
import { about, type Blocker, stuckOn } from '../requests/findings';

const SLOW_AFTER_MS = 5000;
const STUCK_AFTER_MS = 60_000;

/** A deletion timestamp is the end of the grace period, not its start. */
const graceEndsAt = ({ metadata }: Pod): number => Date.parse(metadata.deletionTimestamp ?? '');

/** When a pod that is being deleted has taken long enough to be named. */
export const slowAt = (pod: Pod): number =>
  graceEndsAt(pod) - (pod.metadata.deletionGracePeriodSeconds ?? 0) * 1000 + SLOW_AFTER_MS;

/** When it has taken so long that it will not go by itself. */
export const stuckAt = (pod: Pod): number => graceEndsAt(pod) + STUCK_AFTER_MS;

export const stuckStopping = (pod: Pod, inTenant: boolean): Blocker =>
  stuckOn('PodStuckTerminating', about('Pod', pod, inTenant), pod.metadata.finalizers?.join(', '));
