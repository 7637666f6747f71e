// Which of the waits in plan.ts apply.

import { isRunning } from '../objects/vms';
import type { GuestSnapshot } from './snapshot';

export const isOriginal = ({ vmi, status }: GuestSnapshot): boolean =>
  vmi !== undefined && vmi.metadata.uid === status.prior?.vmiUID;

/** Past this point there is nothing to cancel. A VM that is only drained never leaves, whatever its owner does to it. */
export function hasLeft(snapshot: GuestSnapshot): boolean {
  const { action, vmi, status } = snapshot;
  if (!status.prior || action === 'DrainOnly') return false;
  const hasMigrated =
    status.migrations !== undefined &&
    (vmi?.status?.nodeName !== status.fromHost || status.migrations.at(-1)?.phase === 'Succeeded');
  return !isOriginal(snapshot) || !isRunning(vmi) || hasMigrated;
}

export const hasOutcome = ({ status }: GuestSnapshot): boolean => status.outcome !== undefined;
export const hasYetToLeave = (snapshot: GuestSnapshot): boolean => !hasOutcome(snapshot) && !hasLeft(snapshot);
export const isAway = (snapshot: GuestSnapshot): boolean => !hasOutcome(snapshot) && hasLeft(snapshot);
/** Once it only waits for the workloads, a surge, a condition or a Manual that it finds is a later maintenance's. */
export const hasYetToGiveBack = ({ status }: GuestSnapshot): boolean => !status.prior?.backAt;
export const isQueued = ({ status }: GuestSnapshot): boolean => !status.prior;
export const isForced = ({ force }: GuestSnapshot): boolean => force !== undefined;
export const isUnforced = (snapshot: GuestSnapshot): boolean => !isForced(snapshot);
export const needsDrain = ({ status }: GuestSnapshot): boolean => status.treatment?.drainFirst === true;
