import type { V1TopologySpreadConstraint as Constraint } from '@kubernetes/client-node';
import type { Node, Pod } from '../../api/upstream/kubernetes';
import { isCordoned } from '../objects/nodes';
import { matchesLabels, selectsNode, untoleratedTaints } from '../objects/selectors';
import { toleratesCordon } from '../objects/cordon';
import { type Filter, type FilterFor, type Group, labelOf, type Layout } from './layout';

export const isHardSpread = ({ whenUnsatisfiable }: Constraint): boolean => whenUnsatisfiable === 'DoNotSchedule';

/** Before Kubernetes 1.34 it is the scheduler, not the API server, that adds `matchLabelKeys` to the selector. */
function selectorOf({ labelSelector, matchLabelKeys = [] }: Constraint, pod: Pod): Constraint['labelSelector'] {
  const own = Object.entries(pod.metadata.labels ?? {}).filter(([key]) => matchLabelKeys.includes(key));
  const added = own.map(([key, value]) => ({ key, operator: 'In', values: [value] }));
  return labelSelector && { ...labelSelector, matchExpressions: [...(labelSelector.matchExpressions ?? []), ...added] };
}

function peersOf(constraint: Constraint, pod: Pod): Group {
  const selector = selectorOf(constraint, pod);
  // An empty selector counts no pod here, although it matches all.
  const isEmpty = Object.keys(selector?.matchLabels ?? {}).length === 0 && !selector?.matchExpressions?.length;
  return {
    name: `spread over ${JSON.stringify(selector)}`,
    namespace: pod.metadata.namespace ?? '',
    includes: ({ metadata }) => !isEmpty && matchesLabels(selector, metadata.labels),
  };
}

/** By default a cordoned node still counts, so its domain, emptied by a drain, holds all the others down. */
function isCounted(node: Node, { nodeAffinityPolicy, nodeTaintsPolicy }: Constraint, pod: Pod): boolean {
  if (nodeAffinityPolicy !== 'Ignore' && !selectsNode(pod, node)) return false;
  if (nodeTaintsPolicy !== 'Honor') return true;
  const cordoned = isCordoned(node) || node.metadata.name === pod.spec.nodeName;
  return (!cordoned || toleratesCordon(pod)) && untoleratedTaints(pod, node.spec?.taints).length === 0;
}

function withinSkew(constraint: Constraint, pod: Pod, nodes: Node[], layout: Layout): Filter {
  const { topologyKey, maxSkew, minDomains = 1 } = constraint;
  const peers = peersOf(constraint, pod);
  const onNode = layout.count(peers);
  const inDomain = new Map<string | undefined, number>();
  for (const node of nodes.filter((node) => isCounted(node, constraint, pod))) {
    const domain = labelOf(node, topologyKey);
    inDomain.set(domain, (inDomain.get(domain) ?? 0) + (onNode.get(node) ?? 0));
  }
  const fewest = inDomain.size < minDomains ? 0 : Math.min(...inDomain.values());
  const added = Number(peers.includes(pod));
  return (node) => (inDomain.get(labelOf(node, topologyKey)) ?? 0) + added - fewest <= maxSkew;
}

export const topologySpread: FilterFor = (pod, layout) => {
  const constraints = pod.spec.topologySpreadConstraints?.filter(isHardSpread);
  if (!constraints?.length) return undefined;
  const hasEveryKey: Filter = (node) =>
    constraints.every(({ topologyKey }) => labelOf(node, topologyKey) !== undefined);
  const nodes = [...layout.nodes.values()].filter(hasEveryKey);
  const filters = [hasEveryKey, ...constraints.map((constraint) => withinSkew(constraint, pod, nodes, layout))];
  return (node) => filters.every((passes) => passes(node));
};
