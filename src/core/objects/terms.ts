// What a pod, a MachineDrainRule or the policy asks of a drain.

import { controllerOf } from '../../api/object';
import type { Policy } from '../../api/ours/maintenance';
import type { Machine, MachineDrainRule } from '../../api/upstream/hypershift';
import type { LabelSelector, Pod } from '../../api/upstream/kubernetes';
import type { Cluster, ManagementCluster, Terms } from './cluster';
import { matchesLabels } from './selectors';
import { parseDuration } from './units';

export const DRAIN_LABEL = 'cluster.x-k8s.io/drain';
export const DO_NOT_DISRUPT_ANNOTATION = 'karpenter.sh/do-not-disrupt';
export const SAFE_TO_EVICT_ANNOTATION = 'cluster-autoscaler.kubernetes.io/safe-to-evict';

const matchesIfGiven = (selector: LabelSelector | undefined, labels: () => Pod['metadata']['labels']): boolean =>
  !selector || matchesLabels(selector, labels());

const anyOrAll = <T>(entries: T[] | undefined, matches: (entry: T) => boolean): boolean =>
  !entries?.length || entries.some(matches);

export function termsOf(machine: Machine | undefined, policy: Policy, management: ManagementCluster): Terms {
  const { namespace = '', labels } = machine?.metadata ?? {};
  const cluster = { namespace, name: machine?.spec.clusterName ?? '' };
  const rules = management
    .drainRulesIn(namespace)
    .filter(({ spec }) =>
      anyOrAll(
        spec.machines,
        ({ selector, clusterSelector }) =>
          matchesIfGiven(selector, () => labels) &&
          matchesIfGiven(clusterSelector, () => management.capiClusters.get(cluster)?.metadata.labels),
      ),
    );
  return {
    awaitJobs: policy.drain.awaitJobs,
    rules: rules.sort((a, b) => (a.metadata.name < b.metadata.name ? -1 : 1)),
  };
}

type Instruction = MachineDrainRule['spec']['drain'] & { source: string };

const BEHAVIOR_OF_LABEL = new Map<string | undefined, Instruction['behavior']>([
  ['skip', 'Skip'],
  ['wait-completed', 'WaitCompleted'],
]);

/** As Cluster API decides: by the pod's label, or else by the first rule that matches. */
export function instructionFor({ metadata }: Pod, { terms, namespaces }: Cluster): Instruction | undefined {
  const behavior = BEHAVIOR_OF_LABEL.get(metadata.labels?.[DRAIN_LABEL]?.toLowerCase());
  if (behavior) return { behavior, source: DRAIN_LABEL };
  const rule = terms?.rules.find(({ spec }) =>
    anyOrAll(
      spec.pods,
      ({ selector, namespaceSelector }) =>
        matchesIfGiven(selector, () => metadata.labels) &&
        matchesIfGiven(namespaceSelector, () => namespaces.get({ name: metadata.namespace ?? '' })?.metadata.labels),
    ),
  );
  return rule && { ...rule.spec.drain, source: `MachineDrainRule ${rule.metadata.name}` };
}

/** The annotation with which the pod asks autoscalers to leave it alone. Karpenter's may hold a duration. */
export function markOf({ metadata: { annotations } }: Pod): string | undefined {
  const valueOf = (key: string): string => annotations?.[key]?.trim().toLowerCase() ?? '';
  const karpenter = valueOf(DO_NOT_DISRUPT_ANNOTATION);
  if (karpenter === 'true' || parseDuration(karpenter)) return DO_NOT_DISRUPT_ANNOTATION;
  return valueOf(SAFE_TO_EVICT_ANNOTATION) === 'false' ? SAFE_TO_EVICT_ANNOTATION : undefined;
}

/** Its controller keeps a number of such pods running, where a Job's only sees that work gets done. */
export const isLongRunning = ({ spec }: Pod): boolean => (spec.restartPolicy ?? 'Always') === 'Always';

/** What asks that the pod be left to complete, if anything does. With no terms, as on a host, only its label can. */
export function whyAwaited(pod: Pod, cluster: Cluster): string | undefined {
  const awaitJobs = cluster.terms?.awaitJobs;
  if (awaitJobs === 'None') return undefined;
  const instruction = instructionFor(pod, cluster);
  if (instruction?.behavior === 'WaitCompleted') return instruction.source;
  if (!awaitJobs || isLongRunning(pod)) return undefined;
  return markOf(pod) ?? (awaitJobs === 'All' && controllerOf(pod)?.kind === 'Job' ? 'drain.awaitJobs: All' : undefined);
}

export const mustComplete = (pod: Pod, cluster: Cluster): boolean => whyAwaited(pod, cluster) !== undefined;
