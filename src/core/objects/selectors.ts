import type { LabelSelector, Node, NodeSelector, Pod, Taint, Toleration } from '../../api/upstream/kubernetes';

type Labels = Record<string, string> | undefined;

interface Requirement {
  key: string;
  operator: string;
  values?: string[];
}

const toInteger = (text = ''): number => (/^[+-]?\d+$/.test(text) ? Number(text) : NaN);

function meets({ key, operator, values = [] }: Requirement, labels: Labels): boolean {
  const value = labels && Object.hasOwn(labels, key) ? labels[key] : undefined;
  switch (operator) {
    case 'In':
      return value !== undefined && values.includes(value);
    case 'NotIn':
      return value === undefined || !values.includes(value);
    case 'Exists':
      return value !== undefined;
    case 'DoesNotExist':
      return value === undefined;
    case 'Gt':
      return toInteger(value) > toInteger(values[0]);
    case 'Lt':
      return toInteger(value) < toInteger(values[0]);
    default:
      return false;
  }
}

/** An empty selector matches everything, and a missing one nothing. */
export function matchesLabels(selector: LabelSelector | undefined, labels: Labels): boolean {
  if (!selector) return false;
  const { matchLabels, matchExpressions } = selector;
  for (const key in matchLabels) if (labels?.[key] !== matchLabels[key]) return false;
  return matchExpressions?.every((requirement) => meets(requirement, labels)) ?? true;
}

/** A missing selector allows every node. */
export const matchesNode = (selector: NodeSelector | undefined, { metadata }: Node): boolean =>
  selector?.nodeSelectorTerms.some(
    ({ matchExpressions = [], matchFields = [] }) =>
      matchExpressions.length + matchFields.length > 0 &&
      matchExpressions.every((requirement) => meets(requirement, metadata.labels)) &&
      matchFields.every((requirement) => meets(requirement, { 'metadata.name': metadata.name })),
  ) ?? true;

/** Whether the pod's node selector and required node affinity allow the node. */
export const selectsNode = ({ spec }: Pod, node: Node): boolean =>
  matchesLabels({ matchLabels: spec.nodeSelector }, node.metadata.labels) &&
  matchesNode(spec.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution, node);

const covers = ({ key, operator, value = '', effect }: Toleration, taint: Taint): boolean =>
  (!effect || effect === taint.effect) &&
  (!key || key === taint.key) &&
  (operator === 'Exists' || value === (taint.value ?? ''));

/** The taints that keep the pod away. */
export const untoleratedTaints = (pod: Pod, taints: Taint[] = []): Taint[] =>
  taints.filter(
    (taint) =>
      taint.effect !== 'PreferNoSchedule' && !pod.spec.tolerations?.some((toleration) => covers(toleration, taint)),
  );
