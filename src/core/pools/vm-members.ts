import { conditionOf, isDeleting, keyOf } from '../../api/object';
import type { HybridNodePool, Member } from '../../api/ours/pools';
import { type Agent, INFRA_ENV_LABEL, type InfraEnv } from '../../api/upstream/agents';
import type { Machine } from '../../api/upstream/hypershift';
import type { VirtualMachine, VirtualMachineInstance } from '../../api/upstream/kubevirt';
import { isBound } from './agents';
import { belongsTo, sharedNameOf } from './ownership';
import { agentTrouble, claimedStanding, type Standing, toProgress } from './stages';

/** What exists under the names that one stored member has. */
export interface Sighting {
  member: Member;
  vm?: VirtualMachine;
  vmi?: VirtualMachineInstance;
  agent?: Agent;
  /** The Machine of any pool that has claimed the Agent. */
  machine?: Machine;
  /** A guest maintenance has it, so being down is no fault. */
  inMaintenance?: boolean;
}

interface VirtualPool {
  pool: HybridNodePool;
  namespace: string;
  sightings: Sighting[];
  /** The pool's own. */
  machines: Machine[];
  infraEnv?: InfraEnv;
  /** False while the pool is being taken down, or its settings would make a useless VM. */
  mayGrow: boolean;
  tenantGone: boolean;
  newUUID: () => string;
}

export type MemberStep =
  | { do: 'CreateVM'; name: string; uuid: string; imageURL: string }
  | { do: 'Approve'; agent: Agent; hostname: string }
  | { do: 'Withdraw' | 'DeleteAgent'; agent: Agent }
  | { do: 'DeleteVM'; vm: VirtualMachine };

/** Where a member stands, and what takes it further. */
interface MemberPlan extends Standing {
  step?: MemberStep;
}

const BROKEN_VM = /Err|BackOff|Stopped|Paused/;

/** Drops whatever only shares a name with the member. */
function verified({ pool }: VirtualPool, { member, vm, vmi, ...rest }: Sighting): Sighting {
  const isOurs = member.vm?.uid ? vm?.metadata.uid === member.vm.uid : belongsTo(pool, vm);
  const uid = isOurs ? vm?.metadata.uid : member.vm?.uid;
  return {
    ...rest,
    member: { ...member, vm: member.vm && { ...member.vm, uid } },
    vm: isOurs ? vm : undefined,
    vmi: vmi?.metadata.ownerReferences?.some((owner) => owner.uid === uid) ? vmi : undefined,
  };
}

const bootedOurImage = (pool: HybridNodePool, agent: Agent): boolean =>
  agent.metadata.labels?.[INFRA_ENV_LABEL] === sharedNameOf(pool);

/** An Agent reports these itself, so a match shows only that it knows what readers of the VM know. */
function mismatchOf(pool: HybridNodePool, agent: Agent, vmi: VirtualMachineInstance): string | undefined {
  const { systemVendor, interfaces = [] } = agent.status?.inventory ?? {};
  const serial = vmi.spec.domain?.firmware?.serial;
  const mac = vmi.status?.interfaces?.[0]?.mac?.toLowerCase();
  if (!bootedOurImage(pool, agent)) return 'InfraEnv';
  if (!serial || systemVendor?.serialNumber !== serial) return 'serial';
  return mac && interfaces.some(({ macAddress }) => macAddress?.toLowerCase() === mac) ? undefined : 'MAC';
}

/** Whether a node may be running in it. The provider unbinds only after the drain. */
const isInUse = ({ tenantGone }: VirtualPool, { machine, agent }: Sighting): boolean =>
  machine !== undefined || (agent !== undefined && isBound(agent) && !tenantGone);

/** A released VM still holds its old node's credentials, so it is never offered again. */
const isSpent = ({ member, vm }: Sighting): boolean =>
  member.stage === 'Removing' ||
  member.machine !== undefined ||
  isDeleting(vm) ||
  (!vm && member.vm?.uid !== undefined);

