import type { Node, Pod } from '../../api/upstream/kubernetes';
import type { Cluster } from '../objects/cluster';
import { asCordoned, asOpen } from '../objects/cordon';
import { Layout, remembered } from './layout';
import { type Choice, dependsOnPods, leastBy, type Misfit, type Origin, rehearse, type Task } from './rehearsal';
import { loadOf, requestsOf, sumOf } from './resources';

const first: Choice = (nodes, passes) => nodes.find(passes);

/** Much as the scheduler chooses. */
const emptiest: Choice = (nodes, passes, pod, layout) =>
  leastBy(nodes.filter(passes), (node) => loadOf(requestsOf(pod), layout.freeOn(node)));

const fullest: Choice = (nodes, passes, pod, layout) =>
  leastBy(nodes.filter(passes), (node) => -loadOf(requestsOf(pod), layout.freeOn(node)));

/** Those that found no place, then the largest. */
function hardestFirst(pods: Pod[], misfits: Map<Pod, Misfit>): Pod[] {
  const total = sumOf(pods.map(requestsOf));
  const sizeOf = (pod: Pod): number => Number(misfits.has(pod)) + loadOf(requestsOf(pod), total);
  return pods.toSorted((a, b) => sizeOf(b) - sizeOf(a));
}

/** For when the cheapest way, the first node that passes, leaves pods over. */
const FURTHER_TRIES: { order: typeof hardestFirst; choose: Choice }[] = [
  { order: (pods) => pods, choose: emptiest },
  { order: hardestFirst, choose: fullest },
  { order: hardestFirst, choose: emptiest },
];

/** Pods times nodes. Beyond this, as when a large pool moves, further tries would outlast a pass's CPU time. */
const MAX_RETRIED_PAIRS = 60_000;

function taskOf(pods: Pod[], offered: Node[], cluster: Cluster): Task {
  const left = new Set(pods.map(({ spec }) => spec.nodeName));
  const others = cluster.nodes.list().map((node) => (left.has(node.metadata.name) ? asCordoned(node) : node));
  const candidates = new Map(offered.map((node) => [node.metadata.name, asOpen(node)]));
  const nodes = new Map([...others.map((node) => [node.metadata.name, node] as const), ...candidates]);
  const layout = new Layout(cluster, nodes, pods);

  const residents = new Map<Node, Map<string, Pod>>();
  const origins = new Map<Pod, Origin>();
  for (const pod of pods) {
    const node = nodes.get(pod.spec.nodeName ?? '');
    if (!node) continue;
    const byUID = remembered(residents, node, () => new Map(layout.podsOn(node).map((one) => [one.metadata.uid, one])));
    const cached = byUID.get(pod.metadata.uid);
    if (cached) origins.set(pod, { node, cached });
  }
  return { layout, candidates: [...candidates.values()], origins };
}

/**
 * Takes the pods in order: each leaves its node, which stays in the cluster, cordoned, and its replacement goes to a
 * candidate. Candidates count as open and Ready, whatever they are today.
 *
 * Returns the pods left over, in order.
 */
export function explainMisfits(pods: Pod[], candidates: Node[], cluster: Cluster): Map<Pod, Misfit> {
  const task = taskOf(pods, candidates, cluster);
  let best = rehearse(task, pods, first);
  const mayRetry = pods.length > 1 && pods.length * candidates.length <= MAX_RETRIED_PAIRS;
  for (const { order, choose } of FURTHER_TRIES) {
    if (!mayRetry || ![...best.values()].some(dependsOnPods)) break;
    const misfits = rehearse(task, order(pods, best), choose);
    // The caller's order says who has the first claim, so no pod may lose its place to another.
    if (misfits.size < best.size && [...misfits.keys()].every((pod) => best.has(pod))) best = misfits;
  }
  return new Map(pods.filter((pod) => best.has(pod)).map((pod) => [pod, best.get(pod) ?? {}]));
}

export const findMisfits = (pods: Pod[], candidates: Node[], cluster: Cluster): Map<Pod, string | undefined> =>
  new Map([...explainMisfits(pods, candidates, cluster)].map(([pod, { detail }]) => [pod, detail]));
