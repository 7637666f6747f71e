import type { Node, Pod } from '../../api/upstream/kubernetes';
import { controllerOf } from '../../api/object';
import { isCordoned } from '../objects/nodes';
import { nodeNamerOf } from '../objects/pods';
import { selectsNode, untoleratedTaints } from '../objects/selectors';
import { hostPorts, inlineDisks } from './conflicts';
import { toleratesCordon } from '../objects/cordon';
import type { FilterFor, Layout } from './layout';
import { othersAntiAffinity, ownAntiAffinity, podAffinity } from './pod-affinity';
import { hasRoom, requestsOf } from './resources';
import { topologySpread } from './spread';
import { attachLimits, singlePodClaims, unboundClaims, volumeAffinity, volumeZone } from './storage';

export interface Rule<Name extends string = RuleName> {
  /** For people, who read it in parentheses. */
  name: Name;
  /** What would have to change for a node to pass: what the node is, the state that it is in, or where pods are. */
  dependsOn: 'node' | 'state' | 'pods';
  filterFor: FilterFor;
}

const TEMPLATED_KINDS = ['ReplicaSet', 'StatefulSet', 'ReplicationController', 'Job'];

/** A template names the same node for the replacement, while an operator may choose anew. */
const hasFixedNodeName = (pod: Pod): boolean =>
  TEMPLATED_KINDS.includes(controllerOf(pod)?.kind ?? '') && nodeNamerOf(pod) !== undefined;

const nodeName: FilterFor = (pod) =>
  pod.spec.nodeName && hasFixedNodeName(pod) ? (node) => node.metadata.name === pod.spec.nodeName : undefined;

const nodeSelector: FilterFor = (pod) =>
  (pod.spec.nodeSelector ?? pod.spec.affinity?.nodeAffinity) && ((node) => selectsNode(pod, node));

const cordon: FilterFor = (pod) => (node) => !isCordoned(node) || toleratesCordon(pod);

const taints: FilterFor = (pod) => (node) =>
  !node.spec?.taints || untoleratedTaints(pod, node.spec.taints).length === 0;

const resources: FilterFor = (pod, layout) => {
  const requests = requestsOf(pod);
  return (node) => hasRoom(requests, layout.freeOn(node));
};

export const RESOURCES = { name: 'resources', dependsOn: 'pods', filterFor: resources } as const;

/**
 * The filters of kube-scheduler 1.34. A node that fails a later rule is nearer to taking the pod.
 *
 * What cannot be known from the cluster's objects refuses no node: resource claims, storage capacity, scheduling gates,
 * a claim that is missing or that binds at once, and the attach limits of volumes that are not CSI.
 */
export const RULES = [
  { name: 'fixed node name', dependsOn: 'node', filterFor: nodeName },
  { name: 'node selector or affinity', dependsOn: 'node', filterFor: nodeSelector },
  { name: 'volume node affinity', dependsOn: 'node', filterFor: volumeAffinity },
  { name: 'volume zone', dependsOn: 'node', filterFor: volumeZone },
  { name: 'storage class topology', dependsOn: 'state', filterFor: unboundClaims },
  { name: 'cordon', dependsOn: 'state', filterFor: cordon },
  { name: 'taints', dependsOn: 'state', filterFor: taints },
  { name: 'ReadWriteOncePod volume in use', dependsOn: 'pods', filterFor: singlePodClaims },
  { name: 'pod affinity', dependsOn: 'pods', filterFor: podAffinity },
  { name: 'pod anti-affinity', dependsOn: 'pods', filterFor: ownAntiAffinity },
  { name: "another pod's anti-affinity", dependsOn: 'pods', filterFor: othersAntiAffinity },
  { name: 'topology spread', dependsOn: 'pods', filterFor: topologySpread },
  { name: 'host port in use', dependsOn: 'pods', filterFor: hostPorts },
  { name: 'disk in use', dependsOn: 'pods', filterFor: inlineDisks },
  { name: 'volume attach limit', dependsOn: 'pods', filterFor: attachLimits },
  RESOURCES,
] as const satisfies Rule<string>[];

export type RuleName = (typeof RULES)[number]['name'];

/** Gives the first rule that keeps the pod off a node, until the layout next changes. */
export function judge(pod: Pod, layout: Layout, rules: readonly Rule[] = RULES): (node: Node) => Rule | undefined {
  const filters = rules.flatMap((rule) => {
    const passes = rule.filterFor(pod, layout);
    return passes ? { rule, passes } : [];
  });
  return (node) => filters.find(({ passes }) => !passes(node))?.rule;
}
