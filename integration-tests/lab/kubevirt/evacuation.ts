import { type Node, Nodes } from '../../../src/api/upstream/kubernetes';
import { EVACUATION_ANNOTATION, WORKLOAD_UPDATE_ANNOTATION } from '../../../src/api/upstream/kubevirt';
import { hasCondition, isDeleting, keyOf } from '../../../src/api/object';
import { ignoring } from '../../../src/kube/errors';
import type { Cluster } from '../cluster';
import { hasFault } from '../faults';
import { DRAIN_TAINT, type Instance, instanceOf, Instances, isFinal, Migrations, VIRT_CONTROLLER } from './types';

export const hasDrainTaint = (host: Node | undefined): boolean =>
  host?.spec?.taints?.some(({ key, effect }) => key === DRAIN_TAINT && effect === 'NoSchedule') ?? false;

/** Why KubeVirt itself would migrate this instance now: its name for such migrations, and their annotation. */
function causeFor(vmi: Instance, host: Node | undefined): [string, Record<string, string>] | undefined {
  const { nodeName = '', evacuationNodeName, phase } = vmi.status ?? {};
  if (phase !== 'Running' || isDeleting(vmi) || !hasCondition(vmi, 'LiveMigratable')) return;
  const evacuates =
    vmi.spec.evictionStrategy === 'LiveMigrate' || vmi.spec.evictionStrategy === 'LiveMigrateIfPossible';
  if (evacuates && (evacuationNodeName === nodeName || hasDrainTaint(host))) {
    return ['kubevirt-evacuation-', { [EVACUATION_ANNOTATION]: nodeName }];
  }
  // The workload updater asks no eviction strategy.
  if (hasFault(vmi, 'outdated', 'true')) return ['kubevirt-workload-update-', { [WORKLOAD_UPDATE_ANNOTATION]: '' }];
}

/** The evacuation controller and the workload updater. Each makes a new migration whenever the last has not helped. */
export function startEvacuation(cluster: Cluster): void {
  const migrationsOf = cluster.cache(Migrations).index((migration) => keyOf(instanceOf(migration)));
  const hostOf = (vmi: Instance): Node | undefined => cluster.cache(Nodes).get({ name: vmi.status?.nodeName ?? '' });

  cluster
    .control('evacuation', Instances, async (seen) => {
      if (!causeFor(seen, hostOf(seen)) || !migrationsOf(keyOf(seen.metadata)).every(isFinal)) return;
      // The cache may show the migration's end before the instance's move.
      const vmi = await cluster.client.get(Instances, seen.metadata);
      const [generateName, annotations] = causeFor(vmi, hostOf(vmi)) ?? [];
      if (!generateName) return;
      const { namespace, name } = vmi.metadata;
      const manifest = { metadata: { namespace, generateName, annotations }, spec: { vmiName: name } };
      await cluster.as(VIRT_CONTROLLER).create(Migrations, manifest).catch(ignoring(400));
    })
    .on(Migrations, (migration) => [instanceOf(migration)])
    .on(Nodes);
}
