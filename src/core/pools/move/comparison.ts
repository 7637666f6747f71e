import { isDeleting, keyOf } from '../../../api/object';
import type { Obstacle } from '../../../api/ours/pool-reasons';
import type { Capacity, HeldBackPod, MoveStatus } from '../../../api/ours/pools';
import { NODE_POOL_KEY } from '../../../api/upstream/hypershift';
import { KUBEVIRT_CSI_DRIVER } from '../../../api/upstream/infrastructure';
import type { Node, PersistentVolume, Pod } from '../../../api/upstream/kubernetes';
import type { Cluster } from '../../objects/cluster';
import { volumesOf, workloadsOn } from '../../objects/pods';
import { explainMisfits } from '../../placement/misfits';
import { type Refusal, refusalsOn } from '../../placement/refusals';
import { type Amounts, amountsOf, requestsOf, sumOf } from '../../placement/resources';
import type { RuleName } from '../../placement/rules';
import { capacityOfAgent } from '../agents';
import { totalOf, virtualSizeOf } from '../source';
import { OBSTACLE_TEXT } from './findings';
import { afterDraining, type ConnectedSnapshot, isNativeVM, nodesOf, stayingNodes, takesPods } from './snapshot';

export interface Comparison {
  capacity: NonNullable<MoveStatus['capacity']>;
  cannotFollow: HeldBackPod[];
  pods: Pod[];
  /** The target's nodes that do not exist yet. */
  imagined: Node[];
}

const HOSTNAME_LABEL = 'kubernetes.io/hostname';
/** Exists only in the copies made here, to tell the fitting which nodes KubeVirt CSI can attach to. */
const NATIVE_VM_LABEL = 'native-vm';
const UNBOUNDED = '1Ei';

const isGpu = (resource: string): boolean => /gpu|^nvidia\.com\/|^habana\.ai\//i.test(resource);

const toCapacity = (amounts: Amounts): Capacity => ({
  cpu: Number((amounts.cpu ?? 0).toFixed(3)),
  memory: Math.round(amounts.memory ?? 0),
  gpus: Math.round(Object.entries(amounts).reduce((sum, [name, amount]) => sum + (isGpu(name) ? amount : 0), 0)),
});

const offeredBy = (node: Node): Capacity => toCapacity(amountsOf(node.status?.allocatable));

/** The provider takes any matching server, so the smallest ones are assumed. */
function sizesOfNewNodes({ target, freeServers, cluster }: ConnectedSnapshot, count: number): (Capacity | undefined)[] {
  const virtual = virtualSizeOf(target);
  const [example] = nodesOf(target, cluster).map(offeredBy);
  // A running node shows what is left of a VM once the system has taken its share.
  const typical = virtual && example && example.memory <= virtual.memory ? example : virtual;
  const servers = freeServers.flatMap((agent) => capacityOfAgent(agent) ?? []);
  servers.sort((a, b) => a.gpus - b.gpus || a.memory - b.memory || a.cpu - b.cpu);
  return Array.from({ length: count }, (_, index) => typical ?? servers[index]);
}

function imagineNode(
  { target, cluster }: ConnectedSnapshot,
  size: Capacity | undefined,
  index: number,
  pods: Pod[],
): Node {
  const { metadata, spec } = target.nodePool;
  const [example] = nodesOf(target, cluster);
  const name = `new node ${index}`;
  const labels = {
    'kubernetes.io/os': 'linux',
    'kubernetes.io/arch': spec.arch ?? 'amd64',
    'node-role.kubernetes.io/worker': '',
    ...example?.metadata.labels,
    ...spec.nodeLabels,
    [NODE_POOL_KEY]: metadata.name,
    [HOSTNAME_LABEL]: name,
  };
  const gpus = size?.gpus ? pods.flatMap((pod) => Object.keys(requestsOf(pod)).filter(isGpu)) : [];
  const inherited = Object.entries(example?.status?.allocatable ?? {}).filter(([resource]) => !isGpu(resource));
  const allocatable = {
    pods: '250',
    'ephemeral-storage': UNBOUNDED,
    ...Object.fromEntries([...inherited, ...gpus.map((resource) => [resource, `${size?.gpus}`])]),
    cpu: `${size?.cpu ?? UNBOUNDED}`,
    memory: `${size?.memory ?? UNBOUNDED}`,
  };
  const providerID = spec.platform.type === 'KubeVirt' ? `kubevirt://${name}` : undefined;
  return {
    metadata: { ...metadata, name, labels },
    spec: { taints: spec.taints, providerID },
    status: { allocatable },
  };
}

const kubeVirtVolumeOf = (pod: Pod, cluster: Cluster): PersistentVolume | undefined =>
  volumesOf(pod, cluster).find(({ spec }) => spec?.csi?.driver === KUBEVIRT_CSI_DRIVER);

type Cause = [obstacle: Obstacle, detail?: string];

const OBSTACLE_OF: Partial<Record<RuleName, Obstacle>> = {
  'fixed node name': 'NodeSelector',
  'node selector or affinity': 'NodeSelector',
  'volume node affinity': 'LocalVolume',
  'volume zone': 'LocalVolume',
  taints: 'Taint',
};

