import { type Machine, Machines, NODE_POOL_KEY, NodePools } from '../../../src/api/upstream/hypershift';
import { type Node, Nodes, type Pod } from '../../../src/api/upstream/kubernetes';
import {
  type Condition,
  conditionOf,
  hasCondition,
  isDeleting,
  type Ref,
  type Resource,
} from '../../../src/api/object';
import type { Cluster } from '../cluster';
import { condition } from '../conditions';
import { parseDelay } from '../faults';
import { AgentMachines, CapiClusters, type InfrastructureMachine, KubevirtMachines } from '../kinds';
import { attachableVolumes } from '../kubelet/pod-state';
import { Drainer, podsToDrain } from '../neighbours/drain';
import { type Tenant, tenantIn, type World } from '../world';
import { deletingConditions, type DeletionStage, livingConditions } from './machine-conditions';
import { poolOf } from './machine-templates';

export const MACHINE_FINALIZER = 'machine.cluster.x-k8s.io';
export const HOOK_PREFIX = 'pre-terminate.delete.hook.machine.cluster.x-k8s.io';
export const NO_DRAIN_ANNOTATION = 'machine.cluster.x-k8s.io/exclude-node-draining';
const SYNCED_ANNOTATION = 'hypershift.openshift.io/labelsSynced';
const RELIST_MS = 1_000;

const infrastructureKind = ({ spec }: Machine): Resource<InfrastructureMachine> =>
  spec.infrastructureRef.kind === AgentMachines.kind ? AgentMachines : KubevirtMachines;

const infrastructureRef = ({ metadata, spec }: Machine): Ref => ({
  namespace: metadata.namespace,
  name: spec.infrastructureRef.name ?? '',
});

export function nodeOf({ spec }: Machine, tenant: Tenant | undefined): Node | undefined {
  const nodes = spec.providerID ? tenant?.cluster.cache(Nodes).list() : [];
  return nodes?.find((node) => node.spec?.providerID === spec.providerID);
}

/** Cluster API's Machine controller, and HyperShift's labelling of new Nodes. */
export class MachineController {
  private readonly cluster: Cluster;
  private readonly drainers: Map<Tenant, Drainer>;

  constructor(private readonly world: World) {
    this.cluster = world.management;
    this.drainers = new Map(world.tenants.map((tenant) => [tenant, new Drainer(tenant.cluster, 'system:admin')]));
    const owners = ({ metadata }: InfrastructureMachine): Ref[] =>
      (metadata.ownerReferences ?? []).map(({ name }) => ({ namespace: metadata.namespace, name }));
    const loop = this.cluster
      .control('machines', Machines, (machine) => (isDeleting(machine) ? this.tearDown(machine) : this.follow(machine)))
      .on(KubevirtMachines, owners)
      .on(AgentMachines, owners)
      .on(CapiClusters);
    for (const { cluster } of world.tenants) loop.on(Nodes, undefined, cluster);
  }

  private async follow(seen: Machine): Promise<undefined> {
    const { cluster } = this;
    const tenant = tenantIn(this.world, seen.metadata.namespace);
    if (!tenant) return;
    const { spec, status } = cluster.cache(infrastructureKind(seen)).get(infrastructureRef(seen)) ?? {};
    const ready = status?.ready === true;
    const machine = await cluster.update(Machines, seen, {
      spec: { providerID: ready ? spec?.providerID : undefined },
    });

    const node = nodeOf(machine, tenant);
    if (node) await this.label(node, machine, tenant);
    // Neither of these is ever cleared.
    const nodeName = node?.metadata.name ?? machine.status?.nodeRef?.name;
    const failureReason = status?.failureReason ?? machine.status?.failureReason;

    const provisioning = machine.spec.providerID ? 'Provisioned' : 'Provisioning';
    await cluster.setStatus(Machines, machine, {
      phase: failureReason ? 'Failed' : nodeName ? 'Running' : provisioning,
      nodeRef: nodeName && { apiVersion: 'v1', kind: 'Node', name: nodeName },
      infrastructureReady: ready,
      addresses: status?.addresses,
      failureReason,
      failureMessage: status?.failureMessage,
      ...livingConditions(machine, ready, node),
    });
  }

