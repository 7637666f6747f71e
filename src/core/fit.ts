import type { Node, Pod } from '../api/kubernetes';
import type { Cluster } from './cluster';
import { isFinished, volumesOf } from './pods';
import { matchesNode, selectsNode, untoleratedTaints } from './selectors';
import { formatBytes, parseQuantity } from './units';

export type Amounts = Record<string, number>;

export const amountsOf = (quantities: Record<string, string> = {}): Amounts =>
  Object.fromEntries(Object.entries(quantities).map(([name, text]) => [name, parseQuantity(text) ?? 0]));

function combine(parts: Amounts[], merge: (a: number, b: number) => number): Amounts {
  const total: Amounts = {};
  for (const part of parts) {
    for (const [name, amount] of Object.entries(part)) total[name] = merge(total[name] ?? 0, amount);
  }
  return total;
}

export const sumOf = (parts: Amounts[]): Amounts => combine(parts, (a, b) => a + b);

const subtract = (from: Amounts, taken: Amounts): Amounts =>
  Object.fromEntries(Object.entries(from).map(([name, amount]) => [name, amount - (taken[name] ?? 0)]));

const knownRequests = new WeakMap<Pod, Amounts>();

/** What the scheduler reserves: sidecars run beside the containers, other init containers before them. */
export function requestsOf(pod: Pod): Amounts {
  const known = knownRequests.get(pod);
  if (known) return known;
  const { containers, initContainers = [], overhead } = pod.spec;
  const sidecars = initContainers.filter(({ restartPolicy }) => restartPolicy === 'Always');
  const running = sumOf([...containers, ...sidecars].map(({ resources }) => amountsOf(resources?.requests)));
  const peak = combine([running, ...initContainers.map(({ resources }) => amountsOf(resources?.requests))], Math.max);
  const requests = sumOf([peak, amountsOf(overhead), { pods: 1 }]);
  knownRequests.set(pod, requests);
  return requests;
}

function freeOn(node: Node, cluster: Cluster): Amounts {
  const running = cluster.podsOn(node.metadata.name).filter((pod) => !isFinished(pod));
  return subtract(amountsOf(node.status?.allocatable), sumOf(running.map(requestsOf)));
}

/** Sums of millicores are not exact in floating point. */
const TOLERANCE = 1e-6;

function lacking(requests: Amounts, free: Amounts): [string, number][] {
  const missing = Object.entries(requests).map(([name, amount]): [string, number] => [
    name,
    amount - (free[name] ?? 0),
  ]);
  return missing.filter(([name, amount]) => amount > TOLERANCE && requests[name] !== 0);
}

/** Whether the pod could ever run there, however full, cordoned or tainted the node is today. */
const couldRunOn = (pod: Pod, node: Node, cluster: Cluster): boolean =>
  selectsNode(pod, node) &&
  volumesOf(pod, cluster).every(({ spec }) => matchesNode(spec?.nodeAffinity?.required, node)) &&
  Object.entries(requestsOf(pod)).every(([name, amount]) => amount === 0 || name in (node.status?.allocatable ?? {}));

export const isPinned = (pod: Pod, cluster: Cluster): boolean =>
  !cluster.nodes.list().some((node) => node.metadata.name !== pod.spec.nodeName && couldRunOn(pod, node, cluster));

function describeShortfall(node: Node, missing: [string, number][]): string {
  const amounts = missing.map(([name, amount]) => {
    return `${name} ${/memory|storage|hugepages/.test(name) ? formatBytes(amount) : Number(amount.toFixed(3))}`;
  });
  return `${node.metadata.name}: ${amounts.join(', ')}`;
}

/**
 * Places the pods in order, each on the first candidate with room other than its own node, so that no two count the
 * same space. Returns those left over, each with what the nearest candidate lacks if any would take it at all.
 * Pod affinity and topology spread are not considered.
 */
export function findMisfits(pods: Pod[], candidates: Node[], cluster: Cluster): Map<Pod, string | undefined> {
  const remaining = new Map<Node, Amounts>();
  const free = (node: Node): Amounts => {
    const amounts = remaining.get(node) ?? freeOn(node, cluster);
    remaining.set(node, amounts);
    return amounts;
  };

  const misfits = new Map<Pod, string | undefined>();
  for (const pod of pods) {
    const requests = requestsOf(pod);
    const accepts = (node: Node): boolean =>
      node.metadata.name !== pod.spec.nodeName &&
      untoleratedTaints(pod, node.spec?.taints).length === 0 &&
      couldRunOn(pod, node, cluster);
    const share = (node: Node): number =>
      lacking(requests, free(node)).reduce((sum, [name, amount]) => sum + amount / (requests[name] ?? 1), 0);

    const home = candidates.find((node) => accepts(node) && share(node) === 0);
    if (home) {
      remaining.set(home, subtract(free(home), requests));
    } else {
      const [nearest] = candidates.filter(accepts).sort((a, b) => share(a) - share(b));
      misfits.set(pod, nearest && describeShortfall(nearest, lacking(requests, free(nearest))));
    }
  }
  return misfits;
}
