// Rehearses the turns that are left, placing each VM much as the scheduler would. Hard rules always come first.

import type { RolloutHost } from '../../api/ours/rollouts';
import type { HostedCluster } from '../../api/upstream/hypershift';
import type { Node, Pod } from '../../api/upstream/kubernetes';
import { asOpen } from '../objects/cordon';
import { groupBy } from '../objects/group-by';
import { Layout, remembered } from '../placement/layout';
import { leastBy } from '../placement/rehearsal';
import { describeShortfall, loadOf, requestsOf, shortfallOf } from '../placement/resources';
import { judge, RESOURCES } from '../placement/rules';
import { absencesAround } from './absences';
import { Homes } from './homes';
import { type Mover, runningVMs, tenantOf } from './movers';
import { concurrencyOf, withOneVoter } from './next-hosts';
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
  homes: Homes;
}

const nameOf = ({ metadata }: Node): string => metadata.name;

const namesOf = (rows: RolloutHost[]): string[] => rows.map(({ name }) => name);

const hasMisfit = ({ moves }: Round): boolean => moves.some(({ misfit }) => misfit);

/** With `podsOn`, the pods that are no VM's are placed too. That is slow, so rounds are worked out as they are asked for. */
export function* forecast(snapshot: RolloutSnapshot, podsOn: (host: string) => Mover[] = () => []): Generator<Round> {
  const { hosts } = snapshot.status;
  const underWay = hosts.filter(isUnderWay);
  let waiting = hosts.filter(({ phase }) => phase === 'Waiting');
  const out = new Set(absencesAround(snapshot).keys());
  const site = new Site(
    runningVMs(snapshot),
    hosts.flatMap(({ name }) => podsOn(name)),
    out,
    snapshot,
  );

  const rehearse = (rows: RolloutHost[]): Round =>
    site.rehearse(namesOf(rows), namesOf(waiting.filter((row) => !rows.includes(row))));

  if (underWay.length > 0) yield site.take(rehearse(underWay));
  while (waiting.length > 0) {
    const next = withOneVoter(waiting, snapshot).slice(0, Math.max(1, concurrencyOf(snapshot) - out.size));
    const together = rehearse(next);
    // Hosts that would leave each other no room take turns.
    const round = next.length > 1 && hasMisfit(together) ? rehearse(next.slice(0, 1)) : together;
    yield site.take(round);
    waiting = waiting.filter(({ name }) => !round.hosts.includes(name));
    // A host that is out now has to be back before its turn.
    for (const host of round.hosts) out.delete(host);
  }
}

class Site {
  private readonly layout: Layout;
  private readonly nodes: Node[];
  private homes: Homes;
  /** By host. */
  private readonly residents: Map<string, Set<Mover>>;
  /** Those whose next pod has replaced their first in the layout. */
  private readonly moved = new Set<Mover>();

  constructor(
    vms: Mover[],
    pods: Mover[],
    private readonly out: ReadonlySet<string>,
    { management }: RolloutSnapshot,
  ) {
    this.nodes = management.nodes.list().map(asOpen);
    const movers = [...vms, ...pods];
    this.residents = new Map(groupBy(movers, ({ host }) => host).map(([host, group]) => [host, new Set(group)]));
    const arrivals = movers.map(({ next }) => next);
    this.layout = new Layout(management, new Map(this.nodes.map((node) => [nameOf(node), node])), arrivals);
    this.homes = Homes.of(vms);
  }

  /** Lifts the taint from one waiting host after another, for as long as that keeps a tenant on more hosts. */
  rehearse(hosts: string[], waiting: string[]): Round {
    const attempt = (unsteered: string[]): Round => this.layout.tryOut(() => this.empty(hosts, waiting, unsteered));
    let best = attempt([]);
    for (const host of waiting.toReversed()) {
      const gathered = this.tenantsGatheredBy(best);
      if (gathered.length === 0) break;
      if (gathered.every((tenant) => this.homes.hostsOf(tenant).has(host))) continue;
      const other = attempt([...best.unsteered, host]);
      const spreadIn = ({ homes }: Round): number => gathered.reduce((sum, one) => sum + homes.hostsOf(one).size, 0);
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
      this.residents.get(from)?.delete(mover);
      remembered(this.residents, to, () => new Set()).add(mover);
    }
    this.homes = round.homes;
    return round;
  }

  private tenantsGatheredBy({ moves, homes }: Round): HostedCluster[] {
    const tenants = new Set(moves.flatMap(({ mover }) => tenantOf(mover) ?? []));
    return [...tenants].filter((one) => homes.hostsOf(one).size < this.homes.hostsOf(one).size);
  }

  private empty(hosts: string[], waiting: string[], unsteered: string[]): Round {
    const open = this.nodes.filter((node) => !hosts.includes(nameOf(node)) && !this.out.has(nameOf(node)));
    const tainted = new Set(waiting.filter((host) => !unsteered.includes(host)));
    const homes = this.homes.copy();
    const leaving = hosts
      .flatMap((from) => [...(this.residents.get(from) ?? [])].map((mover) => ({ mover, from })))
      .sort((a, b) => Number(!a.mover.vm) - Number(!b.mover.vm));
    const moves = leaving.map(({ mover, from }): Move => {
      if (mover.vm?.action === 'Stop' || mover.vm?.action === 'Wait') return { mover, from };
      this.shift('remove', this.podOf(mover), from);
      const move = { mover, from, ...this.place(mover, open, tainted, homes) };
      if (move.to) this.shift('add', mover.next, move.to);
      homes.move(mover, move.to ?? from);
      return move;
    });
    return { hosts, moves, unsteered, homes };
  }

  /** The scheduler weighs the taint most, then HyperShift's wish to spread a pool's VMs, then how empty a host is. */
  private place(mover: Mover, open: Node[], tainted: Set<string>, homes: Homes): Pick<Move, 'to' | 'misfit'> {
    const brokenOn = judge(mover.next, this.layout);
    const requests = requestsOf(mover.next);
    const tenant = tenantOf(mover);
    const guests = tenant ? homes.guestsOf(tenant) : [];
    const siblings = homes.countByHost(guests);
    const costOf = (node: Node): number =>
      Number(tainted.has(nameOf(node))) * (guests.length + 1) +
      (siblings.get(nameOf(node)) ?? 0) +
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
