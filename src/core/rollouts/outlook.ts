// What the forecast says of the turns that are left.

import { keyOf, toRef } from '../../api/object';
import type { RolloutBlocker, RolloutHost, RolloutTenant, RolloutWarning } from '../../api/ours/rollouts';
import type { HostedCluster } from '../../api/upstream/hypershift';
import { hasServers, replicatedOn } from '../hosts/gathering';
import { groupBy } from '../objects/group-by';
import { about, inTenantsName } from '../requests/findings';
import { DONE } from '../requests/waits';
import { estimate } from './estimate';
import { stuckOn, warn } from './findings';
import { forecast, type Move, type Round } from './forecast';
import { podsLeaving, tenantOf } from './movers';
import { mayOmitBlockers } from './preview';
import { countVMs } from './selection';
import type { RolloutSnapshot, RolloutWait } from './snapshot';

const isVMMove = ({ mover, to }: Move): boolean => mover.vm !== undefined && to !== undefined;

const tenantsIn = (moves: Move[]): HostedCluster[] => [...new Set(moves.flatMap(({ mover }) => tenantOf(mover) ?? []))];

/** While the rollout runs, only VMs are rehearsed: the other pods are too many to place on every pass. */
export const noteOutlook: RolloutWait = (snapshot) => {
  const rounds = [...forecast(snapshot)];
  return {
    ...DONE,
    notes: summarise(rounds, snapshot),
    warnings: rounds.flatMap((one) => sharedHosts(one, snapshot)),
  };
};

export const previewOutlook: RolloutWait = (snapshot) => {
  const rounds = snapshot.inquiries.inSteps(`forecast ${snapshot.request.metadata.uid}`, () =>
    forecast(snapshot, (host) => podsLeaving(host, snapshot)),
  );
  if (!rounds) return { notes: { isIncomplete: true } };
  const moves = rounds.flatMap((round) => round.moves);
  const gathered = rounds.flatMap((round) => gatheredReplicas(round, snapshot));
  const tenants = groupBy(moves, ({ mover }) => tenantOf(mover))
    .flatMap(([tenant, theirs]) =>
      tenant ? { ...prospectsOf(tenant, theirs, rounds), verdict: verdictOn(tenant, theirs, gathered, snapshot) } : [],
    )
    .sort((a, b) => keyOf(a).localeCompare(keyOf(b)));
  const isIncomplete = snapshot.status.isIncomplete === true || tenants.some(({ verdict }) => verdict === 'Unknown');

  const misfits = moves.filter(({ misfit }) => misfit);
  return {
    notes: { ...summarise(rounds, snapshot), tenants, isIncomplete },
    blockers: misfits.flatMap(lackOfRoom),
    warnings: [
      ...rounds.flatMap((round) => sharedHosts(round, snapshot)),
      ...gathered.flatMap(({ warnings = [] }) => warnings),
      ...misfits.flatMap(({ mover: { vm, pod }, from: host, misfit }) =>
        vm ? [] : { ...warn('PodDoesNotFit', about('Pod', pod), misfit?.detail), host },
      ),
    ],
  };
};

function lackOfRoom({ mover: { vm }, from: host, misfit }: Move): Omit<RolloutBlocker, 'since'>[] {
  if (!vm) return [];
  const blocker = stuckOn('NoRoom', about('VirtualMachine', vm.vmi), misfit?.detail);
  return [{ ...inTenantsName(blocker, vm.guest && toRef(vm.guest.tenant)), host }];
}

function summarise(rounds: Round[], snapshot: RolloutSnapshot): RolloutSnapshot['status'] {
  const { status, management } = snapshot;
  const moves = rounds.flatMap((round) => round.moves);
  const atEnd = rounds.at(-1)?.homes.countByHost();
  const hosts = status.hosts.map((row): RolloutHost => {
    const vms = countVMs(row.name, management);
    const leaving = rounds
      .find((round) => round.hosts.includes(row.name))
      ?.moves.filter(({ from }) => from === row.name);
    return {
      ...row,
      // Settled as a turn begins. Halfway through it, the VMs that are restarting would be missed.
      unsteered: status.starting ? rounds[0]?.unsteered.includes(row.name) || undefined : row.unsteered,
      vms,
      vmsAtEnd: atEnd ? (atEnd.get(row.name) ?? 0) : vms,
      moves: leaving?.filter(isVMMove).length,
      fits: leaving?.every(({ misfit }) => !misfit),
    };
  });
  return { hosts, moves: moves.filter(isVMMove).length, estimate: estimate(rounds, snapshot) };
}

