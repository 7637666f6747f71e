import { keyOf } from '../../api/object';
import type { HostRollout, Receipt } from '../../api/ours/rollouts';
import { formatCsv } from '../../core/records/csv';

/** Nothing of another tenant is in it, so one tenant's receipt can be handed to that tenant. */
export const receiptsToJson = ({ metadata, spec }: HostRollout, receipts: Receipt[]): string =>
  `${JSON.stringify({ rollout: metadata.name, reason: spec.reason, receipts }, null, 2)}\n`;

/** Codes, not translations, so that a file reads the same whoever downloaded it. */
export const receiptsToCsv = ({ metadata, spec }: HostRollout, receipts: Receipt[]): string =>
  formatCsv(
    receipts.flatMap(({ tenant, moves, incomplete }) =>
      moves.map(({ vm, action, from, to, startedAt, seconds, outcome, forced }) => ({
        rollout: metadata.name,
        reason: spec.reason,
        tenant: keyOf(tenant),
        vm,
        treatment: action,
        fromHost: from,
        toHost: to,
        started: startedAt,
        seconds,
        outcome: outcome ?? (seconds === undefined ? undefined : 'GuestRecovered'),
        forcedSource: forced?.source,
        forcedBy: forced?.by,
        forcedReason: forced?.reason,
        podsCutShort: forced?.podCount,
        receiptIncomplete: incomplete ? 'true' : undefined,
      })),
    ),
  );
