import {
  AgentClusters,
  Agents,
  CLAIM_LABEL,
  DELETE_MACHINE_ANNOTATION,
  InfraEnvs,
} from '../../../src/api/upstream/agents';
import { Machines, NodePools } from '../../../src/api/upstream/hypershift';
import { RoleBindings, ServiceAccounts } from '../../../src/api/upstream/infrastructure';
import { ConfigMaps, Deployments, Nodes, Pods } from '../../../src/api/upstream/kubernetes';
import { VirtualMachines } from '../../../src/api/upstream/kubevirt';
import { keyOf, type Resource } from '../../../src/api/object';
import {
  HybridNodePools,
  NodePoolMoves,
  NodePoolReports,
  POOL_UID_LABEL,
  PROVIDER_LABEL,
} from '../../../src/api/ours/pools';
import { eventually, type Lab, pod } from '../support';

export const inClusters = (name: string) => ({ namespace: 'clusters', name });

export const vmPool = (spec = {}, kubeVirt = {}) => ({
  metadata: inClusters('vms'),
  spec: {
    clusterName: 'tenant-c',
    provider: 'KubeVirt',
    kubeVirt: { namespace: 'pool-vms', network: 'pool-vms/machine-net', ...kubeVirt },
    ...spec,
  },
});

export const serverPool = (spec = {}, matchLabels = {}) => ({
  metadata: inClusters('servers'),
  spec: {
    clusterName: 'tenant-b',
    provider: 'BareMetal',
    bareMetal: { agentNamespace: 'inventory', agentSelector: { matchLabels } },
    ...spec,
  },
});

/** What a scenario asks about pools and moves. */
export class Pools {
  constructor(private readonly lab: Lab) {}

  async add(manifest: { metadata: { name: string } }) {
    await this.lab.management.create(HybridNodePools, manifest);
  }

  /** Waits for a status of the current spec that `accept` likes. */
  reaches(name: string, accept: (status) => unknown) {
    return this.statusOf(HybridNodePools, name, accept);
  }

  hasReady(name: string, count: number) {
    return this.reaches(name, ({ phase, readyMembers }) => phase === 'Ready' && readyMembers === count);
  }

  stalls(name: string, reason: string) {
    return this.reaches(name, ({ members }) => members.some(({ stall }) => stall?.reason === reason));
  }

  scale(name: string, replicas: number) {
    return this.lab.management.kubectl('scale', 'nodepool', name, '-n', 'clusters', `--replicas=${replicas}`);
  }

  async remove(name: string, kind: Resource = HybridNodePools) {
    await this.lab.management.delete(kind, inClusters(name));
    await eventually(`${name} to go`, async () => !(await this.lab.management.find(kind, inClusters(name))));
  }

  async move(name: string, spec: object) {
    await this.lab.management.create(NodePoolMoves, { metadata: inClusters(name), spec });
  }

  async editMove(name: string, spec: object) {
    await this.lab.management.patch(NodePoolMoves, inClusters(name), { spec });
  }

  moveReaches(name: string, phase: string) {
    return this.statusOf(NodePoolMoves, name, (status) => status.phase === phase);
  }

  moveWaitsFor(name: string, reason: string) {
    return this.statusOf(NodePoolMoves, name, ({ blockers }) => blockers.some((blocker) => blocker.reason === reason));
  }

  /** Runs a pod on the node that never stops, and returns the function that lets it go. */
  async linger(tenant: string, node: string) {
    const guest = this.lab.guest(tenant);
    const ref = { namespace: 'default', name: `lingering-${node}` };
    await guest.run(pod({ ...ref, node, faults: { 'stop-after': 'never' } }));
    return () => guest.fault(Pods, ref, { 'stop-after': '0s' });
  }

  replicas(...names: string[]) {
    return Promise.all(names.map(async (name) => (await this.nodePool(name)).spec.replicas));
  }

  nodePool(name: string) {
    return this.lab.management.get(NodePools, inClusters(name));
  }

  async machinesOf(pool: string) {
    return (await this.lab.management.list(Machines)).filter(({ metadata }) => metadata.name.startsWith(`${pool}-`));
  }

  async report(tenant: string, pool: string) {
    const { status } = await this.lab.management.get(NodePoolReports, inClusters(tenant));
    return status?.pools?.find(({ name }) => name === pool);
  }

  async nodeNames(tenant: string) {
    return (await this.lab.guest(tenant).list(Nodes)).map(({ metadata }) => metadata.name);
  }

  /** Everything on the management cluster that a pool made. */
  async made() {
    const labelled = async (labelSelector: string, ...kinds: Resource[]) => {
      const lists = kinds.map(async (kind) =>
        (await this.lab.management.list(kind, { labelSelector })).map(
          ({ metadata }) => `${kind.kind} ${keyOf(metadata)}`,
        ),
      );
      return (await Promise.all(lists)).flat();
    };
    return [
      ...(await labelled(POOL_UID_LABEL, NodePools, InfraEnvs, VirtualMachines, ConfigMaps, Agents)),
      ...(await labelled(PROVIDER_LABEL, AgentClusters, Deployments, ServiceAccounts, RoleBindings)),
    ];
  }

  async claimedServers() {
    return (await this.lab.management.list(Agents, { labelSelector: `hardware,${CLAIM_LABEL}` })).length;
  }

  /** What the lab looks for, and Cluster API's own mark on the Machines that a move chose. */
  async leftovers() {
    const marked = (await this.lab.management.list(Machines)).filter(
      ({ metadata }) => metadata.annotations?.[DELETE_MACHINE_ANNOTATION],
    );
    return [...(await this.lab.leftovers()), ...marked.map(({ metadata }) => `Machine ${metadata.name}: chosen`)];
  }

  private statusOf(kind: Resource, name: string, accept: (status) => unknown) {
    return eventually(`${kind.kind} ${name} to satisfy ${accept}`, async () => {
      const { metadata, status } = await this.lab.management.get(kind, inClusters(name));
      return status?.observedGeneration === metadata.generation && !!accept(status) && status;
    });
  }
}

export const resultsOf = ({ checks }) => Object.fromEntries(checks.map(({ id, result }) => [id, result]));
