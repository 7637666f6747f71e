import type { StatusCondition } from '../../api/ours/maintenance';
import type { KubeObject } from '../../api/object';
import { toTimestamp } from '../objects/units';

export interface Verdict {
  /** Undefined while that is not known. */
  holds: boolean | undefined;
  reason: string;
  message: string;
}

/** Standard conditions that keep their transition time for as long as their status stays the same. */
export function toConditions(
  owner: KubeObject & { status?: { conditions?: StatusCondition[] } },
  verdicts: Record<string, Verdict>,
  now: number,
): StatusCondition[] {
  return Object.entries(verdicts).map(([type, { holds, reason, message }]) => {
    const status = holds === undefined ? 'Unknown' : holds ? 'True' : 'False';
    const previous = owner.status?.conditions?.find((old) => old.type === type && old.status === status);
    const lastTransitionTime = previous?.lastTransitionTime ?? toTimestamp(now);
    return { type, status, reason, message, lastTransitionTime, observedGeneration: owner.metadata.generation };
  });
}
