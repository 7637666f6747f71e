// What ending a VM's maintenance would do. The console and the command line say it before they ask.

import type { GuestMaintenance } from '../../api/ours/maintenance';
import type { TreatmentReason, Trigger } from '../../api/ours/reasons';
import type { VirtualMachine } from '../../api/upstream/kubevirt';
import { isHalted } from '../objects/vms';

export type EndEffect =
  | 'NothingBegun'
  | 'DrainStops'
  /** The VM has been let go, so its guest is first brought back. */
  | 'MoveFinishes'
  | 'GuestReopens'
  | 'Starts'
  | 'StartsWithHost'
  /** Its owner stopped it, and only its owner starts it. */
  | 'StaysStopped';

const isWithheld = ({ status }: GuestMaintenance): boolean => ['Queued', 'Draining'].includes(status?.phase ?? '');

/** Without the VM, a stop that came after the drain may go unnoticed. */
export function effectOfEnding(record: GuestMaintenance, vm?: VirtualMachine): EndEffect {
  const { phase = 'Planned', treatment, prior } = record.status ?? {};
  if (phase === 'Planned') return 'NothingBegun';
  if (isWithheld(record)) return 'DrainStops';
  const isOwnersStop = treatment?.reason === 'StopRequested' && phase !== 'Recovering';
  if (isOwnersStop || isHalted(vm, prior?.runStrategy)) return 'StaysStopped';
  if (phase !== 'Held') return 'MoveFinishes';
  if (treatment?.action === 'DrainOnly') return 'GuestReopens';
  // Nothing else holds a VM that was to restart or migrate.
  if (treatment?.action !== 'Stop') return 'StaysStopped';
  return treatment.reason === 'PinnedToHost' ? 'StartsWithHost' : 'Starts';
}

export type StandingCause = Exclude<Trigger, 'Request' | 'Outside'>;

const OWNERS_WISHES: Partial<Record<TreatmentReason, StandingCause>> = {
  StopRequested: 'VMStop',
  RestartRequested: 'VMRestart',
  DeletionRequested: 'VMDeletion',
};

/** What would start the work again. Whatever began it, a stop, restart or deletion may be waiting for the same drain. */
export function standingCauseOf(record: GuestMaintenance): StandingCause | undefined {
  const { trigger = 'Request', treatment } = record.status ?? {};
  if (!isWithheld(record)) return undefined;
  const wish = treatment && trigger !== 'VMIDeletion' ? OWNERS_WISHES[treatment.reason] : undefined;
  return wish ?? (trigger === 'Request' || trigger === 'Outside' ? undefined : trigger);
}
