import type { NodePoolMove } from '../../../api/ours/pools';
import { parseCount, parseTimeSpan, type Range } from '../../../core/objects/input';
import { desiredNodesOf, type Pool } from '../pools';

export interface MoveForm {
  from: string;
  to: string;
  nodes: string;
  /** Follows `nodes` until someone sets it. */
  addNodes?: string;
  sourceNodes: string[];
  targetTimeout: string;
  allowStrandedPods: boolean;
  keepsNodes: boolean;
}

const MAX_NODES = 100;

export const ADDED_NODES: Range = [0, MAX_NODES];

export const leavingRangeOf = ({ sourceNodes }: MoveForm, source: Pool | undefined): Range => [
  Math.max(1, sourceNodes.length),
  Math.min(MAX_NODES, Math.max(1, source ? desiredNodesOf(source) : 0)),
];

/** People mostly move to the other provider, so that is the target to offer first. */
export function initialForm(pools: Pool[], from: string | undefined): MoveForm {
  const source = pools.find((pool) => (from ? pool.name === from : desiredNodesOf(pool) > 0));
  const others = pools.filter((pool) => pool !== source);
  const target = others.find(({ provider }) => provider !== source?.provider) ?? others[0];
  return {
    from: source?.name ?? '',
    to: target?.name ?? '',
    nodes: '1',
    sourceNodes: [],
    targetTimeout: '1h',
    allowStrandedPods: false,
    keepsNodes: false,
  };
}

/** Choosing the target as the source swaps them. Consent to strand pods was for the other source's pods. */
export const withSource = (form: MoveForm, from: string): MoveForm => ({
  ...form,
  from,
  to: from === form.to ? form.from : form.to,
  sourceNodes: [],
  allowStrandedPods: false,
});

/** Undefined while the form has a mistake. */
export function specOf(form: MoveForm, source: Pool | undefined): Partial<NodePoolMove['spec']> | undefined {
  const { from, to, sourceNodes, allowStrandedPods } = form;
  const nodes = parseCount(form.nodes, leavingRangeOf(form, source));
  const addNodes = parseCount(form.addNodes ?? form.nodes, ADDED_NODES);
  const targetTimeout = parseTimeSpan(form.targetTimeout);
  if (!source || !to || nodes === undefined || addNodes === undefined || !targetTimeout) return undefined;
  return {
    from,
    to,
    nodes,
    addNodes,
    targetTimeout,
    ...(sourceNodes.length > 0 && { sourceNodes }),
    ...(allowStrandedPods && { allowStrandedPods }),
    ...(form.keepsNodes && { release: 'Manual' }),
  };
}
