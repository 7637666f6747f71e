import type { Node, Pod, Taint } from '../../api/upstream/kubernetes';
import { untoleratedTaints } from './selectors';

const CORDON: Taint = { key: 'node.kubernetes.io/unschedulable', effect: 'NoSchedule' };

/** Kubernetes lifts these by itself once a node is Ready and uncordoned. */
const PASSING_TAINTS = [
  CORDON.key,
  'node.kubernetes.io/not-ready',
  'node.kubernetes.io/unreachable',
  'node.cloudprovider.kubernetes.io/shutdown',
];

export const toleratesCordon = (pod: Pod): boolean => untoleratedTaints(pod, [CORDON]).length === 0;

export const asCordoned = (node: Node): Node => ({ ...node, spec: { ...node.spec, unschedulable: true } });

export function asOpen(node: Node): Node {
  const taints = node.spec?.taints?.filter(({ key }) => !PASSING_TAINTS.includes(key));
  return { ...node, spec: { ...node.spec, unschedulable: false, taints } };
}
