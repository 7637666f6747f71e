import type { Node, Pod, PodDisruptionBudget } from '../../api/kubernetes';
import type { Policy, Subject } from '../../api/maintenance';
import { isDeleting, keyOf, type KubeObject } from '../../api/object';
import type { PodWait } from '../../api/reasons';
import type { Cluster } from '../cluster';
import { about, type Obstacle, stuckOn, waitFor } from '../findings';
import { isSilent } from '../nodes';
import { DRAIN_LABEL, hasClaims, hasEmptyDir, isFinished, isReady, isUnmanaged, staysOnNode } from '../pods';
import { matchesLabels } from '../selectors';

export interface Eviction {
  pod: Pod;
  gracePeriodSeconds?: number;
  /** The versions of the pod and its budget that this was decided on. A change in either is a reason to ask again. */
  basis: string;
  /** Others must follow it, or its volumes must detach, so it sets the length of the drain. */
  goesFirst?: boolean;
}

/** The last answer to a pod's eviction. Forgetting it only means asking again. */
export interface Attempt {
  at: number;
  answer: 'Accepted' | 'Budget' | 'Throttled' | 'Refused';
  message?: string;
  basis: string;
}

export interface DrainInput {
  cluster: Cluster;
  inTenant: boolean;
  node: Node;
  pods: Pod[];
  rules: Pick<Policy['drain'], 'emptyDir' | 'unmanagedPods'>;
  /** By pod UID. */
  attempts: ReadonlyMap<string, Attempt>;
  now: number;
}

export interface RemainingPod {
  pod: Pod;
  waitingFor: PodWait;
  obstacle?: Obstacle;
  eviction?: Eviction;
  wakeAt?: number;
}

export interface DrainPlan {
  remaining: RemainingPod[];
  evictions: Eviction[];
  obstacles: Obstacle[];
  wakeAt: number;
}

const CRITICAL_PRIORITY = 2_000_000_000;
const STUCK_AFTER_MS = 60_000;
/** Only for what no watch announces. A budget that opens is retried at once. */
const RETRY_MS: Record<Attempt['answer'], number> = { Accepted: 5000, Budget: 5000, Throttled: 1000, Refused: 2000 };

const basisOf = (pod: Pod, budget?: PodDisruptionBudget): string =>
  [pod, budget].map((object) => object?.metadata.resourceVersion).join();

const isCritical = (pod: Pod): boolean => (pod.spec.priority ?? 0) >= CRITICAL_PRIORITY;

/** A silent kubelet never confirms a deletion, so there an accepted one has to count. */
export const mustLeave = (pod: Pod, node: Node | undefined, cluster: Cluster): boolean =>
  !isFinished(pod) && !staysOnNode(pod, cluster) && !(isSilent(node) && isDeleting(pod));

export function planEvictions(input: DrainInput): DrainPlan {
  const { cluster, node, attempts } = input;
  const pods = input.pods.toSorted((a, b) => keyOf(a.metadata).localeCompare(keyOf(b.metadata)));
  const leaving = pods.filter((pod) => mustLeave(pod, node, cluster));
  // Storage, network and logging helpers must outlive the applications, not merely their evictions.
  const criticalPodsWait = !leaving.every(isCritical);
  const spent = new Map<PodDisruptionBudget, number>();

  const remaining = leaving.map((pod): RemainingPod => {
    if (isDeleting(pod)) return awaitTermination(pod, input);
    const hasItsTurn = !isCritical(pod) || !criticalPodsWait;
    const plan = heldByRule(pod, input) ?? askOrWait(pod, hasItsTurn ? spent : new Map(), input);
    if (hasItsTurn) return plan;
    return { pod, waitingFor: 'EarlierPods', obstacle: plan.obstacle?.selfResolving ? undefined : plan.obstacle };
  });
  // kubectl clears these away too. Nothing depends on it, so a refusal is neither reported nor retried.
  const finished = pods
    .filter((pod) => isFinished(pod) && !isDeleting(pod) && !staysOnNode(pod, cluster))
    .map((pod) => ({ pod, basis: basisOf(pod) }))
    .filter(({ pod, basis }) => attempts.get(pod.metadata.uid)?.basis !== basis);

  const evictions = remaining
    .flatMap(({ eviction }) => eviction ?? [])
    .sort((a, b) => Number(b.goesFirst) - Number(a.goesFirst));

  return {
    remaining,
    evictions: [...evictions, ...finished],
    obstacles: remaining.flatMap(({ obstacle }) => obstacle ?? []),
    wakeAt: Math.min(...remaining.map(({ wakeAt }) => wakeAt ?? Infinity)),
  };
}

const subject = (kind: string, object: KubeObject, { inTenant }: DrainInput): Subject => about(kind, object, inTenant);

