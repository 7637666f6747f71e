import type { Node, Pod } from '../../api/upstream/kubernetes';
import { isDeleting } from '../../api/object';
import type { Cluster } from '../objects/cluster';
import { isFinished } from '../objects/pods';
import { type Amounts, amountsOf, requestsOf } from './resources';

/** Some of the pods, counted by node. */
export interface Group {
  /** Groups of one name and namespace have the same members, so they are counted only once. */
  name: string;
  /** Undefined if members may be in any. */
  namespace: string | undefined;
  includes(pod: Pod): boolean;
}

interface Tally {
  group: Group;
  counts: Map<Node, number>;
}

interface Occupancy {
  pods: Set<Pod>;
  free: Amounts;
}

type Shift = [pod: Pod, node: Node, change: number];

const scopesOf = ({ metadata: { namespace = '' } }: Pod): (string | undefined)[] => [namespace, undefined];

interface Memory<K, V> {
  get(key: K): V | undefined;
  set(key: K, value: V): unknown;
}

export function remembered<K, V>(known: Memory<K, V>, key: K, make: () => V): V {
  let value = known.get(key);
  if (value === undefined) known.set(key, (value = make()));
  return value;
}

/** The room that a terminating pod holds comes free by itself. */
const isStaying = (pod: Pod): boolean => !isFinished(pod) && !isDeleting(pod);

function reserve(free: Amounts, pod: Pod, change: number): void {
  const requests = requestsOf(pod);
  for (const name in requests) free[name] = (free[name] ?? 0) - change * (requests[name] ?? 0);
}

function record({ group, counts }: Tally, pod: Pod, node: Node, change: number): void {
  if (!group.includes(pod)) return;
  const count = (counts.get(node) ?? 0) + change;
  if (count > 0) counts.set(node, count);
  else counts.delete(node);
}

/** Which pod is on which node, while moves are rehearsed. Pods are read only when a rule asks for them. */
export class Layout {
  private readonly occupancies = new Map<Node, Occupancy>();
  private readonly tallies = new Map<string | undefined, Map<string, Tally>>();
  /** In order: all under `undefined`, and each namespace's under its name. */
  private readonly moves = new Map<string | undefined, Shift[]>();

  constructor(
    readonly cluster: Cluster,
    /** By name. */
    readonly nodes: ReadonlyMap<string | undefined, Node>,
    /** The pods that may be added. */
    readonly arrivals: Pod[],
  ) {}

  podsOn(node: Node): Pod[] {
    return [...this.occupancyOf(node).pods];
  }

  freeOn(node: Node): Amounts {
    return this.occupancyOf(node).free;
  }

  /** Has only the nodes with a member, and stays current. */
  count(group: Group): ReadonlyMap<Node, number> {
    const tallies = remembered(this.tallies, group.namespace, () => new Map<string, Tally>());
    return remembered(tallies, group.name, () => {
      const tally = { group, counts: new Map<Node, number>() };
      const { namespace } = group;
      const pods = namespace === undefined ? this.cluster.pods.list() : this.cluster.podsIn(namespace);
      for (const pod of pods.filter((pod) => group.includes(pod) && isStaying(pod))) {
        const node = this.nodes.get(pod.spec.nodeName);
        if (node) record(tally, pod, node, 1);
      }
      for (const shift of this.movesIn(namespace)) record(tally, ...shift);
      return tally;
    }).counts;
  }

  add(pod: Pod, node: Node): void {
    this.shift([pod, node, 1]);
  }

  remove(pod: Pod, node: Node): void {
    this.shift([pod, node, -1]);
  }

  /** Undoes whatever `work` moved. */
  tryOut<T>(work: () => T): T {
    const before = this.movesIn(undefined).length;
    const result = work();
    for (const [pod, node, change] of this.movesIn(undefined).slice(before).reverse()) {
      for (const scope of scopesOf(pod)) this.movesIn(scope).pop();
      this.apply(pod, node, -change);
    }
    return result;
  }

  private movesIn(scope: string | undefined): Shift[] {
    return remembered(this.moves, scope, () => []);
  }

  private shift(shift: Shift): void {
    for (const scope of scopesOf(shift[0])) this.movesIn(scope).push(shift);
    this.apply(...shift);
  }

  private apply(pod: Pod, node: Node, change: number): void {
    const { pods, free } = this.occupancyOf(node);
    if (change > 0) pods.add(pod);
    else pods.delete(pod);
    reserve(free, pod, change);
    for (const scope of scopesOf(pod)) {
      for (const tally of this.tallies.get(scope)?.values() ?? []) record(tally, pod, node, change);
    }
  }

  private occupancyOf(node: Node): Occupancy {
    return remembered(this.occupancies, node, () => {
      const pods = this.cluster.podsOn(node.metadata.name).filter(isStaying);
      const free = amountsOf(node.status?.allocatable);
      for (const pod of pods) reserve(free, pod, 1);
      return { pods: new Set(pods), free };
    });
  }
}

/** Whether the node passes a rule, until the layout next changes. */
export type Filter = (node: Node) => boolean;

/** Does a rule's work for one pod. Gives nothing if the rule does not concern that pod. */
export type FilterFor = (pod: Pod, layout: Layout) => Filter | undefined;

export const labelOf = ({ metadata: { labels } }: Node, key: string): string | undefined =>
  labels && Object.hasOwn(labels, key) ? labels[key] : undefined;
