import type { HostedCluster } from '../../api/upstream/hypershift';
import { remembered } from '../placement/layout';
import { type Mover, tenantOf } from './movers';

/** On which host each VM is, at one point of a forecast. */
export class Homes {
  private constructor(
    private readonly hosts: Map<Mover, string>,
    private readonly guests: Map<HostedCluster | undefined, Mover[]>,
  ) {}

  static of(vms: Mover[]): Homes {
    const guests = new Map<HostedCluster | undefined, Mover[]>();
    for (const mover of vms) remembered(guests, tenantOf(mover), () => []).push(mover);
    return new Homes(new Map(vms.map((mover) => [mover, mover.host])), guests);
  }

  copy(): Homes {
    return new Homes(new Map(this.hosts), this.guests);
  }

  move(mover: Mover, host: string): void {
    if (mover.vm) this.hosts.set(mover, host);
  }

  hostOf(mover: Mover): string {
    return this.hosts.get(mover) ?? mover.host;
  }

  guestsOf(tenant: HostedCluster): Mover[] {
    return this.guests.get(tenant) ?? [];
  }

  /** The hosts that have a guest of the tenant. */
  hostsOf(tenant: HostedCluster): Set<string> {
    return new Set(this.guestsOf(tenant).map((guest) => this.hostOf(guest)));
  }

  countByHost(movers = [...this.hosts.keys()]): Map<string, number> {
    const counts = new Map<string, number>();
    for (const host of movers.map((mover) => this.hostOf(mover))) counts.set(host, (counts.get(host) ?? 0) + 1);
    return counts;
  }
}
