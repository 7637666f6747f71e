import { isDeleting, keyOf } from '../../api/object';
import { ENDED_BY_ANNOTATION } from '../../api/ours/labels';
import type { GuestMaintenance, GuestStatus } from '../../api/ours/maintenance';
import { type RolloutSpec, STEERING_TAINT_PREFIX } from '../../api/ours/rollouts';
import { spec as specSchema } from '../../api/ours/schemas/host-rollout';
import { HEARTBEAT_NAMESPACE, type Node } from '../../api/upstream/kubernetes';
import { planHost } from '../hosts/plan';
import type { HostStep } from '../hosts/snapshot';
import type { TenantAccess, WithTenant } from '../objects/cluster';
import { isNodeReady, isOpen } from '../objects/nodes';
import { answeredAtOnce } from '../requests/inquiries';
import { planRollout } from '../rollouts/plan';
import { isOver, type RolloutStep } from '../rollouts/snapshot';
import { update } from './simulation';
import { emptyManagement, emptyTenant, meta, node, ownedBy, patched, pod, settings, T0 } from './objects';

const VM_GIB = 8;

interface VMOptions {
  nodeSelector?: Record<string, string>;
}

/**
 * Many hosts, in memory, under the real planners of rollouts and of hosts. A guest's maintenance is only acted out: its
 * VM goes where a scheduler of this file's own puts it, and is back a second later.
 */
export class Site {
  readonly management = emptyManagement();
  readonly tenants = new Map<string, ReturnType<typeof emptyTenant>>();
  /** Overrides the tenant's connection. */
  readonly access = new Map<string, TenantAccess>();
  /** The VMs whose guests cannot be drained, and those whose guests do not come back. */
  readonly blocked = new Set<string>();
  readonly lost = new Set<string>();
  readonly moves: { vm: string; from: string; to: string }[] = [];
  now = T0;
  /** How many steps of each rollout's plan are taken before the controller crashes. */
  stepsBeforeCrash = Infinity;
  private readonly silent = new Set<string>();

  /** A string for each host, from host-1 on. Each of its letters is a VM of the tenant of that name. */
  constructor(layout: string[], vmsPerHost = 100) {
    this.management.networks.set({ metadata: meta('cluster'), status: { networkType: 'OVNKubernetes' } });
    layout.forEach((tenants, index) => {
      this.addHost(`host-${index + 1}`, vmsPerHost);
      for (const tenant of tenants) this.addVM(tenant, `host-${index + 1}`);
    });
  }

  addHost(name: string, vms = 100) {
    const host = node(name, { memory: `${vms * VM_GIB}Gi`, labels: { 'kubevirt.io/schedulable': 'true' } });
    const status = { allocatable: { 'devices.kubevirt.io/kvm': '1k' }, nodeInfo: { bootID: 'first' } };
    this.management.nodes.set(patched(host, { status }));
  }

  /** The VMs of tenant a are a1, a2 and so on. Those of b migrate, and the others' restart. */
  addVM(tenant: string, host: string, { nodeSelector }: VMOptions = {}) {
    const { management } = this;
    const namespace = `clusters-${tenant}`;
    if (!this.tenants.has(tenant)) {
      this.tenants.set(tenant, emptyTenant());
      const networking = { networkType: 'Calico' };
      const spec = { infraID: tenant, platform: { type: 'KubeVirt' }, networking };
      management.tenants.set({ metadata: meta(`clusters/${tenant}`), spec });
      if (tenant === 'b') management.policies.set({ metadata: meta('clusters/b'), spec: { liveMigration: 'Safe' } });
    }
    const name = `${tenant}${management.machinesIn(namespace).length + 1}`;
    const [key, providerID] = [`${namespace}/${name}`, `kubevirt://${name}`];
    management.machines.set({
      metadata: meta(key),
      spec: { clusterName: tenant, providerID, infrastructureRef: { kind: 'KubevirtMachine' } },
      status: { nodeRef: { name } },
    });
    management.vms.set({ metadata: meta(key), spec: { runStrategy: 'Always' } });
    const metadata = meta(key);
    management.vmis.set({
      metadata,
      spec: { evictionStrategy: 'External', nodeSelector },
      status: { phase: 'Running', nodeName: host, conditions: [{ type: 'LiveMigratable', status: 'True' }] },
    });
    const ownerReferences = ownedBy('VirtualMachineInstance', name, metadata.uid);
    management.pods.set(pod(key, host, { ownerReferences, memory: `${VM_GIB}Gi`, spec: { nodeSelector } }));
    this.tenants.get(tenant)!.nodes.set(node(name, { providerID }));
  }

