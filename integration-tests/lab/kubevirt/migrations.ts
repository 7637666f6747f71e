import { type Pod, Pods } from '../../../src/api/upstream/kubernetes';
import { hasCondition, isDeleting, keyOf, type Ref } from '../../../src/api/object';
import type { Client } from '../../../src/kube/client';
import { ApiError, hasCode } from '../../../src/kube/errors';
import { type Cluster, identityOf } from '../cluster';
import { now } from '../conditions';
import { delayOf, FAULT_PREFIX, hasFault } from '../faults';
import { isFinished } from '../kubelet/pod-state';
import { Retries } from '../loop';
import type { World } from '../world';
import type { Domain } from './hypervisor';
import type { InstanceController } from './instances';
import { launcherRef, targetPod } from './launcher';
import {
  domainOf,
  type Instance,
  instanceOf,
  Instances,
  isFinal,
  type Migration,
  Migrations,
  VIRT_CONTROLLER,
  Vms,
} from './types';

const FINALIZER = 'kubevirt.io/migrationJobFinalize';
const MIGRATION_MS = 500;
const HAND_OVER_MS = 300;
const UNSCHEDULABLE_MS = 5 * 60_000;
const MAX_PER_CLUSTER = 5;
const MAX_PER_HOST = 2;
/** Each of these takes one pass. */
const NEXT_PHASE: Record<string, string> = { Scheduled: 'PreparingTarget', PreparingTarget: 'TargetReady' };

/** virt-controller's migration controller. */
export class MigrationController {
  private readonly cluster: Cluster;
  private readonly client: Client;
  private readonly retries = new Retries();
  /** The source host of each migration that has a target pod, by the migration's UID. */
  private readonly underWay = new Map<string, string | undefined>();

  constructor(
    private readonly world: World,
    private readonly instances: InstanceController,
  ) {
    this.cluster = world.management;
    this.client = this.cluster.as(VIRT_CONTROLLER);
    const byInstance = this.cluster.cache(Migrations).index((migration) => keyOf(instanceOf(migration)));
    const of = (vm: Ref): Ref[] => byInstance(keyOf(vm)).map(({ metadata }) => metadata);
    const loop = this.cluster
      .control('migrations', Migrations, (migration) => this.pass(migration))
      .on(Instances, ({ metadata }) => of(metadata))
      .on(Vms, ({ metadata }) => of(metadata))
      .on(Pods, (pod) => domainOf(pod).flatMap(of));
    this.cluster.cache(Migrations).onChange((migration, _previous, deleted) => {
      if ((deleted || isFinal(migration)) && this.underWay.delete(migration.metadata.uid)) loop.wakeAll();
    });
  }

  private async pass(seen: Migration): Promise<number | undefined> {
    const { cluster, client } = this;
    const vmi = await cluster.lookUp(Instances, instanceOf(seen));
    if (isFinal(seen)) {
      const name = seen.status?.migrationState?.sourcePod ?? '';
      const source = cluster.cache(Pods).get({ namespace: seen.metadata.namespace, name });
      if (source && seen.status?.phase === 'Succeeded') await this.instances.finish(source, 'Succeeded');
      await cluster.setFinalizer(Migrations, seen, FINALIZER, false, client);
      if (!vmi) await client.delete(Migrations, identityOf(seen));
      return;
    }

    const domain = this.world.hypervisor.get(instanceOf(seen));
    if (!vmi || isDeleting(vmi) || !domain || domain.stopping) return this.fail(seen, vmi, 'vmi shut down');
    const vm = cluster.cache(Vms).get(vmi.metadata);
    const arrived = domain.launcher.name === launcherRef(vmi, seen.metadata.uid).name;
    // Deleting a running migration only asks it to abort.
    const unstoppable = arrived || (seen.status?.phase === 'Running' && hasFault(vm, 'migration', 'unstoppable'));
    if (isDeleting(seen) && !unstoppable) return this.fail(seen, vmi, 'migration was aborted');

    const migration = await cluster.setFinalizer(Migrations, seen, FINALIZER, true, client);
    const phase = migration.status?.phase;
    if (!phase) return this.enter(migration, 'Pending');
    if (phase === 'Pending') {
      const retry = this.underWay.has(migration.metadata.uid)
        ? undefined
        : await this.createTarget(migration, vmi, domain);
      // With hotplugged volumes it stays Pending for seconds after its target pod exists.
      const wait = retry ?? cluster.remaining(migration, 'pending', delayOf(vm, 'pending-after', 0));
      return wait || this.enter(migration, 'Scheduling');
    }

    const target = await cluster.lookUp(Pods, launcherRef(vmi, migration.metadata.uid));
    const host = target?.spec.nodeName;
    if (!target || isDeleting(target) || isFinished(target) || (host && !this.world.hosts.isPowered(host))) {
      return this.fail(migration, vmi, 'target pod is down');
    }
    if (phase === 'Scheduling') {
      if (hasCondition(target, 'Ready')) return this.enter(migration, 'Scheduled');
      if (host) return;
      const wait = cluster.remaining(migration, 'scheduling', delayOf(vm, 'give-up-after', UNSCHEDULABLE_MS));
      return wait || this.fail(migration, vmi, 'unschedulable pod timeout period exceeded');
    }
    if (NEXT_PHASE[phase]) return this.enter(migration, NEXT_PHASE[phase]);
    if (phase === 'TargetReady') return this.begin(migration, vmi, domain, target);

    if (!arrived) {
      const wait = cluster.remaining(migration, 'copying', delayOf(vm, 'migrate-after', MIGRATION_MS));
      if (wait) return wait;
      if (hasFault(vm, 'migration', 'fail')) return this.fail(migration, vmi, 'live migration stuck and was aborted');
      // The new launcher runs the current version.
      const annotations = { [`${FAULT_PREFIX}outdated`]: null };
      await cluster.update(Instances, vmi, { metadata: { annotations } }, client);
      // No request may come between this and the hand-over: if it failed, the move would be announced twice.
      await this.world.hypervisor.announce(domain, 'migrated');
    }
    return this.complete(migration, vmi, domain, target);
  }

