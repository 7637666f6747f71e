import { Nodes } from '../../../src/api/upstream/kubernetes';
import { CAPK_MACHINE_LABEL } from '../../../src/api/ours/labels';
import { hasCondition, isDeleting, type KubeObject } from '../../../src/api/object';
import { pathOf } from '../../../src/kube/client';
import { ignoring, messageOf } from '../../../src/kube/errors';
import type { Cluster } from '../cluster';
import { delayOf, hasFault } from '../faults';
import { type InfrastructureMachine, KubevirtMachines } from '../kinds';
import { type Instance, Instances, isFinal, runStrategyOf, type Vm, Vms } from '../kubevirt/types';
import { namesake } from '../loop';
import { Drainer } from '../neighbours/drain';
import type { Tenant, World } from '../world';
import { CLUSTER_NAME_LABEL } from './machine-templates';

const FINALIZER = 'kubevirtmachine.infrastructure.cluster.x-k8s.io';
export const DEADLINE_ANNOTATION = 'capk.cluster.x-k8s.io/vmi-deletion-grace-time';
const CORDONED_ANNOTATION = 'capk.cluster.x-k8s.io/node-cordoned';
const DEADLINE_MS = 600_000;
const RETRY_MS = 1_000;

function terminalReason(vm: Vm, vmi: Instance): string | undefined {
  const strategy = runStrategyOf(vm);
  if (!isFinal(vmi)) {
    const stranded = vmi.status?.evacuationNodeName && !hasCondition(vmi, 'LiveMigratable');
    return stranded ? 'The Machine is marked for eviction due to infra node drain.' : undefined;
  }
  const over =
    strategy === 'Halted' ||
    strategy === 'Once' ||
    (strategy === 'RerunOnFailure' && vmi.status?.phase === 'Succeeded');
  return over && !isDeleting(vm) ? 'VMI has reached a permanent finalized state' : undefined;
}

/** The Cluster API provider for KubeVirt, as OpenShift 4.22 ships it, in one tenant's namespace. */
export class Capk {
  private readonly cluster: Cluster;
  private readonly user: string;
  private readonly drainer: Drainer;
  /** The real one looks once a minute and may catch a terminal moment. This one always does. */
  private readonly terminal = new Map<string, string>();

  constructor(
    private readonly world: World,
    private readonly tenant: Tenant,
  ) {
    const cluster = (this.cluster = world.management);
    this.user = `system:serviceaccount:${tenant.namespace}:capi-provider`;
    this.drainer = new Drainer(tenant.cluster, 'system:admin');
    cluster.cache(Instances).onChange((vmi, _previous, deleted) => {
      // A VMI that has gone is not terminal.
      if (deleted) return;
      const vm = vmi.metadata.namespace === tenant.namespace ? cluster.cache(Vms).get(vmi.metadata) : undefined;
      const reason = vm && terminalReason(vm, vmi);
      if (reason) this.terminal.set(vmi.metadata.name, reason);
    });
    // The VM can outlast its KubevirtMachine, and the guest lasts as long as either.
    const owners = [cluster.cache(Vms), cluster.cache(KubevirtMachines)];
    for (const cache of owners) {
      cache.onChange(({ metadata }: KubeObject) => {
        const gone = metadata.namespace === tenant.namespace && !owners.some((owner) => owner.get(metadata));
        if (gone) world.guests.leave(tenant, metadata.name);
      });
    }
    world.onReset(() => this.drainer.abandonRounds());
    cluster
      .control('capk', KubevirtMachines, async (machine) =>
        machine.metadata.namespace === tenant.namespace ? this.pass(machine) : undefined,
      )
      .on(Vms, namesake)
      .on(Instances, namesake);
  }

