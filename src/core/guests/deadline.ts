import type { GuestStatus, Policy } from '../../api/ours/maintenance';
import { formatDuration, parseDuration, toTimestamp } from '../objects/units';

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

/** A drain that has no limit needs no more time. */
export function extendTimeout(policy: Policy, extendBy: string | undefined): Policy {
  const [timeoutMs, moreMs] = [parseDuration(policy.drain.timeout), parseDuration(extendBy ?? '')];
  if (!timeoutMs || !moreMs) return policy;
  return { ...policy, drain: { ...policy.drain, timeout: formatDuration(timeoutMs + moreMs) } };
}
