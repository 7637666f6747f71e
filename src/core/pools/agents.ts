import { type Agent, CLAIM_LABEL, CLAIM_NAMESPACE_ANNOTATION } from '../../api/upstream/agents';
import type { LabelSelector } from '../../api/upstream/kubernetes';
import { hasCondition, type Ref } from '../../api/object';
import { type BareMetalSettings, type Capacity, POOL_UID_LABEL, type ServerChoice } from '../../api/ours/pools';
import { matchesLabels } from '../objects/selectors';
import { quote } from './text';

const MAX_LISTED_SERVERS = 50;

/** NVIDIA, AMD and Habana. Other display controllers are nearly always a server's console. */
const ACCELERATOR_VENDORS = ['10de', '1002', '1da3'];

export const hostnameOf = (agent: Agent): string | undefined =>
  agent.spec.hostname || agent.status?.inventory?.hostname;

export const serverNameOf = (agent: Agent): string => hostnameOf(agent) ?? agent.metadata.name;

/** The name of each GPU. */
export const gpusOf = (agent: Agent): string[] =>
  (agent.status?.inventory?.gpus ?? [])
    .filter(({ vendorID = '' }) => ACCELERATOR_VENDORS.includes(vendorID.toLowerCase()))
    .map(({ name, vendor }) => name ?? vendor ?? 'GPU');

export function capacityOfAgent(agent: Agent): Capacity | undefined {
  const { cpu, memory } = agent.status?.inventory ?? {};
  if (!cpu?.count || !memory?.physicalBytes) return undefined;
  return { cpu: cpu.count, memory: memory.physicalBytes, gpus: gpusOf(agent).length };
}

/** The AgentMachine that has claimed it. */
export function claimOf({ metadata }: Agent): Ref | undefined {
  const name = metadata.labels?.[CLAIM_LABEL];
  return name ? { namespace: metadata.annotations?.[CLAIM_NAMESPACE_ANNOTATION], name } : undefined;
}

export const isBound = (agent: Agent): boolean => Boolean(claimOf(agent) ?? agent.spec.clusterDeploymentName);

/** The Agents that the provider would give to a pool with this selector. */
export const freeAgents = (agents: Agent[], selector: LabelSelector = {}): Agent[] =>
  agents.filter(
    (agent) =>
      agent.spec.approved &&
      !isBound(agent) &&
      hasCondition(agent, 'Connected') &&
      hasCondition(agent, 'Validated') &&
      matchesLabels(selector, agent.metadata.labels),
  );

/** The provider takes whichever it lists first, so no more than the candidates can be named. */
export function choiceAmong(free: Agent[], needed: number): ServerChoice | undefined {
  const names = free
    .map((agent) => quote(serverNameOf(agent)))
    .sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
  return needed > 0 ? { needed, free: free.length, names: names.slice(0, MAX_LISTED_SERVERS) } : undefined;
}

/** The user's selector, narrowed so that a pool of servers never takes another pool's VMs. */
export const serverSelector = (selector: BareMetalSettings['agentSelector'] = {}): LabelSelector => ({
  ...selector,
  matchExpressions: [...(selector.matchExpressions ?? []), { key: POOL_UID_LABEL, operator: 'DoesNotExist' }],
});
