import { type Machine, Machines, type NodePool, NodePools } from '../../../src/api/upstream/hypershift';
import { hasCondition, isDeleting, type KubeObject, keyOf, ownerReferenceTo, type Ref } from '../../../src/api/object';
import { ignoring } from '../../../src/kube/errors';
import { type Cluster, identityOf } from '../cluster';
import { CAPI_GROUP } from '../cluster-api/conversion';
import { condition, withConditions } from '../conditions';
import { FAULT_PREFIX } from '../faults';
import { AgentMachines } from '../kinds';
import type { Loop } from '../loop';
import type { Tenant, World } from '../world';
import { infrastructureFor, poolMetadata, poolOf } from './machine-templates';
import { MACHINE_FINALIZER } from './machines';

export const HYPERSHIFT_FINALIZER = 'hypershift.openshift.io/finalizer';
export const DELETE_MACHINE_ANNOTATION = 'cluster.x-k8s.io/delete-machine';
/** On a NodePool: what its infrastructure machines, and so its VMs, are called before their number. */
export const NAME_PREFIX_ANNOTATION = `${FAULT_PREFIX}name-prefix`;
const UPGRADE_MS = 2_000;

export const serialOf = ({ metadata }: KubeObject): number => Number(/\d+$/.exec(metadata.name)?.[0]);

/** HyperShift's NodePool controller, with the MachineDeployment and MachineSet behind it. */
export class NodePoolController {
  readonly machinesOf: (pool: string) => Machine[];
  /** What the MachineDeployment's replicas would be, by the pool's UID. The autoscaler changes it. */
  readonly sizes = new Map<string, number>();
  /** A replacement never takes the name of a Machine that is gone. */
  private readonly retired = new Set<string>();
  private readonly cluster: Cluster;
  private readonly loop: Loop<NodePool>;

  constructor(private readonly world: World) {
    this.cluster = world.management;
    const machines = this.cluster.cache(Machines);
    this.machinesOf = machines.index((machine) => keyOf(poolOf(machine)));
    machines.onChange(({ metadata }, _previous, deleted) => deleted && this.retired.add(keyOf(metadata)));
    this.loop = this.cluster
      .control('node pools', NodePools, (pool) => this.pass(pool))
      .on(Machines, (machine) => [poolOf(machine)]);
  }

  resize(pool: NodePool, size: number): void {
    this.sizes.set(pool.metadata.uid, size);
    this.loop.wake(pool.metadata);
  }

  /** Lets new Machines take old names, so that a reset can bring the first ones back. */
  reuseNames(): void {
    this.retired.clear();
  }

  private async pass(seen: NodePool): Promise<number | undefined> {
    const { cluster } = this;
    const machines = this.machinesOf(keyOf(seen.metadata));
    if (isDeleting(seen)) {
      for (const machine of machines.filter((one) => !isDeleting(one))) {
        const { kind, name = '' } = machine.spec.infrastructureRef;
        // HyperShift deletes a pool's AgentMachines itself, before their Machines.
        if (kind === AgentMachines.kind)
          await cluster.client.delete(AgentMachines, { namespace: machine.metadata.namespace, name });
        await cluster.client.delete(Machines, identityOf(machine));
      }
      if (machines.length === 0) await cluster.setFinalizer(NodePools, seen, HYPERSHIFT_FINALIZER, false);
      return;
    }

    const tenant = this.world.tenants.find(({ name }) => name === seen.spec.clusterName);
    if (!tenant) return;
    const pool = await cluster.setFinalizer(NodePools, seen, HYPERSHIFT_FINALIZER, true);
    const { replicas = 0, autoScaling, pausedUntil = '' } = pool.spec;
    const last = this.sizes.get(pool.metadata.uid) ?? 0;
    const size = autoScaling ? Math.min(Math.max(last, autoScaling.min), autoScaling.max) : replicas;
    this.sizes.set(pool.metadata.uid, size);

    const active = machines.filter((machine) => !isDeleting(machine));
    for (const machine of active) await this.ensureInfrastructure(machine, pool, tenant);
    if (pausedUntil !== 'true' && !(Date.parse(pausedUntil) > Date.now())) {
      // A MachineSet counts a deleted Machine until it has gone.
      if (machines.length < size) await this.grow(pool, tenant);
      if (active.length > size) await this.shrink(pool, tenant, size);
    }
    return this.report(pool, active, size);
  }

