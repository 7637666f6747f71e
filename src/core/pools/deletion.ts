import { AGENT_MACHINE_HOOK } from '../../api/upstream/agents';
import type { Machine } from '../../api/upstream/hypershift';
import { conditionOf } from '../../api/object';

// Cluster API v1beta1 gives each step of a Machine's deletion a condition. v1beta2 has one, Deleting, whose reason
// names the step.

const EMPTYING_CONDITIONS = ['PreDrainDeleteHookSucceeded', 'DrainingSucceeded', 'VolumeDetachSucceeded'];
const EMPTYING_REASONS = ['WaitingForPreDrainHook', 'DrainingNode', 'WaitingForVolumeDetach'];
const EMPTIED_REASONS = [
  'WaitingForPreTerminateHook',
  'WaitingForInfrastructureDeletion',
  'WaitingForBootstrapDeletion',
  'DeletingNode',
  'DeletionCompleted',
];

/** Cluster API has finished with the pods and volumes of the Machine's node. */
export const isEmptied = (machine: Machine): boolean =>
  conditionOf(machine, 'PreTerminateDeleteHookSucceeded') !== undefined ||
  EMPTIED_REASONS.includes(conditionOf(machine, 'Deleting')?.reason ?? '');

/** What Cluster API says that it is waiting for until then. */
export const emptyingMessageOf = ({ status }: Machine): string | undefined =>
  status?.conditions?.find(({ type, status, reason = '' }) =>
    type === 'Deleting' ? EMPTYING_REASONS.includes(reason) : EMPTYING_CONDITIONS.includes(type) && status === 'False',
  )?.message;

/** Only the Agent provider takes this hook off, and the Machine cannot go until it has. */
export const hasProviderHook = ({ metadata }: Machine): boolean =>
  metadata.annotations?.[AGENT_MACHINE_HOOK] !== undefined;
