import type { GuestStatus, Policy } from '../../api/ours/maintenance';
import type { ForceSource } from '../../api/ours/reasons';
import { parseDuration, toTimestamp } from '../objects/units';
import type { GuestSnapshot } from './snapshot';

export function deadlineAfter(startedAt: number, policy: Policy): string | undefined {
  const timeout = parseDuration(policy.drain.timeout);
  return timeout ? toTimestamp(startedAt + timeout) : undefined;
}

/** The deadline follows the policy for as long as it can still matter. After that it is part of the record. */
export function reviseDeadline(status: GuestStatus, policy: Policy): GuestStatus {
  const { phase, phaseTimes, forced, outcome } = status;
  const canMatter = phaseTimes?.Draining && !phaseTimes.Recovering && !outcome && (phase === 'Draining' || !forced);
  return canMatter ? { ...status, deadline: deadlineAfter(Date.parse(phaseTimes.Draining ?? ''), policy) } : status;
}

export const isOverdue = ({ status, now }: GuestSnapshot): boolean => now >= Date.parse(status.deadline ?? '');

/** Who has said not to wait for the guest any longer, if anyone. No force applies to a VM that is to stay where it is. */
export function forceSourceOf(snapshot: GuestSnapshot): ForceSource | undefined {
  if (snapshot.maintenance.spec.action === 'DrainOnly') return undefined;
  if (snapshot.force) return 'Person';
  return snapshot.policy.drain.onTimeout === 'Force' && isOverdue(snapshot) ? 'Policy' : undefined;
}
