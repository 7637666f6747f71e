import { AgentClusters, Agents, CLAIM_LABEL, InfraEnvs } from '../../../src/api/agents';
import { Machines, NodePools } from '../../../src/api/hypershift';
import { RoleBindings, ServiceAccounts } from '../../../src/api/infrastructure';
import { ConfigMaps, Deployments, Nodes } from '../../../src/api/kubernetes';
import { VirtualMachines } from '../../../src/api/kubevirt';
import { keyOf, type Resource } from '../../../src/api/object';
import {
  HybridNodePools,
  NodePoolMoves,
  NodePoolReports,
  POOL_UID_LABEL,
  PROVIDER_LABEL,
} from '../../../src/api/pools';
import { eventually, type Lab } from '../support';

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

  /** Marks that should be gone, which a live pool's own label is not. */
  async leftovers() {
    return (await this.lab.leftovers()).filter((mark) => !mark.endsWith(POOL_UID_LABEL));
  }

  private statusOf(kind: Resource, name: string, accept: (status) => unknown) {
    return eventually(`${kind.kind} ${name} to satisfy ${accept}`, async () => {
      const { metadata, status } = await this.lab.management.get(kind, inClusters(name));
      return status?.observedGeneration === metadata.generation && !!accept(status) && status;
    });
  }
}

export const resultsOf = ({ checks }) => Object.fromEntries(checks.map(({ id, result }) => [id, result]));
