import { isDeleting, type Ref } from '../../api/object';
import type { NodeState } from '../../api/ours/pool-reasons';
import type { NodePoolReport, NodeReport, PoolReport, ReportStatus } from '../../api/ours/pools';
import type { Agent } from '../../api/upstream/agents';
import type { HostedCluster, Machine } from '../../api/upstream/hypershift';
import { toConditions, type Verdict } from '../requests/conditions';
import { hasExternalInfrastructure } from '../tenants/guest';
import { capacityOfAgent, hostnameOf } from './agents';
import { emptyingMessageOf } from './deletion';
import { isBeingDrained } from './left-behind';
import { nativeStallsOf } from './native-stalls';
import type { PoolSettings, PoolsSnapshot } from './objects';
import { agentNameOf, hasClaimed, isMismatched, isServing } from './ownership';
import {
  agentNamespaceOfPool,
  backingOf,
  freeServersOf,
  type PoolSource,
  providerOf,
  sourceOf,
  totalOf,
  virtualSizeOf,
} from './source';
import { listOf, quote } from './text';

const MAX_LISTED_NODES = 250;

function stateOf(machine: Machine): NodeState {
  if (isDeleting(machine)) return 'Deleting';
  if (!machine.status?.nodeRef) return 'Provisioning';
  return isServing(machine) ? 'Ready' : 'NotReady';
}

function drainOf(machine: Machine): NodeReport['drain'] {
  const since = machine.metadata.deletionTimestamp;
  return since && isBeingDrained(machine)
    ? { since, message: quote(emptyingMessageOf(machine)) || undefined }
    : undefined;
}

function serverOf({ namespace = '', name }: Ref, agent: Agent | undefined): NodeReport['server'] {
  const { manufacturer, productName } = agent?.status?.inventory?.systemVendor ?? {};
  const model = quote([manufacturer, productName].filter(Boolean).join(' ')) || undefined;
  return { namespace, name, hostname: (agent && quote(hostnameOf(agent))) || undefined, model };
}

function reportNode(machine: Machine, source: PoolSource, tenant: HostedCluster, snapshot: PoolsSnapshot): NodeReport {
  const { name, namespace = '' } = machine.metadata;
  const base = { machine: name, name: machine.status?.nodeRef?.name, state: stateOf(machine), drain: drainOf(machine) };
  if (source.nodePool.spec.platform.type === 'KubeVirt') {
    const vm = { namespace, name: machine.spec.infrastructureRef.name ?? name };
    const vmi = snapshot.management.vmis.get(vm);
    const isHere = vmi !== undefined || (machine.spec.providerID !== undefined && !hasExternalInfrastructure(tenant));
    return { ...base, vm: isHere ? vm : undefined, host: vmi?.status?.nodeName, capacity: virtualSizeOf(source) };
  }
  const member = backingOf(source)?.status?.members?.find((one) => one.machine === name);
  const inventory = agentNamespaceOfPool(source, tenant);
  const claimed = (): Agent | undefined =>
    snapshot.pools.agentsIn(inventory ?? '').find((one) => hasClaimed(machine, one));
  const agentName = agentNameOf(machine) ?? member?.agent ?? claimed()?.metadata.name;
  if (!agentName) return base;
  const ref = { namespace: inventory, name: agentName };
  const agent = snapshot.pools.agents.get(ref);
  const capacity = agent && capacityOfAgent(agent);
  if (!member?.vm) return { ...base, server: serverOf(ref, agent), capacity };
  const vm = { namespace: member.vm.namespace, name: member.vm.name };
  return { ...base, vm, host: snapshot.management.vmis.get(vm)?.status?.nodeName, capacity };
}

function reportPool(source: PoolSource, tenant: HostedCluster, snapshot: PoolsSnapshot): PoolReport {
  const backing = backingOf(source);
  const stalls = backing ? undefined : nativeStallsOf(source, tenant, snapshot);
  const stallOf = (machine: Machine): NodeReport['stall'] =>
    stalls?.get(machine) ?? backing?.status?.members?.find((one) => one.machine === machine.metadata.name)?.stall;
  const nodes = source.machines
    .map((machine) => ({ ...reportNode(machine, source, tenant, snapshot), stall: stallOf(machine) }))
    .toSorted((a, b) => a.machine.localeCompare(b.machine));
  const ready = nodes.filter(({ state }) => state === 'Ready');
  return {
    name: source.nodePool.metadata.name,
    provider: providerOf(source),
    hybrid: backing !== undefined,
    problem: isMismatched(source.nodePool, tenant, source.namesake) ? 'PlatformMismatch' : undefined,
    readyNodes: ready.length,
    totalNodes: nodes.length,
    freeServers: providerOf(source) === 'BareMetal' ? freeServersOf(source, tenant, snapshot).length : undefined,
    capacity: totalOf(ready.map(({ capacity }) => capacity)),
    nodes: nodes.slice(0, MAX_LISTED_NODES),
  };
}

function offerTo(tenant: HostedCluster, { virtualMachines, bareMetal }: PoolSettings): ReportStatus['hybrid'] {
  return tenant.spec.platform.type === 'Agent'
    ? { provider: 'KubeVirt', enabled: virtualMachines.enabled, namespaces: virtualMachines.namespaces }
    : { provider: 'BareMetal', enabled: bareMetal.enabled, namespaces: bareMetal.agentNamespaces };
}

function stalledVerdict(pools: PoolReport[]): Verdict {
  const [first] = pools.flatMap(({ name, nodes }) => nodes.flatMap(({ stall }) => (stall ? { name, ...stall } : [])));
  return first
    ? { holds: true, reason: first.reason, message: `${first.name}: ${first.message}` }
    : { holds: false, reason: 'NoStall', message: 'No node has stalled' };
}

export function reportStatus(report: NodePoolReport, tenant: HostedCluster, snapshot: PoolsSnapshot): ReportStatus {
  const { chart, now } = snapshot;
  const pools = snapshot.pools
    .nodePoolsOf(tenant.metadata)
    .map((nodePool) => reportPool(sourceOf(nodePool, snapshot), tenant, snapshot))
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
    conditions: toConditions(report, { Provisionable, Stalled: stalledVerdict(pools) }, now),
    pools,
    hybrid: offerTo(tenant, chart),
  };
}
