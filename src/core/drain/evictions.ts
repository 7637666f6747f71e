import { isDeleting, keyOf, type KubeObject } from '../../api/object';
import type { Subject } from '../../api/ours/maintenance';
import type { PodWait } from '../../api/ours/reasons';
import type { Node, Pod, PodDisruptionBudget } from '../../api/upstream/kubernetes';
import type { Cluster } from '../objects/cluster';
import { closedSince } from '../objects/holds';
import { isSilent } from '../objects/nodes';
import { hasClaims, hasReturned, ignoresCordon, isFinished, isReady, isUnmanaged, staysOnNode } from '../objects/pods';
import { mustComplete } from '../objects/terms';
import { isPinned } from '../placement/refusals';
import { about, type Blocker, stuckOn, waitFor } from '../requests/findings';
import { allowanceOf, budgetsOf, canSpare, groupByBudget, lastTurnOf } from './budgets';
import { type Circumstances, judgeBudget, type Outlook, outlookOf } from './outlook';
import { groupByRank, plainRankOf, type Rank } from './order';
import { POD_RULES, type PodSettings } from './pod-rules';
import { slowAt, stuckAt, stuckStopping } from './stopping';
import { isLive } from './workloads';

export interface Eviction {
  pod: Pod;
  gracePeriodSeconds?: number;
  /** The versions of the pod and its budget that this was decided on. A change in either is a reason to ask again. */
  basis: string;
  /** Others must follow it, or its volumes must detach, so it sets the length of the drain. */
  goesFirst?: boolean;
}

/** The last answer to a pod's eviction, or to its surge. Forgetting it only means asking again. */
export interface Attempt {
  at: number;
  answer: 'Accepted' | 'Budget' | 'Throttled' | 'Refused' | 'SurgeRefused';
  message?: string;
  basis: string;
}

/** What is done for a guest's workloads, beyond what their budgets ask. */
export interface Care {
  rankOf(pod: Pod): Rank;
  /** The pods that stay until another of their workload is Ready elsewhere. */
  staying: ReadonlyMap<Pod, RemainingPod>;
  /** Until then the VM could not go anyway, so the pods that fit nowhere else keep running. */
  heldUntil: number;
}

export interface DrainInput extends Omit<Circumstances, 'closedAt'> {
  node: Node;
  pods: Pod[];
  rules: PodSettings;
  /** By pod UID. */
  attempts: ReadonlyMap<string, Attempt>;
  care?: Care;
}

/** One plan's input, and what it has worked out so far. */
interface Round extends DrainInput, Circumstances {
  /** How many of each budget's allowed evictions have been handed out. */
  spent: Map<PodDisruptionBudget, number>;
  outlooks: Map<PodDisruptionBudget, Outlook>;
}

export interface RemainingPod {
  pod: Pod;
  waitingFor: PodWait;
  blocker?: Blocker;
  eviction?: Eviction;
  /** The budget that holds it. */
  budget?: PodDisruptionBudget;
  wakeAt?: number;
}

export interface DrainPlan {
  remaining: RemainingPod[];
  /** They came back past the cordon, and stay. Those that their budget cannot spare are in `remaining` too. */
  returned: Pod[];
  evictions: Eviction[];
  blockers: Blocker[];
  wakeAt: number;
}

/** How long critical pods wait behind a budget that stays shut. It may be waiting for one of them. */
const ORDER_MS = 30_000;
/** Only for what no watch announces. A budget that opens is retried at once. */
const RETRY_MS: Record<Attempt['answer'], number> = {
  Accepted: 5000,
  Budget: 5000,
  Throttled: 1000,
  Refused: 2000,
  SurgeRefused: 0,
};

const basisOf = (pod: Pod, budget?: PodDisruptionBudget): string =>
  [pod, budget].map((object) => object?.metadata.resourceVersion).join();

/** A silent kubelet never confirms a deletion, so there an accepted one has to count. */
export const mustLeave = (pod: Pod, node: Node | undefined, cluster: Cluster): boolean =>
  !isFinished(pod) &&
  !staysOnNode(pod, cluster) &&
  !hasReturned(pod, node, cluster) &&
  !(isSilent(node) && isDeleting(pod));

export const returnedAmong = (pods: Pod[], node: Node | undefined, cluster: Cluster): Pod[] =>
  pods.filter((pod) => isLive(pod) && !staysOnNode(pod, cluster) && hasReturned(pod, node, cluster));

/** Returned pods go down with the node, all at once, so each budget must be able to spare all of its own. */
const overdrawnBudgets = (returned: Pod[], cluster: Cluster): [PodDisruptionBudget, Pod[]][] =>
  [...groupByBudget(returned, cluster)].filter(([budget, pods]) => !canSpare(budget, pods));

/** The returned pods that would go down with the node although their budget cannot spare them. */
export const unsparedAmong = (pods: Pod[], node: Node | undefined, cluster: Cluster): Pod[] =>
  overdrawnBudgets(returnedAmong(pods, node, cluster), cluster).flatMap(([, group]) => group);