  /** One at a time, under the first free name, so that a stale cache cannot make too many. */
  private async grow(pool: NodePool, tenant: Tenant): Promise<void> {
    const [kind] = infrastructureFor(pool, tenant) ?? [];
    if (!kind) return;
    const refFor = (serial: number): Ref => ({ namespace: tenant.namespace, name: `${pool.metadata.name}-m${serial}` });
    let serial = 1;
    while (this.cluster.cache(Machines).get(refFor(serial)) || this.retired.has(keyOf(refFor(serial)))) serial++;

    const name = `${pool.metadata.annotations?.[NAME_PREFIX_ANNOTATION] ?? `${pool.metadata.name}-`}${serial}`;
    await this.cluster.client.create(Machines, {
      metadata: { ...poolMetadata(pool, tenant), ...refFor(serial), finalizers: [MACHINE_FINALIZER] },
      spec: {
        clusterName: tenant.infraID,
        bootstrap: { dataSecretName: `user-data-${pool.metadata.name}` },
        infrastructureRef: { apiVersion: kind.apiVersion, kind: kind.kind, namespace: tenant.namespace, name },
      },
    });
  }

  /** Cluster API creates this before the Machine, so no failed request may leave a new Machine without it. */
  private async ensureInfrastructure(machine: Machine, pool: NodePool, tenant: Tenant): Promise<void> {
    if (machine.spec.providerID) return;
    const [kind, spec] = infrastructureFor(pool, tenant) ?? [];
    const { name = '' } = machine.spec.infrastructureRef;
    if (!kind || this.cluster.cache(kind).get({ namespace: tenant.namespace, name })) return;
    // The garbage collector takes an owner in a version that is no longer served for gone.
    const apiVersion = `${CAPI_GROUP}/${await this.cluster.storedCapiVersion()}`;
    const ownerReferences = [{ ...ownerReferenceTo(Machines, machine), apiVersion, controller: true }];
    const metadata = { ...poolMetadata(pool, tenant), name, ownerReferences };
    await this.cluster.client.create(kind, { metadata, spec }).catch(ignoring(409));
  }

  private async shrink(pool: NodePool, { namespace }: Tenant, size: number): Promise<void> {
    // From the server: the annotation that picks a Machine is often written a moment before the new size.
    const active = (await this.cluster.client.list(Machines, { namespace })).filter(
      (machine) => keyOf(poolOf(machine)) === keyOf(pool.metadata) && !isDeleting(machine),
    );
    const urgency = (machine: Machine): number =>
      machine.metadata.annotations?.[DELETE_MACHINE_ANNOTATION] !== undefined
        ? 2
        : Number(!hasCondition(machine, 'NodeHealthy'));
    active.sort((a, b) => urgency(a) - urgency(b) || serialOf(a) - serialOf(b));
    for (const machine of active.slice(size)) await this.cluster.client.delete(Machines, identityOf(machine));
  }

  private async report(pool: NodePool, active: Machine[], size: number): Promise<number | undefined> {
    const wanted = /:(\d+\.\d+\.\d+)/.exec(pool.spec.release?.image ?? '')?.[1];
    const current = pool.status?.version ?? wanted;
    const wait = current === wanted ? 0 : this.cluster.remaining(pool, `upgrade to ${wanted}`, UPGRADE_MS);
    const replicas = active.filter((machine) => hasCondition(machine, 'NodeHealthy')).length;
    const provisioned = active.filter((machine) => hasCondition(machine, 'Ready')).length;

    const tally = (type: string, count: number, reason: string): ReturnType<typeof condition> =>
      count >= size
        ? condition(type, true, 'AsExpected')
        : condition(type, false, reason, `${size - count} of ${size} machines are not ready`);
    const conditions = withConditions(pool, [
      condition('ValidPlatformConfig', true, 'AsExpected'),
      condition('AutoscalingEnabled', pool.spec.autoScaling !== undefined, 'AsExpected'),
      condition('AutorepairEnabled', pool.spec.management?.autoRepair === true, 'AsExpected'),
      condition('UpdatingVersion', wait > 0, 'AsExpected'),
      tally('AllMachinesReady', provisioned, 'WaitingForInfrastructure'),
      tally('AllNodesHealthy', replicas, 'NodeConditionsFailed'),
      tally('Ready', replicas, 'WaitingForAvailableMachines'),
    ]);
    await this.cluster.setStatus(NodePools, pool, { replicas, version: wait ? current : wanted, conditions });
    return wait || undefined;
  }
}
