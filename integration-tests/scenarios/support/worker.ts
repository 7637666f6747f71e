import { Machines } from '../../../src/api/upstream/hypershift';
import { Nodes, Pods } from '../../../src/api/upstream/kubernetes';
import {
  type LifecycleAction,
  lifecyclePath,
  Migrations,
  VirtualMachineInstances,
  VirtualMachines,
} from '../../../src/api/upstream/kubevirt';
import { type GuestMaintenance, GuestMaintenances } from '../../../src/api/ours/maintenance';
import { hasCondition, isDeleting } from '../../../src/api/object';
import { faultOf } from '../../lab/faults';
import { budget, deployment, faultAnnotations, type Faults } from '../../lab/fixture/workloads';
import { evict } from '../../lab/neighbours/drain';
import type { TestCluster } from './cluster';
import { eventually } from './eventually';
import { outlastLag } from './lag';
import { Request } from './requests';

/** A native worker: its VM on the management cluster, and its guest Node of the same name. */
export class Worker {
  readonly ref: { namespace: string; name: string };

  constructor(
    private readonly management: TestCluster,
    /** The tenant's cluster. */
    readonly guest: TestCluster,
    readonly tenant: string,
    readonly name: string,
  ) {
    this.ref = { namespace: `clusters-${tenant}`, name };
  }

  vm() {
    return this.management.get(VirtualMachines, this.ref);
  }

  vmi() {
    return this.management.find(VirtualMachineInstances, this.ref);
  }

  node() {
    return this.guest.find(Nodes, { name: this.name });
  }

  async host() {
    return (await this.vmi())?.status?.nodeName;
  }

  isCordoned() {
    return this.guest.isCordoned(this.name);
  }

  /** Ready and open to pods. */
  async isInService() {
    const node = await this.node();
    return hasCondition(node, 'Ready') && !node?.spec?.unschedulable;
  }

  async machine() {
    const machines = await this.management.list(Machines, { namespace: this.ref.namespace });
    return machines.find(({ spec }) => spec.infrastructureRef.name === this.name);
  }

  /** The pod that the VM runs in now. */
  async launcher() {
    const pods = await this.management.list(Pods, {
      namespace: this.ref.namespace,
      labelSelector: `vm.kubevirt.io/name=${this.name}`,
    });
    const host = await this.host();
    return pods.find((pod) => pod.spec.nodeName === host && pod.status?.phase === 'Running' && !isDeleting(pod))!;
  }

  async migrations() {
    const migrations = await this.management.list(Migrations, { namespace: this.ref.namespace });
    return migrations.filter(({ spec }) => spec.vmiName === this.name);
  }

  /** Its GuestMaintenances, oldest first. */
  async maintenances() {
    const all = await this.management.list(GuestMaintenances, { namespace: this.ref.namespace });
    return all
      .filter(({ spec }) => spec.virtualMachineName === this.name)
      .sort((a, b) => a.metadata.creationTimestamp.localeCompare(b.metadata.creationTimestamp));
  }

  /** Creates a GuestMaintenance. */
  maintain(spec: Partial<GuestMaintenance['spec']> = {}, name?: string, client = this.management) {
    const naming = { namespace: this.ref.namespace, target: this.name, name };
    return Request.create(client, GuestMaintenances, naming, { virtualMachineName: this.name, ...spec });
  }

  /** Waits until one of its GuestMaintenances is in this phase, and returns it. */
  reaches(phase: string) {
    return eventually(`${this.name}'s maintenance to be ${phase}`, async () =>
      (await this.maintenances()).findLast(({ status }) => status?.phase === phase),
    );
  }

  /** Waits until one of its GuestMaintenances has this blocker, and returns the blocker. */
  isBlockedBy(reason: string) {
    return eventually(`${this.name} to be blocked by ${reason}`, async () =>
      (await this.maintenances())
        .flatMap(({ status }) => status?.blockers ?? [])
        .find((blocker) => blocker.reason === reason),
    );
  }

  /** What virtctl does. */
  async call(action: LifecycleAction, body: object = {}, client = this.management) {
    await client.request('PUT', lifecyclePath(this.ref, action), body);
  }

  /** One eviction of its launcher pod; rejects with the refusal. */
  async evict(annotations?: Record<string, string>, client = this.management) {
    await evict(client, await this.launcher(), annotations);
  }

  /** Sets faults on the VM. */
  async fault(faults: Faults) {
    await this.management.fault(VirtualMachines, this.ref, faults);
    if (!faults['not-migratable']) return;
    await eventually('the VMI to say so', async () => !hasCondition(await this.vmi(), 'LiveMigratable'));
    await outlastLag();
  }

  /** Gives the running VM another template spec, such as { evictionStrategy: 'None' }, and another host if one is named. */
  async reshape(spec: object, host = '') {
    const metadata = { annotations: faultAnnotations({ place: host }) };
    await this.management.patch(VirtualMachines, this.ref, { metadata, spec: { template: { spec } } });
    await eventually(`${this.name} to be reshaped`, async () => faultOf(await this.vm(), 'place') === undefined);
    await outlastLag();
  }

  /** As `systemctl restart kubelet` inside the guest, which registers a deleted Node again. */
  async restartKubelet() {
    await this.fault({ kubelet: 'restart' });
    await eventually('the kubelet to restart', async () => faultOf(await this.vm(), 'kubelet') === undefined);
  }

  /** Lets the VM run only on the host that it is on. */
  async pin() {
    await this.reshape({ nodeSelector: { 'kubernetes.io/hostname': await this.host() } });
  }

  /** Puts a pod on the guest whose budget stops every drain, and returns the function that lifts the budget. */
  async blockDrain(name = `stubborn-${this.name}`) {
    const [kind, manifest] = budget({ name }, { minAvailable: 1 });
    await this.guest.run(deployment({ name, node: this.name }), [kind, manifest]);
    return () => this.guest.delete(kind, { namespace: manifest.metadata.namespace, name });
  }
}
