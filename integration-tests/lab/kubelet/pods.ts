import { type Pod, Pods, VolumeAttachments } from '../../../src/api/upstream/kubernetes';
import { hasCondition, isDeleting } from '../../../src/api/object';
import { identityOf } from '../cluster';
import { condition, now, withConditions } from '../conditions';
import { delayOf } from '../faults';
import type { Loop } from '../loop';
import type { Kubelets } from './kubelets';
import { containerIdOf, hasVolumes, isFinished, startedUnder } from './pod-state';

/** Something that lives in a pod and so has a say in its timing: a VM, or a process of the product. */
export interface Occupant {
  isStarting?(pod: Pod): boolean;
  isRunning(pod: Pod): boolean;
}

const READY_MS = 1_000;
const STOP_MS = 500;
const RETRY_MS = 1_000;

/** Starts and stops the pods on every working kubelet of a cluster. */
export class PodRuntime {
  private readonly occupants: Occupant[] = [];
  private readonly loop: Loop<Pod>;
  private addresses = 0;

  constructor(private readonly kubelets: Kubelets) {
    const on = (node: string): Pod['metadata'][] => kubelets.podsOn(node).map(({ metadata }) => metadata);
    this.loop = kubelets.cluster
      .control('kubelet', Pods, (pod) => this.pass(pod))
      .on(VolumeAttachments, ({ spec }) => on(spec.nodeName));
    kubelets.onChange((node) => on(node).forEach((ref) => this.loop.wake(ref)));
  }

  /** Returns the function to call when the occupant's answers about a pod change. */
  house(occupant: Occupant): Loop<Pod>['wake'] {
    this.occupants.push(occupant);
    return (ref) => this.loop.wake(ref);
  }

  private async pass(pod: Pod): Promise<number | undefined> {
    const node = pod.spec.nodeName ?? '';
    const boot = this.kubelets.workingBoot(node);
    if (!boot) return;
    if (isDeleting(pod)) return this.stop(pod, node);
    return isFinished(pod) ? undefined : this.run(pod, node, boot);
  }

  private async stop(pod: Pod, node: string): Promise<number | undefined> {
    const { cluster } = this.kubelets;
    // With no grace left and no finalizer it goes at once, unless the API server died halfway through deleting it.
    const isLastDeletion = pod.metadata.deletionGracePeriodSeconds === 0;
    if (isLastDeletion && pod.metadata.finalizers?.length) return;
    const wait = isLastDeletion
      ? cluster.remaining(pod, 'retry', RETRY_MS)
      : cluster.remaining(pod, 'stop', delayOf(pod, 'stop-after', STOP_MS));
    if (wait) return wait;
    if (this.occupants.some((occupant) => occupant.isRunning(pod))) return;

    const client = this.kubelets.clientOf(node);
    // A server exits cleanly when it is told to, and work that is cut short does not.
    const phase = pod.spec.restartPolicy === 'Always' ? 'Succeeded' : 'Failed';
    // Only a pod that outlasts its containers needs to say that they ended.
    if (pod.metadata.finalizers?.length && !isFinished(pod))
      await cluster.setStatus(Pods, pod, finished(pod, phase), client);
    await client.delete(Pods, identityOf(pod), { gracePeriodSeconds: 0 });
  }

  private async run(pod: Pod, node: string, boot: string): Promise<number | undefined> {
    const { cluster } = this.kubelets;
    const client = this.kubelets.clientOf(node);
    const untilReady = cluster.remaining(
      pod,
      boot,
      delayOf(pod, 'ready-after', READY_MS),
      cluster.isResetting ? READY_MS : 0,
    );
    const untilRunning = Math.min(untilReady, cluster.remaining(pod, boot, READY_MS));
    const untilComplete = cluster.remaining(pod, boot, delayOf(pod, 'complete-after', Infinity));
    if (!untilComplete) return void (await cluster.setStatus(Pods, pod, finished(pod, 'Succeeded'), client));

    const started = pod.status?.phase === 'Running';
    // Its containers died with the machine, and nothing starts them again.
    if (started && !startedUnder(pod, boot) && pod.spec.restartPolicy === 'Never')
      return void (await cluster.setStatus(Pods, pod, finished(pod, 'Failed'), client));
    if (!started && untilRunning) return untilRunning;
    if (!started && !hasVolumes(cluster, pod)) return;

    const ready = !untilReady && !this.occupants.some((occupant) => occupant.isStarting?.(pod));
    if (!started || ready !== hasCondition(pod, 'Ready') || (ready && !startedUnder(pod, boot))) {
      const { resourceVersion } = pod.metadata;
      // The version keeps a pod that someone has just finished from coming back to life.
      await cluster.update(
        Pods,
        pod,
        { metadata: { resourceVersion }, status: this.running(pod, ready, boot) },
        client,
        'status',
      );
    }
    return Math.min(untilReady || Infinity, untilComplete);
  }

  private running(pod: Pod, ready: boolean, boot: string): object {
    const startTime = pod.status?.startTime ?? now();
    const serial = ++this.addresses;
    const container = {
      containerID: containerIdOf(boot),
      ready,
      started: true,
      state: { running: { startedAt: startTime } },
    };
    return {
      phase: 'Running',
      startTime,
      podIP: pod.status?.podIP ?? `10.128.${(serial >> 8) % 256}.${serial % 256}`,
      conditions: withConditions(pod, [
        condition('Initialized', true),
        condition('ContainersReady', ready),
        condition('Ready', ready),
      ]),
      containerStatuses: pod.spec.containers.map(({ name, image }) => ({ name, image, ...container })),
    };
  }
}

/** The status of a pod whose containers have ended. */
export function finished(pod: Pod, phase: 'Succeeded' | 'Failed'): object {
  const terminated = phase === 'Succeeded' ? { exitCode: 0, reason: 'Completed' } : { exitCode: 1, reason: 'Error' };
  return {
    phase,
    conditions: withConditions(pod, [condition('ContainersReady', false), condition('Ready', false, 'PodCompleted')]),
    containerStatuses: pod.spec.containers.map(({ name, image }) => ({ name, image, state: { terminated } })),
  };
}
