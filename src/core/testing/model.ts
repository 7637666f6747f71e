import { CAUSE_ANNOTATION } from '../../api/ours/labels';
import type { GuestMaintenance, HostMaintenance } from '../../api/ours/maintenance';
import { isDeleting, keyOf, type KubeObject } from '../../api/object';
import { Store } from '../../kube/store';
import type { WithTenant } from '../objects/cluster';
import type { GuestStep } from '../guests/steps';
import { planGuest } from '../guests/plan';
import { planStopped } from '../guests/stopped';
import { planHost } from '../hosts/plan';
import type { HostStep } from '../hosts/snapshot';
import { mustLeave } from '../drain/evictions';
import { announcementOn } from '../notices/announcement';
import { audiencesOf, planNotices } from '../notices/plan';
import type { NewOperation } from '../gates/operations';
import { answeredAtOnce } from '../requests/inquiries';
import { isOver, oldestFirst } from '../requests/records';
import { emptyManagement, emptyTenant, meta, settings } from './objects';
import { NAMESPACE, Simulation, type SimulationOptions, update } from './simulation';

export interface ModelOptions extends SimulationOptions {
  /** The controller sees others' changes only through `catchUp`. */
  lags?: boolean;
}

/** Drives the planners over a simulation. `pass` is the controller and `tick` is everything else, in any order. */
export class Model extends Simulation {
  /** What the controller's caches hold. */
  readonly seen = { management: this.management, tenant: this.tenant };
  reachable = true;
  /** On the guests' Nodes, beyond those for a hold. */
  readonly events: { reason: string; message: string }[] = [];

  constructor(protected override readonly options: ModelOptions = {}) {
    super(options);
    if (!options.lags) return;
    // Requests do not lag: every write of their status is checked against their version.
    const { guestMaintenances, hostMaintenances } = this.management;
    const lagging = emptyManagement();
    for (const [from, to] of [
      [guestMaintenances, lagging.guestMaintenances],
      [hostMaintenances, lagging.hostMaintenances],
    ])
      from.onChange((object, _, deleted) => (deleted ? to.delete(object) : to.set(object)));
    this.seen = { management: lagging, tenant: emptyTenant() };
    this.catchUp();
  }

  /** Brings the caches of the given kinds, or of all, up to date. */
  catchUp(...kinds: string[]) {
    for (const cluster of ['management', 'tenant'] as const) {
      this[cluster].all.forEach((actual, index) => {
        const cache = this.seen[cluster].all[index];
        if (
          cache === actual ||
          !(actual instanceof Store) ||
          (kinds.length > 0 && !kinds.includes(actual.resource.plural))
        )
          return;
        for (const object of cache.list()) if (!actual.get(object.metadata)) cache.delete(object);
        for (const object of actual.list()) if (cache.get(object.metadata) !== object) cache.set(object);
      });
    }
  }

  get snapshot() {
    return { management: this.seen.management, settings, now: this.now };
  }

  request(name: string, spec: Partial<GuestMaintenance['spec']> & { virtualMachineName: string }, annotations = {}) {
    const metadata = meta(`${NAMESPACE}/${name}`, { annotations, creationTimestamp: new Date(this.now).toISOString() });
    this.management.guestMaintenances.set({ metadata, spec: { action: 'Auto', dryRun: false, ...spec } });
  }

  start(operation: NewOperation | undefined) {
    if (!operation) return;
    const { vmi, action, cause } = operation;
    const name = `gated-${this.management.guestMaintenances.size}`;
    this.request(
      name,
      { virtualMachineName: vmi.metadata.name, action },
      { [CAUSE_ANNOTATION]: JSON.stringify(cause) },
    );
  }

  cancel(maintenance: GuestMaintenance) {
    update(this.management.guestMaintenances, maintenance, {
      metadata: { deletionTimestamp: new Date(this.now).toISOString() },
    });
  }

  get access() {
    return this.reachable
      ? ({ state: 'Connected', cluster: this.seen.tenant } as const)
      : ({ state: 'Unreachable', error: 'no route' } as const);
  }

  withTenant: WithTenant = (_, plan) => plan(this.access);

  plan(maintenance: GuestMaintenance) {
    return planGuest(maintenance, this.snapshot, { access: this.access, attempts: new Map() });
  }

  /** A controller that crashes takes only the first few steps of each plan. */
  pass(stepsBeforeCrash = Infinity) {
    this.passHosts(stepsBeforeCrash);
    this.passGuests(stepsBeforeCrash);
    this.passNotices(stepsBeforeCrash);
  }

  passNotices(stepsBeforeCrash = Infinity) {
    const { management, tenant } = this.seen;
    const audiences = [...audiencesOf(management.machines.list().filter(announcementOn), management).values()];
    for (const plan of audiences.flatMap((audience) => planNotices(audience, this.snapshot))) {
      const { steps } = plan(this.reachable ? tenant.nodes : undefined);
      steps.slice(0, stepsBeforeCrash).every((step) => this.take(step, { spec: {} }) !== false);
    }
  }

  /** Creates or replaces the host's request, and returns what reads its status. */
  maintainHost(name: string, dryRun = false, spec: Partial<HostMaintenance['spec']> = {}) {
    this.management.hostMaintenances.set({ metadata: meta(name), spec: { nodeName: name, dryRun, ...spec } });
    return () => this.management.hostMaintenances.get({ name })!.status!;
  }

  endHost(name: string) {
    const deletionTimestamp = new Date(this.now).toISOString();
    update(this.management.hostMaintenances, this.management.hostMaintenances.get({ name })!, {
      metadata: { deletionTimestamp },
    });
  }

