// In which order a node's pods leave.

import type { Pod } from '../../api/upstream/kubernetes';
import type { Cluster } from '../objects/cluster';
import { instructionFor } from '../objects/terms';

const CRITICAL_PRIORITY = 2_000_000_000;

/** Pods of one rank leave together. */
export interface Rank {
  /** From a MachineDrainRule; the lowest goes first. */
  order: number;
  /** It fits nowhere else, and is down until the node is back. */
  isStranded: boolean;
  /** Storage, network and logging helpers must outlive the applications, not merely their evictions. */
  isCritical: boolean;
}

export const plainRankOf = (pod: Pod): Rank => ({
  order: 0,
  isStranded: false,
  isCritical: (pod.spec.priority ?? 0) >= CRITICAL_PRIORITY,
});

export const rankOf = (pod: Pod, isStranded: boolean, cluster: Cluster): Rank => ({
  ...plainRankOf(pod),
  order: instructionFor(pod, cluster)?.order ?? 0,
  isStranded,
});

export const compareRanks = (a: Rank, b: Rank): number =>
  a.order - b.order || Number(a.isStranded) - Number(b.isStranded) || Number(a.isCritical) - Number(b.isCritical);

/** The first to leave come first. */
export function groupByRank(pods: Pod[], rankOf: (pod: Pod) => Rank): { rank: Rank; pods: Pod[] }[] {
  const groups: { rank: Rank; pods: Pod[] }[] = [];
  for (const pod of pods) {
    const rank = rankOf(pod);
    const group = groups.find((one) => compareRanks(one.rank, rank) === 0);
    if (group) group.pods.push(pod);
    else groups.push({ rank, pods: [pod] });
  }
  return groups.sort((a, b) => compareRanks(a.rank, b.rank));
}
