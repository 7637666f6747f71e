import { keyOf, type Ref } from '../../src/api/object';
import { VirtualMachines } from '../../src/api/upstream/kubevirt';
import { messageOf } from '../../src/kube/errors';
import { Queue } from '../../src/kube/queue';
import type { Cluster } from './cluster';
import { delayOf, FAULT_PREFIX, hasFault } from './faults';
import type { Hardware } from './kubelet/kubelets';
import type { Hypervisor } from './kubevirt/hypervisor';
import type { Tenant } from './world';

export const UNINITIALIZED_TAINT = 'node.cloudprovider.kubernetes.io/uninitialized';
const BOOT_MS = 1_000;

/** A machine that holds a tenant's kubelet. Without `vm` it is a server, which is always on. */
export interface Guest extends Partial<Hardware> {
  tenant: Tenant;
  name: string;
  vm?: Ref;
}

/** Ties each tenant's kubelets to the machines that they run on. */
export class Guests {
  private readonly guests = new Map<string, Guest>();
  private readonly reportedAddresses = new Map<string, string>();
  private readonly queue: Queue;

  constructor(
    private readonly management: Cluster,
    private readonly hypervisor: Hypervisor,
  ) {
    const report = (key: string, error: unknown): void => management.site.log(`guest ${key}: ${messageOf(error)}`);
    this.queue = new Queue((key) => Promise.resolve(this.follow(key)), report, management.site.signal);
    const wake = (vm: Ref): void => {
      const guest = this.inside(vm);
      if (guest) this.queue.add(keyFor(guest.tenant, guest.name));
    };
    management.cache(VirtualMachines).onChange(({ metadata }) => wake(metadata));
    management.control('kubelet restarts', VirtualMachines, async (vm) => {
      if (!hasFault(vm, 'kubelet', 'restart')) return;
      const guest = this.inside(vm.metadata);
      guest?.tenant.kubelets.restartKubelet(guest.name);
      await management.update(VirtualMachines, vm, { metadata: { annotations: { [`${FAULT_PREFIX}kubelet`]: null } } });
    });
    hypervisor.observe(({ vm }, event) => {
      const guest = this.inside(vm);
      // At once, so that the kubelet cannot tidy up behind the witness's back.
      if (event === 'stopped') guest?.tenant.kubelets.powerOff(guest.name);
      else wake(vm);
    });
  }

  join(guest: Guest): void {
    const key = keyFor(guest.tenant, guest.name);
    if (this.guests.has(key)) return;
    this.guests.set(key, guest);
    this.queue.add(key);
  }

  /** The kubelet stops for good. Its Node stays until someone deletes it. */
  leave(tenant: Tenant, name: string): void {
    this.guests.delete(keyFor(tenant, name));
    tenant.kubelets.powerOff(name);
  }

  inside(vm: Ref): Guest | undefined {
    return [...this.guests.values()].find((guest) => guest.vm && keyOf(guest.vm) === keyOf(vm));
  }

  private follow(key: string): number | undefined {
    const guest = this.guests.get(key);
    if (!guest) return;
    const { tenant, vm: ref, ...hardware } = guest;
    const externalCloud = tenant.platform === 'KubeVirt';
    const taints = externalCloud ? [{ key: UNINITIALIZED_TAINT, value: 'true', effect: 'NoSchedule' }] : [];
    const powerOn = (address: string): undefined =>
      void tenant.kubelets.powerOn({ cpu: '4', memory: '8Gi', taints, externalCloud, ...hardware, address });
    if (!ref) return powerOn(guest.address ?? '192.0.2.1');

    const domain = this.hypervisor.get(ref);
    if (!domain || domain.stopping) return;
    const vm = this.management.cache(VirtualMachines).get(ref);
    const wait = domain.startedAt + delayOf(vm, 'boot-after', BOOT_MS) - performance.now();
    if (wait > 0 && !tenant.kubelets.isPowered(guest.name)) return wait;

    const stale = hasFault(vm, 'address', 'stale') ? this.reportedAddresses.get(key) : undefined;
    this.reportedAddresses.set(key, stale ?? domain.address);
    return powerOn(stale ?? domain.address);
  }
}

const keyFor = (tenant: Tenant, name: string): string => `${tenant.name}/${name}`;
