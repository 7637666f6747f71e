import { conditionOf, isDeleting } from '../../api/object';
import type { MemberStage, StallReason } from '../../api/ours/pool-reasons';
import type { Member } from '../../api/ours/pools';
import type { Agent } from '../../api/upstream/agents';
import type { Machine } from '../../api/upstream/hypershift';
import { toTimestamp } from '../objects/units';
import { isBound } from './agents';
import { emptyingMessageOf, isEmptied } from './deletion';
import { isServing } from './ownership';
import { listOf, quote } from './text';

type Cause = [reason: StallReason, detail?: string];

/** Where a member stands. `stall` is certain; `suspicion` is named only once the stage has lasted too long. */
export interface Standing {
  stage: MemberStage;
  stall?: Cause;
  suspicion?: Cause;
}

const STALL_TEXTS: Record<StallReason, [problem: string, remedy: string]> = {
  ImageNotReady: ['The discovery image is not ready', "Look at the pool's InfraEnv and its pull secret."],
  VirtualMachineNotRunning: ['The VM is not running', "Look at the VM's events and its DataVolumes."],
  VirtualMachineMissing: ['The VM was deleted', 'Delete the Machine, and another VM will be made.'],
  AgentNotRegistered: [
    'The VM runs, but no Agent has registered',
    "Check that the VM's network has DHCP and DNS, and reaches assisted-service.",
  ],
  AgentMismatch: [
    "The Agent with this VM's UUID does not match it, and was not approved",
    'Find out what registered it. Delete the VM to have another made.',
  ],
  AgentDisconnected: ['The Agent has stopped reporting', "Check the machine's power and network."],
  ValidationsFailing: ['The Agent fails validation', "Fix what the Agent's status.validationsInfo lists."],
  NoFreeServer: ['No matching server is free', "Approve more Agents, widen the NodePool's selector or scale it down."],
  ClaimedByOtherPool: [
    'Another pool has taken this VM',
    "Exclude guestdrain.io/pool-uid in that pool's selector, then delete its Machine.",
  ],
  InstallationFailed: ['The installation failed', 'Delete the Machine to try again.'],
  NodeNotReady: ['The node is not Ready', "Look at the Node's conditions in the tenant's cluster."],
  DrainBlocked: ['Cluster API cannot finish the drain', "Look at the tenant's PodDisruptionBudgets and stuck pods."],
  TenantUnreachable: ["The tenant's API server cannot be reached", "Check the tenant's control plane."],
  TakingTooLong: ['This stage is taking too long', "Look at the Machine's and the Agent's conditions."],
};

const MINUTES_ALLOWED: Record<MemberStage, number> = {
  Creating: 20,
  Booting: 15,
  Approving: 5,
  Claiming: 5,
  Installing: 45,
  Joining: 20,
  Initializing: 5,
  Ready: Infinity,
  Draining: 5,
  Releasing: 20,
  Removing: 10,
};

export const isLeaving = ({ stage }: Member): boolean => ['Draining', 'Releasing', 'Removing'].includes(stage);

const overdueAt = ({ stage, since }: Pick<Member, 'stage' | 'since'>): number =>
  Date.parse(since) + MINUTES_ALLOWED[stage] * 60_000;

/** When the next member's stage will have lasted too long. */
export const nextOverdue = (members: Member[]): number =>
  Math.min(...members.filter(({ stall }) => !stall).map(overdueAt));

export function toProgress(
  { stage, stall, suspicion = ['TakingTooLong'] }: Standing,
  previous: Pick<Member, 'stage' | 'since'> | undefined,
  now: number,
): Pick<Member, 'stage' | 'since' | 'stall'> {
  const since = previous?.stage === stage ? previous.since : toTimestamp(now);
  const [reason, words] = stall ?? (now >= overdueAt({ stage, since }) ? suspicion : []);
  if (!reason) return { stage, since, stall: undefined };
  const [problem, remedy] = STALL_TEXTS[reason];
  const detail = quote(words) || undefined;
  return { stage, since, stall: { reason, message: detail ? `${problem}: ${detail}` : problem, detail, remedy } };
}

export function agentTrouble(agent: Agent | undefined): Cause | undefined {
  const installed = conditionOf(agent, 'Installed');
  if (installed?.reason === 'InstallationFailed') return ['InstallationFailed', installed.message];
  if (conditionOf(agent, 'Connected')?.status === 'False') return ['AgentDisconnected'];
  const validations = Object.values(agent?.status?.validationsInfo ?? {}).flat();
  const failing = listOf(validations.filter(({ status }) => status === 'failure').map(({ id = '' }) => id));
  return failing && conditionOf(agent, 'Validated')?.status === 'False' ? ['ValidationsFailing', failing] : undefined;
}

/** From the moment that a Machine has claimed the Agent, VMs and servers go the same way. */
export function claimedStanding(machine: Machine, agent: Agent | undefined, previous: Member | undefined): Standing {
  const suspicion: Cause = ['TakingTooLong', agent?.status?.debugInfo?.state];
  if (isDeleting(machine)) {
    if (isEmptied(machine) || (agent && !isBound(agent))) return { stage: 'Releasing', suspicion };
    return { stage: 'Draining', suspicion: ['DrainBlocked', emptyingMessageOf(machine)] };
  }
  if (isServing(machine)) return { stage: 'Ready' };
  if (!machine.spec.providerID) return { stage: 'Installing', stall: agentTrouble(agent), suspicion };
  const wasReady = previous?.stage === 'Ready' || previous?.stall?.reason === 'NodeNotReady';
  return { stage: 'Joining', stall: wasReady ? ['NodeNotReady'] : undefined, suspicion: ['NodeNotReady'] };
}
