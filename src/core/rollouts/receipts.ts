import { keyOf } from '../../api/object';
import type { GuestMaintenance } from '../../api/ours/maintenance';
import type { Receipt, ReceiptMove } from '../../api/ours/rollouts';
import { remembered } from '../placement/layout';
import { tidy } from '../requests/findings';
import { DONE } from '../requests/waits';
import { isUnderWay, type RolloutWait } from './snapshot';

/** Both keep the status below etcd's limit. The room between them is for forced moves alone. */
const MAX_BYTES = 600_000;
const MAX_BYTES_WITH_FORCED = 900_000;

const bytesOf = (value: object): number => new TextEncoder().encode(JSON.stringify(value)).length;

const orderOf = ({ startedAt, vm }: ReceiptMove): string => `${startedAt} ${vm}`;

/** Copies each move off a host whose turn it is, whoever began it. Guests' records may expire before the rollout's. */
export const noteReceipts: RolloutWait = ({ status: { hosts, receipts: stored = [] }, management }) => {
  const turns = new Map(hosts.filter(isUnderWay).map(({ name, startedAt = '' }) => [name, startedAt]));
  const drafts = new Map(stored.map((receipt) => [keyOf(receipt.tenant), draftOf(receipt)]));
  let bytes = bytesOf(stored);
  for (const maintenance of management.guestMaintenances.list()) {
    const { tenant, fromHost = '' } = maintenance.status ?? {};
    const since = turns.get(fromHost);
    const move = since && leftAt(maintenance) >= since && moveOf(maintenance);
    if (!move || !tenant) continue;
    const draft = remembered(drafts, keyOf(tenant), () => draftOf({ tenant, moves: [] }));
    const isNew = !draft.moves.has(orderOf(move));
    if (isNew && bytes >= (move.forced ? MAX_BYTES_WITH_FORCED : MAX_BYTES)) {
      draft.incomplete = true;
      continue;
    }
    if (isNew) bytes += bytesOf(move);
    draft.moves.set(orderOf(move), move);
  }
  const receipts = inOrderOfKeys(drafts).map((draft) => ({ ...draft, moves: inOrderOfKeys(draft.moves) }));
  return { ...DONE, notes: { receipts } };
};

const draftOf = (receipt: Receipt): Omit<Receipt, 'moves'> & { moves: Map<string, ReceiptMove> } => ({
  ...receipt,
  moves: new Map(receipt.moves.map((move) => [orderOf(move), move])),
});

const inOrderOfKeys = <T>(map: Map<string, T>): T[] => [...map.keys()].sort().flatMap((key) => map.get(key) ?? []);

/** Empty if it has not. A VM that went down by itself was never released. */
const leftAt = ({ status: { phaseTimes, forced } = {} }: GuestMaintenance): string =>
  phaseTimes?.Moving ?? phaseTimes?.Recovering ?? forced?.time ?? '';

function moveOf({ spec, status = {} }: GuestMaintenance): ReceiptMove | undefined {
  const { treatment, fromHost, toHost, phaseTimes, outcome, forced } = status;
  const startedAt = phaseTimes?.Draining ?? phaseTimes?.Moving ?? phaseTimes?.Queued;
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
