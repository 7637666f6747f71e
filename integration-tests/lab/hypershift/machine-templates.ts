import { type Machine, NODE_POOL_KEY, type NodePool } from '../../../src/api/upstream/hypershift';
import { keyOf, type Ref, type Resource } from '../../../src/api/object';
import { AgentMachines, type InfrastructureMachine, KubevirtMachines } from '../kinds';
import { BRIDGE_MIGRATION_ANNOTATION } from '../kubevirt/types';
import type { Tenant } from '../world';

export const CLUSTER_NAME_LABEL = 'cluster.x-k8s.io/cluster-name';
const POOL_NAME_LABEL = 'hypershift.openshift.io/nodepool-name';

export const poolMetadata = (pool: NodePool, tenant: Tenant): object => ({
  namespace: tenant.namespace,
  labels: { [CLUSTER_NAME_LABEL]: tenant.infraID },
  annotations: { [NODE_POOL_KEY]: keyOf(pool.metadata) },
});

export function poolOf({ metadata }: Machine): Ref {
  const [namespace, name = ''] = metadata.annotations?.[NODE_POOL_KEY]?.split('/') ?? [];
  return { namespace, name };
}

/** It follows the pool's platform, even where the tenant has no provider for that. */
export function infrastructureFor(
  pool: NodePool,
  tenant: Tenant,
): [Resource<InfrastructureMachine>, object] | undefined {
  const { type, agent } = pool.spec.platform;
  if (type === 'Agent') return [AgentMachines, { agentLabelSelector: agent?.agentLabelSelector }];
  if (type === 'KubeVirt') return [KubevirtMachines, { virtualMachineTemplate: virtualMachineTemplate(pool, tenant) }];
}

/** As HyperShift 4.22 makes it, less the disks. */
function virtualMachineTemplate(pool: NodePool, tenant: Tenant): object {
  const { compute, attachDefaultNetwork = true, additionalNetworks = [] } = pool.spec.platform.kubevirt ?? {};
  const networks = [
    ...(attachDefaultNetwork ? [{ name: 'default', pod: {} }] : []),
    ...additionalNetworks.map(({ name }, index) => ({ name: `iface${index + 1}`, multus: { networkName: name } })),
  ];
  const labels = {
    [POOL_NAME_LABEL]: pool.metadata.name,
    'hypershift.openshift.io/infra-id': tenant.infraID,
  };
  return {
    metadata: { labels },
    spec: {
      runStrategy: 'Always',
      template: {
        metadata: { labels, ...(attachDefaultNetwork && { annotations: { [BRIDGE_MIGRATION_ANNOTATION]: '' } }) },
        spec: {
          evictionStrategy: 'External',
          topologySpreadConstraints: [
            {
              maxSkew: 1,
              topologyKey: 'kubernetes.io/hostname',
              whenUnsatisfiable: 'ScheduleAnyway',
              labelSelector: { matchLabels: { [POOL_NAME_LABEL]: pool.metadata.name } },
            },
          ],
          domain: {
            cpu: { cores: compute?.cores ?? 2 },
            memory: { guest: compute?.memory ?? '8Gi' },
            devices: { interfaces: networks.map(({ name }) => ({ name, bridge: {} })) },
          },
          networks,
        },
      },
    },
  };
}
