import type { Node, Pod } from '../../api/upstream/kubernetes';
import { formatBytes, parseQuantity } from '../objects/units';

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

export const isSidecar = ({ restartPolicy }: { restartPolicy?: string }): boolean => restartPolicy === 'Always';

const knownRequests = new WeakMap<Pod, Amounts>();

/** What the scheduler reserves. An init container runs beside the sidecars that precede it, and before the rest. */
export function requestsOf(pod: Pod): Amounts {
  const known = knownRequests.get(pod);
  if (known) return known;
  const { containers, initContainers = [], overhead, resources } = pod.spec;
  let sidecars: Amounts = {};
  const stages = initContainers.map((container) => {
    const stage = sumOf([sidecars, amountsOf(container.resources?.requests)]);
    if (isSidecar(container)) sidecars = stage;
    return stage;
  });
  const running = sumOf([sidecars, ...containers.map((container) => amountsOf(container.resources?.requests))]);
  const peak = { ...combine([running, ...stages], Math.max), ...amountsOf(resources?.requests) };
  const requests = sumOf([peak, amountsOf(overhead), { pods: 1 }]);
  knownRequests.set(pod, requests);
  return requests;
}

/** Sums of millicores are not exact in floating point. */
const TOLERANCE = 1e-6;

/** A request of nothing fits even on a node that is overcommitted. */
const isShort = (requested = 0, free = 0): boolean => requested > 0 && requested - free > TOLERANCE;

export function hasRoom(requests: Amounts, free: Amounts): boolean {
  for (const name in requests) if (isShort(requests[name], free[name])) return false;
  return true;
}

/** How large a part of what is free the requests take, in the resource that is scarcest. Above 1 they do not fit. */
export function loadOf(requests: Amounts, free: Amounts): number {
  let load = 0;
  for (const name in requests) {
    const requested = requests[name] ?? 0;
    if (requested > 0) load = Math.max(load, requested / Math.max(free[name] ?? 0, TOLERANCE));
  }
  return load;
}

/** The parts of the requests that are missing, added up. */
export function shortfallOf(requests: Amounts, free: Amounts): number {
  let parts = 0;
  for (const name in requests) {
    if (isShort(requests[name], free[name])) parts += 1 - (free[name] ?? 0) / (requests[name] ?? 1);
  }
  return parts;
}

export const lackingIn = (requests: Amounts, free: Amounts): string[] =>
  Object.keys(requests).filter((name) => isShort(requests[name], free[name]));

export function describeShortfall(node: Node, requests: Amounts, free: Amounts): string {
  const amounts = lackingIn(requests, free).map((name) => {
    const amount = (requests[name] ?? 0) - (free[name] ?? 0);
    return `${name} ${/memory|storage|hugepages/.test(name) ? formatBytes(amount) : Number(amount.toFixed(3))}`;
  });
  return `${node.metadata.name}: ${amounts.join(', ')}`;
}
