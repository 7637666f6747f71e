import type { Pod } from '../../api/upstream/kubernetes';
import { conditionOf } from '../../api/object';

/** What the kubelet says of a container that it has tried and failed to run. */
const FAILURE = /BackOff$|^Err|Error$|^InvalidImageName$/;
/** For a pod that is new, or still pulling images and attaching volumes. */
const STARTING_MS = 10 * 60_000;
/** For a pod that was running, and not Ready, before the drain began. */
const RUNNING_MS = 20_000;
/** For the scheduler to try a pod again once a node has opened. Its backoff is at most 10 s. */
const RESCHEDULING_MS = 15_000;
/** A replacement that stalls changes no object, so the verdict on it is reviewed by the clock. */
export const REVIEW_MS = 5000;

/** What could give a place to a pod that has none. */
export interface NodeSupply {
  /** A node is on its way, or an autoscaler may add one. */
  isExpected: boolean;
  /** When an open node last came back from a maintenance. Finding that reads every record, so it is done on demand. */
  reopenedAt(): number;
}

/** The scheduler's words, if it has found no node for the pod and is not making room for it. */
export function whyUnschedulable(pod: Pod): { message: string; since: number } | undefined {
  const { reason, message = '', lastTransitionTime = '' } = conditionOf(pod, 'PodScheduled') ?? {};
  const isStuck = reason === 'Unschedulable' && !pod.spec.nodeName && !pod.status?.nominatedNodeName;
  // What follows is the scheduler's account of preemption, which would crowd out the cause.
  const [cause = ''] = message.split(/ (?:no new claims|preemption:)/);
  return isStuck ? { message: cause, since: Date.parse(lastTransitionTime) || 0 } : undefined;
}

/** For a pod that has had no place since `since`: a node is expected, or has opened and the scheduler may not have looked yet. */
export function mayYetFit(since: number, supply: NodeSupply, now: number, patienceMs = Infinity): boolean {
  if (supply.isExpected && now < since + patienceMs) return true;
  const reopenedAt = supply.reopenedAt();
  return since <= reopenedAt && now < reopenedAt + RESCHEDULING_MS;
}

export const failureOf = ({ status }: Pod): string | undefined =>
  FAILURE.test(status?.reason ?? '') ? status?.reason : undefined;

/** How long the pod's own probes say that it may take to start. */
export function declaredStartMs({ spec }: Pod): number {
  const seconds = spec.containers.map(({ startupProbe: startup, readinessProbe: readiness }) => {
    const probing = startup ? (startup.failureThreshold ?? 3) * (startup.periodSeconds ?? 10) : 0;
    return (startup?.initialDelaySeconds ?? 0) + probing + (readiness?.initialDelaySeconds ?? 0);
  });
  return Math.max(0, ...seconds) * 1000;
}

/** For a pod that is not Ready: its state, if there is no reason to think that waiting will change it. */
export function whyStalled(pod: Pod, drainBeganAt: number, now: number): string | undefined {
  const { reason, phase } = pod.status ?? {};
  if (failureOf(pod)) return reason;
  const createdAt = Date.parse(pod.metadata.creationTimestamp);
  const unreadySince = Date.parse(conditionOf(pod, 'Ready')?.lastTransitionTime ?? '') || createdAt;
  // Creation times are cut to whole seconds.
  const isNew = phase !== 'Running' || createdAt >= drainBeganAt - 1000;
  const patience = (isNew ? STARTING_MS : RUNNING_MS) + declaredStartMs(pod);
  return now < unreadySince + patience ? undefined : (reason ?? `${phase}, but not Ready`);
}
