import type { Http2ServerResponse } from 'node:http2';
import type { KubeObject } from '../../../src/api/object';
import type { Endpoint } from '../../lab/control-plane/kubeconfig';
import { budget, deployment, guest, namespace, onePerNode, pod, replicaSet, times, type Workload } from './objects';
import { type Listing, listing, pageOf, queryOf, serve } from './server';

const REPLICAS = [1, 2, 3, 4, 15];
const MEAN_REPLICAS = 5;
const WORKLOADS_PER_NAMESPACE = 10;
/** A prime, so that a namespace's pods are spread over all the guests. */
const STRIDE = 7919;

export const guestName = (tenant: string, index: number): string => `${tenant}-${index}`;

function workloadOf(tenant: string, index: number): Workload {
  const replicas = REPLICAS[index % REPLICAS.length] ?? 1;
  const project = `${tenant}-project-${Math.floor(index / WORKLOADS_PER_NAMESPACE)}`;
  const workload = { namespace: project, name: `service-${index}`, replicas };
  return replicas === 3 ? { ...workload, spec: { affinity: onePerNode(workload) } } : workload;
}

/** A tenant's API server that can only be read. That is all that a preview needs. */
export class LargeTenant {
  private readonly placements: { workload: Workload; replica: number; node: string }[];
  private readonly listings: Record<string, Listing>;
  private readonly podWatchers = new Set<Http2ServerResponse>();
  private changes = 0;
  /** How often its pods have been listed. */
  listed = 0;

  constructor(
    readonly name: string,
    pods: number,
    guests: number,
  ) {
    const workloads = times(pods / MEAN_REPLICAS, (index) => workloadOf(name, index));
    this.placements = workloads
      .flatMap((workload) => times(workload.replicas, (replica) => ({ workload, replica })))
      .map((one, index) => ({ ...one, node: guestName(name, (index * STRIDE) % guests) }));
    this.listings = {
      pods: listing(this.placements, ({ workload, replica, node }) => pod(workload, replica, node)),
      nodes: listing(
        times(guests, (index) => guestName(name, index)),
        guest,
      ),
      namespaces: listing([...new Set(workloads.map((workload) => workload.namespace))], namespace),
      deployments: listing(workloads, deployment),
      replicasets: listing(workloads, replicaSet),
      poddisruptionbudgets: listing(
        workloads.filter(({ replicas }) => replicas > 3),
        budget,
      ),
    };
  }

  serve(): Promise<Endpoint> {
    return serve(this.name, (request, response) => {
      const query = queryOf(request);
      const plural = request.url.split('?')[0]?.split('/').at(-1) ?? '';
      if (query.has('watch')) return this.watch(plural, Number(query.get('timeoutSeconds')), response);
      if (plural === 'pods' && !query.has('continue')) this.listed++;
      response.end(pageOf(this.listings[plural] ?? listing([], Object), query));
    });
  }

  /** One pod stops being Ready, or the last that did so recovers. */
  change(): void {
    const change = this.changes++;
    const placement = this.placements[(Math.floor(change / 2) * STRIDE) % this.placements.length];
    if (!placement) return;
    const object = pod(placement.workload, placement.replica, placement.node, change % 2 === 1) as KubeObject;
    object.metadata.resourceVersion = String(change + 2);
    for (const watcher of this.podWatchers) watcher.write(`${JSON.stringify({ type: 'MODIFIED', object })}\n`);
  }

  private watch(plural: string, seconds: number, response: Http2ServerResponse): void {
    response.write('');
    if (plural === 'pods') this.podWatchers.add(response);
    const timer = setTimeout(() => {
      this.podWatchers.delete(response);
      response.end();
    }, seconds * 1000);
    response.once('close', () => {
      clearTimeout(timer);
      this.podWatchers.delete(response);
    });
  }
}