  host = (name: string) => this.management.nodes.get({ name })!;
  changeHost = (name: string, patch: object) => update(this.management.nodes, this.host(name), patch);
  private hostsWhere = (holds: (host: Node) => unknown) =>
    this.management.nodes
      .list()
      .flatMap((host) => (holds(host) ? host.metadata.name : []))
      .sort();
  closed = () => this.hostsWhere((host) => !isOpen(host));
  tainted = () => this.hostsWhere(({ spec }) => spec?.taints?.some(({ key }) => key.startsWith(STEERING_TAINT_PREFIX)));

  /** On how many hosts the tenant's VMs are. */
  spreadOf = (tenant: string) =>
    new Set(this.management.podsIn(`clusters-${tenant}`).map(({ spec }) => spec.nodeName)).size;

  /** The host's heartbeat stops. It shows Ready until that is noticed. */
  powerOff(name: string, { isNoticed = true } = {}) {
    this.silent.add(name);
    if (isNoticed) this.changeHost(name, { status: { conditions: [{ type: 'Ready', status: 'Unknown' }] } });
  }

  powerOn(name: string) {
    this.silent.delete(name);
    const nodeInfo = { bootID: `boot-${this.now}` };
    this.changeHost(name, { status: { conditions: [{ type: 'Ready', status: 'True' }], nodeInfo } });
  }

  rollOut(spec: Partial<RolloutSpec> = {}, name = 'fw') {
    const { rollouts, hostMaintenances } = this.management;
    const metadata = meta(name, { creationTimestamp: this.timestamp });
    rollouts.set({ metadata, spec: specSchema.parse({ hostSelector: {}, ...spec }) });
    const request = () => rollouts.get({ name })!;
    const status = () => request().status!;
    const row = (host: string) => status().hosts!.find((one) => one.name === host)!;
    const maintenance = (host: string) => hostMaintenances.get({ name: row(host).maintenance! })!;
    const hostsIn = (phase: string) => status().hosts!.flatMap((one) => (one.phase === phase ? one.name : []));
    const endTurn = (host: string) => update(hostMaintenances, maintenance(host), endedBy('anna'));
    return {
      request,
      status,
      row,
      maintenance,
      hostsIn,
      endTurn,
      phases: () => status().hosts!.map(({ name, phase, skipped }) => [name, phase, skipped].join(' ').trim()),
      blockers: () => status().blockers!.map(({ reason, object }) => [reason, object?.name].join(' ').trim()),
      change: (changes: object) => update(rollouts, request(), { spec: changes }),
      end: () => update(rollouts, request(), endedBy('anna')),
      delete: () => update(rollouts, request(), { metadata: { deletionTimestamp: this.timestamp } }),
      /** Ends each turn as soon as its host is handed over, and returns those hosts in order. */
      patchAll: (eachSecond = () => undefined as unknown, seconds = 400) => {
        const patchedHosts = new Set<string>();
        for (let second = 0; second < seconds && !isOver(request()); second++) {
          this.run(1);
          eachSecond();
          for (const host of hostsIn('HandedOver')) {
            patchedHosts.add(host);
            endTurn(host);
          }
        }
        return [...patchedHosts];
      },
    };
  }

  withTenant: WithTenant = ({ metadata: { name } }, plan) =>
    plan(this.access.get(name) ?? { state: 'Connected', cluster: this.tenants.get(name)! });

  private get timestamp() {
    return new Date(this.now).toISOString();
  }

  private get inputs() {
    const snapshot = { management: this.management, settings, now: this.now };
    return [snapshot, { inquiries: answeredAtOnce(this.withTenant), attempts: new Map() }] as const;
  }

  plan = (name = 'fw') => planRollout(this.management.rollouts.get({ name })!, ...this.inputs);

  /** In the default time a host is emptied, or a turn passes to the next host and that is emptied. */
  run(seconds = 20) {
    for (let second = 0; second < seconds; second++) {
      this.passRollouts();
      this.passHosts();
      this.tick();
    }
  }

  passRollouts() {
    const { rollouts } = this.management;
    for (const request of rollouts.list().filter((one) => !isOver(one))) {
      const { status, steps, needsFinalizer } = this.plan(request.metadata.name);
      rollouts.set({ ...request, status: JSON.parse(JSON.stringify(status)) });
      for (const step of steps.slice(0, this.stepsBeforeCrash)) this.take(step);
      if (isDeleting(request) && !needsFinalizer) rollouts.delete(request);
    }
  }

  private passHosts() {
    const { hostMaintenances } = this.management;
    for (const request of hostMaintenances.list()) {
      const isFinished = request.status?.phase === 'Ended';
      if (isFinished && isDeleting(request)) hostMaintenances.delete(request);
      if (isFinished) continue;
      const { status, steps } = planHost(request, ...this.inputs);
      hostMaintenances.set({ ...request, status: JSON.parse(JSON.stringify(status)) });
      for (const step of steps) this.take(step);
    }
  }