  /** The instance names its new host first, the migration succeeds a little later, and the source pod ends last. */
  private async complete(
    migration: Migration,
    vmi: Instance,
    domain: Domain,
    target: Pod,
  ): Promise<number | undefined> {
    const { cluster, client } = this;
    if (vmi.status?.nodeName !== target.spec.nodeName) {
      await this.instances.handOver(vmi, domain, target, { migrationState: { completed: true, endTimestamp: now() } });
    }
    const wait = cluster.remaining(migration, 'hand-over', HAND_OVER_MS);
    if (wait) return wait;

    const migrationState = { completed: true, endTimestamp: now() };
    await cluster.setStatus(Migrations, migration, { phase: 'Succeeded', migrationState }, client);
  }

  /** Returns when to try again, unless the pod now exists. */
  private async createTarget(migration: Migration, vmi: Instance, domain: Domain): Promise<number | undefined> {
    const { uid } = migration.metadata;
    const host = vmi.status?.nodeName;
    const sources = [...this.underWay.values()];
    if (sources.length >= MAX_PER_CLUSTER || sources.filter((source) => source === host).length >= MAX_PER_HOST)
      return 1000;

    this.underWay.set(uid, host);
    try {
      await this.client.create(Pods, targetPod(this.cluster, vmi, migration, domain.launcher));
    } catch (error) {
      if (!hasCode(error, 409)) {
        this.underWay.delete(uid);
        if (!(error instanceof ApiError)) throw error;
        await this.cluster.warn(Migrations, migration, 'FailedCreate', `Error creating pod: ${error.message}`);
        return this.retries.failed(migration);
      }
    }
    this.retries.succeeded(migration);
  }

  private async begin(migration: Migration, vmi: Instance, domain: Domain, target: Pod): Promise<undefined> {
    const migrationState = {
      migrationUid: migration.metadata.uid,
      sourceNode: vmi.status?.nodeName,
      sourcePod: domain.launcher.name,
      targetNode: target.spec.nodeName,
      targetPod: target.metadata.name,
      startTimestamp: now(),
      endTimestamp: null,
      completed: null,
      failed: null,
      failureReason: null,
    };
    await this.cluster.update(Instances, vmi, { status: { migrationState } }, this.client);
    await this.cluster.setStatus(Migrations, migration, { phase: 'Running', migrationState }, this.client);
  }

  private async fail(migration: Migration, vmi: Instance | undefined, failureReason: string): Promise<undefined> {
    const { cluster, client } = this;
    const migrationState = { completed: true, failed: true, failureReason, endTimestamp: now() };
    const target = vmi && (await cluster.lookUp(Pods, launcherRef(vmi, migration.metadata.uid)));
    if (vmi && target && migration.status?.phase === 'Running') {
      await this.instances.finish(target, 'Failed');
      await cluster.update(Instances, vmi, { status: { migrationState } }, client);
    } else if (target) {
      await client.delete(Pods, identityOf(target));
    }
    await cluster.setStatus(Migrations, migration, { phase: 'Failed', migrationState }, client);
  }

  private async enter(migration: Migration, phase: string): Promise<undefined> {
    await this.cluster.setStatus(Migrations, migration, { phase }, this.client);
  }
}
