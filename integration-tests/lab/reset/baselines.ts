import {
  HostedClusters,
  MachineDrainRules,
  Machines,
  NetworkConfigs,
  NodePools,
} from '../../../src/api/upstream/hypershift';
import {
  DaemonSets,
  Deployments,
  Leases,
  type Node,
  Nodes,
  PersistentVolumeClaims,
  PersistentVolumes,
  PodDisruptionBudgets,
} from '../../../src/api/upstream/kubernetes';
import { POOL_LABEL } from '../../../src/api/ours/labels';
import type { KubeObject } from '../../../src/api/object';
import { PROVIDER_LABEL } from '../../../src/api/ours/pools';
import { isPlatformObject } from '../fixture/platform';
import { UNINITIALIZED_TAINT } from '../guests';
import {
  ClusterRoleBindings,
  Jobs,
  KubevirtMachines,
  NodeMaintenances,
  ReplicaSets,
  ResourceQuotas,
  RoleBindings,
  StatefulSets,
  ValidatingWebhooks,
} from '../kinds';
import type { Kubelets } from '../kubelet/kubelets';
import { Instances, Migrations, Vms } from '../kubevirt/types';
import { LEASE_NAMESPACE } from '../neighbours/medik8s';
import { PRODUCT_NAMESPACE } from '../product/chart';
import type { World } from '../world';
import { Baseline } from './baseline';

export type Enforcer = Pick<Baseline<KubeObject>, 'record' | 'enforce'>;

/** Kubernetes and the cloud controller lift their own taints. */
function openSpec({ spec = {} }: Node, original: Node): object {
  const { unschedulable: _cordon, taints = [], ...rest } = spec;
  const kept = taints.filter(
    ({ key }) =>
      /^node\.kubernetes\.io\/(not-ready|unreachable)$/.test(key) ||
      key === UNINITIALIZED_TAINT ||
      original.spec?.taints?.some((taint) => taint.key === key),
  );
  return { ...rest, taints: kept.length ? kept : undefined };
}

/** The product tidies up after its pools, and the lab reinstalls the product. */
const isNotOurs = ({ metadata }: KubeObject): boolean =>
  metadata.namespace !== PRODUCT_NAMESPACE &&
  ![POOL_LABEL, PROVIDER_LABEL].some((label) => metadata.labels?.[label]) &&
  metadata.labels?.['app.kubernetes.io/name'] !== 'guest-drain';

/** Puts back only the labels and annotations. */
const keepSpec = { restore: ({ spec }: { spec?: object }) => spec };

function inEveryCluster(kubelets: Kubelets, world: World): Enforcer[] {
  const { cluster } = kubelets;
  const omit = (object: KubeObject): boolean => world.hasPlainGuests && isPlatformObject(object);
  const workloads = { omit, sweep: isNotOurs, recreate: true, restore: true } as const;
  const extras = [ReplicaSets, Jobs, ResourceQuotas, RoleBindings, ClusterRoleBindings, ValidatingWebhooks];
  return [
    new Baseline(cluster, Nodes, { sweep: ({ metadata }) => !kubelets.isPowered(metadata.name), restore: openSpec }),
    new Baseline(cluster, Deployments, {
      ...workloads,
      restore: (current, original) => (isNotOurs(current) ? original : current).spec,
    }),
    ...[StatefulSets, DaemonSets, PodDisruptionBudgets].map(
      (kind) => new Baseline<KubeObject>(cluster, kind, workloads),
    ),
    ...extras.map((kind) => new Baseline(cluster, kind, { sweep: isNotOurs })),
    new Baseline(cluster, PersistentVolumeClaims, {
      // The samples' claims come with their pods.
      sweep: (claim) => isNotOurs(claim) && claim.metadata.labels?.app !== 'db',
      ...keepSpec,
    }),
    // The provisioner deletes its own.
    new Baseline(cluster, PersistentVolumes, { sweep: ({ spec }) => !spec?.csi }),
  ];
}

/** Everything that a scenario may add or change, and what a reset does about it. */
export function baselinesOf(world: World): Enforcer[] {
  const { management, hosts, tenants } = world;
  const isStray = (vm: KubeObject): boolean => isNotOurs(vm) && !management.cache(KubevirtMachines).get(vm.metadata);
  return [
    ...[hosts, ...tenants.map(({ kubelets }) => kubelets)].flatMap((kubelets) => inEveryCluster(kubelets, world)),
    new Baseline(management, HostedClusters, { sweep: true, restore: true }),
    new Baseline(management, NodePools, { sweep: true, recreate: true, restore: true }),
    new Baseline(management, Machines, keepSpec),
    new Baseline(management, MachineDrainRules, { sweep: true }),
    new Baseline(management, KubevirtMachines, keepSpec),
    new Baseline(management, Vms, { sweep: isStray, restore: true }),
    new Baseline(management, Instances, { sweep: true }),
    new Baseline(management, Migrations, { sweep: true }),
    new Baseline(management, NodeMaintenances, { sweep: true }),
    new Baseline(management, Leases, { sweep: ({ metadata }) => metadata.namespace === LEASE_NAMESPACE }),
    new Baseline(management, NetworkConfigs, { restore: true }),
  ];
}
