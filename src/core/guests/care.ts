// What a guest's drain does to keep its workloads up, beyond what their budgets ask.

import { isDeleting } from '../../api/object';
import type { GuestStatus, Warning } from '../../api/ours/maintenance';
import type { Node, Pod } from '../../api/upstream/kubernetes';
import { allowanceOf, budgetsOf } from '../drain/budgets';
import type { Care, RemainingPod } from '../drain/evictions';
import { familiesIn } from '../drain/families';
import { keepLastReady } from '../drain/last-ready';
import { type Rank, rankOf } from '../drain/order';
import { POD_RULES } from '../drain/pod-rules';
import { REVIEW_MS } from '../drain/startup';
import { planSurge, type Surging, type SurgeStep } from '../drain/surge';
import { idOf } from '../drain/workloads';
import type { TenantCluster } from '../objects/cluster';
import { closedSince, holdOn } from '../objects/holds';
import { isSilent } from '../objects/nodes';
import { workloadsOn } from '../objects/pods';
import { parseDuration, toTimestamp } from '../objects/units';
import { about, type Blocker, warn } from '../requests/findings';
import { hasBegunEvicting, holdsSlot } from '../requests/records';
import { activeMaintenancesIn } from '../tenants/budget';
import { destinationBlockers } from './destination';
import { isHurried } from './force';
import { awaitsShutdown } from './hotplug';
import { strandedOn, supplyOf } from './prospects';
import { type GuestSnapshot, isAhead, isAnother } from './snapshot';

const MAX_STRANDED = 250;

export interface GuestCare {
  care?: Care;
  steps: SurgeStep[];
  blockers: Blocker[];
  warnings: Warning[];
  notes: Pick<NonNullable<GuestStatus['prior']>, 'stranded' | 'keepingSince'>;
}

/** Settled before the first eviction. After that, what is left says little about where it can go. */
const strandedIdsOf = (snapshot: GuestSnapshot, node: Node, cluster: TenantCluster): string[] =>
  hasBegunEvicting(snapshot.status)
    ? (snapshot.status.prior?.stranded ?? [])
    : [...strandedOn(snapshot, node, cluster).keys()].map(({ metadata }) => idOf(metadata));

export function surgingOf(snapshot: GuestSnapshot, node: Node, cluster: TenantCluster): Surging {
  const stranded = new Set(strandedIdsOf(snapshot, node, cluster));
  return {
    cluster,
    policy: snapshot.policy.drain,
    isStranded: ({ metadata }) => stranded.has(idOf(metadata)),
    attempts: snapshot.attempts,
    supply: supplyOf(snapshot, cluster),
    goingDown: snapshot.othersGoingDown,
    closedAt: closedSince(node),
    now: snapshot.now,
  };
}

export function careFor(snapshot: GuestSnapshot, node: Node, cluster: TenantCluster): GuestCare {
  const { policy, status, attempts, now } = snapshot;
  if (isHurried(snapshot) || isSilent(node)) return { steps: [], blockers: [], warnings: [], notes: {} };
  const surging = surgingOf(snapshot, node, cluster);
  const familyOf = familiesIn(cluster, ({ metadata }) => attempts.get(metadata.uid)?.answer === 'Accepted');
  const pods = workloadsOn(node.metadata.name, cluster).filter(
    (pod) => !isDeleting(pod) && !POD_RULES.some(({ applies }) => applies(pod, { rules: policy.drain, node, cluster })),
  );

  const surges = new Map(pods.map((pod) => [pod, planSurge(pod, familyOf(pod), surging)]));
  const surged = [...surges].flatMap(([pod, { blocker, step }]): RemainingPod[] =>
    (blocker ?? step) ? [{ pod, waitingFor: 'Replacement', blocker, wakeAt: now + REVIEW_MS }] : [],
  );
  const failed = pods.filter((pod) => surges.get(pod)?.failure);

  // An operator may open a shut budget only once it has seen an eviction refused, so such a pod cannot wait to be last.
  const goesLast = (pod: Pod): boolean =>
    (surging.isStranded(pod) || failed.includes(pod)) && budgetsOf(pod, cluster).every((one) => allowanceOf(one) > 0);
  const rank = (pod: Pod): Rank => rankOf(pod, goesLast(pod), cluster);

  const since = Date.parse(status.prior?.keepingSince ?? '') || now;
  const unasked = pods.filter((pod) => !attempts.has(pod.metadata.uid));
  const kept = keepLastReady(unasked, {
    ...surging,
    familyOf,
    rankOf: rank,
    awaitsShutdown: (pod) => awaitsShutdown(pod, snapshot),
    leaving: [node.metadata.name, ...drainedEarlier(snapshot), ...snapshot.othersGoingDown],
    since,
    latest: (since + (Date.parse(status.deadline ?? '') || Infinity)) / 2,
  });

  const noRoom = pods.some(goesLast) ? lackOfHost(snapshot) : [];
  const quietAt = (Date.parse(holdOn(node)?.since ?? '') || now) + (parseDuration(policy.drain.loadBalancerDelay) ?? 0);
  const stranded = [...failed.map(({ metadata }) => idOf(metadata)), ...strandedIdsOf(snapshot, node, cluster)].slice(
    0,
    MAX_STRANDED,
  );
  return {
    care: {
      rankOf: rank,
      staying: new Map([...kept, ...surged].map((one) => [one.pod, one])),
      heldUntil: noRoom.length > 0 ? Infinity : quietAt,
    },
    steps: [...surges.values()].flatMap(({ step }) => step ?? []),
    blockers: noRoom,
    warnings: failed.map((pod) => warn('CannotSurge', about('Pod', pod, true), surges.get(pod)?.failure)),
    notes: {
      stranded: stranded.length > 0 ? stranded : undefined,
      keepingSince: kept.length > 0 ? toTimestamp(since) : undefined,
    },
  };
}

const lackOfHost = (snapshot: GuestSnapshot): Blocker[] =>
  destinationBlockers(snapshot).filter(({ reason }) => reason === 'NoRoom' || reason === 'TargetHostUnavailable');

/** Of two guests that are drained at once, the later keeps its replica for the earlier's. */
const drainedEarlier = (snapshot: GuestSnapshot): string[] =>
  (snapshot.tenant ? activeMaintenancesIn(snapshot.tenant, snapshot.management) : [])
    .filter((other) => holdsSlot(other) && isAnother(other, snapshot) && isAhead(other, snapshot))
    .flatMap(({ status }) => (status?.phase === 'Draining' && status.treatment?.drainFirst && status.guestNode) || []);
