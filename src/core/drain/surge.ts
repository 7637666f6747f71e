// Starts the replacement of a Deployment's only pod before that is evicted, and edits no spec. Without the label
// pod-template-hash the pod is no longer its ReplicaSet's, which starts another. Services and budgets still select both.

import { isDeleting, type OwnerReference, ownerReferenceTo } from '../../api/object';
import { SURGE_ANNOTATION, SURGED_LABEL } from '../../api/ours/labels';
import type { Policy } from '../../api/ours/maintenance';
import type { SurgeObstacle } from '../../api/ours/reasons';
import {
  type Deployment,
  Deployments,
  type Pod,
  ReplicaSets,
  TEMPLATE_HASH_LABEL,
} from '../../api/upstream/kubernetes';
import type { Cluster } from '../objects/cluster';
import { ignoresCordon, isPlatformPod, isReady, isSurged } from '../objects/pods';
import { hasSingleWriterClaim } from '../placement/storage';
import { about, type Blocker, stuckOn, waitFor } from '../requests/findings';
import type { Attempt } from './evictions';
import { type Family, isReadyBeyond } from './families';
import { mayYetFit, type NodeSupply, whyStalled, whyUnschedulable } from './startup';

export type SurgeStep =
  | { do: 'Surge' | 'Unsurge'; pod: Pod; patch: { metadata: object }; event: { reason: string; message: string } }
  | { do: 'DeletePod'; pod: Pod };

export interface Surging {
  cluster: Cluster;
  policy: Policy['drain'];
  isStranded(pod: Pod): boolean;
  /** By pod UID. */
  attempts: ReadonlyMap<string, Attempt>;
  supply: NodeSupply;
  /** The nodes whose pods only seem to be Ready. */
  goingDown: string[];
  closedAt: number;
  now: number;
}

/** What becomes of a pod that is, or could be, surged. With neither a blocker nor a step, it is evicted as any other. */
export interface Surge {
  blocker?: Blocker;
  step?: SurgeStep;
  /** Why it has turned out that its replacement cannot start first. From then on it counts as stranded. */
  failure?: SurgeObstacle;
}

const wishOf = ({ deployment }: Family): string | undefined =>
  deployment?.metadata.annotations?.[SURGE_ANNOTATION]?.trim().toLowerCase();

export const isSurgeAsked = (family: Family, { policy }: Surging): boolean =>
  policy.surge === 'WhenSafe' || wishOf(family) === 'true';

export const isLoneReplica = (pod: Pod, family: Family): boolean =>
  family.wanted === 1 && isReady(pod) && !isPlatformPod(pod) && !isReadyBeyond([pod.spec.nodeName], family);

/** A percentage is rounded up, so any but 0 allows one pod. */
const allowsSurge = ({ spec }: Deployment): boolean =>
  spec?.strategy?.type !== 'Recreate' && Number.parseInt(String(spec?.strategy?.rollingUpdate?.maxSurge), 10) !== 0;

export function obstacleTo(pod: Pod, family: Family, { cluster, isStranded }: Surging): SurgeObstacle | undefined {
  if (!family.deployment || !(isSurged(pod) || pod.metadata.labels?.[TEMPLATE_HASH_LABEL])) return 'NotADeployment';
  if (wishOf(family) === 'false') return 'OptedOut';
  if (!allowsSurge(family.deployment)) return 'StrategyForbids';
  if (hasSingleWriterClaim(pod, cluster)) return 'SingleWriterVolume';
  return isStranded(pod) || ignoresCordon(pod) ? 'NowhereToRun' : undefined;
}

