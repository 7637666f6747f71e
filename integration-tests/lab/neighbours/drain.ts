import { type Node, Nodes, type Pod, Pods } from '../../../src/api/kubernetes';
import { isDeleting, type KubeObject, keyOf } from '../../../src/api/object';
import { type Client, pathOf } from '../../../src/kube/client';
import { ignoring, messageOf } from '../../../src/kube/errors';
import type { Cluster } from '../cluster';
import { delayOf } from '../faults';
import { staysOnNode } from '../kubelet/pod-state';

/** Real drainers retry after 5 s to 5 minutes. */
const RETRY_MS = 1_000;

export interface Progress {
  pending: string[];
  error?: string;
  /** Until the next look; 0 when the node is drained. */
  waitMs: number;
}

/** The drain that medik8s, the machine-config operator, Cluster API and CAPK each carry a copy of. */
export class Drainer {
  readonly client: Client;
  private readonly begun = new Set<string>();

  constructor(
    private readonly cluster: Cluster,
    user: string,
  ) {
    this.client = cluster.as(user);
  }

  async setCordon(node: Node, unschedulable: boolean): Promise<void> {
    await this.cluster.update(Nodes, node, { spec: { unschedulable: unschedulable || null } }, this.client);
  }

  /** Cordons and, once per retry interval of `owner`, evicts. A lab annotation on `owner` sets that interval. */
  async round(node: Node, owner: KubeObject, isIgnored: (pod: Pod) => boolean = () => false): Promise<Progress> {
    const { cluster, client } = this;
    const fieldSelector = `spec.nodeName=${node.metadata.name}`;
    const retryMs = delayOf(owner, 'retry-after', RETRY_MS);
    const due = !cluster.remaining(owner, 'drain', this.begun.has(owner.metadata.uid) ? retryMs : 0);
    if (due) await this.setCordon(node, true);

    const pods = (await client.list(Pods, { fieldSelector })).filter((pod) => !staysOnNode(pod) && !isIgnored(pod));
    const pending = pods.map(({ metadata }) => keyOf(metadata));
    if (pods.length === 0) {
      this.begun.delete(owner.metadata.uid);
      return { pending, waitMs: 0 };
    }

    let error: string | undefined;
    if (due) {
      const evictions = pods.filter((pod) => !isDeleting(pod)).map((pod) => evict(client, pod).catch(ignoring(404)));
      const refused = (await Promise.allSettled(evictions)).find((result) => result.status === 'rejected');
      error = refused && messageOf(refused.reason);
      this.begun.add(owner.metadata.uid);
      cluster.forget(owner, 'drain');
    }
    return { pending, error, waitMs: Math.min(cluster.remaining(owner, 'drain', retryMs), RETRY_MS / 2) || 1 };
  }
}

export async function evict(client: Client, { metadata }: Pod, annotations?: Record<string, string>): Promise<void> {
  const { namespace, name } = metadata;
  const eviction = { apiVersion: 'policy/v1', kind: 'Eviction', metadata: { namespace, name, annotations } };
  await client.request('POST', `${pathOf(Pods, metadata)}/eviction`, eviction);
}