  private take(step: RolloutStep | HostStep) {
    const { nodes, hostMaintenances, guestMaintenances } = this.management;
    switch (step.do) {
      case 'SetTaints':
        return update(nodes, step.host, { spec: { taints: step.taints } });
      case 'CreateMaintenance':
        if (hostMaintenances.get(step)) return;
        return hostMaintenances.set({ metadata: meta(step.name), spec: step.spec });
      case 'EndMaintenance':
        return update(hostMaintenances, step.maintenance, endedBy(step.by));
      case 'PatchHost':
        return update(nodes, step.host, step.patch);
      case 'StartOperations':
        return step.operations.forEach(({ vmi: { metadata, status }, tenant }) =>
          guestMaintenances.set({
            metadata: meta(`${keyOf(metadata)}-${guestMaintenances.size}`),
            spec: { virtualMachineName: metadata.name, action: 'Auto', dryRun: false },
            status: {
              phase: 'Draining',
              phaseTimes: { Draining: this.timestamp },
              tenant: { namespace: 'clusters', name: tenant! },
              treatment: { action: tenant === 'b' ? 'LiveMigrate' : 'Restart', reason: 'Requested', drainFirst: true },
              prior: { vmiUID: metadata.uid },
              fromHost: status!.nodeName,
            },
          }),
        );
      default:
        throw new Error(`The site cannot take the step ${step.do}`);
    }
  }

  private tick() {
    this.now += 1000;
    for (const name of this.hostsWhere((host) => isNodeReady(host) && !this.silent.has(host.metadata.name))) {
      const metadata = meta(`${HEARTBEAT_NAMESPACE}/${name}`);
      this.management.heartbeats.set({ metadata, spec: { renewTime: this.timestamp } });
    }
    for (const maintenance of this.management.unfinishedMaintenances()) this.advance(maintenance);
  }

  private advance(maintenance: GuestMaintenance) {
    const { guestMaintenances, vmis, pods } = this.management;
    const { phase, fromHost = '', blockers } = maintenance.status!;
    const vm = { namespace: maintenance.metadata.namespace, name: maintenance.spec.virtualMachineName };
    const enter = (next: string, rest: GuestStatus = {}) =>
      update(guestMaintenances, maintenance, {
        status: { phase: next, phaseTimes: { [next]: this.timestamp }, blockers: [], ...rest },
      });

    if (phase === 'Recovering')
      return this.lost.has(vm.name) || enter('Succeeded', { outcome: { reason: 'GuestRecovered' } });
    if (phase === 'Draining' && !this.host(fromHost)?.spec?.unschedulable) return enter('Cancelled');
    if (phase === 'Draining' && !this.blocked.has(vm.name)) return enter('Moving');

    const to = phase === 'Moving' && this.schedule(vm);
    if (!to) {
      const reason = phase === 'Moving' ? 'NoRoom' : 'DisruptionBudgetUnsatisfiable';
      const since = blockers?.[0]?.since ?? this.timestamp;
      const blocker = { reason, object: { kind: 'Node', name: vm.name }, message: reason, selfResolving: false, since };
      return update(guestMaintenances, maintenance, { status: { blockers: [blocker] } });
    }
    update(vmis, vmis.get(vm)!, { status: { nodeName: to } });
    update(pods, pods.get(vm)!, { spec: { nodeName: to } });
    this.moves.push({ vm: vm.name, from: fromHost, to });
    return enter('Recovering', { toHost: to });
  }

  /** By kube-scheduler's weights: an untolerated PreferNoSchedule taint, then the VM's siblings, then free memory. */
  private schedule(vm: { namespace?: string; name: string }): string | undefined {
    const selector = Object.entries(this.management.pods.get(vm)!.spec.nodeSelector ?? {});
    const candidates = this.management.nodes.list().flatMap((host) => {
      const effects = host.spec?.taints?.map(({ effect }) => effect) ?? [];
      const there = this.management.podsOn(host.metadata.name);
      const free = Number.parseInt(host.status!.allocatable!.memory!, 10) / VM_GIB - there.length;
      const isSelected = selector.every(([key, value]) => host.metadata.labels?.[key] === value);
      if (!isOpen(host) || effects.includes('NoSchedule') || free < 1 || !isSelected) return [];
      const siblings = there.filter(({ metadata }) => metadata.namespace === vm.namespace).length;
      return { name: host.metadata.name, cost: effects.length * 1e6 + siblings * 1e3 - free };
    });
    return candidates.sort((a, b) => a.cost - b.cost)[0]?.name;
  }
}

const endedBy = (name: string) => ({
  metadata: { annotations: { [ENDED_BY_ANNOTATION]: name } },
  spec: { ended: true },
});
