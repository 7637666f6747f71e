import type { Pod, Replicator } from '../../api/upstream/kubernetes';
import type { Headcount, Subject } from '../../api/ours/maintenance';
import { conditionOf, controllerOf, isDeleting, type KubeObject, type OwnerReference } from '../../api/object';
import type { Cluster } from '../objects/cluster';
import { about, type Blocker, stuckOn, waitFor } from '../requests/findings';
import { isFinished, isReady } from '../objects/pods';
import { isLongRunning } from '../objects/terms';
import { failureOf, whyUnschedulable } from './startup';

const MAX_AWAITED_WORKLOADS = 500;
const MAX_HEADCOUNTS = 30;

/** Short enough that a full node's list fits in a status; a collision only means a little more waiting. */
export const idOf = ({ uid }: { uid: string }): string => uid.slice(0, 8);

function workloadOf(pod: Pod): string | undefined {
  const owner = controllerOf(pod);
  return owner && idOf(owner);
}

export const isLive = (pod: Pod): boolean => !isFinished(pod) && !isDeleting(pod);

export const isCustom = ({ apiVersion }: OwnerReference): boolean => !/^((apps|batch)\/)?v1$/.test(apiVersion);

export function hasCustomOwner(pod: Pod): boolean {
  const owner = controllerOf(pod);
  return owner !== undefined && isCustom(owner);
}

export function replicatorOf(pod: Pod, cluster: Cluster): Replicator | undefined {
  const owner = controllerOf(pod);
  return owner && cluster.workloads?.replicator(pod.metadata.namespace, owner);
}

/** Under the name that people know: a ReplicaSet goes by its Deployment's. */
export function aboutWorkload(replicator: Replicator): Subject {
  const { kind = 'ReplicaSet', metadata } = replicator;
  const owner = kind === 'StatefulSet' ? undefined : controllerOf(replicator);
  return about(owner?.kind ?? kind, { namespace: metadata.namespace, name: owner?.name ?? metadata.name }, true);
}

/** The API server's answer, while a quota, a webhook or the like refuses the workload's pods. StatefulSets never say. */
export function refusalOf(replicator: Replicator | undefined): string | undefined {
  const condition = conditionOf(replicator, 'ReplicaFailure');
  return condition?.status === 'True' && condition.reason === 'FailedCreate' ? condition.message : undefined;
}

export function shortage(workload: Subject, pods: number, wanted: number, refusal?: string): Blocker {
  const count = `${pods} of ${wanted}`;
  return refusal
    ? stuckOn('WorkloadShort', workload, `${count}; ${refusal}`)
    : waitFor('WorkloadShort', workload, count);
}

export const countPodsOf = ({ uid }: { uid: string }, cluster: Cluster): number =>
  cluster.podsOf(uid).filter(isLive).length;

/** How many pods each controller has among these. */
export function countPodsByOwner(pods: Pod[]): (owner: { uid: string }) => number {
  const counts = new Map<string | undefined, number>();
  for (const id of pods.filter(isLive).map(workloadOf)) counts.set(id, (counts.get(id) ?? 0) + 1);
  return (owner) => counts.get(idOf(owner)) ?? 0;
}

/** The workloads to wait for after these pods have left. One that was broken before is not among them. */
export const displacedWorkloads = (pods: Pod[], known: string[] = []): string[] =>
  [...new Set([...known, ...pods.filter(isReady).flatMap((pod) => workloadOf(pod) ?? [])])].slice(
    0,
    MAX_AWAITED_WORKLOADS,
  );

/** With the other ReplicaSets of their Deployments, since a rollout moves the replicas from one to the next. */
function replicatorsOf(workloads: string[], cluster: Cluster): Replicator[] {
  const ids = new Set(workloads);
  const familyOf = (one: KubeObject): string =>
    (one.kind === 'StatefulSet' ? undefined : controllerOf(one))?.uid ?? one.metadata.uid;
  const all = cluster.workloads?.replicators() ?? [];
  const families = new Set(all.filter(({ metadata }) => ids.has(idOf(metadata))).map(familyOf));
  return all.filter((one) => families.has(familyOf(one)) && !isDeleting(one));
}

