import { hasCondition, isDeleting, type KubeObject } from '../../api/object';
import { type HybridNodePool, POOL_UID_LABEL } from '../../api/ours/pools';
import { type Agent, AGENT_ID_PREFIX } from '../../api/upstream/agents';
import {
  controlPlaneNamespaceOf,
  type HostedCluster,
  type Machine,
  type NodePool,
} from '../../api/upstream/hypershift';
import { claimOf } from './agents';

export const belongsTo = (pool: HybridNodePool | undefined, object: KubeObject | undefined): boolean =>
  pool !== undefined &&
  object !== undefined &&
  (object.metadata.labels?.[POOL_UID_LABEL] === pool.metadata.uid || object.metadata.uid === pool.status?.nodePoolUID);

/** Until then it has created nothing. */
export const hasStarted = (pool: HybridNodePool): boolean => pool.status?.agentNamespace !== undefined;

export const agentNamespaceOf = ({ spec, status }: HybridNodePool, tenant?: HostedCluster): string | undefined =>
  status?.agentNamespace ?? spec.bareMetal?.agentNamespace ?? tenant?.spec.platform.agent?.agentNamespace;

/** Names what a pool creates in namespaces that other tenants share. */
export const sharedNameOf = ({ metadata }: HybridNodePool): string => `${metadata.name}-${metadata.uid.slice(0, 8)}`;

/** Known even after the HostedCluster has gone. */
export const machineNamespaceOf = ({ metadata, spec }: HybridNodePool | NodePool): string =>
  controlPlaneNamespaceOf({ metadata: { ...metadata, name: spec.clusterName } } as HostedCluster);

/** HyperShift accepts such a NodePool, and nothing ever provisions it. */
export const isMismatched = (nodePool: NodePool, tenant: HostedCluster, backing?: HybridNodePool): boolean =>
  ![tenant.spec.platform.type, 'None'].includes(nodePool.spec.platform.type) && !belongsTo(backing, nodePool);

export const agentNameOf = ({ spec }: Machine): string | undefined =>
  spec.providerID?.startsWith(AGENT_ID_PREFIX) ? spec.providerID.slice(AGENT_ID_PREFIX.length) : undefined;

/** The claim shows first on the Agent; the Machine names it only once it is installed. */
export function hasClaimed(machine: Machine, agent: Agent): boolean {
  const claim = claimOf(agent);
  return claim?.namespace === machine.metadata.namespace && claim?.name === machine.spec.infrastructureRef.name;
}

export const isServing = (machine: Machine): boolean =>
  !isDeleting(machine) && machine.status?.nodeRef !== undefined && hasCondition(machine, 'NodeHealthy');
