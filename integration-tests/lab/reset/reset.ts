import pMap from 'p-map';
import { Events } from '../../../src/api/upstream/kubernetes';
import { GuestMaintenances, HostMaintenances, MaintenancePolicies } from '../../../src/api/ours/maintenance';
import { isDeleting, keyOf, type Resource } from '../../../src/api/object';
import { HybridNodePools, NodePoolMoves } from '../../../src/api/ours/pools';
import { HostRollouts } from '../../../src/api/ours/rollouts';
import { messageOf } from '../../../src/kube/errors';
import { identityOf } from '../cluster';
import type { NodePoolController } from '../hypershift/node-pools';
import type { TenantDoor } from '../hypershift/tenant-door';
import type { InstanceController } from '../kubevirt/instances';
import type { Product } from '../product/product';
import { until } from '../wait';
import type { World } from '../world';
import type { Source } from './baseline';
import { baselinesOf, type Enforcer } from './baselines';
import * as corrections from './corrections';

/** How long the product gets to finish with each of its kinds before the finalizers are pulled. */
const PATIENCE_MS = new Map<Resource, number>([
  [HostRollouts, 15_000],
  [HostMaintenances, 15_000],
  [GuestMaintenances, 15_000],
  [MaintenancePolicies, 15_000],
  [NodePoolMoves, 15_000],
  [HybridNodePools, 90_000],
]);

export interface Parts {
  world: World;
  doors: TenantDoor[];
  instances: InstanceController;
  pools: NodePoolController;
  product: Product;
  steps: (() => Promise<void>)[];
}

type Check = () => string[] | Promise<string[]>;

/** Brings the lab to its fixture: at the start, and again between scenarios. */
export class Reset {
  private readonly baselines: Enforcer[];
  private startedAt = 0;

  constructor(private readonly parts: Parts) {
    this.baselines = baselinesOf(parts.world);
  }

  async settleAndRecord(): Promise<void> {
    await this.settle();
    await Promise.all(this.baselines.map((baseline) => baseline.record()));
  }

  async run(): Promise<void> {
    this.startedAt = performance.now();
    await this.look(this.removals('server'));
    await Promise.all([...this.parts.steps.map((step) => step()), this.settle()]);
    await this.forgetEvents();
  }

  private removals(source: Source): Check[] {
    return [
      ...[...PATIENCE_MS].map(
        ([kind, patienceMs]) =>
          () =>
            this.removeOurs(kind, patienceMs, source),
      ),
      ...this.baselines.map((baseline) => () => baseline.enforce(source)),
    ];
  }

  private async settle(): Promise<void> {
    const { world, doors, instances, pools, product } = this.parts;
    const everywhere = [world.hosts, ...world.tenants.map(({ kubelets }) => kubelets)];
    // Each stage waits until those before it have nothing to do.
    const stages: Check[][] = [
      [
        ...this.removals('cache'),
        () => corrections.correctHosts(world),
        ...doors.map((door) => () => corrections.correctTenant(world.management, door)),
        () => corrections.correctMachines(world),
        () => corrections.correctVms(world, instances),
        ...everywhere.map((kubelets) => () => corrections.correctPods(kubelets)),
        ...everywhere.map((kubelets) => () => corrections.correctNodeConditions(kubelets)),
        ...everywhere.map((kubelets) => () => corrections.unreadyNodes(kubelets)),
        () => corrections.wakeAgentMachines(world),
        () => corrections.unreadyPools(world),
      ],
      world.tenants.flatMap((tenant) => [
        () => corrections.spreadSamples(tenant),
        () => corrections.placePlatformPods(tenant, world),
      ]),
      everywhere.map((kubelets) => () => corrections.unreadyPods(kubelets)),
      this.removals('server'),
    ];

    let off: string[] = [];
    let round = 0;
    const isSettled = async (): Promise<boolean> => {
      pools.reuseNames();
      off = [];
      for (const checks of stages) {
        off = [...(await this.look(checks)), ...product.pending()];
        if (off.length > 0) break;
      }
      if (++round % 100 === 0) world.management.site.log(`still waiting for ${off.join(', ')}`);
      return off.length === 0;
    };
    await world.management.synced();
    for (const { cluster } of everywhere) cluster.isResetting = true;
    await until(() => off.join(', '), isSettled, { intervalMs: 100 }).finally(() => {
      for (const { cluster } of everywhere) cluster.isResetting = false;
    });
  }

  /** A correction that fails is one more thing to wait for: the controller may be down, or a cache behind. */
  private async look(checks: Check[]): Promise<string[]> {
    const attempt = async (check: Check): Promise<string[]> => {
      try {
        return await check();
      } catch (error) {
        return [messageOf(error)];
      }
    };
    // Each request in flight takes a connection, and a TLS handshake costs more than the request.
    return (await pMap(checks, attempt, { concurrency: 8 })).flat();
  }

  private async removeOurs(kind: Resource, patienceMs: number, source: Source): Promise<string[]> {
    const { management } = this.parts.world;
    const { client } = management;
    const objects = source === 'cache' ? management.cache(kind).list() : await client.list(kind);
    for (const object of objects) {
      const overdue = performance.now() - this.startedAt > patienceMs;
      if (!isDeleting(object)) await client.delete(kind, identityOf(object));
      else if (overdue) await client.patch(kind, object.metadata, { metadata: { finalizers: null } });
    }
    return objects.map(({ metadata }) => `${kind.kind} ${keyOf(metadata)}`);
  }

  /** Only those about Nodes and our own kinds: the many about pods do no harm, and deleting them takes long. */
  private async forgetEvents(): Promise<void> {
    const { management, tenants } = this.parts.world;
    const fieldSelector = ['Pod', 'ReplicaSet', 'Deployment', 'StatefulSet', 'DaemonSet']
      .map((kind) => `involvedObject.kind!=${kind}`)
      .join();
    const forgotten = [management, ...tenants.map(({ cluster }) => cluster)].map(async ({ client }) => {
      const events = await client.list(Events, { fieldSelector });
      for (const namespace of new Set(events.map(({ metadata }) => metadata.namespace))) {
        const path = `/api/v1/namespaces/${namespace}/events?${new URLSearchParams({ fieldSelector })}`;
        await client.request('DELETE', path).catch(() => undefined);
      }
    });
    await Promise.all(forgotten);
  }
}
