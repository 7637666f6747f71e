import type { EvictionStrategy, RunStrategy } from '../../api/upstream/kubevirt';
import { CAUSE_ANNOTATION } from '../../api/ours/labels';
import type { GuestMaintenance, MaintenancePolicy } from '../../api/ours/maintenance';
import { isDeleting, keyOf, type KubeObject } from '../../api/object';
import type { Store } from '../../kube/store';
import type { WithTenant } from '../objects/cluster';
import type { GuestStep } from '../guests/steps';
import { planGuest } from '../guests/plan';
import { planStopped } from '../guests/stopped';
import { planHost } from '../hosts/plan';
import { isOpen } from '../objects/nodes';
import type { NewOperation } from '../gates/operations';
import { isActive, oldestFirst } from '../requests/records';
import { emptyManagement, emptyTenant, meta, node, ownedBy, patched, pod, settings, T0 } from './objects';

export const NAMESPACE = 'clusters-shop';
export const WORKERS = ['w1', 'w2', 'w3'];
const HOSTS = ['host-1', 'host-2', 'host-3'];

export interface ModelOptions {
  network?: string;
  evictionStrategy?: EvictionStrategy;
  runStrategy?: RunStrategy;
  policy?: MaintenancePolicy['spec'];
}

export const update = <T extends KubeObject>(store: Store<T>, object: T, patch: object) =>
  store.set(patched(store.get(object.metadata)!, patch));

/**
 * A tenant of three workers, in memory. `pass` is the controller and `tick` is everything else, so a test can
 * interleave them at will. The lab is the faithful simulation; this one trades that for speed.
 */
export class Model {
  readonly management = emptyManagement();
  readonly tenant = emptyTenant();
  now = T0;
  reachable = true;
  migrationsFail = false;
  /** Each VM that went down or moved, with the workloads that were on it and the record at that moment. */
  readonly ledger: { vm: string; event: 'stopped' | 'migrated'; disrupted: string[]; by: GuestMaintenance }[] = [];

  constructor(private readonly options: ModelOptions = {}) {
    const { management } = this;
    const { network = 'Calico', runStrategy = 'Always', policy = {} } = options;
    management.networks.set({ metadata: meta('cluster'), status: { networkType: 'OVNKubernetes' } });
    management.tenants.set({
      metadata: meta('clusters/shop'),
      spec: { infraID: 'shop-1', platform: { type: 'KubeVirt' }, networking: { networkType: network } },
    });
    management.policies.set({ metadata: meta('clusters/shop'), spec: policy });
    for (const host of HOSTS) management.nodes.set(node(host));

    WORKERS.forEach((name, index) => {
      management.machines.set({
        metadata: meta(`${NAMESPACE}/machine-${name}`),
        spec: {
          clusterName: 'shop-1',
          providerID: `kubevirt://${name}`,
          infrastructureRef: { kind: 'KubevirtMachine' },
        },
        status: { nodeRef: { name } },
      });
      management.vms.set({ metadata: meta(`${NAMESPACE}/${name}`), spec: { runStrategy } });
      this.boot(name, HOSTS[index]!);
      this.register(name);
      for (const app of ['web', 'db']) this.tenant.pods.set(pod(`shop/${app}-${name}`, name));
    });
  }

  get snapshot() {
    return { management: this.management, settings, now: this.now };
  }