  private async label(node: Node, machine: Machine, { cluster }: Tenant): Promise<void> {
    if (node.metadata.annotations?.[SYNCED_ANNOTATION]) return;
    const pool = poolOf(machine);
    const { nodeLabels, taints = [] } = this.cluster.cache(NodePools).get(pool)?.spec ?? {};
    const existing = node.spec?.taints ?? [];
    await cluster.cache(Nodes).patch(node, {
      metadata: {
        labels: { ...nodeLabels, [NODE_POOL_KEY]: pool.name },
        annotations: { 'cluster.x-k8s.io/machine': machine.metadata.name, [SYNCED_ANNOTATION]: 'true' },
      },
      spec: { taints: [...existing, ...taints.filter(({ key }) => !existing.some((taint) => taint.key === key))] },
    });
  }

  private async tearDown(seen: Machine): Promise<number | undefined> {
    const { cluster } = this;
    const passed: Condition[] = [];
    const report = (stage: DeletionStage, ...failing: Condition[]): Promise<Machine> =>
      cluster.setStatus(Machines, seen, {
        phase: 'Deleting',
        ...deletingConditions(seen, stage, [...passed, ...failing]),
      });

    const tenant = tenantIn(this.world, seen.metadata.namespace);
    const node = nodeOf(seen, tenant);
    const owner = cluster.cache(CapiClusters).get({ namespace: tenant?.namespace, name: seen.spec.clusterName });
    const tenantStays = owner && !isDeleting(owner);
    if (tenant && node && tenantStays && !hasCondition(seen, 'VolumeDetachSucceeded')) {
      const wait = await this.drain(seen, node, tenant);
      if (wait) {
        await report('DrainingNode', condition('DrainingSucceeded', false, 'Draining'));
        return wait;
      }
      passed.push(condition('DrainingSucceeded', true));
      if (hasCondition(node, 'Ready') && volumesRemain(node, tenant)) {
        return void (await report(
          'WaitingForVolumeDetach',
          condition('VolumeDetachSucceeded', false, 'WaitingForVolumeDetach'),
        ));
      }
      passed.push(condition('VolumeDetachSucceeded', true));
    }

    if (Object.keys(seen.metadata.annotations ?? {}).some((key) => key.startsWith(HOOK_PREFIX))) {
      return void (await report(
        'WaitingForPreTerminateHook',
        condition('PreTerminateDeleteHookSucceeded', false, 'WaitingExternalHook'),
      ));
    }
    passed.push(condition('PreTerminateDeleteHookSucceeded', true));
    const machine = await report('WaitingForInfrastructureDeletion');

    const infrastructure = await cluster.lookUp(infrastructureKind(machine), infrastructureRef(machine));
    if (infrastructure)
      return void (await cluster.client.delete(infrastructureKind(machine), infrastructureRef(machine)));
    if (node) await tenant?.cluster.client.delete(Nodes, { name: node.metadata.name });
    await cluster.setFinalizer(Machines, machine, MACHINE_FINALIZER, false);
  }

  private async drain(machine: Machine, node: Node, tenant: Tenant): Promise<number> {
    if (machine.metadata.annotations?.[NO_DRAIN_ANNOTATION] !== undefined) return 0;
    const pool = this.cluster.cache(NodePools).get(poolOf(machine));
    const timeout = parseDelay(pool?.spec.nodeDrainTimeout ?? '0');
    if (!this.cluster.remaining(machine, 'drain timeout', timeout || Infinity)) return 0;
    const unreachable = conditionOf(node, 'Ready')?.status === 'Unknown';
    const isIgnored = (pod: Pod): boolean =>
      pod.metadata.labels?.['cluster.x-k8s.io/drain'] === 'skip' || (unreachable && isDeleting(pod));
    const drainer = this.drainers.get(tenant);
    if (!drainer) return 0;
    const { name } = node.metadata;
    const { waitMs } = await drainer.drain(name, machine, isIgnored);
    if (waitMs) return waitMs;
    // Unlike kubectl it lists the pods again at each look, so a pod that keeps coming back holds it for good.
    return (await podsToDrain(drainer.client, name)).every(isIgnored) ? 0 : RELIST_MS;
  }
}

/** Volumes of the pods that stay do not count. */
function volumesRemain(node: Node, { cluster, kubelets }: Tenant): boolean {
  const kept = kubelets.podsOn(node.metadata.name).flatMap((pod) => attachableVolumes(cluster, pod));
  return (node.status?.volumesAttached ?? []).some(
    ({ name }) => !kept.some(({ metadata }) => name.endsWith(metadata.name)),
  );
}
