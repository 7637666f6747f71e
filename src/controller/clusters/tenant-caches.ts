import {
  Deployments,
  Jobs,
  type Node,
  Nodes,
  ReplicaSets,
  ReplicationControllers,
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

export class TenantCaches extends ClusterCaches implements TenantCluster {
  readonly attachments = this.cache(VolumeAttachments);
  private readonly replicators = [ReplicaSets, StatefulSets, ReplicationControllers].map((resource) =>
    this.cache(resource, { trim: (object) => ({ ...trimReplicator(object), kind: resource.kind }) }),
  );

  readonly workloads = {
    jobs: this.cache(Jobs, { trim: trimJob }),
    deployments: this.cache(Deployments, { trim: trimDeployment }),
    replicators: () => this.replicators.flatMap((cache) => cache.list()),
    replicator: (namespace, { name, uid }) =>
      this.replicators.map((cache) => cache.get({ namespace, name })).find((one) => one?.metadata.uid === uid),
  } satisfies Workloads;

  get heldBytes(): number {
    return this.all.reduce((sum, { heldBytes }) => sum + heldBytes, 0);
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
