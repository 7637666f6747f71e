import { keyOf } from '../../api/object';
import type { GuestMaintenance } from '../../api/ours/maintenance';
import type { Receipt, ReceiptMove } from '../../api/ours/rollouts';
import { tidy } from '../requests/findings';
import { DONE } from '../requests/waits';
import { isUnderWay, type RolloutWait } from './snapshot';

/** Both keep the status below etcd's limit. The room between them is for forced moves alone. */
const MAX_MOVES = 2000;
const MAX_MOVES_WITH_FORCED = 2400;

/** Copies each move off a host whose turn it is, whoever began it. Guests' records may expire before the rollout's. */
export const noteReceipts: RolloutWait = ({ status, management }) => {
  const turns = new Map(status.hosts.filter(isUnderWay).map(({ name, startedAt = '' }) => [name, startedAt]));
  const receipts = new Map((status.receipts ?? []).map((receipt) => [keyOf(receipt.tenant), receipt]));
  for (const maintenance of management.guestMaintenances.list()) {
    const { tenant, fromHost = '', phaseTimes } = maintenance.status ?? {};
    const since = turns.get(fromHost);
    const move = since && (phaseTimes?.Moving ?? '') >= since && moveOf(maintenance);
    if (!move || !tenant) continue;
    const count = [...receipts.values()].reduce((sum, { moves }) => sum + moves.length, 0);
    const hasRoom = count < (move.forced ? MAX_MOVES_WITH_FORCED : MAX_MOVES);
    receipts.set(keyOf(tenant), withMove(receipts.get(keyOf(tenant)) ?? { tenant, moves: [] }, move, hasRoom));
  }
  const sorted = [...receipts.values()].sort((a, b) => keyOf(a.tenant).localeCompare(keyOf(b.tenant)));
  return { ...DONE, notes: { receipts: sorted } };
};

function withMove(receipt: Receipt, move: ReceiptMove, hasRoom: boolean): Receipt {
  const others = receipt.moves.filter(({ vm, startedAt }) => vm !== move.vm || startedAt !== move.startedAt);
  if (!hasRoom && others.length === receipt.moves.length) return { ...receipt, incomplete: true };
  const orderOf = ({ startedAt, vm }: ReceiptMove): string => `${startedAt} ${vm}`;
  return { ...receipt, moves: [...others, move].sort((a, b) => orderOf(a).localeCompare(orderOf(b))) };
}

function moveOf({ spec, status = {} }: GuestMaintenance): ReceiptMove | undefined {
  const { treatment, fromHost, toHost, phaseTimes, outcome, forced } = status;
  const startedAt = phaseTimes?.Draining ?? phaseTimes?.Moving;
  if (!treatment || !fromHost || !startedAt) return undefined;
  const recoveredAt = outcome?.reason === 'GuestRecovered' ? phaseTimes?.Succeeded : undefined;
  return {
    vm: spec.virtualMachineName,
    action: treatment.action,
    from: fromHost,
    to: toHost,
    startedAt,
    seconds: recoveredAt ? Math.round((Date.parse(recoveredAt) - Date.parse(startedAt)) / 1000) : undefined,
    outcome: outcome?.reason === 'GuestRecovered' ? undefined : outcome?.reason,
    forced: forced && {
      source: forced.source,
      by: forced.by,
      reason: tidy(forced.reason),
      time: forced.time,
      podCount: forced.podCount,
    },
  };
}
