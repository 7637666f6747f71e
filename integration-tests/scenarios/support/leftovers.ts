import { Machines, NodePools } from '../../../src/api/upstream/hypershift';
import { Leases, Nodes, Pods } from '../../../src/api/upstream/kubernetes';
import { VirtualMachineInstances, VirtualMachines } from '../../../src/api/upstream/kubevirt';
import { DRAIN_CONDITION, SURGED_LABEL } from '../../../src/api/ours/labels';
import { type Condition, conditionOf, type KubeObject, keyOf, type Resource } from '../../../src/api/object';
import type { Client } from '../../../src/kube/client';

/** Our own keys, and those of others that a maintenance sets for a while. */
const BORROWED =
  /^(rollout\.)?guestdrain\.io\/(?!pool(-uid)?$)|skip-remediation|scale-down-disabled|exclude-from-|^medik8s\.io\/drain/;

type Marked = KubeObject & {
  spec?: { unschedulable?: boolean; runStrategy?: string; taints?: { key: string }[] };
  status?: { conditions?: Condition[] };
};

async function marksOn(client: Client, resource: Resource, labelSelector?: string) {
  const objects: Marked[] = await client.list(resource, { labelSelector });
  return objects.flatMap(({ metadata, spec, status }) => {
    const taints = resource === Nodes ? (spec?.taints ?? []).map(({ key }) => key) : [];
    const keys = [
      ...Object.keys({ ...metadata.labels, ...metadata.annotations }),
      ...(metadata.finalizers ?? []),
      ...taints,
    ];
    const marks = keys.filter((key) => BORROWED.test(key));
    if (spec?.unschedulable) marks.push('cordon');
    if (spec?.runStrategy === 'Manual') marks.push('runStrategy Manual');
    if (conditionOf({ status }, DRAIN_CONDITION)) marks.push(DRAIN_CONDITION);
    return marks.map((mark) => `${resource.kind} ${keyOf(metadata)}: ${mark}`);
  });
}

/**
 * Every cordon, annotation, label, taint, finalizer, condition, run strategy and node Lease that a maintenance could
 * leave. Surged pods and spare NodePools show by their labels. Some go shortly after their request has finished, so poll.
 */
export async function leftovers(management: Client, guests: Client[]) {
  const kinds = [Nodes, Machines, NodePools, VirtualMachines, VirtualMachineInstances];
  const marks = await Promise.all([
    ...kinds.map((kind) => marksOn(management, kind)),
    ...guests.flatMap((guest) => [marksOn(guest, Nodes), marksOn(guest, Pods, SURGED_LABEL)]),
  ]);
  const leases = await management.list(Leases, { namespace: 'medik8s-leases' });
  return [...marks.flat(), ...leases.map(({ metadata }) => `Lease ${metadata.name}`)];
}
