import { isDeleting } from '../../api/object';
import { hasQueued, runStrategyOf } from '../objects/vms';
import { DONE } from '../requests/waits';
import { confirmInstance } from './checks';
import type { GuestProgress, GuestSnapshot, GuestWait } from './snapshot';
import type { GuestStep } from './steps';

/**
 * Under Manual a VM stays down without its Machine being declared terminal, which a finished instance does under
 * Halted, Once and RerunOnFailure. Done once the instance can safely be deleted.
 */
export function prepareShutdown({ vm, status }: GuestSnapshot, action: 'Restart' | 'Stop'): GuestProgress {
  if (!vm || isDeleting(vm) || !status.prior) return DONE;
  const runStrategy = runStrategyOf(vm);
  if (runStrategy === 'Always' && action === 'Restart') return DONE;
  if (runStrategy !== 'Manual') {
    return {
      notes: { prior: { ...status.prior, runStrategy, usesRunning: vm.spec.running !== undefined || undefined } },
      steps: [{ do: 'SetRunStrategy', vm, spec: { runStrategy: 'Manual', running: null } }],
    };
  }
  // A restart that was held earlier has left a Start in the queue, which would undo the stop.
  return action === 'Stop' && hasQueued(vm, 'Start') ? { steps: [{ do: 'AskKubeVirt', vm, action: 'stop' }] } : DONE;
}

export const awaitSafeRunStrategy: GuestWait = (snapshot) => {
  const { action } = snapshot.status.treatment ?? {};
  return action === 'Restart' || action === 'Stop' ? prepareShutdown(snapshot, action) : DONE;
};

/** Unless someone has chosen another since we switched it. */
export function restoreRunStrategy(snapshot: GuestSnapshot): GuestStep[] {
  const { vm, vmi } = snapshot;
  const { prior, treatment } = snapshot.status;
  if (!vm || !prior?.runStrategy || isDeleting(vm) || runStrategyOf(vm) !== 'Manual') return [];
  // KubeVirt takes a change to RerunOnFailure for a start, and this VM's owner stopped it.
  const wouldStart = prior.runStrategy === 'RerunOnFailure' && treatment?.reason === 'StopRequested' && !vmi;
  const spec = prior.usesRunning
    ? { runStrategy: null, running: prior.runStrategy === 'Always' }
    : { runStrategy: wouldStart ? 'Halted' : prior.runStrategy, running: null };
  // Its owner may have started it since. Once KubeVirt has done that, only the new instance shows it.
  const wouldStop = wouldStart || prior.runStrategy === 'Halted';
  return [...(wouldStop ? [confirmInstance(snapshot)] : []), { do: 'SetRunStrategy', vm, spec }];
}

/** For a VM that has no live instance. Always starts it by itself; Manual has to be asked. */
export function startVM(snapshot: GuestSnapshot): GuestStep[] {
  const { vm } = snapshot;
  const restore = restoreRunStrategy(snapshot);
  if (restore.length > 0 || !vm || hasQueued(vm, 'Start')) return restore;
  return ['Manual', 'RerunOnFailure'].includes(runStrategyOf(vm)) ? [{ do: 'AskKubeVirt', vm, action: 'start' }] : [];
}
