import type { Node, Pod } from '../../api/upstream/kubernetes';
import type { Layout } from './layout';
import { mayPreempt, victimsOn } from './preemption';
import { describeShortfall, requestsOf, shortfallOf } from './resources';
import { judge, RESOURCES, type Rule, RULES } from './rules';

export const DEFAULT_SCHEDULER = 'default-scheduler';

/** Where a pod is before it leaves. The layout holds the cached pod, of which the caller's may be an altered copy. */
export interface Origin {
  node: Node;
  cached: Pod;
}

export interface Task {
  layout: Layout;
  candidates: Node[];
  origins: ReadonlyMap<Pod, Origin>;
}

/** Picks one of the nodes that pass. */
export type Choice = (nodes: Node[], passes: (node: Node) => boolean, pod: Pod, layout: Layout) => Node | undefined;

export interface Misfit {
  /** What the nearest candidate fails; undefined if there is no candidate. */
  rule?: Rule;
  /** For people: what that candidate lacks if it lacks only resources, and otherwise the rule's name. */
  detail?: string;
}

export const dependsOnPods = ({ rule }: Misfit): boolean => rule?.dependsOn === 'pods';

export function leastBy<T>(items: T[], measure: (item: T) => number): T | undefined {
  let least: { item: T; size: number } | undefined;
  for (const item of items) {
    const size = measure(item);
    if (!least || size < least.size) least = { item, size };
  }
  return least?.item;
}

function explain(pod: Pod, refusals: Map<Node, Rule>, layout: Layout): Misfit {
  const broken = new Set(refusals.values());
  const rule = RULES.findLast((one) => broken.has(one));
  const requests = requestsOf(pod);
  const full = [...refusals.keys()].filter((node) => refusals.get(node) === RESOURCES);
  const nearest = leastBy(full, (node) => shortfallOf(requests, layout.freeOn(node)));
  return { rule, detail: nearest ? describeShortfall(nearest, requests, layout.freeOn(nearest)) : rule?.name };
}

/** One way that the moves could go. */
class Rehearsal {
  readonly misfits = new Map<Pod, Misfit>();
  private readonly placed = new Set<Pod>();
  private readonly departed = new Set<Pod>();

  constructor(
    private readonly task: Task,
    private readonly choose: Choice,
  ) {}

  run(pods: Pod[]): void {
    for (const pod of pods) this.move(pod);
    // The scheduler tries a Pending pod again whenever others move: the pod that it must be near may leave after it.
    for (let progress = this.placed.size > 0; progress;) {
      const waiting = [...this.misfits].filter(([, misfit]) => dependsOnPods(misfit));
      progress = waiting.filter(([pod]) => this.move(pod)).length > 0;
    }
  }

  private move(pod: Pod): boolean {
    const { layout, candidates, origins } = this.task;
    const origin = origins.get(pod);
    const isLeaving = origin && !this.departed.has(origin.cached);
    if (isLeaving) layout.remove(origin.cached, origin.node);
    if (origin) this.departed.add(origin.cached);
    if (this.place(pod)) return true;
    // Nothing drives a pod off an open node, so no other may count on its room there.
    if (isLeaving && candidates.includes(origin.node)) {
      layout.add(origin.cached, origin.node);
      this.departed.delete(origin.cached);
    }
    return false;
  }

  private place(pod: Pod): boolean {
    const { layout, candidates } = this.task;
    const nodes = candidates.filter(({ metadata }) => metadata.name !== pod.spec.nodeName);
    const brokenOn = judge(pod, layout);
    const refusals = new Map<Node, Rule>();
    const passes = (node: Node): boolean => {
      const rule = brokenOn(node);
      if (rule) refusals.set(node, rule);
      return !rule;
    };
    this.misfits.delete(pod);
    const home = this.choose(nodes, passes, pod, layout) ?? this.makeWay(pod, refusals);
    if (home) {
      layout.add(pod, home);
      this.placed.add(pod);
      return true;
    }
    // Another scheduler has rules of its own, so only the lack of any node is certain.
    const isUnknown = (pod.spec.schedulerName ?? DEFAULT_SCHEDULER) !== DEFAULT_SCHEDULER && nodes.length > 0;
    if (!isUnknown) this.misfits.set(pod, explain(pod, refusals, layout));
    return isUnknown;
  }

  private makeWay(pod: Pod, refusals: Map<Node, Rule>): Node | undefined {
    const { layout } = this.task;
    if (!mayPreempt(pod, layout)) return undefined;
    for (const [node, rule] of refusals) {
      const victims = dependsOnPods({ rule }) && victimsOn(node, pod, layout);
      if (!victims) continue;
      for (const victim of victims) {
        layout.remove(victim, node);
        if (this.placed.delete(victim)) this.misfits.set(victim, { rule: RESOURCES });
        else this.departed.add(victim);
      }
      return node;
    }
    return undefined;
  }
}

/** Moves the pods in order and returns those left over. The layout is then as it was before. */
export function rehearse(task: Task, pods: Pod[], choose: Choice): Map<Pod, Misfit> {
  const rehearsal = new Rehearsal(task, choose);
  task.layout.tryOut(() => rehearsal.run(pods));
  return rehearsal.misfits;
}
