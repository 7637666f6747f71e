import pMap from 'p-map';
import { HostedClusters, Machines, NODE_POOL_KEY, NodePools } from '../../src/api/upstream/hypershift';
import { Namespaces, Nodes, Pods } from '../../src/api/upstream/kubernetes';
import { VirtualMachineInstances, VirtualMachines } from '../../src/api/upstream/kubevirt';
import { type KubeObject, type Metadata, ownerReferenceTo, type Resource } from '../../src/api/object';
import type { Client } from '../../src/kube/client';
import { ignoring } from '../../src/kube/errors';
import { INERT_LABEL } from '../lab/faults';
import { guestName } from './stand-ins/large-tenant';
import { HOSTNAME } from './stand-ins/objects';

export interface IdleTenant {
  name: string;
  /** The host of each of its VMs. */
  hosts: string[];
}

type Original = KubeObject & { spec?: object; status?: object };
type Copier<T> = (metadata: Partial<Metadata>, spec?: object, status?: object) => Promise<T>;

/** Adds copies of tenant-a's management-side objects, which no simulator looks after. */
export async function addIdleTenants(client: Client, tenants: IdleTenant[]): Promise<void> {
  async function copier<T extends Original>(
    resource: Resource<T>,
    namespace?: string,
    labelSelector?: string,
  ): Promise<Copier<T>> {
    const [original] = await client.list(resource, { namespace, labelSelector });
    if (!original) throw new Error(`There is no ${resource.kind} to copy.`);
    const { labels, annotations } = original.metadata;
    return async (metadata, spec = {}, status = {}) => {
      const body = { spec: { ...original.spec, ...spec }, status: { ...original.status, ...status } };
      const copy = await client.create(resource, {
        metadata: { annotations, ...metadata, labels: { ...labels, ...metadata.labels, [INERT_LABEL]: 'true' } },
        ...body,
      });
      // A VMI has no status subresource.
      await client.patch(resource, copy.metadata, { status: body.status }, 'status').catch(ignoring(404));
      return copy;
    };
  }

  const source = 'clusters-tenant-a';
  const copy = {
    host: await copier(Nodes),
    tenant: await copier(HostedClusters, 'clusters'),
    pool: await copier(NodePools, 'clusters'),
    machine: await copier(Machines, source),
    vm: await copier(VirtualMachines, source),
    vmi: await copier(VirtualMachineInstances, source),
    launcher: await copier(Pods, source, 'kubevirt.io=virt-launcher'),
  };
  const { spec: poolSpec } = await client.get(NodePools, { namespace: 'clusters', name: 'workers-a' });

  const tolerations = [{ key: INERT_LABEL, operator: 'Exists' }];

  async function addTenant({ name, hosts }: IdleTenant): Promise<void> {
    const namespace = `clusters-${name}`;
    await client.create(Namespaces, { metadata: { name: namespace, labels: { [INERT_LABEL]: 'true' } } });
    await copy.tenant({ namespace: 'clusters', name }, { infraID: name });
    await copy.pool({ namespace: 'clusters', name }, { ...poolSpec, clusterName: name, replicas: hosts.length });

    for (const [number, nodeName] of hosts.entries()) {
      const ref = { namespace, name: guestName(name, number) };
      const annotations = { [NODE_POOL_KEY]: `clusters/${name}` };
      await copy.machine(
        { ...ref, annotations },
        { clusterName: name, providerID: `kubevirt://${ref.name}` },
        { nodeRef: { name: ref.name } },
      );
      await copy.vm(ref);
      const vmi = await copy.vmi(ref, {}, { nodeName });
      const ownerReferences = [{ ...ownerReferenceTo(VirtualMachineInstances, vmi), controller: true }];
      await copy.launcher({ namespace, name: `virt-launcher-${ref.name}`, ownerReferences }, { nodeName, tolerations });
    }
  }

  const reserved = { taints: [{ key: INERT_LABEL, effect: 'NoSchedule' }] };
  const { status } = await client.get(Nodes, { name: 'host-1' });
  const room = { allocatable: { ...status?.allocatable, cpu: '2000', memory: '4Ti', pods: '1000' } };
  for (const name of new Set(tenants.flatMap(({ hosts }) => hosts)))
    await copy.host({ name, labels: { [HOSTNAME]: name } }, reserved, room).catch(ignoring(409));
  await pMap(tenants, addTenant, { concurrency: 8 });
}
