import { Nodes, type Pod, Pods } from '../../src/api/upstream/kubernetes';
import { controllerOf } from '../../src/api/object';
import { Cache } from '../../src/kube/cache';
import { type Page, pathOf } from '../../src/kube/client';
import type { Cluster } from './cluster';
import { until } from './wait';

const CORDON_TAINT = 'node.kubernetes.io/unschedulable';

const toleratesCordon = ({ spec }: Pod): boolean =>
  (spec.tolerations ?? []).some(
    ({ key, operator, value, effect }) =>
      (!effect || effect === 'NoSchedule') &&
      (operator === 'Exists' ? !key || key === CORDON_TAINT : key === CORDON_TAINT && !value),
  );

/**
 * Knows which pods existed when each of a cluster's Nodes was cordoned. Creation times are whole seconds, so it lists
 * the pods at the cordon's own revision, which Nodes and pods share because one etcd stores both.
 */
export class Cordons {
  private readonly podsAtCordon = new Map<string, Promise<Set<string> | undefined>>();

  constructor(private readonly cluster: Cluster) {
    // The simulators' cache takes in the answers to their writes, and so can skip the cordon's revision.
    const nodes = new Cache(cluster.client, Nodes);
    nodes.onChange(({ metadata: { name, resourceVersion }, spec }, _previous, deleted) => {
      // Cluster API can delete a Node before its VM has stopped.
      if (deleted) return;
      if (!spec?.unschedulable) this.podsAtCordon.delete(name);
      else if (!this.podsAtCordon.has(name)) this.podsAtCordon.set(name, this.uidsAt(resourceVersion));
    });
    void nodes.start(cluster.site.signal);
  }

  /** Those with a controller that tolerate the Node's cordon and were created after it. */
  async returnedAmong(pods: Pod[], node: string): Promise<Pod[]> {
    const earlier = await this.podsAtCordon.get(node);
    return pods.filter((pod) => earlier && !earlier.has(pod.metadata.uid) && controllerOf(pod) && toleratesCordon(pod));
  }

  private async uidsAt(revision: string): Promise<Set<string> | undefined> {
    const { client, site, name } = this.cluster;
    const path = `${pathOf(Pods)}?resourceVersion=${revision}&resourceVersionMatch=Exact`;
    const list = (): Promise<Page<Pod> | undefined> => client.request<Page<Pod>>('GET', path).catch(() => undefined);
    const page = await until('pods', list, { timeoutMs: 60_000, intervalMs: 500 }).catch(() =>
      site.log(`witness: the pods of ${name} at a cordon could not be listed, so none counts as returned`),
    );
    return page ? new Set(page.items.map(({ metadata }) => metadata.uid)) : undefined;
  }
}
