import type { Agent } from '../../api/agents';
import type { HostedCluster, Machine, NodePool } from '../../api/hypershift';
import type { VirtualMachineInstance } from '../../api/kubevirt';
import { isDeleting, type Ref } from '../../api/object';
import type { NodeState, Provider } from '../../api/pool-reasons';
import type { Capacity, HybridNodePool, NodePoolReport, NodeReport, PoolReport, ReportStatus } from '../../api/pools';
import { toConditions } from '../conditions';
import { hasExternalInfrastructure } from '../guest';
import { parseQuantity } from '../units';
import { capacityOfAgent, hostnameOf } from './agents';
import { agentNameOf, belongsTo, isMismatched, isServing } from './ownership';
import { agentNamespaceOf, type PoolSettings } from './preflight';
import { listOf, quote } from './text';

export interface PoolSource {
  nodePool: NodePool;
  /** The HybridNodePool of the same name, whether or not it backs this one. */
  namesake?: HybridNodePool;
  machines: Machine[];
}

export interface Lookups {
  vmi: (ref: Ref) => VirtualMachineInstance | undefined;
  agent: (ref: Ref) => Agent | undefined;
}

const MAX_LISTED_NODES = 250;

export const totalOf = (sizes: (Capacity | undefined)[]): Capacity => ({
  cpu: sizes.reduce((sum, size) => sum + (size?.cpu ?? 0), 0),
  memory: sizes.reduce((sum, size) => sum + (size?.memory ?? 0), 0),
  gpus: sizes.reduce((sum, size) => sum + (size?.gpus ?? 0), 0),
});

const bytesOf = (quantity: string | number): number => Math.round(parseQuantity(String(quantity)) ?? 0);

const backingOf = ({ nodePool, namesake }: PoolSource): HybridNodePool | undefined =>
  belongsTo(namesake, nodePool) ? namesake : undefined;

export const providerOf = (source: PoolSource): Provider =>
  backingOf(source)?.spec.provider ?? (source.nodePool.spec.platform.type === 'KubeVirt' ? 'KubeVirt' : 'BareMetal');

/** The size of the next VM that the pool makes. Servers have no one size. */
export function virtualSizeOf(source: PoolSource): Capacity | undefined {
  const hybrid = backingOf(source)?.spec.kubeVirt;
  if (hybrid) return { cpu: hybrid.cores, memory: bytesOf(hybrid.memory), gpus: 0 };
  const { type, kubevirt: { compute, hostDevices = [] } = {} } = source.nodePool.spec.platform;
  if (type !== 'KubeVirt') return undefined;
  const gpus = hostDevices.reduce((sum, { count = 1 }) => sum + count, 0);
  return { cpu: compute?.cores ?? 2, memory: bytesOf(compute?.memory ?? '8Gi'), gpus };
}

export function agentNamespaceOfPool(source: PoolSource, tenant: HostedCluster): string | undefined {
  const backing = backingOf(source);
  return backing ? agentNamespaceOf(backing, tenant) : tenant.spec.platform.agent?.agentNamespace;
}

function stateOf(machine: Machine): NodeState {
  if (isDeleting(machine)) return 'Deleting';
  if (!machine.status?.nodeRef) return 'Provisioning';
  return isServing(machine) ? 'Ready' : 'NotReady';
}

function serverOf({ namespace = '', name }: Ref, agent: Agent | undefined): NodeReport['server'] {
  const { manufacturer, productName } = agent?.status?.inventory?.systemVendor ?? {};
  const model = quote([manufacturer, productName].filter(Boolean).join(' ')) || undefined;
  return { namespace, name, hostname: (agent && quote(hostnameOf(agent))) || undefined, model };
}

function reportNode(machine: Machine, source: PoolSource, tenant: HostedCluster, find: Lookups): NodeReport {
  const { name, namespace = '' } = machine.metadata;
  const base = { machine: name, name: machine.status?.nodeRef?.name, state: stateOf(machine) };
  if (source.nodePool.spec.platform.type === 'KubeVirt') {
    const vm = { namespace, name: machine.spec.infrastructureRef.name ?? name };
    const vmi = find.vmi(vm);
    const isHere = vmi !== undefined || (machine.spec.providerID !== undefined && !hasExternalInfrastructure(tenant));
    return { ...base, vm: isHere ? vm : undefined, host: vmi?.status?.nodeName, capacity: virtualSizeOf(source) };
  }
  const member = backingOf(source)?.status?.members?.find((one) => one.machine === name);
  const agentName = agentNameOf(machine) ?? member?.agent;
  if (!agentName) return base;
  const ref = { namespace: agentNamespaceOfPool(source, tenant), name: agentName };
  const agent = find.agent(ref);
  const capacity = agent && capacityOfAgent(agent);
  if (!member?.vm) return { ...base, server: serverOf(ref, agent), capacity };
  const vm = { namespace: member.vm.namespace, name: member.vm.name };
  return { ...base, vm, host: find.vmi(vm)?.status?.nodeName, capacity };
}

function reportPool(source: PoolSource, tenant: HostedCluster, find: Lookups): PoolReport {
  const nodes = source.machines
    .map((machine) => reportNode(machine, source, tenant, find))
    .toSorted((a, b) => a.machine.localeCompare(b.machine));
  const ready = nodes.filter(({ state }) => state === 'Ready');
  return {
    name: source.nodePool.metadata.name,
    provider: providerOf(source),
    hybrid: backingOf(source) !== undefined,
    problem: isMismatched(source.nodePool, tenant, source.namesake) ? 'PlatformMismatch' : undefined,
    readyNodes: ready.length,
    totalNodes: nodes.length,
    capacity: totalOf(ready.map(({ capacity }) => capacity)),
    nodes: nodes.slice(0, MAX_LISTED_NODES),
  };
}

function offerTo(tenant: HostedCluster, { virtualMachines, bareMetal }: PoolSettings): ReportStatus['hybrid'] {
  return tenant.spec.platform.type === 'Agent'
    ? { provider: 'KubeVirt', enabled: virtualMachines.enabled, namespaces: virtualMachines.namespaces }
    : { provider: 'BareMetal', enabled: bareMetal.enabled, namespaces: bareMetal.agentNamespaces };
}

export function reportStatus(
  report: NodePoolReport,
  {
    tenant,
    sources,
    find,
    chart,
  }: { tenant: HostedCluster; sources: PoolSource[]; find: Lookups; chart: PoolSettings },
  now: number,
): ReportStatus {
  const pools = sources
    .map((source) => reportPool(source, tenant, find))
    .toSorted((a, b) => a.name.localeCompare(b.name));
  const stuck = listOf(pools.filter(({ problem }) => problem).map(({ name }) => name));
  const Provisionable = {
    holds: !stuck,
    reason: stuck ? 'PlatformMismatch' : 'Provisionable',
    message: stuck
      ? `HyperShift provisions only ${tenant.spec.platform.type} NodePools here; replace ${stuck} with a HybridNodePool`
      : 'Every NodePool has a provider',
  };
  return {
    observedGeneration: report.metadata.generation,
    conditions: toConditions(report, { Provisionable }, now),
    pools,
    hybrid: offerTo(tenant, chart),
  };
}