function prospectsOf(tenant: HostedCluster, moves: Move[], rounds: Round[]): Omit<RolloutTenant, 'verdict'> {
  const atEnd = rounds.at(-1)?.homes;
  const count = (...actions: string[]): number =>
    moves.filter(({ mover }) => actions.includes(mover.vm?.action ?? '')).length;
  return {
    ...toRef(tenant),
    migrations: count('LiveMigrate'),
    restarts: count('Restart', 'Stop'),
    hosts: new Set(atEnd?.guestsOf(tenant).map(({ host }) => host)).size,
    hostsAtEnd: atEnd?.hostsOf(tenant).size ?? 0,
  };
}

function verdictOn(
  tenant: HostedCluster,
  moves: Move[],
  gathered: GatheredReplicas[],
  { status, inquiries }: RolloutSnapshot,
): RolloutTenant['verdict'] {
  const isReachable = inquiries.ofTenant(tenant, 'state', ({ state }) => ({ state }))?.state === 'Connected';
  const rows = status.hosts.filter(({ name }) => moves.some(({ from }) => from === name));
  const blockers = rows
    .flatMap(({ blockers = [] }) => blockers)
    .filter((blocker) => blocker.tenant && keyOf(blocker.tenant) === keyOf(tenant.metadata));
  const wasUnreachable = blockers.some(({ reason }) => reason === 'TenantUnreachable' || reason === 'TenantTooLarge');
  const isUnanswered = gathered.some((replicas) => replicas.tenant === tenant && !replicas.warnings);
  if (!isReachable || wasUnreachable || isUnanswered || rows.some(({ checkedAt }) => !checkedAt)) return 'Unknown';
  if (blockers.length > 0 || moves.some(({ misfit }) => misfit)) return 'Blocked';
  return rows.some(mayOmitBlockers) ? 'Unknown' : 'Clear';
}

const sharedHosts = ({ moves, homes, hosts: [host] }: Round, { management }: RolloutSnapshot): RolloutWarning[] =>
  tenantsIn(moves.filter(isVMMove)).flatMap((tenant) => {
    const guests = homes.guestsOf(tenant).length;
    const [shared, other] = homes.hostsOf(tenant);
    const isGathered = guests > 1 && !other && !hasServers(tenant, guests, management);
    return isGathered ? { ...warn('GuestsShareHost', about('HostedCluster', tenant), shared), host } : [];
  });

/** One guest's workloads whose replicas would share a host. `warnings` is undefined until the tenant has answered. */
interface GatheredReplicas {
  tenant: HostedCluster;
  warnings?: RolloutWarning[];
}

/** The guest that is drained last comes back empty. If all the others share a host, so do all replicas. */
const gatheredReplicas = ({ moves, homes }: Round, { management, inquiries }: RolloutSnapshot): GatheredReplicas[] =>
  tenantsIn(moves.filter(isVMMove)).flatMap((tenant) => {
    const last = moves.findLast(({ mover }) => tenantOf(mover) === tenant);
    const guests = homes.guestsOf(tenant);
    const [shared, ...elsewhere] = homes.countByHost(guests.filter((guest) => guest !== last?.mover)).keys();
    const isSaidOfAllGuests = last?.to === shared;
    if (!shared || elsewhere.length > 0 || isSaidOfAllGuests || hasServers(tenant, guests.length, management))
      return [];
    return guests.map(({ vm }) => {
      const name = vm?.guest?.nodeName ?? '';
      const workloads = inquiries.ofTenant(tenant, `replicas on ${name}`, (access) =>
        access.state === 'Connected' ? replicatedOn(name, access.cluster) : [],
      );
      const warnings = workloads?.map((workload) => ({
        ...inTenantsName(warn('ReplicasShareHost', workload, shared), toRef(tenant)),
        host: last?.from,
      }));
      return { tenant, warnings };
    });
  });