function arriving({ pool, infraEnv, mayGrow }: VirtualPool, { member, vm, vmi, agent }: Sighting): MemberPlan {
  const name = member.vm?.name ?? '';
  if (!vm) {
    const image = conditionOf(infraEnv, 'ImageCreated');
    const imageURL = infraEnv?.status?.isoDownloadURL;
    if (image?.status === 'True' && imageURL) {
      return {
        stage: 'Creating',
        step: mayGrow ? { do: 'CreateVM', name, uuid: member.agent ?? '', imageURL } : undefined,
      };
    }
    const failed = image?.reason === 'ImageCreationError';
    return { stage: 'Creating', [failed ? 'stall' : 'suspicion']: ['ImageNotReady', image?.message] };
  }
  if (vmi?.status?.phase !== 'Running') {
    const state = vm.status?.printableStatus ?? '';
    // Every VM is Stopped for a moment before its first start.
    const broken = BROKEN_VM.test(state) && (state !== 'Stopped' || vm.spec.runStrategy !== 'Always');
    return { stage: 'Creating', [broken ? 'stall' : 'suspicion']: ['VirtualMachineNotRunning', state] };
  }
  if (!agent?.status?.inventory?.interfaces) return { stage: 'Booting', suspicion: ['AgentNotRegistered'] };
  if (agent.spec.approved && belongsTo(pool, agent)) return { stage: 'Claiming', stall: agentTrouble(agent) };
  const mismatch = mismatchOf(pool, agent, vmi);
  if (mismatch) return { stage: 'Approving', stall: ['AgentMismatch', mismatch] };
  return { stage: 'Approving', step: { do: 'Approve', agent, hostname: name } };
}

function working({ machines }: VirtualPool, { member, vm, agent, machine, inMaintenance }: Sighting): MemberPlan {
  if (!machine) return { stage: 'Releasing', suspicion: ['TakingTooLong', 'the Agent is bound, but has no Machine'] };
  const standing = claimedStanding(machine, agent, inMaintenance ? undefined : member);
  if (!machines.includes(machine)) return { ...standing, stall: ['ClaimedByOtherPool', keyOf(machine.metadata)] };
  // assisted-service reboots a released machine into discovery, where the provider could take it again.
  // Unbinding needs no approval, so that goes first.
  const departing = agent?.spec.approved && isDeleting(machine);
  if (vm) return { ...standing, step: departing ? { do: 'Withdraw', agent } : undefined };
  // Without its VM the Agent can never report that it is unbound, and the provider's hook would wait for that.
  const step: MemberStep | undefined = agent && isDeleting(machine) ? { do: 'DeleteAgent', agent } : undefined;
  return { ...standing, stall: ['VirtualMachineMissing'], step };
}

/** Undefined once nothing is left of the member. */
function leaving({ pool }: VirtualPool, { member, vm, vmi, agent }: Sighting): MemberPlan | undefined {
  const stage = 'Removing';
  if (member.stage !== stage) return { stage };
  const ours = agent && bootedOurImage(pool, agent) ? agent : undefined;
  // This write fails if the provider has just claimed the Agent, and once it succeeds nothing can.
  if (vm && ours?.spec.approved) return { stage, step: { do: 'Withdraw', agent: ours } };
  if (vm) return { stage, step: isDeleting(vm) ? undefined : { do: 'DeleteVM', vm } };
  // A VM that still runs would register again.
  if (vmi) return { stage };
  return ours && { stage, step: isDeleting(ours) ? undefined : { do: 'DeleteAgent', agent: ours } };
}

const headStart = ({ vm, agent }: Sighting): number => Number(vm !== undefined) + Number(agent?.spec.approved === true);

/** Keeps one VM for each Machine. A VM is created or removed only on a pass after its member says so. */
export function planVirtualMembers(state: VirtualPool, now: number): { members: Member[]; steps: MemberStep[] } {
  const { pool, namespace, machines, mayGrow, newUUID } = state;
  const sightings = state.sightings.map((sighting) => verified(state, sighting));
  const claimed = new Set(sightings.map(({ machine }) => machine));
  const waiting = machines.filter(
    (machine) => !isDeleting(machine) && !machine.spec.providerID && !claimed.has(machine),
  );
  const nameTaken = (index: number): boolean => state.sightings[index]?.vm !== sightings[index]?.vm;
  const spares = sightings
    .filter((sighting, index) => !isInUse(state, sighting) && !isSpent(sighting) && !nameTaken(index))
    .toSorted((a, b) => headStart(b) - headStart(a))
    .slice(0, waiting.length);

  const members: Member[] = [];
  const steps: MemberStep[] = [];
  for (const sighting of sightings) {
    const judge = isInUse(state, sighting) ? working : spares.includes(sighting) ? arriving : leaving;
    const plan = judge(state, sighting);
    if (!plan) continue;
    const { member, machine } = sighting;
    const node = machine?.status?.nodeRef?.name ?? member.node;
    members.push({
      ...member,
      machine: machine?.metadata.name ?? member.machine,
      node,
      ...toProgress(plan, member, now),
    });
    if (plan.step) steps.push(plan.step);
  }
  for (let missing = mayGrow ? waiting.length - spares.length : 0; missing > 0; missing--) {
    const agent = newUUID();
    const vm = { namespace, name: `${pool.metadata.name}-${agent.slice(0, 8)}` };
    members.push({ vm, agent, ...toProgress({ stage: 'Creating' }, undefined, now) });
  }
  return { members, steps };
}