  planHost(request: HostMaintenance) {
    return planHost(request, this.snapshot, { inquiries: answeredAtOnce(this.withTenant), attempts: new Map() });
  }

  passHosts(stepsBeforeCrash = Infinity) {
    const { hostMaintenances } = this.management;
    for (const request of hostMaintenances.list()) {
      if (request.status?.phase !== 'Ended')
        this.drive(hostMaintenances, request, this.planHost(request), stepsBeforeCrash);
      if (isDeleting(request) && hostMaintenances.get(request.metadata)!.status?.phase === 'Ended')
        hostMaintenances.delete(request);
    }
  }

  passGuests(stepsBeforeCrash = Infinity) {
    const { guestMaintenances } = this.management;
    const open = this.management.unfinishedMaintenances().filter((one) => !one.spec.dryRun && !isOver(one));
    for (const request of open.sort(oldestFirst))
      this.drive(guestMaintenances, request, this.plan(request), stepsBeforeCrash);
    for (const machine of this.seen.management.machines.list()) {
      const { patch } = planStopped(machine, this.withTenant, this.snapshot);
      if (patch) this.write('management', 'machines', machine, patch);
    }
  }

  /** As the driver does: a check that fails drops the plan, and a step that fails ends it. */
  private drive(store, request, { status, steps, checks = [] }, stepsBeforeCrash: number) {
    if (!checks.every((check) => this.holds(check))) return;
    const saved = { ...request, status: JSON.parse(JSON.stringify(status)) };
    store.set(saved);
    steps.slice(0, stepsBeforeCrash).every((step) => this.take(step, saved) !== false);
  }

  private holds(check: GuestStep | HostStep) {
    if (check.do === 'ConfirmUnchanged') return this.management[check.among].get(check.ref) === check.seen;
    if (check.do === 'ConfirmLease') return this.management.nodeLeases.get(check.ref) === check.seen;
    if (check.do !== 'ConfirmEmpty') throw new Error(`${check.do} is no check`);
    const [cluster, name] = 'host' in check ? [this.management, check.host.metadata.name] : [this.tenant, check.guest];
    const live = cluster.nodes.get({ name });
    return (!live || live.spec?.unschedulable) && !cluster.podsOn(name).some((one) => mustLeave(one, live, cluster));
  }

  /** Fails unless the object is as it was seen. The controller's cache takes in the answer. */
  private write(cluster: 'management' | 'tenant', kind: string, object: KubeObject, patch: object) {
    const store = this[cluster][kind];
    if (this.options.lags && store.get(object.metadata) !== object) return false;
    update(store, object, patch);
    if (this.options.lags) this.seen[cluster][kind].set(store.get(object.metadata));
  }

  run(rounds = 40) {
    for (let round = 0; round < rounds; round++) {
      this.catchUp();
      this.pass();
      this.tick();
    }
  }

  runUntil(name: string, phase: string) {
    for (let round = 0; round < 40; round++) {
      this.pass();
      if (this.maintenance(name).status?.phase === phase) return;
      this.tick();
    }
    throw new Error(`${name} never became ${phase}: ${this.maintenance(name).status?.message}`);
  }

  /** Returns false where the API server would refuse. */
  private take(step: GuestStep | HostStep, by: GuestMaintenance) {
    const { management } = this;
    const name = by.spec.virtualMachineName;
    switch (step.do) {
      case 'ConfirmUnchanged':
        return this.holds(step);
      case 'PatchHost':
        return this.write('management', 'nodes', step.host, step.patch);
      case 'StartOperations':
        return step.operations.forEach((one) => this.start(one));
      case 'Announce':
      case 'PatchMachine':
        return this.write('management', 'machines', step.machine, step.patch);
      case 'Try':
        return void step.steps.every((one) => this.take(one, by) !== false);
      case 'SetConditions':
        return this.write('tenant', 'nodes', step.node, { status: { conditions: step.conditions } });
      case 'Surge':
      case 'Unsurge':
        return this.write('tenant', 'pods', step.pod, step.patch);
      case 'CreateSpare':
        return management.nodePools.set({
          ...step.spare,
          metadata: meta(keyOf(step.spare.metadata), step.spare.metadata),
        });
      case 'TellGuest':
        return void this.events.push(step.event);
      case 'PostNotice':
      case 'PatchGuest':
        return this.write('tenant', 'nodes', step.node, step.patch);
      case 'Evict':
        return step.evictions.forEach(({ pod }) => (name ? this.evict(pod) : management.pods.delete(pod)));
      case 'SetRunStrategy':
        return this.write('management', 'vms', step.vm, { spec: step.spec });
      case 'AskKubeVirt':
        if (step.action === 'start' && this.vmi(name)) return false;
        return update(management.vms, step.vm, {
          status: { stateChangeRequests: [{ action: step.action === 'start' ? 'Start' : 'Stop' }] },
        });
      case 'DeleteInstance':
        if (this.vmi(name)?.metadata.uid !== step.vmi.metadata.uid || isDeleting(this.vmi(name))) return;
        this.witness(name, 'stopped', by);
        return update(management.vmis, step.vmi, this.deletion);
      case 'CreateMigration':
        if (management.migrations.get({ namespace: NAMESPACE, name: step.name })) return;
        return management.migrations.set({ metadata: meta(`${NAMESPACE}/${step.name}`), spec: { vmiName: name } });
      case 'DeleteMigration':
        return management.migrations.delete(step.migration);
      case 'SetNudge':
        return this.write('management', 'vmis', step.vmi, {
          metadata: { annotations: { 'guestdrain.io/release-migration': step.value } },
        });
    }
  }
}
