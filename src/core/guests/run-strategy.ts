import { isDeleting } from '../../api/object';
import type { TreatmentAction } from '../../api/ours/reasons';
import { hasQueued, runStrategyOf } from '../objects/vms';
import type { Decision, Step } from './decision';
import type { GuestSnapshot } from './snapshot';

/**
 * Under Manual a VM stays down without its Machine being declared terminal, which a finished instance does under
 * Halted, Once and RerunOnFailure. Returns nothing once the instance can safely be deleted.
 */
export function prepareShutdown({ vm, status }: GuestSnapshot, action: TreatmentAction): Decision | undefined {
  if (!vm || isDeleting(vm) || !status.prior) return undefined;
  const runStrategy = runStrategyOf(vm);
  if (runStrategy === 'Always' && action === 'Restart') return undefined;
  if (runStrategy !== 'Manual') {
    return {
      phase: 'Draining',
      notes: { prior: { ...status.prior, runStrategy, usesRunning: vm.spec.running !== undefined || undefined } },
      steps: [{ do: 'SetRunStrategy', vm, spec: { runStrategy: 'Manual', running: null } }],
    };
  }
  // A restart that was held earlier has left a Start in the queue, which would undo the stop.
  if (action === 'Stop' && hasQueued(vm, 'Start')) {
    return { phase: 'Draining', steps: [{ do: 'AskKubeVirt', vm, action: 'stop' }] };
  }
  return undefined;
}

/** Unless someone has chosen another since we switched it. */
export function restoreRunStrategy({ vm, vmi, status: { prior, treatment } }: GuestSnapshot): Step[] {
  if (!vm || !prior?.runStrategy || isDeleting(vm) || runStrategyOf(vm) !== 'Manual') return [];
  // KubeVirt takes a change to RerunOnFailure for a start, and this VM's owner stopped it.
  const wouldStart = prior.runStrategy === 'RerunOnFailure' && treatment?.reason === 'StopRequested' && !vmi;
  const spec = prior.usesRunning
    ? { runStrategy: null, running: prior.runStrategy === 'Always' }
    : { runStrategy: wouldStart ? 'Halted' : prior.runStrategy, running: null };
  return [{ do: 'SetRunStrategy', vm, spec }];
}

/** For a VM that has no live instance. Always starts it by itself; Manual has to be asked. */
export function startVM(snapshot: GuestSnapshot): Step[] {
  const { vm } = snapshot;
  const restore = restoreRunStrategy(snapshot);
  if (restore.length > 0 || !vm || hasQueued(vm, 'Start')) return restore;
  return ['Manual', 'RerunOnFailure'].includes(runStrategyOf(vm)) ? [{ do: 'AskKubeVirt', vm, action: 'start' }] : [];
}
