import {
  type CSINode,
  CSINodes,
  type DaemonSet,
  DaemonSets,
  type Namespace,
  Namespaces,
  type Node,
  Nodes,
  type PersistentVolume,
  type PersistentVolumeClaim,
  PersistentVolumeClaims,
  PersistentVolumes,
  type Pod,
  type PodDisruptionBudget,
  PodDisruptionBudgets,
  Pods,
  type StorageClass,
  StorageClasses,
} from '../../api/upstream/kubernetes';
import type { KubeObject, Resource } from '../../api/object';
import type { Cluster } from '../../core/objects/cluster';
import { keeperOf } from '../../core/objects/pods';
import { reachOf } from '../../core/placement/pod-affinity';
import { Cache, type CacheOptions } from '../../kube/cache';
import type { Client } from '../../kube/client';
import { Evictor } from './evictor';
import { trimClaim, trimDaemonSet, trimMetadata, trimNode, trimPod, trimVolume } from './trim';

type AnyCache = Pick<
  Cache<KubeObject>,
  'start' | 'healthy' | 'problem' | 'synced' | 'served' | 'error' | 'heldBytes' | 'checkpoint' | 'checkHealth'
> & {
  resource: Resource;
  onChange(listener: () => void): void;
};

/** A live view of what it takes to drain a node, in the management cluster or a tenant's. */
export class ClusterCaches implements Cluster {
  readonly all: AnyCache[] = [];
  readonly namespaces: Cache<Namespace>;
  readonly nodes: Cache<Node>;
  readonly pods: Cache<Pod>;
  readonly budgets: Cache<PodDisruptionBudget>;
  readonly daemonSets: Cache<DaemonSet>;
  readonly claims: Cache<PersistentVolumeClaim>;
  readonly volumes: Cache<PersistentVolume>;
  readonly storageClasses: Cache<StorageClass>;
  readonly csiNodes: Cache<CSINode>;
  readonly podsIn: (namespace: string) => Pod[];
  readonly podsOn: (nodeName: string) => Pod[];
  readonly budgetsIn: (namespace: string) => PodDisruptionBudget[];
  readonly podsOf: (keeper: string) => Pod[];
  readonly podsRepellingIn: (reach: string) => Pod[];
  evictor: Evictor;

  constructor(
    readonly client: Client,
    /** For every kind. */
    private readonly defaults: Pick<CacheOptions<KubeObject>, 'onHealth' | 'refusesStaleReads'> = {},
  ) {
    this.namespaces = this.cache(Namespaces);
    this.nodes = this.cache(Nodes, { trim: trimNode });
    this.pods = this.cache(Pods, { trim: trimPod });
    this.budgets = this.cache(PodDisruptionBudgets);
    this.daemonSets = this.cache(DaemonSets, { trim: trimDaemonSet });
    this.claims = this.cache(PersistentVolumeClaims, { trim: trimClaim });
    this.volumes = this.cache(PersistentVolumes, { trim: trimVolume });
    this.storageClasses = this.cache(StorageClasses);
    this.csiNodes = this.cache(CSINodes);
    this.podsIn = this.pods.index(({ metadata }) => metadata.namespace);
    this.podsOn = this.pods.index(({ spec }) => spec.nodeName ?? '');
    this.budgetsIn = this.budgets.index(({ metadata }) => metadata.namespace);
    this.podsOf = this.pods.index((pod) => keeperOf(pod)?.uid);
    this.podsRepellingIn = this.pods.index(reachOf);
    this.evictor = new Evictor(this.pods);
  }

  /** Resolves when every kind has been listed. */
  async start(signal: AbortSignal): Promise<void> {
    await Promise.all(this.all.map((cache) => cache.start(signal)));
  }

  protected cache<T extends KubeObject>(resource: Resource<T>, options: CacheOptions<T> = {}): Cache<T> {
    // Every cluster serves Kubernetes' own kinds. Something else answering 404 must not pass for an empty cluster.
    const isNeeded = (): boolean => true;
    const cache = new Cache(this.client, resource, { trim: trimMetadata, isNeeded, ...this.defaults, ...options });
    this.all.push(cache);
    return cache;
  }
}
