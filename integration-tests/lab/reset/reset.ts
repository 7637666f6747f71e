import { Events } from '../../../src/api/kubernetes';
import { GuestMaintenances, HostMaintenances, MaintenancePolicies } from '../../../src/api/maintenance';
import { isDeleting, type KubeObject, keyOf, type Resource } from '../../../src/api/object';
import { HybridNodePools, NodePoolMoves } from '../../../src/api/pools';
import { pathOf } from '../../../src/kube/client';
import { messageOf } from '../../../src/kube/errors';
import type { NodePoolController } from '../hypershift/node-pools';
import type { TenantDoor } from '../hypershift/tenant-door';
import type { InstanceController } from '../kubevirt/instances';
import type { Product } from '../product/product';
import { until } from '../wait';
import type { World } from '../world';
import { baselinesOf, type Enforcer } from './baselines';
import * as corrections from './corrections';

/** How long the product gets to finish with each of its kinds before the finalizers are pulled. */
const PATIENCE_MS = new Map<Resource, number>([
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

  constructor(private readonly parts: Parts) {
    this.baselines = baselinesOf(parts.world);
  }

  async settleAndRecord(): Promise<void> {
    await this.settle(() => []);
    await Promise.all(this.baselines.map((baseline) => baseline.record()));
  }

  async run(): Promise<void> {
    const startedAt = performance.now();
    const removeOurs = (): Promise<string[]> => this.removeOurs(performance.now() - startedAt);
    await removeOurs();
    await this.look(this.baselines.map((baseline) => () => baseline.enforce()));
    await Promise.all([...this.parts.steps.map((step) => step()), this.settle(removeOurs)]);
    await this.forgetEvents();
  }

  private async settle(removeOurs: Check): Promise<void> {
    const { world, doors, instances, pools, product } = this.parts;
    const everywhere = [world.hosts, ...world.tenants.map(({ kubelets }) => kubelets)];
    // These read caches, and run often. The baselines list from the servers, so they run when these are content.
    const quick: Check[] = [
      removeOurs,
      () => corrections.correctHosts(world),
      ...doors.map((door) => () => corrections.correctTenant(world.management, door)),
      () => corrections.correctMachines(world),
      () => corrections.correctVms(world, instances),
      ...everywhere.map((kubelets) => () => corrections.correctPods(kubelets)),
      ...everywhere.map((kubelets) => () => corrections.unreadyNodes(kubelets)),
      () => corrections.unreadyPools(world),
    ];
    const thorough: Check[] = this.baselines.map((baseline) => () => baseline.enforce());
    const samples: Check[] = world.tenants.map((tenant) => () => corrections.spreadSamples(tenant));

    let off: string[] = [];
    let round = 0;
    const isSettled = async (): Promise<boolean> => {
      pools.reuseNames();
      off = [...(await this.look(quick)), ...product.pending()];
      if (off.length === 0) off = await this.look(samples);
      if (off.length === 0 || ++round % 5 === 0) off.push(...(await this.look(thorough)));
      if (round > 0 && round % 50 === 0) world.management.site.log(`still waiting for ${off.join(', ')}`);
      return off.length === 0;
    };
    await until(() => off.join(', '), isSettled, { intervalMs: 150 });
  }

  /** A correction that fails is one more thing to wait for: the controller may be down, or a cache behind. */
  private async look(checks: Check[]): Promise<string[]> {
    const results = await Promise.allSettled(checks.map(async (check) => check()));
    return results.flatMap((result) => (result.status === 'fulfilled' ? result.value : [messageOf(result.reason)]));
  }

  private async removeOurs(elapsedMs: number): Promise<string[]> {
    const { client } = this.parts.world.management;
    const remove = async (kind: Resource, object: KubeObject, patienceMs: number): Promise<string> => {
      const { namespace, name } = object.metadata;
      if (!isDeleting(object)) await client.delete(kind, { namespace, name });
      else if (elapsedMs > patienceMs) await client.patch(kind, object.metadata, { metadata: { finalizers: null } });
      return `${kind.kind} ${keyOf(object.metadata)}`;
    };
    return this.look(
      [...PATIENCE_MS].map(([kind, patienceMs]) => async () => {
        const objects = await client.list(kind);
        return Promise.all(objects.map((object) => remove(kind, object, patienceMs)));
      }),
    );
  }

  /** Only those about Nodes and our own kinds: the many about pods do no harm, and deleting them takes long. */
  private async forgetEvents(): Promise<void> {
    const { management, tenants } = this.parts.world;
    const fieldSelector = ['Pod', 'ReplicaSet', 'Deployment', 'StatefulSet', 'DaemonSet']
      .map((kind) => `involvedObject.kind!=${kind}`)
      .join();
    const forgotten = [management, ...tenants.map(({ cluster }) => cluster)].map(async ({ client }) => {
      const events = await client.list(Events, { fieldSelector });
      await Promise.all(
        events.map(({ metadata }) => client.request('DELETE', pathOf(Events, metadata)).catch(() => undefined)),
      );
    });
    await Promise.all(forgotten);
  }
}
