import { Agents, InfraEnvs } from '../../api/upstream/agents';
import { type HostedCluster, NodePools } from '../../api/upstream/hypershift';
import { VirtualMachines } from '../../api/upstream/kubevirt';
import type { KubeObject, Ref, Resource } from '../../api/object';
import { type HybridNodePool, type NodePoolMove, NodePoolMoves } from '../../api/ours/pools';
import { tenantRefOf } from '../../core/pools/lookups';
import type { Permission } from '../admission/permissions';

/** Admission sees an object before its schema is checked. Without a usable name, the right is needed everywhere. */
const scope = (text: unknown): string | undefined => (typeof text === 'string' ? text : undefined);

const may = (verb: string, { apiVersion, plural }: Resource, namespace: unknown, name?: unknown): Permission => ({
  verb,
  group: apiVersion.split('/')[0] ?? '',
  resource: plural,
  namespace: scope(namespace),
  name: scope(name),
});

/** What it would take to do the same by hand. */
export function poolPermissions(object: KubeObject, findTenant: (ref: Ref) => HostedCluster | undefined): Permission[] {
  const { namespace, name } = object.metadata;
  if (object.kind === NodePoolMoves.kind) {
    const { from, to } = (object as NodePoolMove).spec;
    return [may('patch', NodePools, namespace, from), may('patch', NodePools, namespace, to)];
  }

  const pool = object as HybridNodePool;
  const { kubeVirt, bareMetal } = pool.spec;
  // Undefined until there is an Agent tenant of that name, which could come to name any namespace.
  const agentNamespace = findTenant(tenantRefOf(pool))?.spec.platform.agent?.agentNamespace;
  return [
    may('create', NodePools, namespace),
    may('delete', NodePools, namespace, name),
    ...(bareMetal ? [may('patch', Agents, bareMetal.agentNamespace)] : []),
    ...(kubeVirt ? [may('create', VirtualMachines, kubeVirt.namespace)] : []),
    ...(kubeVirt ? [may('create', InfraEnvs, agentNamespace), may('patch', Agents, agentNamespace)] : []),
  ];
}