/**
 * To be taken before the first eviction. A workload is whole again when it has the pods that its spec asks for, with two
 * exceptions, which are noted here: one that was short already, and a custom resource, whose spec we cannot read.
 */
export function takeHeadcounts(pods: Pod[], cluster: Cluster): Headcount[] {
  const podsOf = countPodsByOwner(cluster.pods.list());
  const short = replicatorsOf(displacedWorkloads(pods), cluster)
    .map(({ metadata, spec }) => ({ id: idOf(metadata), pods: podsOf(metadata), wanted: spec?.replicas ?? 0 }))
    .filter(({ pods, wanted }) => pods < wanted)
    .map(({ id, pods }): Headcount => ({ id, pods }));
  const custom = pods
    .filter((pod) => isReady(pod) && isLongRunning(pod))
    .flatMap((pod): Headcount[] => {
      const owner = controllerOf(pod);
      if (!owner || !isCustom(owner)) return [];
      const ref = { namespace: pod.metadata.namespace, name: owner.name };
      return [{ id: idOf(owner), pods: podsOf(owner), owner: about(owner.kind, ref, true) }];
    });
  return [...new Map([...short, ...custom].map((one) => [one.id, one])).values()].slice(0, MAX_HEADCOUNTS);
}

/** The displaced workloads' pods that have been created, or have stopped being Ready, since the drain began. */
function unreadyReplacements(workloads: string[], drainStartedAt: string | undefined, cluster: Cluster): Pod[] {
  const relatives = replicatorsOf(workloads, cluster).map(({ metadata }) => idOf(metadata));
  const displaced = new Set<string | undefined>([...workloads, ...relatives]);
  // Both times are cut to whole seconds.
  const since = Date.parse(drainStartedAt ?? '') - 1000;
  const unreadySince = (pod: Pod): string =>
    conditionOf(pod, 'Ready')?.lastTransitionTime ?? pod.metadata.creationTimestamp;
  return cluster.pods
    .list()
    .filter((pod) => displaced.has(workloadOf(pod)) && isLive(pod) && !isReady(pod))
    .filter((pod) => Date.parse(unreadySince(pod)) >= since);
}

export interface Displaced {
  workloads?: string[];
  headcounts?: Headcount[];
}

/** The displaced workloads whose replacements do not even exist, whatever keeps them from being made. */
function shortWorkloads({ workloads = [], headcounts = [] }: Displaced, unready: Pod[], cluster: Cluster): Blocker[] {
  const podsOf = countPodsByOwner(cluster.pods.list());
  const before = new Map(headcounts.map(({ id, pods }) => [id, pods]));
  const replicated = replicatorsOf(workloads, cluster).map((one): Headcount & { refusal?: string } => {
    const id = idOf(one.metadata);
    const pods = Math.min(one.spec?.replicas ?? 0, before.get(id) ?? Infinity);
    return { id, pods, owner: aboutWorkload(one), refusal: refusalOf(one) };
  });
  // A StatefulSet or an operator makes its next pod only when the one before is Ready.
  const isStarting = new Set(unready.map(workloadOf));
  return replicated.concat(headcounts).flatMap(({ id, pods: wanted, owner, refusal }) => {
    const present = podsOf({ uid: id });
    return owner && present < wanted && (refusal || !isStarting.has(id))
      ? shortage(owner, present, wanted, refusal)
      : [];
  });
}

/** What the displaced workloads still lack. A pod that is absent is no more recovered than one that is not Ready. */
export function unrecovered(displaced: Displaced, drainStartedAt: string | undefined, cluster: Cluster): Blocker[] {
  const unready = unreadyReplacements(displaced.workloads ?? [], drainStartedAt, cluster);
  const starting = unready.map((pod) => {
    const failure = failureOf(pod);
    const detail = failure ?? whyUnschedulable(pod)?.message;
    return (failure ? stuckOn : waitFor)('WorkloadsRecovering', about('Pod', pod, true), detail);
  });
  return [...shortWorkloads(displaced, unready, cluster), ...starting];
}
