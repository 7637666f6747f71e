import type { Node, Pod } from '../../api/upstream/kubernetes';
import type { Cluster } from '../objects/cluster';
import { untoleratedTaints } from '../objects/selectors';
import { asOpen } from '../objects/cordon';
import { Layout } from './layout';
import { amountsOf, lackingIn, requestsOf } from './resources';
import { judge, type RuleName, RULES } from './rules';
import { lastingVolumesOf, reaches, sharesZone } from './storage';

// What can be said of a pod and a node, whatever else runs there.

export interface Refusal {
  rule: RuleName;
  /** The taint's key, the PersistentVolume or the resource. */
  detail?: string;
}

const DETAILS: Partial<Record<RuleName, (pod: Pod, node: Node, cluster: Cluster) => string | undefined>> = {
  taints: (pod, node) => untoleratedTaints(pod, node.spec?.taints)[0]?.key,
  'volume node affinity': (pod, node, cluster) =>
    lastingVolumesOf(pod, cluster).find((volume) => !reaches(volume, node))?.metadata.name,
  'volume zone': (pod, node, cluster) =>
    lastingVolumesOf(pod, cluster).find((volume) => !sharesZone(volume, node))?.metadata.name,
};

/** Why the node would refuse the pod even if it were open and empty, in the order of the rules. */
export function refusalsOn(pod: Pod, node: Node, cluster: Cluster): Refusal[] {
  const open = asOpen(node);
  const layout = new Layout(cluster, new Map(), [pod]);
  const broken = RULES.filter((rule) => rule.dependsOn !== 'pods' && judge(pod, layout, [rule])(open));
  const lacking = lackingIn(requestsOf(pod), amountsOf(node.status?.allocatable));
  return [
    ...broken.map(({ name }) => ({ rule: name, detail: DETAILS[name]?.(pod, open, cluster) })),
    ...lacking.map((detail) => ({ rule: 'resources' as const, detail })),
  ];
}

const LASTING_RULES = RULES.filter(({ dependsOn }) => dependsOn === 'node');

const offersEveryResource = (node: Node, pod: Pod): boolean =>
  Object.entries(requestsOf(pod)).every(([name, amount]) => amount === 0 || name in (node.status?.allocatable ?? {}));

/** Whether no other node could ever run the pod, however full, closed or tainted it is today. */
export function isPinned(pod: Pod, cluster: Cluster): boolean {
  const brokenOn = judge(pod, new Layout(cluster, new Map(), [pod]), LASTING_RULES);
  return !cluster.nodes
    .list()
    .some((node) => node.metadata.name !== pod.spec.nodeName && !brokenOn(node) && offersEveryResource(node, pod));
}
