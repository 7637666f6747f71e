// A workload with several replicas and no budget keeps one Ready while the others start elsewhere.

import type { Pod } from '../../api/upstream/kubernetes';
import type { Cluster } from '../objects/cluster';
import { ignoresCordon, isReady } from '../objects/pods';
import { remembered } from '../placement/layout';
import { hasSingleWriterClaim } from '../placement/storage';
import { about, waitFor } from '../requests/findings';
import { budgetsOf } from './budgets';
import type { RemainingPod } from './evictions';
import { type Family, type FamilyOf, isReadyBeyond } from './families';
import { compareRanks, type Rank } from './order';
import { declaredStartMs, mayYetFit, type NodeSupply, REVIEW_MS, whyStalled, whyUnschedulable } from './startup';

/** Beyond what the replacements' own probes allow. After that the pod goes, as it would have under kubectl. */
const PATIENCE_MS = 90_000;

export interface Keeping {
  cluster: Cluster;
  familyOf: FamilyOf;
  rankOf(pod: Pod): Rank;
  /** It, or its replacement, can start on another node only once this one is down. */
  awaitsShutdown(pod: Pod): boolean;
  /** The nodes whose pods do not count as staying up: this one, and those whose drains come before it. */
  leaving: string[];
  supply: NodeSupply;
  closedAt: number;
  /** When the wait began. */
  since: number;
  latest: number;
  now: number;
}

/** A Deployment's replicas share their claims, so none can start on another node until all have left this one. */
export const leaveTogether = (pod: Pod, { subject }: Family, cluster: Cluster): boolean =>
  subject.kind !== 'StatefulSet' && hasSingleWriterClaim(pod, cluster);

export function keepLastReady(pods: Pod[], keeping: Keeping): RemainingPod[] {
  const { cluster, familyOf, rankOf, leaving, since, latest, now } = keeping;
  const groups = new Map<Family, Pod[]>();
  for (const pod of pods.filter((one) => isReady(one) && !ignoresCordon(one))) {
    const family = familyOf(pod);
    if (family && family.wanted > 1) remembered(groups, family, () => []).push(pod);
  }

  return [...groups].flatMap(([family, here]): RemainingPod[] => {
    // A StatefulSet makes a pod again only while those with lower numbers are Ready.
    const byName = (a: Pod, b: Pod): number => a.metadata.name.localeCompare(b.metadata.name, 'en', { numeric: true });
    const pod = here.reduce((a, b) => ((compareRanks(rankOf(b), rankOf(a)) || byName(a, b)) < 0 ? a : b));
    if (isReadyBeyond(leaving, family) || budgetsOf(pod, cluster).length > 0) return [];
    if (leaveTogether(pod, family, cluster) || !expectsSuccessor(pod, family, keeping)) return [];
    const startMs = Math.max(...family.pods.map(declaredStartMs));
    const giveUpAt = Math.min(since + PATIENCE_MS + startMs, latest);
    const wakeAt = Math.min(giveUpAt, now + REVIEW_MS);
    const blocker = waitFor('LastReadyReplica', about('Pod', pod, true));
    return now < giveUpAt ? [{ pod, waitingFor: 'Replacement', blocker, wakeAt }] : [];
  });
}

function expectsSuccessor(kept: Pod, { pods, wanted, refusal }: Family, keeping: Keeping): boolean {
  const { rankOf, awaitsShutdown, supply, closedAt, now } = keeping;
  function isComing(pod: Pod): boolean {
    if (pod.spec.nodeName === kept.spec.nodeName) return !rankOf(pod).isStranded || supply.isExpected;
    const unplaced = whyUnschedulable(pod);
    if (unplaced) return mayYetFit(unplaced.since, supply, now);
    return isReady(pod) || !whyStalled(pod, closedAt, now);
  }
  return (
    pods.some((pod) => pod !== kept && isComing(pod) && !awaitsShutdown(pod)) || (pods.length < wanted && !refusal)
  );
}