function awaitTermination(pod: Pod, input: DrainInput): RemainingPod {
  // A deletion timestamp is the end of the grace period, not its start.
  const stuckAt = Date.parse(pod.metadata.deletionTimestamp ?? '') + STUCK_AFTER_MS;
  if (input.now < stuckAt) return { pod, waitingFor: 'Termination', wakeAt: stuckAt };
  const obstacle = stuckOn('PodStuckTerminating', subject('Pod', pod, input), pod.metadata.finalizers?.join(', '));
  return { pod, waitingFor: 'Termination', obstacle };
}

function heldByRule(pod: Pod, input: DrainInput): RemainingPod | undefined {
  const { rules, cluster, node } = input;
  const object = subject('Pod', pod, input);
  if (pod.metadata.labels?.[DRAIN_LABEL]?.toLowerCase() === 'wait-completed' && !isSilent(node)) {
    return { pod, waitingFor: 'Completion', obstacle: waitFor('PodMustComplete', object) };
  }
  if (rules.emptyDir === 'Block' && hasEmptyDir(pod)) {
    return { pod, waitingFor: 'Policy', obstacle: stuckOn('EmptyDirData', object) };
  }
  if (rules.unmanagedPods === 'Block' && isUnmanaged(pod, cluster)) {
    return { pod, waitingFor: 'Policy', obstacle: stuckOn('UnmanagedPod', object) };
  }
  return undefined;
}

/** The API server ignores budgets for a pod that has not started. */
function budgetsOf({ metadata, status }: Pod, cluster: Cluster): PodDisruptionBudget[] {
  if (status?.phase === 'Pending') return [];
  return cluster
    .budgetsIn(metadata.namespace ?? '')
    .filter(({ spec }) => matchesLabels(spec?.selector, metadata.labels));
}

const isCurrent = ({ metadata, status }: PodDisruptionBudget): boolean =>
  (status?.observedGeneration ?? 0) >= (metadata.generation ?? 0);

const allowanceOf = (budget: PodDisruptionBudget): number =>
  isCurrent(budget) ? (budget.status?.disruptionsAllowed ?? 0) : 0;

/** Even with every pod healthy there would be none to spare. */
const neverOpens = (budget: PodDisruptionBudget): boolean =>
  isCurrent(budget) &&
  allowanceOf(budget) === 0 &&
  (budget.status?.expectedPods ?? 0) <= (budget.status?.desiredHealthy ?? 0);

function askOrWait(pod: Pod, spent: Map<PodDisruptionBudget, number>, input: DrainInput): RemainingPod {
  const [budget, ...others] = budgetsOf(pod, input.cluster);
  if (!budget) return ask(pod, input);
  if (others.length > 0) {
    const names = [budget, ...others].map(({ metadata }) => metadata.name).sort();
    const obstacle = stuckOn('OverlappingBudgets', subject('Pod', pod, input), names.join(', '));
    return { pod, waitingFor: 'DisruptionBudget', obstacle };
  }

  const asking = ask(pod, input, budget);
  const object = subject('PodDisruptionBudget', budget, input);
  const obstacle = neverOpens(budget)
    ? stuckOn('DisruptionBudgetUnsatisfiable', object, pod.metadata.name)
    : waitFor('DisruptionBudgetClosed', object, pod.metadata.name);
  const held: RemainingPod = { pod, waitingFor: 'DisruptionBudget', obstacle };
  const lastAnswer = input.attempts.get(pod.metadata.uid)?.answer;

  if (lastAnswer === 'Accepted') return asking;
  // Whether an unready pod may go is the API server's call.
  if (!isReady(pod)) return lastAnswer === 'Budget' ? { ...asking, ...held } : asking;
  // Ask all the same: some operators keep a budget shut and take the refused eviction as their cue to move the pod.
  if (neverOpens(budget)) return { ...asking, ...held };

  const used = spent.get(budget) ?? 0;
  if (used >= allowanceOf(budget)) return held;
  // A pod that something else refuses must not use up the turn of the others.
  if (lastAnswer !== 'Refused') spent.set(budget, used + 1);
  return asking;
}

function ask(pod: Pod, input: DrainInput, budget?: PodDisruptionBudget): RemainingPod {
  const basis = basisOf(pod, budget);
  const goesFirst = budget !== undefined || hasClaims(pod);
  const eviction = { pod, basis, goesFirst, gracePeriodSeconds: isSilent(input.node) ? 1 : undefined };
  const last = input.attempts.get(pod.metadata.uid);
  if (!last) return { pod, waitingFor: 'Eviction', eviction };

  const object = subject('Pod', pod, input);
  const obstacle = {
    Accepted: undefined,
    Budget: undefined,
    Throttled: waitFor('Throttled', object),
    Refused: waitFor('EvictionRefused', object, last.message),
  }[last.answer];
  const retryAt = last.at + RETRY_MS[last.answer];
  const due = input.now >= retryAt || (['Budget', 'Refused'].includes(last.answer) && last.basis !== basis);
  return { pod, waitingFor: 'Eviction', obstacle, ...(due ? { eviction } : { wakeAt: retryAt }) };
}
