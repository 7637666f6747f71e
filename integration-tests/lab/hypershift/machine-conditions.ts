import type { Machine } from '../../../src/api/upstream/hypershift';
import type { Node } from '../../../src/api/upstream/kubernetes';
import { type Condition, conditionOf, hasCondition } from '../../../src/api/object';
import { condition, withConditions } from '../conditions';

/** Cluster API writes the conditions of both versions. As v1beta1 shows a Machine, the newer are in a field apart. */
interface Conditions {
  conditions: Condition[];
  v1beta2: { conditions: Condition[] };
}

function merged({ status }: Machine, older: Condition[], newer: Condition[]): Conditions {
  const { v1beta2 } = { ...status } as Partial<Conditions>;
  const complete = newer.map((entry) => ({ message: '', ...entry }));
  return {
    conditions: withConditions({ status }, older),
    v1beta2: { conditions: withConditions({ status: v1beta2 }, complete) },
  };
}

/** The v1beta2 conditions NodeReady and NodeHealthy. */
function nodeConditions(node: Node | undefined, hadNode: boolean): [Condition, Condition] {
  const both = (status: string, ready: string, healthy = ready): [Condition, Condition] => [
    { type: 'NodeReady', status, reason: ready },
    { type: 'NodeHealthy', status, reason: healthy },
  ];
  if (!node) return hadNode ? both('False', 'NodeDeleted') : both('Unknown', 'InspectionFailed');
  const status = conditionOf(node, 'Ready')?.status;
  if (status === 'True') return both(status, 'NodeReady', 'NodeHealthy');
  if (status === 'False') return both(status, 'NodeNotReady', 'NodeNotHealthy');
  return both('Unknown', 'NodeReadyUnknown', 'NodeHealthyUnknown');
}

/** Ready means only the infrastructure in v1beta1, and takes in the Node as well in v1beta2. */
export function livingConditions(machine: Machine, provisioned: boolean, node: Node | undefined): Conditions {
  const hadNode = machine.status?.nodeRef !== undefined;
  const healthy = hasCondition(node, 'Ready');
  const unhealthy = node ? 'NodeConditionsFailed' : hadNode ? 'NodeNotFound' : 'WaitingForNodeRef';
  const waiting = provisioned ? undefined : 'WaitingForInfrastructure';
  const [nodeReady, nodeHealthy] = nodeConditions(node, hadNode);
  const ready = provisioned && healthy;
  const unknown = provisioned && nodeHealthy.status === 'Unknown';
  return merged(
    machine,
    [
      condition('Ready', provisioned, waiting),
      condition('BootstrapReady', true),
      condition('InfrastructureReady', provisioned, waiting),
      condition('NodeHealthy', healthy, healthy ? undefined : unhealthy),
    ],
    [
      condition('Available', ready, ready ? 'Available' : 'NotReady'),
      unknown
        ? { type: 'Ready', status: 'Unknown', reason: 'ReadyUnknown' }
        : condition('Ready', ready, ready ? 'Ready' : 'NotReady'),
      condition('BootstrapConfigReady', true, 'DataSecretProvided'),
      condition('InfrastructureReady', provisioned, provisioned ? 'Ready' : 'NotReady'),
      nodeReady,
      nodeHealthy,
      condition('Deleting', false, 'NotDeleting'),
    ],
  );
}

export type DeletionStage =
  'DrainingNode' | 'WaitingForVolumeDetach' | 'WaitingForPreTerminateHook' | 'WaitingForInfrastructureDeletion';

/** v1beta1 has a condition for each stage. v1beta2 names the stage in the reason of Deleting. */
export const deletingConditions = (machine: Machine, stage: DeletionStage, older: Condition[]): Conditions =>
  merged(machine, older, [
    condition('Available', false, 'NotReady'),
    condition('Ready', false, 'NotReady'),
    condition('Deleting', true, stage, older.at(-1)?.message),
  ]);