export function planEvictions(input: DrainInput): DrainPlan {
  const { cluster, node } = input;
  const round: Round = { ...input, closedAt: closedSince(node), spent: new Map(), outlooks: new Map() };
  const pods = input.pods.toSorted((a, b) => keyOf(a.metadata).localeCompare(keyOf(b.metadata)));
  const leaving = inLeavingOrder(
    pods.filter((pod) => mustLeave(pod, node, cluster)),
    cluster,
  );
  const returned = returnedAmong(pods, node, cluster);

  const remaining = [...planByRank(leaving, round), ...beyondTheirBudgets(returned, round)].sort((a, b) =>
    keyOf(a.pod.metadata).localeCompare(keyOf(b.pod.metadata)),
  );
  const evictions = remaining
    .flatMap(({ eviction }) => eviction ?? [])
    .sort((a, b) => Number(b.goesFirst) - Number(a.goesFirst));
  return {
    remaining,
    returned,
    evictions: [...evictions, ...clearFinished(pods, round)],
    blockers: remaining.flatMap(({ blocker }) => blocker ?? []),
    wakeAt: Math.min(...remaining.map(({ wakeAt }) => wakeAt ?? Infinity)),
  };
}

function planByRank(leaving: Pod[], round: Round): RemainingPod[] {
  const { rankOf = plainRankOf, heldUntil = 0 } = round.care ?? {};
  const earlier: { rank: Rank; planned: RemainingPod[] }[] = [];
  for (const { rank, pods } of groupByRank(leaving, rankOf)) {
    const isHeld = rank.isStranded && round.now < heldUntil;
    const isBehind = earlier.some(({ rank: { order, isStranded }, planned }) => {
      const isOnlyCritical = order === rank.order && isStranded === rank.isStranded;
      return planned.some((one) => (isOnlyCritical ? isWorthAwaiting(one, round) : !mayNeedLaterPods(one)));
    });
    const waitingFor = rank.isStranded ? 'EverythingElse' : 'EarlierPods';
    const later = (pod: Pod): RemainingPod => ({
      ...(isHeld && { wakeAt: heldUntil }),
      ...postpone(pod, waitingFor, round),
    });
    earlier.push({ rank, planned: pods.map((pod) => (isHeld || isBehind ? later(pod) : planPod(pod, round))) });
  }
  return earlier.flatMap(({ planned }) => planned);
}

const planPod = (pod: Pod, round: Round): RemainingPod =>
  isDeleting(pod)
    ? awaitTermination(pod, round)
    : (heldByRule(pod, round) ?? round.care?.staying.get(pod) ?? askOrWait(pod, round));

/** Its replacement may lack a later pod beside it, the quota that one uses, or the node that a Pending one would bring. */
const mayNeedLaterPods = ({ blocker }: RemainingPod): boolean =>
  ['ReplacementUnschedulable', 'ReplicaNotReady', 'WorkloadShort'].includes(blocker?.reason ?? '');

/** That critical pods go last is a preference. A pod that is getting nowhere may be waiting for a critical one, so it holds up none. */
function isWorthAwaiting({ waitingFor, blocker, budget }: RemainingPod, { closedAt, now }: Round): boolean {
  if (!blocker || waitingFor === 'Policy') return true;
  if (!blocker.selfResolving || blocker.reason === 'EvictionRefused' || blocker.reason === 'AwaitingOperator')
    return false;
  return !budget || now < Math.max(closedAt, lastTurnOf(budget)) + ORDER_MS;
}

/** It needs a person, or may last for hours, so it is worth saying before the pod's turn has come. */
export const isLasting = ({ reason, selfResolving }: Blocker): boolean =>
  !selfResolving || reason === 'AwaitingOperator' || reason === 'PodMustComplete';

function postpone(pod: Pod, waitingFor: PodWait, round: Round): RemainingPod {
  const plan = planPod(pod, { ...round, spent: new Map() });
  if (isDeleting(pod)) return plan;
  return {
    pod,
    waitingFor,
    blocker: plan.blocker && isLasting(plan.blocker) ? plan.blocker : undefined,
  };
}

/** A pod that cannot come back uses up its share of its budget for good, so its siblings must leave before it. */
function inLeavingOrder(pods: Pod[], cluster: Cluster): Pod[] {
  const shared = [...groupByBudget(pods, cluster).values()].filter((group) => group.length > 1).flat();
  const last = new Set(shared.filter((pod) => isUnmanaged(pod, cluster) || isPinned(pod, cluster)));
  return pods.toSorted((a, b) => Number(last.has(a)) - Number(last.has(b)));
}

/**
 * kubectl clears these away too. Nothing depends on it, so a refusal is neither reported nor retried. A pod that asked to
 * run to completion is never evicted: that would delete its logs.
 */
function clearFinished(pods: Pod[], { cluster, node, attempts }: Round): Eviction[] {
  return pods
    .filter((pod) => isFinished(pod) && !isDeleting(pod))
    .filter((pod) => !staysOnNode(pod, cluster) && !mustComplete(pod, cluster) && !hasReturned(pod, node, cluster))
    .map((pod) => ({ pod, basis: basisOf(pod) }))
    .filter(({ pod, basis }) => attempts.get(pod.metadata.uid)?.basis !== basis);
}