  private async pass(seen: InfrastructureMachine): Promise<number | undefined> {
    const { cluster, tenant } = this;
    const { namespace, name } = seen.metadata;
    const vm = await cluster.lookUp(Vms, seen.metadata);
    if (vm && this.drainer.isInRound(vm)) return this.drainAndDelete(seen, vm);
    if (isDeleting(seen)) {
      // It does not wait for the VM to go.
      if (vm && !isDeleting(vm)) await cluster.as(this.user).delete(Vms, { namespace, name });
      this.terminal.delete(name);
      return void (await cluster.setFinalizer(KubevirtMachines, seen, FINALIZER, false));
    }

    let machine = await cluster.setFinalizer(KubevirtMachines, seen, FINALIZER, true);
    this.world.guests.join({ tenant, name, vm: { namespace, name } });
    // It creates a missing VM and never updates one.
    if (!vm) return void (await this.createVm(machine));

    const vmi = cluster.cache(Instances).get(machine.metadata);
    const address = hasCondition(vmi, 'Ready') ? vmi?.status?.interfaces?.[0]?.ipAddress : undefined;
    const failureMessage = this.terminal.get(name);
    if (address)
      machine = await cluster.update(KubevirtMachines, machine, { spec: { providerID: `kubevirt://${name}` } });
    machine = await cluster.setStatus(KubevirtMachines, machine, {
      ready: address !== undefined,
      addresses: address && [
        { type: 'InternalIP', address },
        { type: 'InternalDNS', address: name },
      ],
      ...(failureMessage && { failureReason: 'UpdateError', failureMessage }),
    });
    if (failureMessage) this.terminal.delete(name);
    if (!vmi || !address || isDeleting(vmi)) return;

    if (vmi.status?.evacuationNodeName && vmi.spec.evictionStrategy === 'External') return this.evacuate(machine, vm);
    const node = tenant.cluster.cache(Nodes).get({ name });
    // Upstream's main branch asks neither whether the Node is Ready nor who else had cordoned it.
    if (node && machine.metadata.annotations?.[CORDONED_ANNOTATION]) await this.drainer.setCordon(node, false);
    await this.annotate(machine, { [DEADLINE_ANNOTATION]: null, [CORDONED_ANNOTATION]: null });
  }

  private async evacuate(machine: InfrastructureMachine, vm: Vm): Promise<number | undefined> {
    const deadline =
      machine.metadata.annotations?.[DEADLINE_ANNOTATION] ??
      new Date(Date.now() + Math.min(delayOf(vm, 'capk-deadline', DEADLINE_MS), DEADLINE_MS)).toISOString();
    const cordoned = hasFault(vm, 'capk', 'uncordons') ? 'true' : null;
    await this.annotate(machine, { [DEADLINE_ANNOTATION]: deadline, [CORDONED_ANNOTATION]: cordoned });
    return Date.parse(deadline) > Date.now() ? this.drainAndDelete(machine, vm) : this.deleteInstance(machine);
  }

  private async drainAndDelete(machine: InfrastructureMachine, vm: Vm): Promise<number | undefined> {
    const { waitMs } = await this.drainer.drain(machine.metadata.name, vm);
    return waitMs || this.deleteInstance(machine);
  }

  /** By name and with no second look, so it can hit a VMI whose mark has been lifted, or its successor. */
  private async deleteInstance(machine: InfrastructureMachine): Promise<number | undefined> {
    const path = pathOf(Instances, machine.metadata);
    try {
      await this.cluster
        .as(this.user)
        .request('DELETE', path, { propagationPolicy: 'Foreground' })
        .catch(ignoring(404));
    } catch (error) {
      await this.cluster.warn(KubevirtMachines, machine, 'FailedDelete', messageOf(error));
      return RETRY_MS;
    }
    // A next pass that saw the VMI as it was would drain and delete again.
    const vmi = await this.cluster.client.find(Instances, machine.metadata);
    if (vmi) this.cluster.cache(Instances).absorb(vmi);
    await this.annotate(machine, { [DEADLINE_ANNOTATION]: null });
  }

  private async annotate(machine: InfrastructureMachine, annotations: Record<string, string | null>): Promise<void> {
    await this.cluster.update(KubevirtMachines, machine, { metadata: { annotations } });
  }

  private async createVm({ metadata: { namespace, name }, spec }: InfrastructureMachine): Promise<void> {
    const template = spec?.virtualMachineTemplate;
    const vmSpec = template?.spec as Vm['spec'];
    const labels = {
      ...template?.metadata?.labels,
      name,
      'kubevirt.io/vm': name,
      'cluster.x-k8s.io/role': 'worker',
      [CLUSTER_NAME_LABEL]: this.tenant.infraID,
      [CAPK_MACHINE_LABEL]: name,
      'capk.cluster.x-k8s.io/kubevirt-machine-namespace': this.tenant.namespace,
    };
    const instance = { ...vmSpec.template, metadata: { ...vmSpec.template?.metadata, labels } };
    const manifest = { metadata: { namespace, name, labels }, spec: { ...vmSpec, template: instance } };
    await this.cluster.as(this.user).create(Vms, manifest).catch(ignoring(409));
  }
}
