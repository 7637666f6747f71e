import { expect } from 'vitest';
import type { LedgerEntry } from '../../../lab/witness';
import type { Lab } from '../../support';
import type { Sightings } from './observer';
import { excuseFor } from './outages';
import { ROLLOUTS } from './rollouts';
import type { Round } from './round';
import { MUST_MOVE } from './triggers';

/** A round that has come to rest. */
export interface Played {
  round: Round;
  seen: Sightings;
  ledger: LedgerEntry[];
  /** By VM, its host at the start. */
  homes: Map<string, string | undefined>;
  /** The tenants' nodes at the end. */
  remaining: string[];
  crashed: Set<string>;
  isForcedOrCrashed(vm: string): boolean;
}

function overBudget({ round, seen, remaining, isForcedOrCrashed }: Played) {
  // Cluster API scales a pool down without asking any budget of ours.
  const isScaledAway = (node: string) => round.pool.trigger.startsWith('scale') && !remaining.includes(node);
  const counts = (node: string) => !isForcedOrCrashed(node) && !isScaledAway(node);
  return [
    ...seen.outTogether.filter((nodes) => nodes.filter(counts).length > round.maxUnavailable),
    ...seen.closedTogether.filter((hosts) => hosts.length > 1),
  ].map(String);
}

/** A VM moves at most once for each cause, and exactly once for a sole cause that demands it. */
function miscounted({ round, seen, ledger, homes, remaining, crashed }: Played) {
  const { trigger: ofHost = '', host: closed } = round.host ?? {};
  const isRollout = ofHost in ROLLOUTS;
  return [...new Set([...homes.keys(), ...ledger.map(({ vm }) => vm)])].flatMap((name) => {
    const own = round.vms.find(({ worker }) => worker.name === name)?.trigger;
    // A VM that joined during the round may have started on a host whose turn was still to come.
    const left = seen.hostsLeft.get(name) ?? new Set();
    const turns = isRollout
      ? [...seen.turns.values()].filter((host) => left.has(host)).length
      : Number(closed !== undefined && closed === homes.get(name));
    const causes = turns + [own, crashed.has(name), !remaining.includes(name)].filter(Boolean).length;
    const moves = ledger.filter(({ vm }) => vm === name).length;

    const mustMove = MUST_MOVE.includes(own ?? '') || (turns > 0 && !ofHost.startsWith('cancelled'));
    // A crash can fail a migration, and one cause can displace another.
    const isAlone = causes === 1 && round.faults.every(({ fault }) => !fault.startsWith('crash'));
    const least = Number((mustMove && isAlone) || (ofHost === 'rollout' && homes.has(name)));
    return moves > causes || moves < least ? `${name}: ${moves} moves for ${causes} causes` : [];
  });
}

/** A postponement ends with the work that it put off. Other work is announced afresh. */
const hurried = ({ seen, isForcedOrCrashed }: Played) =>
  [...seen.postponements]
    .filter(([, { until, cordonedAt = Infinity, calledOffAt = Infinity }]) => cordonedAt < Math.min(until, calledOffAt))
    .flatMap(([guest]) => (isForcedOrCrashed(guest) ? [] : guest));

/** An owner's stop can still fail the Machine of a VM that is going down for another cause. */
function failedNeedlessly({ round, seen, crashed }: Played) {
  const isStopped = (vm: string) =>
    round.vms.some(({ worker, trigger }) => worker.name === vm && trigger === 'virtctlStop');
  return [...seen.failedMachines].filter((vm) => !(isStopped(vm) && (crashed.has(vm) || seen.restarted.has(vm))));
}

/** Resolves to the excuses of the round's outages. */
export async function expectPromisesKept(played: Played, lab: Lab) {
  const { seen, ledger, isForcedOrCrashed } = played;
  const outages = lab.outages().filter(({ from }) => Date.parse(from) >= seen.startedAt);
  const excuses = await Promise.all(outages.map((outage) => excuseFor(outage, played, lab)));
  const broken = {
    disrupted: ledger.filter(({ vm, disrupted }) => disrupted.length > 0 && !isForcedOrCrashed(vm)),
    'avoidable outage': outages.filter((_outage, index) => !excuses[index]),
    'over budget': [...new Set(overBudget(played))],
    moves: miscounted(played),
    'Machine failed': failedNeedlessly(played),
    'cordoned while postponed': hurried(played),
  };
  const lines = Object.entries(broken).flatMap(([what, all]) => all.map((one) => `${what}: ${JSON.stringify(one)}`));
  expect(lines, lines.join('\n')).toEqual([]);
  return excuses;
}
