import pMap from 'p-map';
import { type Pod, Pods } from '../../api/upstream/kubernetes';
import type { Attempt, Eviction } from '../../core/drain/evictions';
import type { Cache } from '../../kube/cache';
import { pathOf } from '../../kube/client';
import { ApiError, hasCode, messageOf } from '../../kube/errors';

/** With a tenant's watches, they fit into the 100 streams of one connection. */
const CONCURRENCY = 64;
/** The rest wait for the next pass, so that a slow server cannot keep a pass from seeing its deadline or a cancellation. */
const BATCH_MS = 3000;

export function classify(error: unknown): Attempt['answer'] {
  // Gone, or replaced by a pod of the same name that is not ours to evict.
  if (hasCode(error, 404) || (hasCode(error, 409) && /precondition|uid/i.test(error.message))) return 'Accepted';
  if (!hasCode(error, 429)) return 'Refused';
  const causes = error.status.details?.causes;
  if (Array.isArray(causes) && causes.some((cause) => cause?.reason === 'DisruptionBudget')) return 'Budget';
  if (error.message.includes('admission webhook')) return 'Refused';
  return error.message.includes('disruption budget') ? 'Budget' : 'Throttled';
}

/** Evicts pods and remembers each one's last answer for the planner. */
export class Evictor {
  readonly attempts = new Map<string, Attempt>();
  private readonly listeners: (() => void)[] = [];

  constructor(private readonly pods: Cache<Pod>) {
    pods.onChange(({ metadata }, _, deleted) => deleted && this.attempts.delete(metadata.uid));
  }

  /** A refused eviction changes no object, so no watch would bring on the pass that reports it. */
  onAnswers(listener: () => void): void {
    this.listeners.push(listener);
  }

  async evict(evictions: Eviction[]): Promise<void> {
    const stopAt = performance.now() + BATCH_MS;
    const send = (eviction: Eviction): Promise<void> | undefined =>
      performance.now() < stopAt ? this.send(eviction) : undefined;
    await pMap(evictions, send, { concurrency: CONCURRENCY });
    for (const listener of this.listeners) listener();
  }

  private async send({ pod, gracePeriodSeconds, basis }: Eviction): Promise<void> {
    const { namespace, name, uid } = pod.metadata;
    let outcome: Pick<Attempt, 'answer' | 'message'> = { answer: 'Accepted' };
    try {
      await this.pods.client.request('POST', `${pathOf(Pods, pod.metadata)}/eviction`, {
        apiVersion: 'policy/v1',
        kind: 'Eviction',
        metadata: { namespace, name },
        deleteOptions: { gracePeriodSeconds, preconditions: { uid } },
      });
    } catch (error) {
      outcome = {
        answer: classify(error),
        message: error instanceof ApiError ? error.message : `no answer: ${messageOf(error)}`,
      };
    }
    if (this.pods.get(pod.metadata)?.metadata.uid === uid)
      this.attempts.set(uid, { ...outcome, basis, at: Date.now() });
  }
}