export function planSurge(pod: Pod, family: Family | undefined, surging: Surging): Surge {
  const isWanted = family && family.wanted > 0 && isSurgeAsked(family, surging) && !obstacleTo(pod, family, surging);
  const starting = waitFor('SurgeStarting', about('Pod', pod, true));
  if (isSurged(pod))
    return isWanted ? awaitReplacement(pod, family, surging) : { step: giveBack(pod, surging.cluster) };
  if (!isWanted || !family.deployment || !isLoneReplica(pod, family)) return {};
  if (surging.attempts.get(pod.metadata.uid)?.answer === 'SurgeRefused') return { failure: 'Refused' };
  // Before the cordon, the replacement could come to the same node.
  return { blocker: starting, step: surging.closedAt < Infinity ? letGo(pod, family.deployment) : undefined };
}

function awaitReplacement(pod: Pod, family: Family, surging: Surging): Surge {
  const { cluster, policy, supply, goingDown, closedAt, now } = surging;
  if (!isReady(pod) || isReadyBeyond([pod.spec.nodeName, ...goingDown], family)) return {};
  const subject = about('Pod', pod, true);
  const replacements = family.pods.filter((other) => !isSurged(other));
  // A budget spares none of its pods while none has a controller, so the pod goes back before it is evicted.
  const fail = (failure: SurgeObstacle): Surge => ({ failure, step: giveBack(pod, cluster) });
  if (replacements.length === 0 && family.refusal) return fail('Refused');

  const unplaced = replacements.map(whyUnschedulable);
  if (unplaced[0] && unplaced.every(Boolean)) {
    const isComing = unplaced.some((one) => one && mayYetFit(one.since, supply, now));
    if (policy.whenPodsDoNotFit === 'Evict' && !isComing) return fail('NowhereToRun');
    return { blocker: (isComing ? waitFor : stuckOn)('SurgeStalled', subject, unplaced[0].message) };
  }
  const states = replacements.map((one) => (isReady(one) ? undefined : whyStalled(one, closedAt, now)));
  const isStalled = states.length > 0 && states.every(Boolean);
  return { blocker: isStalled ? stuckOn('SurgeStalled', subject, states[0]) : waitFor('SurgeStarting', subject) };
}

const ownersWith = (owner: OwnerReference, { metadata }: Pod): OwnerReference[] => [
  owner,
  ...(metadata.ownerReferences ?? []).filter(({ kind }) => kind !== ReplicaSets.kind && kind !== Deployments.kind),
];

/**
 * The Deployment becomes the pod's owner in the same write, so deleting it deletes the pod. It must not be its
 * controller, or a budget would count the Deployment's replicas twice.
 */
function letGo(pod: Pod, deployment: Deployment): SurgeStep {
  const labels = { [TEMPLATE_HASH_LABEL]: null, [SURGED_LABEL]: pod.metadata.labels?.[TEMPLATE_HASH_LABEL] };
  const ownerReferences = ownersWith(ownerReferenceTo(Deployments, deployment), pod);
  const message = 'Its node is being drained. This pod is evicted when its replacement is Ready elsewhere.';
  return {
    do: 'Surge',
    pod,
    patch: { metadata: { labels, ownerReferences } },
    event: { reason: 'GuestDrainSurge', message },
  };
}

/** Its ReplicaSet then deletes whichever pod it has too many. If a rollout has removed that, nothing else would. */
export function giveBack(pod: Pod, cluster: Cluster): SurgeStep {
  const hash = pod.metadata.labels?.[SURGED_LABEL];
  const replicaSet = cluster.workloads
    ?.replicators()
    .find(
      ({ metadata }) =>
        metadata.namespace === pod.metadata.namespace && metadata.labels?.[TEMPLATE_HASH_LABEL] === hash,
    );
  if (!replicaSet || isDeleting(replicaSet)) return { do: 'DeletePod', pod };
  const labels = { [TEMPLATE_HASH_LABEL]: hash, [SURGED_LABEL]: null };
  const owner = { ...ownerReferenceTo(ReplicaSets, replicaSet), controller: true, blockOwnerDeletion: true };
  const event = { reason: 'GuestDrainSurgeEnded', message: 'This pod belongs to its ReplicaSet again.' };
  return { do: 'Unsurge', pod, patch: { metadata: { labels, ownerReferences: ownersWith(owner, pod) } }, event };
}