/** What no change to the pod's spec could cure comes first. */
const HARDEST_FIRST: Obstacle[] = ['LocalVolume', 'Gpu', 'NodeSelector', 'SchedulingRule', 'Taint', 'NoRoom'];

function causeOf({ rule, detail }: Refusal): Cause {
  if (rule === 'resources') return detail && isGpu(detail) ? ['Gpu', detail] : ['NoRoom'];
  const obstacle = OBSTACLE_OF[rule];
  return obstacle ? [obstacle, detail] : ['SchedulingRule', rule];
}

function obstacleOn(node: Node, pod: Pod, cluster: Cluster): Cause | undefined {
  // The scheduler does not know this one: it would place the pod, and the volume would never attach.
  const attached = kubeVirtVolumeOf(pod, cluster);
  if (attached && !isNativeVM(node)) return ['KubeVirtVolume', attached.metadata.name];
  const causes = refusalsOn(pod, node, cluster).map(causeOf);
  return causes.sort(([a], [b]) => HARDEST_FIRST.indexOf(a) - HARDEST_FIRST.indexOf(b))[0];
}

/** Counts the pods that are probably tied to where they are. Cheap enough to ask of every node in a pool. */
export function tiedPodCounter(snapshot: ConnectedSnapshot): (pods: Pod[]) => number {
  const target = imagineNode(snapshot, undefined, 0, []);
  const isTied = (pod: Pod): boolean =>
    ['LocalVolume', 'Gpu', 'NodeSelector'].includes(obstacleOn(target, pod, snapshot.cluster)?.[0] ?? '');
  return (pods) => pods.filter(isTied).length;
}

/** By UID. */
function strandedAmong(pods: Pod[], homes: Node[], cluster: Cluster): Map<string, Cause> {
  const labelled = homes.map((node) => {
    const labels = { ...node.metadata.labels, [NATIVE_VM_LABEL]: `${isNativeVM(node)}` };
    return { ...node, metadata: { ...node.metadata, labels } };
  });
  const selective = pods.map((pod) => {
    if (!kubeVirtVolumeOf(pod, cluster)) return pod;
    return { ...pod, spec: { ...pod.spec, nodeSelector: { ...pod.spec.nodeSelector, [NATIVE_VM_LABEL]: 'true' } } };
  });
  const misfits = [...explainMisfits(selective, labelled, cluster)];
  return new Map(
    misfits.map(([{ metadata }, { rule }]) => [
      metadata.uid,
      !rule || rule.name === 'resources' ? ['NoRoom'] : ['SchedulingRule', rule.name],
    ]),
  );
}

/** What happens to the pods on `leaving` once the target has `toCome` more nodes. */
export function compare(snapshot: ConnectedSnapshot, leaving: Node[], toCome: number): Comparison {
  const { cluster, target } = snapshot;
  const pods = leaving
    .flatMap(({ metadata }) => workloadsOn(metadata.name, cluster))
    .filter((pod) => !isDeleting(pod))
    .sort((a, b) => keyOf(a.metadata).localeCompare(keyOf(b.metadata)));
  const sizes = sizesOfNewNodes(snapshot, toCome);
  const imagined = sizes.map((size, index) => imagineNode(snapshot, size, index, pods));
  // A pool's nodes are much alike, so the largest new one and a few old ones stand for all.
  const samples = [...imagined.slice(-1), ...nodesOf(target, cluster).filter(takesPods).slice(0, 3)];
  const staying = stayingNodes(snapshot, leaving);
  const stranded = strandedAmong(pods, [...imagined, ...staying], afterDraining(leaving, snapshot));

  const cannotFollow = pods.flatMap((pod): HeldBackPod[] => {
    const { namespace = '', name, uid } = pod.metadata;
    const obstacles = samples.map((node) => obstacleOn(node, pod, cluster));
    const everywhere = obstacles.includes(undefined) ? undefined : obstacles[0];
    if (!everywhere && !stranded.has(uid)) return [];
    const [obstacle, detail] = everywhere ?? stranded.get(uid) ?? ['NoRoom'];
    return [
      { namespace, name, obstacle, detail, message: OBSTACLE_TEXT[obstacle](detail), stranded: stranded.has(uid) },
    ];
  });
  cannotFollow.sort((a, b) => Number(b.stranded) - Number(a.stranded));

  const removed = toCapacity(sumOf(leaving.map(({ status }) => amountsOf(status?.allocatable))));
  const [each] = sizesOfNewNodes(snapshot, 1);
  const matching = each && Math.ceil(Math.max(removed.cpu / each.cpu, removed.memory / each.memory));
  const capacity = {
    removed,
    requested: toCapacity(sumOf(pods.map(requestsOf))),
    added: sizes.includes(undefined) ? undefined : totalOf(sizes),
    matchingAddNodes: Number.isFinite(matching) ? matching : undefined,
  };
  return { capacity, cannotFollow, pods, imagined };
}
