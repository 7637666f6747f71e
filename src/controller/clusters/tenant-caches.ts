import { controllerOf, type Resource } from '../../api/object';
import {
  Deployments,
  Jobs,
  type Node,
  Nodes,
  ReplicaSets,
  ReplicationControllers,
  type Replicator,
  StatefulSets,
  VolumeAttachments,
} from '../../api/upstream/kubernetes';
import type { TenantCluster, Workloads } from '../../core/objects/cluster';
import { Cache } from '../../kube/cache';
import type { Client } from '../../kube/client';
import { ClusterCaches } from './caches';
import { trimDeployment, trimJob, trimNode, trimReplicator } from './trim';

/** What a connection follows in a tenant. */
export type View = Pick<ClusterCaches, 'all' | 'start'>;
export type OpenView<V extends View> = (client: Client, onChange: () => void) => V;

export const heldBytesOf = ({ all }: View): number => all.reduce((sum, { heldBytes }) => sum + heldBytes, 0);

export class TenantCaches extends ClusterCaches implements TenantCluster {
  readonly attachments = this.cache(VolumeAttachments);
  private readonly replicaSets = this.replicatorCache(ReplicaSets);
  private readonly replicators = [
    this.replicaSets,
    this.replicatorCache(StatefulSets),
    this.replicatorCache(ReplicationControllers),
  ];

  readonly workloads = {
    jobs: this.cache(Jobs, { trim: trimJob }),
    deployments: this.cache(Deployments, { trim: trimDeployment }),
    replicators: () => this.replicators.flatMap((cache) => cache.list()),
    replicaSetsOf: this.replicaSets.index((replicaSet) => controllerOf(replicaSet)?.uid),
    replicator: (namespace, { kind, name, uid }) => {
      const found = this.replicators.find(({ resource }) => resource.kind === kind)?.get({ namespace, name });
      return found?.metadata.uid === uid ? found : undefined;
    },
  } satisfies Workloads;

  private replicatorCache(resource: Resource<Replicator>): Cache<Replicator> {
    return this.cache(resource, { trim: (object) => ({ kind: resource.kind, ...trimReplicator(object) }) });
  }
}

/** All that a drain needs. */
export const openForDrains: OpenView<TenantCaches> = (client, onChange) => {
  const caches = new TenantCaches(client, { onHealth: onChange });
  caches.evictor.onAnswers(onChange);
  return caches;
};

export type NodesView = View & { nodes: Cache<Node> };

/** A notice may stand for weeks, in every tenant at once, and needs no more than this. */
export const openForNotices: OpenView<NodesView> = (client, onHealth) => {
  const nodes = new Cache(client, Nodes, { trim: trimNode, isNeeded: () => true, onHealth });
  return { nodes, all: [nodes], start: (signal) => nodes.start(signal) };
};
