import type { GuestMaintenance } from '../../api/ours/maintenance';
import { formatDuration, parseDuration } from '../../core/objects/units';
import { isAwaited } from '../../core/records/maintenance';

export const canBeExtended = (record: GuestMaintenance): boolean =>
  isAwaited(record) && record.status?.phase === 'Draining' && record.status.deadline !== undefined;

/** `spec.extendBy` is the whole extension. Time that is added to a deadline in the past counts from now. */
export function extensionOf({ spec, status }: GuestMaintenance, more: string, now: number): string {
  const overdueMs = Math.max(0, now - Date.parse(status?.deadline ?? '')) || 0;
  return formatDuration((parseDuration(spec.extendBy ?? '') ?? 0) + overdueMs + (parseDuration(more) ?? 0));
}
