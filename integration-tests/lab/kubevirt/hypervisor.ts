import { keyOf, type Ref } from '../../../src/api/object';

/** A VM that is really running, whatever the API says about it. */
export interface Domain {
  vm: Ref;
  /** Of the VirtualMachineInstance. */
  uid: string;
  host: string;
  launcher: Ref;
  address: string;
  startedAt: number;
  /** It has begun to shut down, so nothing inside it works any more. */
  stopping: boolean;
}

export type DomainEvent = 'started' | 'stopped' | 'migrated';
type Observer = (domain: Domain, event: DomainEvent) => void | Promise<void>;

/** Every host's VMs. Observers hear of a change, in the order they came, before the API does. */
export class Hypervisor {
  private readonly domains = new Map<string, Domain>();
  private readonly observers: Observer[] = [];

  get(vm: Ref): Domain | undefined {
    return this.domains.get(keyOf(vm));
  }

  list(): Domain[] {
    return [...this.domains.values()];
  }

  observe(observer: Observer): void {
    this.observers.push(observer);
  }

  async start(domain: Omit<Domain, 'startedAt' | 'stopping'>): Promise<void> {
    const started = { ...domain, startedAt: performance.now(), stopping: false };
    this.domains.set(keyOf(domain.vm), started);
    await this.announce(started, 'started');
  }

  async shutDown(domain: Domain): Promise<void> {
    if (domain.stopping) return;
    domain.stopping = true;
    await this.announce(domain, 'stopped');
  }

  async remove(domain: Domain): Promise<void> {
    await this.shutDown(domain);
    if (this.get(domain.vm) === domain) this.domains.delete(keyOf(domain.vm));
  }

  async announce(domain: Domain, event: DomainEvent): Promise<void> {
    for (const observer of this.observers) await observer(domain, event);
  }
}
