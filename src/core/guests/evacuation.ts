import { warn } from '../requests/findings';
import { DONE } from '../requests/waits';
import { confirmVM } from './checks';
import { hasCapksCordon, holdGuest } from './node-changes';
import { type GuestWait, theVM } from './snapshot';

/** KubeVirt's mark outlives the drain that set it, and would have the VM restarted ten minutes later. */
export const callOffEvacuation: GuestWait = (snapshot) => {
  const { vm, vmi, trigger, cause, hostIsClosed, cannotCancelEvacuations } = snapshot;
  const isAbandoned = trigger === 'Evacuation' && cause.hostWasClosed && !hostIsClosed;
  if (!isAbandoned || !vm || !vmi?.status?.evacuationNodeName) return DONE;
  if (cannotCancelEvacuations) return { ...DONE, warnings: [warn('EvacuationNotCancellable', theVM(snapshot))] };
  // Without the mark, nothing would show that the guest's cordon is CAPK's.
  const adoption = hasCapksCordon(snapshot) ? holdGuest(snapshot) : [];
  return { steps: [...adoption, { do: 'AskKubeVirt', vm, action: 'evacuate/cancel' }], checks: confirmVM(snapshot) };
};
