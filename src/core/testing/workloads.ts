import type { Pod, PodDisruptionBudget } from '../../api/upstream/kubernetes';
import { isDeleting } from '../../api/object';
import type { TenantCaches } from '../../controller/clusters/tenant-caches';
import { isReady } from '../objects/pods';
import { meta, ownedBy, patched, pod, T0 } from './objects';

export const at = (ms: number) => new Date(T0 + ms).toISOString();
export const TOLERATES_ALL = { tolerations: [{ operator: 'Exists', effect: 'NoSchedule' }] };

/** Adds a ReplicaSet or StatefulSet with a Ready pod on each of these nodes, labelled app=NAME in the namespace `app`. */
export function replicated(
  cluster: TenantCaches,
  name: string,
  nodes: string[],
  {
    kind = 'ReplicaSet',
    replicas = nodes.length,
    failure = '',
    deployment = name,
    ...options
  }: Record<string, unknown> = {},
): Pod[] {
  const owner = kind === 'ReplicaSet' ? ownedBy('Deployment', `${deployment}`) : undefined;
  const metadata = meta(`app/${name}`, { ownerReferences: owner });
  const conditions = failure
    ? [{ type: 'ReplicaFailure', status: 'True', reason: 'FailedCreate', message: failure }]
    : [];
  cluster.replicators[kind === 'ReplicaSet' ? 0 : 1]!.set({
    kind,
    metadata,
    spec: { replicas },
    status: { conditions },
  });
  const ownerReferences = ownedBy(`${kind}`, name, metadata.uid);
  const pods = nodes.map((node, index) =>
    pod(`app/${name}-${index}`, node, { ownerReferences, labels: { app: name }, ...options }),
  );
  for (const one of pods) cluster.pods.set(one);
  return pods;
}

/** Adds or recounts the budget of app=NAME, as Kubernetes would for a whole number of minAvailable. */
export function guard(
  cluster: TenantCaches,
  name: string,
  minAvailable: number,
  patch: object = {},
): PodDisruptionBudget {
  const members = cluster.podsIn('app').filter(({ metadata }) => metadata.labels?.app === name);
  const currentHealthy = members.filter((one) => isReady(one) && !isDeleting(one)).length;
  const status = {
    observedGeneration: 1,
    expectedPods: members.length,
    desiredHealthy: minAvailable,
    currentHealthy,
    disruptionsAllowed: Math.max(0, currentHealthy - minAvailable),
  };
  const spec = { minAvailable, selector: { matchLabels: { app: name } } };
  const budget = patched({ metadata: meta(`app/${name}`), spec, status }, patch);
  cluster.budgets.set(budget);
  return budget;
}

export const notReady = { status: { conditions: [{ type: 'Ready', status: 'False' }] } };

export const unschedulable = (message: string, since = at(0)) => ({
  spec: { nodeName: null },
  status: {
    phase: 'Pending',
    conditions: [
      { type: 'PodScheduled', status: 'False', reason: 'Unschedulable', message, lastTransitionTime: since },
    ],
  },
});
