import { type Node, Nodes, type Pod, Pods } from '../../../src/api/upstream/kubernetes';
import { isDeleting, type KubeObject } from '../../../src/api/object';
import { type Client, pathOf } from '../../../src/kube/client';
import { ignoring } from '../../../src/kube/errors';
import type { Cluster } from '../cluster';
import { delayOf } from '../faults';
import { staysOnNode } from '../kubelet/pod-state';

/** Real drainers retry after 5 s to 5 minutes. */
const RETRY_MS = 1_000;
/** CAPK's rounds last 20 s, medik8s' 30 s and the machine-config operator's 90 s. */
const ROUND_MS = 5_000;
const POLL_MS = 250;

export interface Progress {
  /** Of the round's pods, those that are still there. */
  pending: Pod[];
  /** Until the next look; 0 when the node is drained. */
  waitMs: number;
}

interface Round {
  /** UIDs of the pods that were on the node when it began. */
  pods: Set<string>;
  /** A refused eviction sleeps until its retry, and notices nothing meanwhile. */
  sleeping: boolean;
}

/**
 * kubectl's drain, of which medik8s, the machine-config operator and CAPK each carry a copy. A round lists the pods
 * once, and lasts until those have gone or its time is up. Lab annotations on `owner` set its timing.
 */
export class Drainer {
  readonly client: Client;
  private readonly rounds = new Map<string, Round>();
  private readonly retrying = new Set<string>();

  constructor(
    private readonly cluster: Cluster,
    user: string,
  ) {
    this.client = cluster.as(user);
  }

  async setCordon(node: Node, unschedulable: boolean): Promise<void> {
    await this.cluster.update(Nodes, node, { spec: { unschedulable: unschedulable || null } }, this.client);
  }

  /** The real drainers block during a round, so they see no change to what they serve until it ends. */
  isInRound({ metadata }: KubeObject): boolean {
    return this.rounds.has(metadata.uid);
  }

  /** For a reset: no round of one scenario may end in the next. */
  async abandonRounds(): Promise<void> {
    this.rounds.clear();
    this.retrying.clear();
  }

  abandonRound({ metadata }: KubeObject): void {
    this.rounds.delete(metadata.uid);
    this.retrying.delete(metadata.uid);
  }

  /** Begins a round, with a cordon, or carries on with the one under way. */
  async drain(nodeName: string, owner: KubeObject, isIgnored: (pod: Pod) => boolean = () => false): Promise<Progress> {
    const { cluster, client } = this;
    const { uid } = owner.metadata;
    const untilRetry = (): number => cluster.remaining(owner, 'retry', delayOf(owner, 'retry-after', RETRY_MS));
    const due = !this.retrying.has(uid) || !untilRetry();
    let round = this.rounds.get(uid);
    const node = cluster.cache(Nodes).get({ name: nodeName });
    if (!round && due && node) await this.setCordon(node, true);

    const listed = (await podsToDrain(client, nodeName)).filter((pod) => !isIgnored(pod));
    if (!round) {
      if (!due) return { pending: listed, waitMs: POLL_MS };
      round = { pods: new Set(listed.map(({ metadata }) => metadata.uid)), sleeping: false };
      this.rounds.set(uid, round);
      cluster.forget(owner, 'round');
    }
    const { pods } = round;
    const pending = listed.filter(({ metadata }) => pods.has(metadata.uid));
    if (due) {
      const evictions = pending.filter((pod) => !isDeleting(pod)).map((pod) => evict(client, pod).catch(ignoring(404)));
      round.sleeping = (await Promise.allSettled(evictions)).some(({ status }) => status === 'rejected');
      this.retrying.add(uid);
      cluster.forget(owner, 'retry');
    }

    const drained = pending.length === 0 && !round.sleeping;
    if (drained) this.abandonRound(owner);
    else if (!cluster.remaining(owner, 'round', delayOf(owner, 'round-lasts', ROUND_MS))) this.rounds.delete(uid);
    return { pending, waitMs: drained ? 0 : Math.min(untilRetry(), POLL_MS) || 1 };
  }
}

export const podsToDrain = async (client: Client, nodeName: string): Promise<Pod[]> =>
  (await client.list(Pods, { fieldSelector: `spec.nodeName=${nodeName}` })).filter((pod) => !staysOnNode(pod));

export async function evict(client: Client, { metadata }: Pod, annotations?: Record<string, string>): Promise<void> {
  const { namespace, name } = metadata;
  const eviction = { apiVersion: 'policy/v1', kind: 'Eviction', metadata: { namespace, name, annotations } };
  await client.request('POST', `${pathOf(Pods, metadata)}/eviction`, eviction);
}
