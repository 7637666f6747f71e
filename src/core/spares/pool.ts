// A spare guest is the one node of a temporary NodePool of our own, so that no pool in Git is edited.

import { keyOf, type Metadata, type Ref } from '../../api/object';
import { SPARE_LABEL } from '../../api/ours/labels';
import {
  controlPlaneNamespaceOf,
  type HostedCluster,
  type Machine,
  NODE_POOL_KEY,
  type NodePool,
} from '../../api/upstream/hypershift';
import type { ManagementCluster } from '../objects/cluster';

const SUFFIX = '-spare';
/** HyperShift puts a pool's name in labels. */
const MAX_NAME_LENGTH = 63;
/** The only annotation that says what a pool's VMs are like. The others hold state, or a GitOps tool's claim. */
const VM_PATCH_ANNOTATION = 'hypershift.openshift.io/kubevirt-vm-jsonpatch';

export const isSpare = ({ metadata }: NodePool): boolean =>
  metadata.labels?.[SPARE_LABEL] === 'true' && metadata.name.endsWith(SUFFIX);

/** A spare has none of its own. */
export function spareRefOf(pool: NodePool): Ref {
  const { namespace, name } = pool.metadata;
  const stem = name.slice(0, MAX_NAME_LENGTH - SUFFIX.length).replace(/[-.]+$/, '');
  return { namespace, name: isSpare(pool) ? name : stem + SUFFIX };
}

export type NewSpare = { metadata: Partial<Metadata> & Ref; spec: NodePool['spec'] };

export function spareOf(pool: NodePool): NewSpare {
  const { autoScaling, pausedUntil, ...spec } = pool.spec;
  const vmPatch = pool.metadata.annotations?.[VM_PATCH_ANNOTATION];
  const annotations = vmPatch ? { [VM_PATCH_ANNOTATION]: vmPatch } : undefined;
  return {
    metadata: { ...spareRefOf(pool), labels: { [SPARE_LABEL]: 'true' }, annotations },
    spec: { ...spec, replicas: 1 },
  };
}

export const machinesOf = (pool: NodePool, tenant: HostedCluster, management: ManagementCluster): Machine[] =>
  management
    .machinesIn(controlPlaneNamespaceOf(tenant))
    .filter(({ metadata }) => metadata.annotations?.[NODE_POOL_KEY] === keyOf(pool.metadata));

/** Cluster API's provider names a VM after its KubevirtMachine. */
export const vmRefOf = ({ metadata, spec }: Machine): Ref => ({
  namespace: metadata.namespace,
  name: spec.infrastructureRef.name ?? '',
});