const subject = (kind: string, object: KubeObject, { inTenant }: Round): Subject => about(kind, object, inTenant);

function awaitTermination(pod: Pod, round: Round): RemainingPod {
  const stopping = { pod, waitingFor: 'Termination' } as const;
  if (round.now < slowAt(pod)) return { ...stopping, wakeAt: slowAt(pod) };
  if (round.now >= stuckAt(pod)) return { ...stopping, blocker: stuckStopping(pod, round.inTenant) };
  const blocker = waitFor('PodTerminating', subject('Pod', pod, round), pod.metadata.deletionTimestamp);
  return { ...stopping, blocker, wakeAt: stuckAt(pod) };
}

function heldByRule(pod: Pod, round: Round): RemainingPod | undefined {
  const rule = POD_RULES.find(({ applies }) => applies(pod, round));
  return (
    rule && { pod, waitingFor: rule.waitingFor, blocker: rule.blocker(subject('Pod', pod, round), pod, round.cluster) }
  );
}

function outlookFor(budget: PodDisruptionBudget, round: Round): Outlook {
  const outlook = round.outlooks.get(budget) ?? outlookOf(budget, round);
  round.outlooks.set(budget, outlook);
  return outlook;
}

/** A pod that stalls changes no object, so the verdict is reviewed by the clock. */
const heldBy = (budget: PodDisruptionBudget, pod: Pod, blocker: Blocker, { now }: Round): RemainingPod => ({
  pod,
  waitingFor: 'DisruptionBudget',
  budget,
  blocker,
  wakeAt: now + RETRY_MS.Budget,
});

function askOrWait(pod: Pod, round: Round): RemainingPod {
  const [budget, ...others] = budgetsOf(pod, round.cluster);
  if (!budget) return ask(pod, round);
  if (others.length > 0) {
    const names = [budget, ...others].map(({ metadata }) => metadata.name).sort();
    const blocker = stuckOn('OverlappingBudgets', subject('Pod', pod, round), names.join(', '));
    return { pod, waitingFor: 'DisruptionBudget', blocker };
  }

  const asking = ask(pod, round, budget);
  const lastAnswer = round.attempts.get(pod.metadata.uid)?.answer;
  const used = round.spent.get(budget) ?? 0;
  if (lastAnswer === 'Accepted' || (!isReady(pod) && canSpare(budget, [pod]))) return asking;
  if (used < allowanceOf(budget)) {
    // A pod that something else refuses must not use up the turn of the others.
    if (lastAnswer !== 'Refused') round.spent.set(budget, used + 1);
    return asking;
  }

  const outlook = outlookFor(budget, round);
  const held = heldBy(budget, pod, judgeBudget(budget, outlook, pod, round), round);
  // Ask all the same: some operators keep a budget shut and take the refused eviction as their cue to move the pod.
  const knocks = outlook.spare <= 0 && allowanceOf(budget) === 0;
  return knocks ? { ...held, eviction: asking.eviction, wakeAt: asking.wakeAt ?? held.wakeAt } : held;
}

function beyondTheirBudgets(returned: Pod[], round: Round): RemainingPod[] {
  const held = overdrawnBudgets(returned, round.cluster).flatMap(([budget, pods]) => {
    const outlook = outlookFor(budget, round);
    const object = subject('PodDisruptionBudget', budget, round);
    return pods.map((pod) => {
      const blocker =
        pods.length > outlook.spare
          ? stuckOn('ReturnedPodsOverBudget', object, pod.metadata.name)
          : judgeBudget(budget, outlook, pod, round, pods.length);
      return heldBy(budget, pod, blocker, round);
    });
  });
  return [...new Map(held.map((one) => [one.pod, one])).values()];
}

function ask(pod: Pod, round: Round, budget?: PodDisruptionBudget): RemainingPod {
  // Any sooner, and its replacement could not be told from a pod that was there before the cordon.
  if (ignoresCordon(pod) && round.now < round.closedAt) return { pod, waitingFor: 'Eviction', wakeAt: round.closedAt };
  const basis = basisOf(pod, budget);
  const goesFirst = budget !== undefined || hasClaims(pod);
  const eviction = { pod, basis, goesFirst, gracePeriodSeconds: isSilent(round.node) ? 1 : undefined };
  const last = round.attempts.get(pod.metadata.uid);
  if (!last) return { pod, waitingFor: 'Eviction', eviction };

  const object = subject('Pod', pod, round);
  const blocker = {
    Accepted: undefined,
    Budget: undefined,
    SurgeRefused: undefined,
    Throttled: waitFor('Throttled', object),
    Refused: waitFor('EvictionRefused', object, last.message),
  }[last.answer];
  const retryAt = last.at + RETRY_MS[last.answer];
  const due = round.now >= retryAt || (['Budget', 'Refused'].includes(last.answer) && last.basis !== basis);
  return { pod, waitingFor: 'Eviction', blocker, ...(due ? { eviction } : { wakeAt: retryAt }) };
}
