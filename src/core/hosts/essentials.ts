import { hasCondition } from '../../api/object';
import type { HostStatus } from '../../api/ours/maintenance';
import { needsAPerson } from '../requests/findings';

/** All that a step or a decision to power off depends on. */
export function hostEssentials(status: HostStatus): object {
  if (status.phase !== 'Running') return status;
  const { pods, drainProgress, message, guests, blockers = [], conditions, ...rest } = status;
  return {
    ...rest,
    blockers: blockers.filter(needsAPerson),
    operations: guests?.flatMap(({ maintenance }) => maintenance ?? []),
    verdicts: ['SafeToPowerOff', 'GuestsRecovered'].map((type) => hasCondition({ status }, type)),
  };
}
