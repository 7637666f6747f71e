import { type Agent, UNINITIALIZED_TAINT } from '../../api/upstream/agents';
import type { Machine, NodePool } from '../../api/upstream/hypershift';
import type { Node } from '../../api/upstream/kubernetes';
import { conditionOf, isDeleting } from '../../api/object';
import type { HybridNodePool, Member } from '../../api/ours/pools';
import { freeAgents } from './agents';
import { agentNameOf, hasClaimed, isServing } from './ownership';
import { claimedStanding, type Standing, toProgress } from './stages';

interface ServerPool {
  pool: HybridNodePool;
  /** The pool's own. */
  machines: Machine[];
  agents: Agent[];
  nodePool?: NodePool;
  /** The tenant's Nodes, if `needsGuest` asked for them and they could be read. */
  nodes?: Node[];
  unreachable?: string;
}

export interface ServerPlan {
  members: Member[];
  /** The KubeVirt cloud controller finds no VM for a server, and so never lifts its taint from these. */
  initialize: Node[];
}

const memberOf = (pool: HybridNodePool, { metadata }: Machine): Member | undefined =>
  pool.status?.members?.find(({ machine }) => machine === metadata.name);

const healthChangedAt = (machine: Machine): string | undefined =>
  conditionOf(machine, 'NodeHealthy')?.lastTransitionTime;

/** A Node that registers again is tainted again, and shows on the management side as a change of health. */
const isSettled = (pool: HybridNodePool, machine: Machine): boolean =>
  isServing(machine) && memberOf(pool, machine)?.verifiedAt === healthChangedAt(machine);

const installed = (machines: Machine[]): Machine[] =>
  machines.filter((machine) => !isDeleting(machine) && agentNameOf(machine));

export const needsGuest = (pool: HybridNodePool, machines: Machine[]): boolean =>
  installed(machines).some((machine) => !isSettled(pool, machine));

const nodeOf = (machine: Machine, nodes: Node[] = []): Node | undefined =>
  nodes.find(({ spec }) => spec?.providerID === machine.spec.providerID);

const isUninitialized = (node: Node): boolean =>
  node.spec?.taints?.some(({ key }) => key === UNINITIALIZED_TAINT) ?? false;

/** HyperShift taints a Node a moment after it joins. Until then only the cloud's taint keeps routers off it. */
const hasPoolTaints = ({ metadata, spec }: Node, nodePool: NodePool | undefined): boolean =>
  metadata.annotations?.['hypershift.openshift.io/labelsSynced'] !== undefined ||
  (nodePool?.spec.taints ?? []).every(({ key }) => spec?.taints?.some((taint) => taint.key === key));

export function planServerMembers(state: ServerPool, now: number): ServerPlan {
  const { pool, agents, nodePool, nodes, unreachable } = state;
  const machines = state.machines.toSorted((a, b) => a.metadata.name.localeCompare(b.metadata.name));
  let free = freeAgents(agents, nodePool?.spec.platform.agent?.agentLabelSelector).length;

  const members = machines.map((machine): Member => {
    const previous = memberOf(pool, machine);
    const agent = agents.find((one) => hasClaimed(machine, one) || one.metadata.name === agentNameOf(machine));
    const node = nodeOf(machine, nodes);
    const verified = isSettled(pool, machine) || (isServing(machine) && node !== undefined && !isUninitialized(node));

    let standing: Standing = claimedStanding(machine, agent, previous);
    if (standing.stage === 'Installing' && !agent) {
      standing = { stage: 'Claiming', stall: free-- > 0 ? undefined : ['NoFreeServer'] };
    } else if (standing.stage === 'Ready' && !verified) {
      standing = { stage: 'Initializing', stall: unreachable ? ['TenantUnreachable', unreachable] : undefined };
    }
    return {
      machine: machine.metadata.name,
      agent: agent?.metadata.name,
      node: machine.status?.nodeRef?.name,
      verifiedAt: verified ? healthChangedAt(machine) : undefined,
      ...toProgress(standing, previous, now),
    };
  });
  const initialize = installed(machines).flatMap((machine) => nodeOf(machine, nodes) ?? []);
  return { members, initialize: initialize.filter((node) => isUninitialized(node) && hasPoolTaints(node, nodePool)) };
}
