// Rehearses the turns that are left, placing each VM much as the scheduler would. Hard rules always come first.

import type { HostedCluster } from '../../api/upstream/hypershift';
import type { Node, Pod } from '../../api/upstream/kubernetes';
import { asOpen } from '../objects/cordon';
import { Layout, remembered } from '../placement/layout';
import { leastBy } from '../placement/rehearsal';
import { describeShortfall, loadOf, requestsOf, shortfallOf } from '../placement/resources';
import { judge, RESOURCES } from '../placement/rules';
import { type Mover, tenantOf } from './movers';
import { concurrencyOf } from './next-hosts';
import { outagesAround } from './outages';
import { isUnderWay, type RolloutSnapshot } from './snapshot';

export interface Move {
  mover: Mover;
  from: string;
  /** Absent if it has to stay, or finds no place. */
  to?: string;
  /** Why it finds no place. */
  misfit?: { detail?: string };
}

/** The turns of hosts that are out at the same time. */
export interface Round {
  hosts: string[];
  moves: Move[];
  /** Hosts that wait without the taint, because a tenant's VMs would otherwise gather on fewer hosts. */
  unsteered: string[];
  /** Where everything is afterwards. */
  homes: ReadonlyMap<Mover, string>;
}

export const hostsOf = (tenant: HostedCluster, homes: Round['homes']): string[] =>
  [...homes].flatMap(([mover, host]) => (tenantOf(mover) === tenant ? host : []));

const nameOf = ({ metadata }: Node): string => metadata.name;

const hasMisfit = ({ moves }: Round): boolean => moves.some(({ misfit }) => misfit);

export function forecast(movers: Mover[], snapshot: RolloutSnapshot): Round[] {
  const { hosts } = snapshot.status;
  const underWay = hosts.filter(isUnderWay).map(({ name }) => name);
  const waiting = hosts.filter(({ phase }) => phase === 'Waiting').map(({ name }) => name);
  const out = new Set(outagesAround(snapshot).keys());
  const site = new Site(movers, out, snapshot);

  const rounds = underWay.length > 0 ? [site.take(site.rehearse(underWay, waiting))] : [];
  while (waiting.length > 0) {
    const size = Math.max(1, concurrencyOf(snapshot) - out.size);
    const together = site.rehearse(waiting.slice(0, size), waiting.slice(size));
    // Hosts that would leave each other no room take turns.
    const round = size > 1 && hasMisfit(together) ? site.rehearse(waiting.slice(0, 1), waiting.slice(1)) : together;
    rounds.push(site.take(round));
    // A host that is out now has to be back before its turn.
    for (const host of waiting.splice(0, round.hosts.length)) out.delete(host);
  }
  return rounds;
}

class Site {
  private readonly layout: Layout;
  private readonly nodes: Node[];
  private homes: Round['homes'];
  /** Those whose next pod has replaced their first in the layout. */
  private readonly moved = new Set<Mover>();

  constructor(
    movers: Mover[],
    private readonly out: ReadonlySet<string>,
    { management }: RolloutSnapshot,
  ) {
    this.nodes = management.nodes.list().map(asOpen);
    const arrivals = movers.map(({ next }) => next);
    this.layout = new Layout(management, new Map(this.nodes.map((node) => [nameOf(node), node])), arrivals);
    this.homes = new Map(movers.map((mover) => [mover, mover.host]));
  }

  /** Lifts the taint from one waiting host after another, for as long as that keeps a tenant on more hosts. */
  rehearse(hosts: string[], waiting: string[]): Round {
    const attempt = (unsteered: string[]): Round => this.layout.tryOut(() => this.empty(hosts, waiting, unsteered));
    let best = attempt([]);
    for (const host of waiting.toReversed()) {
      const gathered = this.tenantsGatheredBy(best);
      if (gathered.length === 0) break;
      if (gathered.every((tenant) => hostsOf(tenant, this.homes).includes(host))) continue;
      const other = attempt([...best.unsteered, host]);
      const spreadIn = ({ homes }: Round): number =>
        gathered.flatMap((one) => [...new Set(hostsOf(one, homes))]).length;
      if (spreadIn(other) > spreadIn(best)) best = other;
    }
    return best;
  }

  take(round: Round): Round {
    for (const { mover, from, to } of round.moves) {
      if (!to) continue;
      this.shift('remove', this.podOf(mover), from);
      this.shift('add', mover.next, to);
      this.moved.add(mover);
    }
    this.homes = round.homes;
    return round;
  }

  private tenantsGatheredBy({ moves, homes }: Round): HostedCluster[] {
    const tenants = new Set(moves.flatMap(({ mover }) => tenantOf(mover) ?? []));
    return [...tenants].filter((one) => new Set(hostsOf(one, homes)).size < new Set(hostsOf(one, this.homes)).size);
  }

  private empty(hosts: string[], waiting: string[], unsteered: string[]): Round {
    const open = this.nodes.filter((node) => !hosts.includes(nameOf(node)) && !this.out.has(nameOf(node)));
    const tainted = new Set(waiting.filter((host) => !unsteered.includes(host)));
    const homes = new Map(this.homes);
    const moves = [...this.homes]
      .filter(([, host]) => hosts.includes(host))
      .map(([mover, from]): Move => {
        if (mover.vm?.action === 'Stop' || mover.vm?.action === 'Wait') return { mover, from };
        this.shift('remove', this.podOf(mover), from);
        const move = { mover, from, ...this.place(mover, open, tainted, homes) };
        if (move.to) this.shift('add', mover.next, move.to);
        homes.set(mover, move.to ?? from);
        return move;
      });
    return { hosts, moves, unsteered, homes };
  }

  /** The scheduler weighs the taint most, then HyperShift's wish to spread a pool's VMs, then how empty a host is. */
  private place(mover: Mover, open: Node[], tainted: Set<string>, homes: Round['homes']): Pick<Move, 'to' | 'misfit'> {
    const brokenOn = judge(mover.next, this.layout);
    const requests = requestsOf(mover.next);
    const tenant = tenantOf(mover);
    const siblings = new Map<string, string[]>();
    for (const host of tenant ? hostsOf(tenant, homes) : []) remembered(siblings, host, () => []).push(host);
    const costOf = (node: Node): number =>
      Number(tainted.has(nameOf(node))) * homes.size +
      (siblings.get(nameOf(node))?.length ?? 0) +
      loadOf(requests, this.layout.freeOn(node)) / 2;

    const home = leastBy(
      open.filter((node) => !brokenOn(node)),
      costOf,
    );
    if (home) return { to: nameOf(home) };
    const full = open.filter((node) => brokenOn(node) === RESOURCES);
    const nearest = leastBy(full, (node) => shortfallOf(requests, this.layout.freeOn(node)));
    if (nearest) return { misfit: { detail: describeShortfall(nearest, requests, this.layout.freeOn(nearest)) } };
    // A plain pod that a rule ties to its host waits for that host, which its own preview reports.
    return mover.vm ? { misfit: { detail: open[0] && brokenOn(open[0])?.name } } : {};
  }

  private podOf(mover: Mover): Pod {
    return this.moved.has(mover) ? mover.next : mover.pod;
  }

  private shift(way: 'add' | 'remove', pod: Pod, host: string): void {
    const node = this.layout.nodes.get(host);
    if (node) this.layout[way](pod, node);
  }
}