  vm = (name: string) => this.management.vms.get({ namespace: NAMESPACE, name })!;
  vmi = (name: string) => this.management.vmis.get({ namespace: NAMESPACE, name })!;
  guest = (name: string) => this.tenant.nodes.get({ name })!;
  launcher = (name: string) => this.management.pods.get({ namespace: NAMESPACE, name: `virt-launcher-${name}` })!;
  maintenance = (name: string) => this.management.guestMaintenances.get({ namespace: NAMESPACE, name })!;
  active = () => this.management.unfinishedMaintenances().filter(isActive).sort(oldestFirst);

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
      ? ({ state: 'Connected', cluster: this.tenant } as const)
      : ({ state: 'Unreachable', error: 'no route' } as const);
  }

  withTenant: WithTenant = (_, plan) => plan(this.access);

  plan(maintenance: GuestMaintenance) {
    return planGuest(maintenance, this.snapshot, { access: this.access, attempts: new Map() });
  }

  /** A controller that crashes takes only the first few steps of each plan. */
  pass(stepsBeforeCrash = Infinity) {
    this.passHosts();
    this.passGuests(stepsBeforeCrash);
  }

  /** Creates or replaces the host's request, and returns what reads its status. */
  maintainHost(name: string, dryRun = false) {
    this.management.hostMaintenances.set({ metadata: meta(name), spec: { nodeName: name, dryRun } });
    return () => this.management.hostMaintenances.get({ name })!.status!;
  }

  endHost(name: string) {
    const deletionTimestamp = new Date(this.now).toISOString();
    update(this.management.hostMaintenances, this.management.hostMaintenances.get({ name })!, {
      metadata: { deletionTimestamp },
    });
  }

  passHosts() {
    const { hostMaintenances, nodes, pods } = this.management;
    for (const request of hostMaintenances.list().filter(({ status }) => status?.phase !== 'Ended')) {
      const { status, steps, needsFinalizer } = planHost(request, this.snapshot, {
        withTenant: this.withTenant,
        attempts: new Map(),
      });
      hostMaintenances.set({ ...request, status: JSON.parse(JSON.stringify(status)) });
      for (const step of steps) {
        if (step.do === 'PatchHost') update(nodes, step.host, step.patch);
        if (step.do === 'StartOperations') step.operations.forEach((one) => this.start(one));
        if (step.do === 'Evict') step.evictions.forEach(({ pod }) => pods.delete(pod));
      }
      if (!needsFinalizer && isDeleting(request)) hostMaintenances.delete(request);
    }
  }

  passGuests(stepsBeforeCrash = Infinity) {
    for (const maintenance of this.active()) {
      const { status, steps } = this.plan(maintenance);
      const saved = { ...maintenance, status: JSON.parse(JSON.stringify(status)) };
      this.management.guestMaintenances.set(saved);
      for (const step of steps.slice(0, stepsBeforeCrash)) this.take(step, saved);
    }
    for (const machine of this.management.machines.list()) {
      const { patch } = planStopped(machine, this.withTenant, this.snapshot);
      if (patch) update(this.management.machines, machine, patch);
    }
  }

  run(rounds = 40) {
    for (let round = 0; round < rounds; round++) {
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

  private take(step: GuestStep, by: GuestMaintenance) {
    const { management, tenant } = this;
    const deleting = { metadata: { deletionTimestamp: new Date(this.now).toISOString() } };
    const name = by.spec.virtualMachineName;
    switch (step.do) {
      case 'PatchMachine':
        return update(management.machines, step.machine, step.patch);
      case 'PatchGuest':
        return update(tenant.nodes, step.node, step.patch);
      case 'Evict':
        return step.evictions.forEach(({ pod }) => update(tenant.pods, pod, deleting));
      case 'SetRunStrategy':
        return update(management.vms, step.vm, { spec: step.spec });
      case 'AskKubeVirt':
        return update(management.vms, step.vm, {
          status: { stateChangeRequests: [{ action: step.action === 'start' ? 'Start' : 'Stop' }] },
        });
      case 'DeleteInstance':
        this.witness(name, 'stopped', by);
        return update(management.vmis, step.vmi, deleting);
      case 'CreateMigration':
        if (management.migrations.get({ namespace: NAMESPACE, name: step.name })) return;
        return management.migrations.set({ metadata: meta(`${NAMESPACE}/${step.name}`), spec: { vmiName: name } });
      case 'DeleteMigration':
        return management.migrations.delete(step.migration);
      case 'SetNudge':
        return update(management.vmis, step.vmi, {
          metadata: { annotations: { 'guestdrain.io/release-migration': step.value } },
        });
    }
  }

  private witness(vm: string, event: 'stopped' | 'migrated', by: GuestMaintenance) {
    this.ledger.push({ vm, event, by, disrupted: this.tenant.podsOn(vm).map(({ metadata }) => keyOf(metadata)) });
  }

  /** One second passes, and each thing that was under way takes its next step. */
  tick() {
    const { management, tenant } = this;
    this.now += 1000;
    for (const gone of tenant.pods.list().filter(isDeleting)) {
      tenant.pods.delete(gone);
      const home = tenant.nodes.list().find(({ metadata, spec }) => !spec?.unschedulable && this.isUp(metadata.name));
      // Other namespaces' pods belong to the tests, which replace them or not as they need.
      if (home && gone.metadata.namespace === 'shop') tenant.pods.set(pod(keyOf(gone.metadata), home.metadata.name));
    }
    for (const name of WORKERS) this.advance(name);
    for (const migration of management.migrations.list().filter(({ status }) => !status)) {
      const name = migration.spec.vmiName;
      const by = this.active().find(
        ({ status }) => status?.phase === 'Moving' && status.migrations?.at(-1)?.name === migration.metadata.name,
      );
      if (!by && this.isUp(name)) continue;
      const target = this.openHosts().find((host) => host !== this.vmi(name)?.status?.nodeName);
      const succeeds = by && target && !this.migrationsFail && this.isUp(name);
      update(management.migrations, migration, { status: { phase: succeeds ? 'Succeeded' : 'Failed' } });
      if (!succeeds) continue;
      this.witness(name, 'migrated', by);
      update(management.vmis, this.vmi(name), { status: { nodeName: target } });
      update(management.pods, this.launcher(name), { spec: { nodeName: target } });
    }
  }

  private isUp = (name: string) =>
    this.vmi(name) &&
    !isDeleting(this.vmi(name)) &&
    this.guest(name)?.status?.nodeInfo?.bootID === this.vmi(name).metadata.uid;

  private openHosts = () =>
    HOSTS.filter((name) => isOpen(this.management.nodes.get({ name }) ?? node(name, { ready: 'False' })));

  private advance(name: string) {
    const { management, tenant } = this;
    const [vm, vmi] = [this.vm(name), this.vmi(name)];
    if (isDeleting(vmi)) {
      management.vmis.delete(vmi);
      management.pods.delete(this.launcher(name));
      for (const dead of tenant.podsOn(name)) tenant.pods.delete(dead);
    } else if (vmi) {
      if (!this.isUp(name)) this.register(name);
    } else {
      const starts =
        vm.spec.runStrategy === 'Always' || vm.status?.stateChangeRequests?.some(({ action }) => action === 'Start');
      const [host] = this.openHosts();
      if (starts && host) this.boot(name, host);
      else if (this.guest(name)) tenant.nodes.delete(this.guest(name));
      if (!starts || host) update(management.vms, vm, { status: { stateChangeRequests: null } });
    }
  }

  private boot(name: string, host: string) {
    const metadata = meta(`${NAMESPACE}/${name}`, { creationTimestamp: new Date(this.now).toISOString() });
    this.management.vmis.set({
      metadata,
      spec: { evictionStrategy: this.options.evictionStrategy ?? 'External' },
      status: { phase: 'Running', nodeName: host, conditions: [{ type: 'LiveMigratable', status: 'True' }] },
    });
    const ownerReferences = ownedBy('VirtualMachineInstance', name, metadata.uid);
    this.management.pods.set(pod(`${NAMESPACE}/virt-launcher-${name}`, host, { ownerReferences, memory: '8Gi' }));
  }

  private register(name: string) {
    const known = this.guest(name) ?? node(name, { providerID: `kubevirt://${name}` });
    const conditions = [{ type: 'Ready', status: 'True', lastHeartbeatTime: new Date(this.now).toISOString() }];
    this.tenant.nodes.set(
      patched(known, { status: { conditions, nodeInfo: { bootID: this.vmi(name).metadata.uid } } }),
    );
  }
}
